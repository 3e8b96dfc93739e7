//! Listens to a page's sessions, and answers what would otherwise block it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::Notify;

use super::state::State;
use crate::error::{Error, ErrorKind, Result};
use crate::options::origin_of;
use crate::wire::{Event, Listener, Wire};
use crate::{PageOptions, SignIn};

const SCRIPT: &str = concat!(
    "(() => {",
    include_str!("timers.js"),
    include_str!("changes.js"),
    include_str!("api.js"),
    "})()"
);
const DIAGNOSIS: &str = include_str!("diagnose.js");
/// The path of an empty page that any origin is made to serve, without a request.
pub(super) const BLANK_PATH: &str = "/.webmcp-gauge-blank";

pub(super) struct Tab {
    pub(super) wire: Wire,
    pub(super) options: PageOptions,
    pub(super) user_agent: Option<String>,
    /// The one origin that is sent the user's headers.
    pub(super) home: Option<String>,
    /// Whether a person is at the page, and answers its dialogs.
    pub(super) is_attended: bool,
    pub(super) serves_blank: bool,
    pub(super) state: Mutex<State>,
    pub(super) changed: Notify,
}

impl Tab {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Prepares a page's or a frame's session. The result says whether it has the `WebMCP` domain.
    pub(super) fn prepare(&self, session: &str) -> impl Future<Output = Result<Value>> + use<> {
        let send = |method, params| self.wire.send(session, method, params);
        send("Page.enable", json!({}));
        send("Runtime.enable", json!({}));
        send(
            "Network.enable",
            json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1 }),
        );
        let source = if self.options.diagnose {
            format!("{SCRIPT};{DIAGNOSIS}")
        } else {
            SCRIPT.to_owned()
        };
        for source in self.options.preload.iter().chain([&source]) {
            send(
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": source, "runImmediately": self.is_attended }),
            );
        }
        send(
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        );
        self.identify(session);
        self.wire.call(session, "WebMCP.enable", json!({}))
    }

    fn identify(&self, session: &str) {
        if let Some(user_agent) = &self.user_agent {
            self.wire.send(
                session,
                "Network.setUserAgentOverride",
                json!({ "userAgent": user_agent }),
            );
        }
        let home = self
            .home
            .iter()
            .filter(|_| !self.options.sign_in.headers.is_empty())
            .map(|origin| format!("{origin}/*"));
        let blank = self.serves_blank.then(|| format!("*{BLANK_PATH}"));
        let patterns: Vec<_> = home
            .chain(blank)
            .map(|pattern| json!({ "urlPattern": pattern }))
            .collect();
        if !patterns.is_empty() {
            self.wire
                .send(session, "Fetch.enable", json!({ "patterns": patterns }));
        }
    }

    /// Waits until `found` gives something, or until the deadline, which gives `None`.
    pub(super) async fn until<T>(
        &self,
        deadline: Instant,
        mut found: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>> {
        loop {
            let changed = self.changed.notified();
            {
                let mut state = self.state();
                if let Some(found) = found(&mut state) {
                    return Ok(Some(found));
                }
                check_alive(&state)?;
            }
            if tokio::time::timeout_at(deadline.into(), changed)
                .await
                .is_err()
                || Instant::now() >= deadline
            {
                return Ok(found(&mut self.state()));
            }
        }
    }

    /// The value of an expression in a frame's own world, or the exception that it threw.
    pub(super) async fn evaluate(
        &self,
        frame: &str,
        expression: &str,
        timeout: Duration,
    ) -> Result<std::result::Result<Value, String>> {
        let (session, context) = self.place(frame)?;
        self.evaluate_at(&session, context, expression, timeout)
            .await
    }

    /// The session and the context of a frame's document.
    pub(super) fn place(&self, frame: &str) -> Result<(String, i64)> {
        let state = self.state();
        check_alive(&state)?;
        let frame = state.frames.get(frame);
        frame
            .and_then(|frame| Some((frame.session.clone(), frame.context?)))
            .ok_or_else(|| Error::new(ErrorKind::Refused, "the frame has no document"))
    }

    pub(super) async fn evaluate_at(
        &self,
        session: &str,
        context: i64,
        expression: &str,
        timeout: Duration,
    ) -> Result<std::result::Result<Value, String>> {
        let params = json!({ "expression": expression, "contextId": context, "returnByValue": true, "awaitPromise": true, "silent": true });
        let answer =
            tokio::time::timeout(timeout, self.wire.call(session, "Runtime.evaluate", params))
                .await;
        let mut answer = answer.map_err(|_| {
            Error::new(
                ErrorKind::Page,
                format!("the page did not respond for {timeout:.0?}; a script may be spinning"),
            )
        })??;
        Ok(match answer.get("exceptionDetails") {
            Some(details) => Err(describe_exception(&details["exception"])),
            None => Ok(answer["result"]["value"].take()),
        })
    }

    /// Calls a function of the injected script in every frame, the top one first. A frame that is
    /// between two documents gives nothing, and so does an embedded one that hangs.
    pub(super) async fn ask_frames(
        &self,
        function: &str,
        argument: &Value,
        timeout: Duration,
    ) -> Result<Vec<(String, Value)>> {
        const MOST_FRAMES: usize = 100;
        let expression = script_call(function, argument);
        let frames: Vec<_> = {
            let state = self.state();
            let embedded = state
                .frames
                .iter()
                .filter(|(id, frame)| **id != state.top && frame.context.is_some());
            [state.top.clone()]
                .into_iter()
                .chain(embedded.map(|(id, _)| id.clone()))
                .take(MOST_FRAMES)
                .collect()
        };
        let asked = frames.iter().enumerate().map(|(index, frame)| {
            self.evaluate(
                frame,
                &expression,
                if index == 0 {
                    timeout
                } else {
                    timeout.min(Duration::from_secs(5))
                },
            )
        });
        let answers = futures_util::future::join_all(asked).await;
        let mut values = Vec::new();
        for (index, (frame, answer)) in frames.into_iter().zip(answers).enumerate() {
            match answer {
                Ok(Ok(Value::String(text))) => values
                    .extend(gauge_taxonomy::parse_foreign_json(&text).map(|value| (frame, value))),
                Ok(Err(thrown)) if index == 0 => {
                    let why =
                        format!("the page cannot be watched, as looking at it threw {thrown}");
                    return Err(Error::new(ErrorKind::Unsettled, why));
                }
                Err(error) if index == 0 && error.kind() != ErrorKind::Refused => {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(values)
    }

    fn answer_request(&self, event: &Event) {
        let (id, request) = (&event.params["requestId"], &event.params["request"]);
        let url = request["url"].as_str().unwrap_or_default();
        if url.ends_with(BLANK_PATH) {
            let headers = json!([{ "name": "content-type", "value": "text/html" }]);
            return self.wire.send(&event.session, "Fetch.fulfillRequest", json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": "" }));
        }
        let mut params = json!({ "requestId": id });
        if origin_of(url) == self.home {
            params["headers"] = with_headers(&request["headers"], &self.options.sign_in);
        }
        self.wire
            .send(&event.session, "Fetch.continueRequest", params);
    }
}

/// The expression that calls a function of the injected script. Its value is JSON text.
pub(super) fn script_call(function: &str, argument: &Value) -> String {
    format!(
        "globalThis[Symbol.for('webmcp-gauge')]?.ask('{function}', {})",
        Value::from(argument.to_string())
    )
}

fn with_headers(own: &Value, sign_in: &SignIn) -> Value {
    let is_replaced = |name: &str| {
        sign_in
            .headers
            .iter()
            .any(|(added, _)| added.eq_ignore_ascii_case(name))
    };
    let kept = own
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !is_replaced(name))
        .map(|(name, value)| json!({ "name": name, "value": value }));
    kept.chain(
        sign_in
            .headers
            .iter()
            .map(|(name, value)| json!({ "name": name, "value": value })),
    )
    .collect()
}

fn crash(state: &State) -> Error {
    if state.killed {
        Error::killed()
    } else {
        Error::new(ErrorKind::Page, "the page crashed")
    }
}

fn check_alive(state: &State) -> Result<()> {
    if state.disconnected {
        Err(Error::lost())
    } else if state.crashed.contains(&state.session) {
        Err(crash(state))
    } else if state.closed {
        Err(Error::closed())
    } else {
        Ok(())
    }
}

/// An exception's name and message, without its stack.
pub(super) fn describe_exception(exception: &Value) -> String {
    match (exception["description"].as_str(), &exception["value"]) {
        (Some(described), _) => described
            .split("\n    at ")
            .next()
            .unwrap_or_default()
            .to_owned(),
        (None, Value::String(thrown)) => thrown.clone(),
        (None, thrown) => thrown.to_string(),
    }
}

impl Listener for Tab {
    fn hear(&self, event: &Event) {
        self.state().apply(event);
        let params = &event.params;
        match event.method.as_str() {
            "Target.attachedToTarget" => {
                let child = params["sessionId"].as_str().unwrap_or_default();
                if params["targetInfo"]["type"] == "iframe" {
                    drop(self.prepare(child));
                } else {
                    self.wire.send(child, "Network.enable", json!({}));
                    self.identify(child);
                }
                self.wire
                    .send(child, "Runtime.runIfWaitingForDebugger", json!({}));
            }
            "Page.javascriptDialogOpening" if !self.is_attended => {
                let accept = params["type"] == "alert" || params["type"] == "beforeunload";
                self.wire.send(
                    &event.session,
                    "Page.handleJavaScriptDialog",
                    json!({ "accept": accept }),
                );
            }
            "Page.frameNavigated" if params["type"] == "BackForwardCacheRestore" => {
                self.state().loaded = Some(Instant::now());
                self.wire.send(&event.session, "WebMCP.disable", json!({}));
                self.wire.send(&event.session, "WebMCP.enable", json!({}));
            }
            "Fetch.requestPaused" => self.answer_request(event),
            _ => {}
        }
        self.changed.notify_waiters();
    }

    fn crash(&self) -> Error {
        crash(&self.state())
    }

    fn disconnected(&self) {
        self.state().disconnected = true;
        self.changed.notify_waiters();
    }
}
