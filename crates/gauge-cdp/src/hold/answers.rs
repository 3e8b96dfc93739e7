//! Answers that we give in a server's place, so that a call can be made again and no write is made twice.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gauge_taxonomy::trial::ResponseBody;
use serde_json::{Value, json};

use super::Outgoing;

/// What happens to one request.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reply {
    /// It goes to its server. Only for a read.
    Through,
    /// It is held, and gets no answer.
    Never,
    /// It gets this status and body from us.
    With(u16, Arc<ResponseBody>),
}

impl Reply {
    pub(crate) fn success() -> Self {
        Self::With(200, Arc::new(ResponseBody::default().as_success()))
    }
}

/// The replies to the requests that a page is expected to send.
#[derive(Debug, Clone)]
pub(crate) struct Answers {
    /// In the order of the requests, each by its method and its address without the query.
    pub(crate) expected: Vec<(String, String, Reply)>,
    /// For any other write.
    pub(crate) otherwise: Reply,
}

impl Answers {
    /// The reply to `request`. The last one for an address serves every later request to it. `None` if none is expected.
    pub(crate) fn take(&mut self, request: &Outgoing) -> Option<Reply> {
        let address = crate::page::place(&request.url.as_str().into());
        let is_for_it = |(method, url, _): &(String, String, Reply)| {
            *method == request.method && *url == address
        };
        let first = self.expected.iter().position(is_for_it)?;
        if self.expected[first + 1..].iter().any(is_for_it) {
            return Some(self.expected.remove(first).2);
        }
        Some(self.expected[first].2.clone())
    }
}

/// The parameters of `Fetch.fulfillRequest`, for the paused request `id`.
impl Outgoing {
    pub(crate) fn answered(&self, id: &Value, status: u16, body: &ResponseBody) -> Value {
        let headers = [
            (
                "content-type",
                format!("{}; charset=utf-8", body.media_type),
            ),
            (
                "access-control-allow-origin",
                self.header("origin").unwrap_or("*").to_owned(),
            ),
            ("access-control-allow-credentials", "true".to_owned()),
        ];
        let headers = headers.map(|(name, value)| json!({ "name": name, "value": value }));
        json!({ "requestId": id, "responseCode": status, "responseHeaders": headers, "body": STANDARD.encode(&body.text) })
    }

    /// A write comes to us only after its preflight, which the other host might refuse.
    pub(crate) fn allowed_preflight(&self, id: &Value) -> Value {
        let asked = |name| self.header(name).unwrap_or("*");
        let headers = [
            ("allow-origin", asked("origin")),
            ("allow-methods", asked("access-control-request-method")),
            ("allow-headers", asked("access-control-request-headers")),
            ("allow-credentials", "true"),
            ("max-age", "0"),
        ];
        let headers = headers.map(
            |(name, value)| json!({ "name": format!("access-control-{name}"), "value": value }),
        );
        json!({ "requestId": id, "responseCode": 204, "responseHeaders": headers })
    }
}
