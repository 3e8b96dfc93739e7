//! Stops HTTP requests on the browser's own session, whichever target sends them, and asks the page that each belongs to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use serde_json::{Value, json};

use super::{Outgoing, Reply};
use crate::error::{Error, Result};
use crate::wire::{BROWSER, Event, Listener, Wire};

/// Chromium refuses this port. A held request is sent there, and its failure is paused: so the page waits, and
/// the write is not made even when we are killed, which resumes all that is paused.
const DEAD_END: &str = "http://127.0.0.1:1/";
/// The browser loads all other types, such as scripts and images, by GET alone.
const TYPES_WITH_A_BODY: [&str; 6] = [
    "Document",
    "XHR",
    "Fetch",
    "Ping",
    "CSPViolationReport",
    "Other",
];
const MOST_CLOSED_FRAMES: usize = 2000;

/// A page whose context is under a hold.
pub(crate) trait Guarded: Send + Sync {
    /// True if this frame, popup or worker is in its context.
    fn owns(&self, frame: &str) -> bool;
    /// True if it has a popup, whose own frames are not known.
    fn has_popup(&self) -> bool;
    /// Takes note of a new target, if that is in its context.
    fn adopt(&self, target: &Value);
    /// True if it would hold this request.
    fn would_hold(&self, request: &Outgoing) -> bool;
    /// What it has us do with this request.
    fn reply_to(&self, request: &Outgoing) -> Reply;
    /// Logs a request that is held.
    fn note_held(&self, request: &Outgoing, paused: &Value);
    /// Takes the id of a held request, which stays paused until the page fails it or is gone.
    fn keep_paused(&self, id: &Value);
}

pub(crate) struct Router {
    wire: Wire,
    /// False for a browser that was running already, in which an unknown frame may be a person's.
    is_ours: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pages: Vec<Weak<dyn Guarded>>,
    /// The frames of pages that were dropped. A page can still write as it unloads.
    closed_frames: VecDeque<String>,
    /// How many pages hold reads too.
    clicks: usize,
}

impl Router {
    /// Only targets that are opened afterwards are covered.
    pub(crate) async fn start(wire: &Wire, is_ours: bool) -> Result<Arc<Self>> {
        let router = Arc::new(Self {
            wire: wire.clone(),
            is_ours,
            state: Mutex::default(),
        });
        wire.listen(BROWSER, router.clone());
        wire.ask_browser("Fetch.enable", patterns(0)).await?;
        Ok(router)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pages(&self) -> Vec<Arc<dyn Guarded>> {
        let mut state = self.state();
        state.pages.retain(|page| page.strong_count() > 0);
        state.pages.iter().filter_map(Weak::upgrade).collect()
    }

    pub(crate) fn guard(&self, page: Weak<dyn Guarded>) {
        self.state().pages.push(page);
    }

    /// Fails whatever these frames still send.
    pub(crate) fn close_frames(&self, frames: impl IntoIterator<Item = String>) {
        let closed = &mut self.state().closed_frames;
        closed.extend(frames);
        closed.drain(..closed.len().saturating_sub(MOST_CLOSED_FRAMES));
    }

    /// Stops every type of request, until [`Router::end_click`]. That costs a round trip for each image and module.
    pub(crate) fn begin_click(&self) -> impl Future<Output = Result<Value>> + use<> {
        let mut state = self.state();
        state.clicks += 1;
        self.wire
            .call(BROWSER, "Fetch.enable", patterns(state.clicks))
    }

    pub(crate) fn end_click(&self) {
        let mut state = self.state();
        state.clicks -= 1;
        self.send("Fetch.enable", patterns(state.clicks));
    }

    /// Lets a held request fail in its page.
    pub(crate) fn fail(&self, id: &Value) {
        let params = json!({ "requestId": id, "errorReason": "Aborted" });
        self.send("Fetch.failRequest", params);
    }

    fn send(&self, method: &'static str, params: Value) {
        self.wire.send(BROWSER, method, params);
    }

    fn route(&self, paused: &Value) {
        let (id, request) = (&paused["requestId"], Outgoing::of(paused));
        let frame = paused["frameId"].as_str().unwrap_or_default();
        let pages = self.pages();
        let is_closed = self.state().closed_frames.iter().any(|own| own == frame);
        let Some(page) = pages.iter().find(|page| !is_closed && page.owns(frame)) else {
            let may_be_a_popups =
                |page: &Arc<dyn Guarded>| page.has_popup() && page.would_hold(&request);
            let is_held = is_closed
                || self.is_ours && !request.is_read()
                || pages.iter().any(may_be_a_popups);
            if is_held {
                return self.fail(id);
            }
            return self.send("Fetch.continueRequest", json!({ "requestId": id }));
        };
        if paused.get("responseErrorReason").is_some() {
            return page.keep_paused(id);
        }
        if let Some(announced) = request.announced()
            && page.would_hold(&announced)
        {
            return self.send("Fetch.fulfillRequest", request.allowed_preflight(id));
        }
        match page.reply_to(&request) {
            Reply::Through => {
                return self.send("Fetch.continueRequest", json!({ "requestId": id }));
            }
            Reply::With(status, body) => {
                return self.send("Fetch.fulfillRequest", request.answered(id, status, &body));
            }
            Reply::Never => {}
        }
        page.note_held(&request, paused);
        // A pending navigation would block DevTools.
        if request.resource == "Document" {
            return self.fail(id);
        }
        let diverted = json!({ "requestId": id, "url": DEAD_END, "interceptResponse": true });
        self.send("Fetch.continueRequest", diverted);
    }
}

fn patterns(clicks: usize) -> Value {
    if clicks > 0 {
        return json!({ "patterns": [{ "urlPattern": "*" }] });
    }
    json!({ "patterns": TYPES_WITH_A_BODY.map(|kind| json!({ "resourceType": kind })) })
}

impl Listener for Router {
    fn handle(&self, event: &Event) {
        match event.method.as_str() {
            _ if event.session != BROWSER => {}
            "Fetch.requestPaused" => self.route(&event.params),
            "Target.targetCreated" => {
                for page in self.pages() {
                    page.adopt(&event.params["targetInfo"]);
                }
            }
            _ => {}
        }
    }

    fn crash(&self) -> Error {
        Error::lost()
    }

    fn disconnected(&self) {}
}

impl std::fmt::Debug for Router {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Router").finish_non_exhaustive()
    }
}
