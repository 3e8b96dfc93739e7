//! Requests that are stopped on their way: to add the user's headers, to serve our own paths, or to hold a write back.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::state::{place, text};
use super::tab::Tab;
use crate::options::origin_of;
use crate::wire::Event;

pub(super) const OUR_PATHS: &str = "/.webmcp-gauge-";
/// The path of an empty page that any origin is made to serve, without a request.
pub(super) const BLANK_PATH: &str = "/.webmcp-gauge-blank";
/// What a write can be sent as.
const WRITING_TYPES: [&str; 5] = ["XHR", "Fetch", "Ping", "Document", "Other"];

/// Which writes are held back.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Hold {
    #[default]
    Nothing,
    /// Those to a host that is neither local nor allowed.
    Remote,
    All,
}

impl Tab {
    /// Known only to our script, so that no other can ask for the headers.
    pub(super) fn socket_gate(&self) -> Option<String> {
        let home = self
            .home
            .as_ref()
            .filter(|_| !self.options.sign_in.headers.is_empty())?;
        Some(format!("{home}{OUR_PATHS}socket/{}", self.state().top))
    }

    /// `None` when nothing needs to be stopped.
    pub(super) fn interception(&self) -> Option<Value> {
        let mut patterns = Vec::new();
        if !self.options.sign_in.headers.is_empty() {
            patterns.push(json!({ "urlPattern": "*" }));
        }
        if self.state().hold != Hold::Nothing {
            patterns.extend(WRITING_TYPES.map(|kind| json!({ "resourceType": kind })));
        }
        patterns.extend(
            self.serves_blank
                .then(|| json!({ "urlPattern": format!("*{BLANK_PATH}") })),
        );
        (!patterns.is_empty()).then(|| json!({ "patterns": patterns }))
    }

    /// Holds writes back from now on, in every frame and worker.
    pub(super) async fn hold(&self, hold: Hold) -> crate::error::Result<()> {
        let earlier = std::mem::replace(&mut self.state().hold, hold);
        let Some(patterns) = self.interception().filter(|_| earlier == Hold::Nothing) else {
            return Ok(());
        };
        let (own, children) = {
            let state = self.state();
            (state.session.clone(), state.children.clone())
        };
        // A worker of the page has no such command, and its requests pass through the page's.
        let others = children
            .iter()
            .map(|child| self.wire.call(child, "Fetch.enable", patterns.clone()));
        let all = async {
            tokio::join!(
                self.wire.call(&own, "Fetch.enable", patterns.clone()),
                join_all(others)
            )
            .0
        };
        let too_slow = |_| {
            crate::Error::new(
                crate::ErrorKind::Unsettled,
                "the page's writes cannot be held back, as one of its frames or workers does not answer",
            )
        };
        tokio::time::timeout(self.options.settle_timeout, all)
            .await
            .map_err(too_slow)?
            .map(drop)
    }

    /// The browser would send them on once we are gone.
    pub(super) fn drop_held_writes(&self) {
        let paused = std::mem::take(&mut self.state().paused);
        for (session, id) in paused {
            self.wire.send(
                &session,
                "Fetch.failRequest",
                json!({ "requestId": id, "errorReason": "Aborted" }),
            );
        }
    }

    pub(super) fn answer_request(&self, event: &Event) {
        let (id, request) = (&event.params["requestId"], &event.params["request"]);
        let url = text(&request["url"]);
        let send = |method, params| self.wire.send(&event.session, method, params);
        let gate = self.socket_gate();
        let side = gate.as_ref().and_then(|gate| url.strip_prefix(gate));
        if let Some(side) = side {
            // The browser adds these to every socket, whatever its host, so they are set only while the page's script waits for us.
            let headers = self
                .options
                .sign_in
                .headers
                .iter()
                .filter(|_| side == "?open");
            let headers = Value::from_iter(headers.cloned());
            let session = self.state().session.clone();
            self.wire.send(
                &session,
                "Network.setExtraHTTPHeaders",
                json!({ "headers": headers }),
            );
        }
        if side.is_some() || url.ends_with(BLANK_PATH) {
            let headers = json!([{ "name": "content-type", "value": "text/html" }, { "name": "cache-control", "value": "no-store" }]);
            return send(
                "Fetch.fulfillRequest",
                json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": "" }),
            );
        }
        let header = |name: &str| {
            let mut headers = request["headers"].as_object()?.iter();
            headers
                .find(|(own, _)| own.eq_ignore_ascii_case(name))?
                .1
                .as_str()
        };
        let announced = header("access-control-request-method");
        if let Some(method) = announced.filter(|method| self.is_to_be_held(method, url)) {
            // The write comes here only after its preflight, which the other host might fail.
            let headers = [
                ("allow-origin", header("origin").unwrap_or("*")),
                ("allow-methods", method),
                (
                    "allow-headers",
                    header("access-control-request-headers").unwrap_or("*"),
                ),
                ("allow-credentials", "true"),
                ("max-age", "0"),
            ];
            let headers = headers.map(
                |(name, value)| json!({ "name": format!("access-control-{name}"), "value": value }),
            );
            return send(
                "Fetch.fulfillRequest",
                json!({ "requestId": id, "responseCode": 204, "responseHeaders": headers }),
            );
        }
        if self.is_to_be_held(text(&request["method"]), url) {
            let mut state = self.state();
            state
                .network
                .hold(text(&event.params["networkId"]), place(&request["url"]));
            // It gets no answer, so that a failure of the call cannot be of our making. But a pending navigation blocks DevTools.
            return match event.params["resourceType"] == "Document" {
                true => send(
                    "Fetch.failRequest",
                    json!({ "requestId": id, "errorReason": "Aborted" }),
                ),
                false => state.paused.push((event.session.clone(), id.clone())),
            };
        }
        let mut params = json!({ "requestId": id });
        if let Some(headers) = self.headers_for(request) {
            params["headers"] = headers;
        }
        send("Fetch.continueRequest", params);
    }

    fn is_to_be_held(&self, method: &str, url: &str) -> bool {
        let state = self.state();
        let is_write = !["GET", "HEAD", "OPTIONS"].contains(&method);
        is_write
            && match state.hold {
                Hold::Nothing => false,
                Hold::All => true,
                Hold::Remote => !state.network.site.permits(url) && !state.hears_only_reads,
            }
    }

    /// With the user's headers for the page's origin, and without them for any other. `None` leaves them as they are.
    fn headers_for(&self, request: &Value) -> Option<Value> {
        let added = &self.options.sign_in.headers;
        let is_home = origin_of(text(&request["url"])) == self.home;
        let is_replaced = |name: &str, value: &Value| {
            added
                .iter()
                .any(|(own, secret)| own.eq_ignore_ascii_case(name) && (is_home || value == secret))
        };
        let own = request["headers"]
            .as_object()
            .filter(|_| !added.is_empty())?;
        if !is_home && !own.iter().any(|(name, value)| is_replaced(name, value)) {
            return None;
        }
        let kept = own.iter().filter(|(name, value)| !is_replaced(name, value));
        let kept = kept.map(|(name, value)| json!({ "name": name, "value": value }));
        let added = added
            .iter()
            .filter(|_| is_home)
            .map(|(name, value)| json!({ "name": name, "value": value }));
        Some(kept.chain(added).collect())
    }
}
