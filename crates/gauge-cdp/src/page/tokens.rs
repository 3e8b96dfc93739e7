//! Collects the values in which a page may have obtained a token, so that outputs can mask it.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::Page;
use super::state::text;

const SAVED_STATE: &str = include_str!("scripts/saved_state.js");
const LONGEST_VALUE: usize = 64 << 10;
const MOST_VALUES: usize = 2000;
const MOST_BODIES: usize = 50;
/// The page may be hanging, and is about to be closed.
const PATIENCE: Duration = Duration::from_secs(2);

/// What went through a page's storage, cookies, headers and addresses, each by name and value.
#[derive(Debug, Default)]
pub(super) struct Handled {
    values: HashSet<(String, String)>,
    /// The JSON responses, by session and id.
    bodies: Vec<(String, Value)>,
}

impl Handled {
    pub(super) fn apply(&mut self, session: &str, method: &str, params: &Value) {
        match method {
            "DOMStorage.domStorageItemAdded" | "DOMStorage.domStorageItemUpdated" => {
                self.add(text(&params["key"]), text(&params["newValue"]));
            }
            "Network.requestWillBeSent" => {
                self.add_headers(&params["request"]["headers"]);
                self.add_query(text(&params["request"]["url"]));
            }
            "Network.webSocketCreated" => self.add_query(text(&params["url"])),
            "Network.requestWillBeSentExtraInfo" | "Network.responseReceivedExtraInfo" => {
                self.add_headers(&params["headers"]);
            }
            "Network.responseReceived" => {
                let is_json = text(&params["response"]["mimeType"]).ends_with("json");
                if is_json && self.bodies.len() < MOST_BODIES {
                    let id = params["requestId"].clone();
                    self.bodies.push((session.to_owned(), id));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        if value.len() <= LONGEST_VALUE && self.values.len() < MOST_VALUES {
            self.values.insert((name.to_owned(), value.to_owned()));
        }
    }

    fn add_query(&mut self, url: &str) {
        if url.contains('?') && !url.starts_with("data:") {
            self.add("", url);
        }
    }

    fn add_headers(&mut self, headers: &Value) {
        for (name, value) in headers.as_object().into_iter().flatten() {
            let (name, value) = (name.to_lowercase(), text(value));
            let cookies = match name.as_str() {
                "cookie" => Vec::from_iter(value.split("; ")),
                "set-cookie" => {
                    Vec::from_iter(value.lines().filter_map(|line| line.split(';').next()))
                }
                _ => {
                    self.add(&name, value);
                    continue;
                }
            };
            for (name, value) in cookies.iter().filter_map(|cookie| cookie.split_once('=')) {
                self.add(name, value);
            }
        }
    }
}

impl Page {
    /// Each value, by its name, that went through the page's storage, cookies, headers and queries. Any may be a token.
    /// For a page that was opened signed in, it also has IndexedDB and the JSON that servers answered.
    pub async fn handled_values(&self) -> Vec<(String, String)> {
        if !self.tab.options.sign_in.is_empty() {
            // What was read before the deadline is kept.
            let _ = tokio::time::timeout(PATIENCE, self.read_unreported_values()).await;
        }
        self.tab.state().handled.values.iter().cloned().collect()
    }

    async fn read_unreported_values(&self) {
        let bodies = std::mem::take(&mut self.tab.state().handled.bodies);
        let asked = bodies.iter().map(|(session, id)| {
            let params = json!({ "requestId": id });
            self.tab
                .wire
                .call(session, "Network.getResponseBody", params)
        });
        for answer in futures_util::future::join_all(asked).await.iter().flatten() {
            self.tab.state().handled.add("", text(&answer["body"]));
        }
        let script = format!(
            "(async () => {{ {SAVED_STATE}; return [document.cookie, await savedState()] }})()"
        );
        let Ok(state) = self.evaluate(&script).await else {
            return;
        };
        let handled = &mut self.tab.state().handled;
        handled.add_headers(&json!({ "cookie": state[0] }));
        let databases = state[1]["indexedDB"].as_array().into_iter().flatten();
        for store in databases
            .filter_map(|database| database["stores"].as_array())
            .flatten()
        {
            for record in store["records"].as_array().into_iter().flatten() {
                let name = record["key"].as_str().unwrap_or(text(&store["name"]));
                handled.add(name, &record["value"].to_string());
            }
        }
    }
}
