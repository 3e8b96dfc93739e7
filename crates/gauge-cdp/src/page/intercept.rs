//! Requests that are stopped on their way: to add the user's headers, or to serve our own paths.

use serde_json::{Value, json};

use super::state::text;
use super::tab::Tab;
use crate::options::origin_of;
use crate::wire::Event;

pub(super) const OUR_PATHS: &str = "/.webmcp-gauge-";
/// The path of an empty page that any origin is made to serve, without a request.
pub(super) const BLANK_PATH: &str = "/.webmcp-gauge-blank";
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
        patterns.extend(
            self.serves_blank
                .then(|| json!({ "urlPattern": format!("*{BLANK_PATH}") })),
        );
        (!patterns.is_empty()).then(|| json!({ "patterns": patterns }))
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
        let mut params = json!({ "requestId": id });
        if let Some(headers) = self.headers_for(request) {
            params["headers"] = headers;
        }
        send("Fetch.continueRequest", params);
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
