//! Listens to a page's sessions, and answers what would otherwise block it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::Notify;

use super::hold::Hold;
use super::state::State;
use crate::PageOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{Event, Listener, Wire};

const SCRIPT: &str = concat!(
    "(() => {",
    include_str!("timers.js"),
    include_str!("scripts/display.js"),
    include_str!("scripts/modals.js"),
    include_str!("scripts/channels.js"),
    include_str!("scripts/dropped_keys.js"),
    include_str!("scripts/refused_form.js"),
    include_str!("changes.js"),
    include_str!("api.js"),
    "})()"
);
const DIAGNOSIS: &str = include_str!("diagnose.js");
const INSTRUMENT: &str = concat!(
    include_str!("scripts/inside.js"),
    include_str!("scripts/instrument.js")
);
const SOCKETS: &str = include_str!("scripts/sockets.js");
/// Enough of a request's body to tell it from another to the same address.
const BODY_BYTES: usize = 32 << 10;
/// How much of its responses the browser keeps for us to read.
const KEPT_BYTES: usize = 32 << 20;

pub(super) struct Tab {
    pub(super) wire: Wire,
    pub(super) options: PageOptions,
    /// `None` for a page that is only looked at.
    pub(super) hold: Option<Hold>,
    /// Whether its browser has WebRTC over UDP, and Background Fetch.
    pub(super) has_unfiltered_channels: bool,
    pub(super) user_agent: Option<String>,
    /// The one origin that is sent the user's headers.
    pub(super) home: Option<String>,
    /// Whether a person is at the page, and answers its dialogs.
    pub(super) is_attended: bool,
    /// Whether a test has lent the tab. It is attended too, and has no hold, but we make calls in it.
    pub(super) is_lent: bool,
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
        send("DOMStorage.enable", json!({}));

        send(
            "Network.enable",
            json!({ "maxTotalBufferSize": KEPT_BYTES, "maxResourceBufferSize": KEPT_BYTES / 8, "maxPostDataSize": BODY_BYTES }),
        );
        if self.must_cut_channels() {
            // Packet loss applies to WebRTC alone.
            let lossy = json!({ "offline": false, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1, "packetLoss": 100 });
            send("Network.emulateNetworkConditions", lossy);
            let source = "delete globalThis.BackgroundFetchManager; delete globalThis.ServiceWorkerRegistration?.prototype.backgroundFetch";
            send(
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": source }),
            );
        }
        let source = if self.options.diagnose {
            format!("{SCRIPT};{DIAGNOSIS}")
        } else {
            SCRIPT.to_owned()
        };
        let gate = self.socket_gate();
        let signing =
            gate.map(|gate| format!("(() => {{ {SOCKETS}; signSockets({}) }})()", json!(gate)));
        // The instrument comes first, so that it lies between our other wrappers and the browser.
        let instrument = self
            .options
            .instruments
            .then(|| format!("(() => {{ {INSTRUMENT}; installInstrument() }})()"));
        for source in self
            .options
            .preload
            .iter()
            .chain(&instrument)
            .chain([&source])
            .chain(&signing)
        {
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

    /// True if somebody is at the page, and not a test that has lent it.
    pub(super) fn has_a_person(&self) -> bool {
        self.is_attended && !self.is_lent
    }

    fn identify(&self, session: &str) {
        if let Some(user_agent) = &self.user_agent {
            self.wire.send(
                session,
                "Network.setUserAgentOverride",
                json!({ "userAgent": user_agent }),
            );
        }
        if let Some(patterns) = self.interception() {
            self.wire.send(session, "Fetch.enable", patterns);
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
                Ok(Ok(Value::String(text))) => values.extend(
                    gauge_taxonomy::text::parse_foreign_json(&text).map(|value| (frame, value)),
                ),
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
}

/// The expression that calls a function of the injected script. Its value is JSON text.
pub(super) fn script_call(function: &str, argument: &Value) -> String {
    format!(
        "globalThis[Symbol.for('webmcp-gauge')]?.ask('{function}', {})",
        Value::from(argument.to_string())
    )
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
    let mut properties = exception["preview"]["properties"]
        .as_array()
        .into_iter()
        .flatten();
    let message = properties
        .find(|property| property["name"] == "message" && exception["subtype"] != "error");
    let described = message
        .and_then(|message| message["value"].as_str())
        .or(exception["description"].as_str());
    match (described, &exception["value"]) {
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
    fn handle(&self, event: &Event) {
        self.state().apply(event);
        self.follow_hold(event);
        let params = &event.params;
        match event.method.as_str() {
            "Target.attachedToTarget" => {
                let child = params["sessionId"].as_str().unwrap_or_default();
                if params["targetInfo"]["type"] == "iframe" {
                    drop(self.prepare(child));
                } else {
                    self.wire.send(
                        child,
                        "Network.enable",
                        json!({ "maxPostDataSize": BODY_BYTES }),
                    );
                    self.wire.send(child, "Runtime.enable", json!({}));
                    self.identify(child);
                }
                self.wire
                    .send(child, "Runtime.runIfWaitingForDebugger", json!({}));
            }
            "Page.javascriptDialogOpening" if !self.is_attended => {
                let accept = params["type"] == "alert"
                    || params["type"] == "beforeunload"
                    || self.state().accepts_dialogs;
                let typed = params["defaultPrompt"]
                    .as_str()
                    .filter(|text| !text.is_empty())
                    .unwrap_or("Test");
                self.wire.send(
                    &event.session,
                    "Page.handleJavaScriptDialog",
                    json!({ "accept": accept, "promptText": typed }),
                );
            }
            "Page.frameNavigated" if params["type"] == "BackForwardCacheRestore" => {
                self.state().loaded = Some(Instant::now());
                self.wire.send(&event.session, "WebMCP.disable", json!({}));
                self.wire.send(&event.session, "WebMCP.enable", json!({}));
            }
            "Fetch.requestPaused" if self.is_lent => self.answer_in_lent_tab(event),
            "Fetch.requestPaused" => self.answer_request(event),
            "Debugger.paused" if !self.has_a_person() => self.resume(event),
            "Page.javascriptDialogClosed" if self.is_lent && params["result"] == true => {
                self.state().asked_user = None;
            }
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
