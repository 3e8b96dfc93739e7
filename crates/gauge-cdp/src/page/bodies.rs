//! Reads the bodies of a call's requests and responses, as far as they can decide its outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::join_all;
use gauge_taxonomy::trial::{Execution, RequestKind, ResponseBody};
use serde_json::{Value, json};

use super::Page;
use super::exchange::Exchange;
use super::state::{State, text};
use crate::error::Result;

const MOST_BODIES: usize = 24;
/// A response that says that it failed is small. An error page can be larger.
const LARGEST_SUCCESS: u64 = 256 << 10;
const LARGEST_FAILURE: u64 = 1 << 20;
const LARGEST_UPLOAD: u64 = 4 << 20;
/// A handler may throw on the status, before the body has arrived.
const LATE_BODY: Duration = Duration::from_millis(300);
const PATIENCE: Duration = Duration::from_secs(5);

impl Exchange {
    fn is_readable(&self) -> bool {
        let limit = if self.request.has_failed() {
            LARGEST_FAILURE
        } else {
            LARGEST_SUCCESS
        };
        let is_text = ["json", "text/", "xml"]
            .iter()
            .any(|part| self.media_type.contains(part));
        self.request.is_to_own_server()
            && self.request.status.is_some()
            && self.request.redirect.is_none()
            && is_text
            && self.received_bytes <= limit
    }
}

impl Page {
    async fn ask_network(&self, exchange: &Exchange, method: &'static str) -> Option<Value> {
        let asked = self.tab.wire.call(
            &exchange.session,
            method,
            json!({ "requestId": exchange.id }),
        );
        tokio::time::timeout(PATIENCE, asked).await.ok()?.ok()
    }

    async fn body_of(&self, exchange: &Exchange) -> Option<Arc<ResponseBody>> {
        if exchange.body.is_some() {
            return exchange.body.clone();
        }
        let answer = self
            .ask_network(exchange, "Network.getResponseBody")
            .await?;
        let mut body = text(&answer["body"]).to_owned();
        if answer["base64Encoded"] == true {
            body = String::from_utf8_lossy(&STANDARD.decode(body).ok()?).into_owned();
        }
        Some(Arc::new(ResponseBody::new(&exchange.media_type, body)))
    }

    fn exchanges_where(&self, is_wanted: impl Fn(&Exchange) -> bool) -> Vec<Exchange> {
        let state = self.tab.state();
        state
            .network
            .exchanges
            .iter()
            .filter(|exchange| is_wanted(exchange))
            .cloned()
            .collect()
    }

    /// Adds what the bodies show to the log of the requests since the mark.
    pub(super) async fn read_bodies(&self) -> Result<()> {
        let mark = self.watch.marked_at;
        let have_arrived = |state: &mut State| {
            let mut exchanges = state.network.exchanges.iter();
            let is_coming = |exchange: &Exchange| {
                Some(exchange.sent) >= mark
                    && exchange.request.status >= Some(400)
                    && state.requests.contains_key(&exchange.id)
            };
            (!exchanges.any(is_coming)).then_some(())
        };
        self.tab
            .until(Instant::now() + LATE_BODY, have_arrived)
            .await?;
        let mut wanted = self.exchanges_where(|exchange| {
            Some(exchange.sent) >= mark
                && exchange.is_readable()
                && (exchange.request.kind == RequestKind::Data || exchange.request.has_failed())
        });
        wanted
            .sort_by_key(|exchange| (!exchange.request.has_failed(), !exchange.request.is_write()));
        wanted.truncate(MOST_BODIES);
        let bodies = join_all(wanted.iter().map(|exchange| self.body_of(exchange))).await;
        for (exchange, body) in wanted.iter().zip(bodies) {
            let Some(body) = body else { continue };
            let is_the_shell = exchange.request.got_html
                && exchange.request.has_succeeded()
                && self.is_app_shell(exchange, &body).await;
            if let Some(logged) = self.tab.state().network.find(&exchange.id) {
                logged.take_body(body, is_the_shell);
            }
        }
        self.identify_uploads().await;
        Ok(())
    }

    /// True if the server gave this address the same document as the page's own. A nonce may differ, and has one length.
    async fn is_app_shell(&self, exchange: &Exchange, body: &ResponseBody) -> bool {
        let documents = self.exchanges_where(|other| {
            other.request.kind == RequestKind::Document && other.is_readable()
        });
        let Some(document) = documents
            .first()
            .filter(|document| document.request.url != exchange.request.url)
        else {
            return false;
        };
        let Some(shell) = self.body_of(document).await else {
            return false;
        };
        let differing = shell
            .text
            .bytes()
            .zip(body.text.bytes())
            .filter(|(one, other)| one != other)
            .count();
        shell.text.len() == body.text.len() && differing * 20 <= body.text.len()
    }

    /// The browser does not report a long body or a file. Where such a request failed, its body tells whether another is its retry.
    async fn identify_uploads(&self) {
        let mark = self.watch.marked_at;
        let unseen = self
            .exchanges_where(|exchange| Some(exchange.sent) >= mark && exchange.has_unseen_body);
        if unseen.len() < 2 || !unseen.iter().any(|exchange| exchange.request.has_failed()) {
            return;
        }
        for exchange in unseen.iter().take(MOST_BODIES) {
            let length = self
                .tab
                .state()
                .network
                .upload_lengths
                .get(&exchange.id)
                .copied();
            if length.is_none_or(|length| length > LARGEST_UPLOAD) {
                continue;
            }
            if let Some(answer) = self
                .ask_network(exchange, "Network.getRequestPostData")
                .await
                && let Some(logged) = self.tab.state().network.find(&exchange.id)
            {
                logged.identify_by(text(&answer["postData"]));
            }
        }
    }

    /// Those of the texts such as `[object Object]` in a result that the server has sent as well.
    pub(super) async fn junk_in_data(&self, execution: &Execution) -> Vec<String> {
        let mut junk = execution.junk();
        if junk.is_empty() {
            return Vec::new();
        }
        // The answer to a write may only echo it.
        let reads =
            self.exchanges_where(|exchange| exchange.is_readable() && !exchange.request.is_write());
        let bodies = join_all(
            reads
                .iter()
                .rev()
                .take(MOST_BODIES)
                .map(|exchange| self.body_of(exchange)),
        )
        .await;
        junk.retain(|junk| bodies.iter().flatten().any(|body| body.text.contains(junk)));
        junk.into_iter().map(str::to_owned).collect()
    }
}
