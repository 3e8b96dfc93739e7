//! Answers that we give in a server's place, so that a call can be made again and no write is made twice.

use std::sync::Arc;

use gauge_taxonomy::trial::ResponseBody;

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
