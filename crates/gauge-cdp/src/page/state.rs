//! What the browser has said about one page and its frames.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use gauge_taxonomy::page::Manifest;
use serde_json::Value;

use super::console::Console;

use super::exceptions::{Exceptions, Raised};
use super::network::Network;
use super::noise::{Seen, shape};
use super::registry::Registry;
use super::response::Response;
use super::tokens::Handled;
use crate::options::origin_of;
use crate::wire::Event;

const MOST_HAPPENINGS: usize = 2_000;

#[derive(Debug, Default, Clone)]
pub(super) struct Frame {
    pub(super) session: String,
    pub(super) context: Option<i64>,
    pub(super) parent: Option<String>,
    pub(super) origin: Option<String>,
}

#[derive(Debug)]
pub(super) struct Request {
    frame: String,
    loader: String,
    pub(super) sent: Instant,
    /// Its address, if it is for a script.
    pub(super) script: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Invocation {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) input: String,
    pub(super) at: Instant,
    pub(super) offered: Manifest,
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub(super) session: String,
    pub(super) top: String,
    pub(super) url: String,
    pub(super) status: Option<u16>,
    pub(super) unreachable: bool,
    /// How many documents the top frame has had.
    pub(super) documents: u64,
    pub(super) navigating: bool,
    pub(super) parsed: Option<Instant>,
    pub(super) loaded: Option<Instant>,
    pub(super) frames: BTreeMap<String, Frame>,
    pub(super) tools: Registry,
    pub(super) tools_changed: Option<Instant>,
    /// Whether `getTools()` of an embedded frame went unanswered at the last capture.
    pub(super) has_stalled_frame: bool,
    pub(super) requests: HashMap<String, Request>,
    /// The scripts and data of its own that the document has asked for, and when it last asked for a new one.
    asked_for: HashSet<String>,
    pub(super) progressed: Option<Instant>,
    /// Whether the page has opened a WebSocket or an event stream.
    pub(super) has_stream: bool,
    pub(super) happenings: Vec<Seen>,
    pub(super) network: Network,
    pub(super) console: Console,
    pub(super) exceptions: Exceptions,
    /// What the handler threw whose response was taken last.
    pub(super) handler_exception: Option<Raised>,
    pub(super) handled: Handled,
    /// Whether it showed a password field at the last capture.
    pub(super) password_form: bool,
    /// When the top frame last set out for another document.
    pub(super) left_at: Option<Instant>,
    /// A `confirm()` or `prompt()` since the last mark.
    pub(super) asked_user: Option<(Instant, String)>,
    /// Whether such a dialog is accepted now, in the user's place.
    pub(super) accepts_dialogs: bool,
    /// In a lent tab, how its requests are answered while we answer its writes ourselves.
    pub(super) stand_in: Option<crate::hold::Policy>,
    /// When we cancelled a call.
    pub(super) cancelled_at: Option<Instant>,
    /// How long the call had been pending when we last accepted its modal.
    pub(super) accepted_after: Option<std::time::Duration>,
    /// Whether we have accepted a dialog or a modal since this was last cleared.
    pub(super) has_accepted: bool,
    /// Calls by any client, kept only while somebody listens for them.
    pub(super) invocations: Option<Vec<Invocation>>,
    pub(super) responses: HashMap<String, Response>,
    /// That of the response that was taken last.
    pub(super) large_output: Option<std::fs::File>,
    /// When the response that was taken last arrived.
    pub(super) responded_at: Option<Instant>,
    /// What a diagnosis has had the browser replay, by session: its scripts, or its issues.
    pub(super) replayed: Option<Vec<(String, Value)>>,
    pub(super) crashed: Vec<String>,
    /// Whether a renderer of the page was ended by a signal from outside.
    pub(super) killed: bool,
    pub(super) closed: bool,
    pub(super) disconnected: bool,
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Without the query, which may hold a secret and differs on every poll.
pub(crate) fn place(url: &Value) -> String {
    gauge_taxonomy::text::abbreviate(text(url).split(['?', '#']).next().unwrap_or_default(), 200)
}

/// As [`place`], but with a fragment that is a client-side route.
pub(super) fn route(url: &str) -> String {
    let fragment = url
        .split_once("#/")
        .map(|(_, route)| format!("#/{}", place(&route.into())));
    place(&url.into()) + &fragment.unwrap_or_default()
}

impl State {
    /// The requests in flight, of those sent at or after `mark`.
    pub(super) fn requests_since(&self, mark: Option<Instant>) -> impl Iterator<Item = &Request> {
        let requests = self.requests.iter();
        let sent = requests
            .filter(move |(id, request)| Some(request.sent) >= mark && !self.network.is_held(id));
        sent.map(|(_, request)| request)
    }

    pub(super) fn apply(&mut self, event: &Event) {
        let params = &event.params;
        self.handled.apply(&event.session, &event.method, params);
        match event.method.as_str() {
            method if method.starts_with("WebMCP.") => self.follow_tools(event),
            method if method.starts_with("Page.") => self.follow_frames(event),
            method if method.starts_with("Runtime.") => self.follow_scripts(event),
            "Debugger.scriptParsed" | "Audits.issueAdded" if params["url"] != "" => {
                if let Some(replayed) = &mut self.replayed {
                    replayed.push((event.session.clone(), params.clone()));
                }
            }

            "Inspector.targetCrashed" => {
                self.crashed.push(event.session.clone());
                self.forget_session(&event.session);
            }
            "Target.targetCrashed" if params["status"] == "killed" => {
                let target = text(&params["targetId"]);
                self.killed |= target == self.top || self.frames.contains_key(target);
            }
            "Target.detachedFromTarget" => {
                self.closed |= params["sessionId"] == *self.session;
                self.forget_session(text(&params["sessionId"]));
            }
            method if method.starts_with("Network.") => {
                self.follow_request(&event.session, method, params)
            }
            _ => {}
        }
    }

    fn follow_tools(&mut self, event: &Event) {
        let params = &event.params;
        match event.method.as_str() {
            "WebMCP.toolsAdded" | "WebMCP.toolsRemoved" => self.change_tools(event),
            "WebMCP.toolInvoked" if self.invocations.is_some() => {
                let input = params["input"]
                    .as_str()
                    .map_or_else(|| params["input"].to_string(), str::to_owned);
                let (id, tool) = (
                    text(&params["invocationId"]).to_owned(),
                    self.invoked_tool(params),
                );

                let invocation = Invocation {
                    id,
                    tool,
                    input,
                    at: Instant::now(),
                    offered: self.manifest(),
                };
                self.invocations.get_or_insert_default().push(invocation);
            }
            "WebMCP.toolResponded" => {
                // A tool that navigates and returns is answered twice. The first answer is its own.
                self.responses
                    .entry(text(&params["invocationId"]).to_owned())
                    .or_insert_with(|| Response::new(params));
            }
            _ => {}
        }
    }

    fn follow_frames(&mut self, event: &Event) {
        let params = &event.params;
        let is_own = event.session == self.session;
        match event.method.as_str() {
            "Page.frameAttached" => {
                self.frames
                    .entry(text(&params["frameId"]).to_owned())
                    .or_default()
                    .parent = Some(text(&params["parentFrameId"]).to_owned());
            }
            "Page.frameNavigated" => self.navigated(&params["frame"]),
            "Page.navigatedWithinDocument" if params["frameId"] == *self.top => {
                self.url = text(&params["url"]).to_owned()
            }
            "Page.frameDetached" => {
                let id = text(&params["frameId"]);
                self.drop_tools(|frame, session| frame == id && session == event.session);
                if params["reason"] != "swap" {
                    self.drop_tools(|frame, _| frame == id);
                    self.frames.remove(id);
                    self.requests.retain(|_, request| request.frame != id);
                }
            }
            "Page.frameRequestedNavigation"
                if params["frameId"] == *self.top && params["disposition"] == "currentTab" =>
            {
                self.navigating = text(&params["url"]).starts_with("http")
                    || text(&params["url"]).starts_with("file");
                self.left_at = Some(Instant::now());
                self.happen(
                    "url",
                    "navigation",
                    format!("went to {}", place(&params["url"])),
                );
            }
            "Page.frameStoppedLoading" if params["frameId"] == *self.top => self.navigating = false,
            "Page.domContentEventFired" if is_own && self.documents > 0 => {
                self.parsed = Some(Instant::now())
            }
            "Page.loadEventFired" if is_own && self.documents > 0 => {
                self.loaded = Some(Instant::now())
            }
            "Page.windowOpen" => {
                self.happen("url", "window", format!("opened {}", place(&params["url"])))
            }
            "Page.downloadWillBegin" => {
                self.navigating = false;
                self.happen(
                    "download",
                    "download",
                    text(&params["suggestedFilename"]).to_owned(),
                );
            }
            "Page.javascriptDialogOpening" => {
                let shown = format!(
                    "{}({:?})",
                    text(&params["type"]),
                    gauge_taxonomy::text::abbreviate(text(&params["message"]), 120)
                );
                let is_a_question = params["type"] == "confirm" || params["type"] == "prompt";
                if is_a_question && self.accepts_dialogs {
                    self.has_accepted = true;
                    return;
                }
                if is_a_question {
                    self.asked_user
                        .get_or_insert((Instant::now(), shown.clone()));
                }
                self.happen("dialog", "dialog", shown);
            }
            _ => {}
        }
    }

    fn follow_scripts(&mut self, event: &Event) {
        let params = &event.params;
        match event.method.as_str() {
            "Runtime.executionContextCreated"
                if params["context"]["auxData"]["isDefault"] == true =>
            {
                let context = &params["context"];
                let frame = self
                    .frames
                    .entry(text(&context["auxData"]["frameId"]).to_owned())
                    .or_default();
                (frame.session, frame.context) = (event.session.clone(), context["id"].as_i64());
                frame.origin = origin_of(text(&context["origin"])).or(frame.origin.take());
            }
            "Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared" => {
                let gone = params["executionContextId"].as_i64();
                let own = self
                    .frames
                    .values_mut()
                    .filter(|frame| frame.session == event.session);
                own.filter(|frame| gone.is_none() || frame.context == gone)
                    .for_each(|frame| frame.context = None);
            }
            method => self
                .console
                .apply(method, &event.session, params, &self.network.site),
        }
    }

    fn follow_request(&mut self, session: &str, method: &str, params: &Value) {
        let id = text(&params["requestId"]);
        self.network.trim();
        let answered = self.network.apply(session, method, params);
        if let Some(write) = answered.filter(|request| {
            request.is_write() && request.is_to_own_server() && request.has_succeeded()
        }) {
            let write = format!("{} {}", write.method, write.url);
            self.happen("request", &write.replace(char::is_numeric, ""), write);
        }
        match method {
            "Network.requestWillBeSent" => {
                let url = place(&params["request"]["url"]);
                self.has_stream |= params["type"] == "EventSource";
                // A poll may count up in its path.
                let asked = match text(&params["type"]) {
                    "Script" => Some(url.clone()),
                    "Fetch" | "XHR" => Some(shape(&url)),
                    _ => None,
                };
                if self.network.site.holds(&url)
                    && asked.is_some_and(|asked| self.asked_for.insert(asked))
                {
                    self.progressed = Some(Instant::now());
                }
                let never_ends =
                    ["EventSource", "Media", "Ping", "Preflight"].contains(&text(&params["type"]));
                if !never_ends && !url.ends_with("/favicon.ico") {
                    let (frame, loader) = (
                        text(&params["frameId"]).to_owned(),
                        text(&params["loaderId"]).to_owned(),
                    );
                    self.requests.insert(
                        id.to_owned(),
                        Request {
                            frame,
                            loader,
                            sent: Instant::now(),
                            script: (params["type"] == "Script").then_some(url),
                        },
                    );
                }
            }
            "Network.responseReceived"
                if params["type"] == "Document" && params["frameId"] == *self.top =>
            {
                self.status = params["response"]["status"]
                    .as_u64()
                    .and_then(|status| status.try_into().ok());
            }
            "Network.responseReceivedExtraInfo"
                if params["statusCode"].as_u64() < Some(400)
                    && !self.network.is_third_party(id)
                    && params["headers"]
                        .as_object()
                        .into_iter()
                        .flatten()
                        .any(|(name, _)| name.eq_ignore_ascii_case("set-cookie")) =>
            {
                self.happen(
                    "cookies",
                    "set-cookie",
                    "a response set a cookie".to_owned(),
                );
            }
            "Network.webSocketCreated" => self.has_stream = true,
            "Network.webSocketFrameSent" if !self.network.is_third_party(id) => {
                self.happen("request", "websocket", "a WebSocket message".to_owned())
            }
            "Network.loadingFinished" | "Network.loadingFailed" => drop(self.requests.remove(id)),
            _ => {}
        }
    }

    /// The browser reports no removal for the tools of a document that is left.
    pub(super) fn navigated(&mut self, frame: &Value) {
        let (id, url) = (text(&frame["id"]), text(&frame["url"]));
        let is_top = id == self.top;
        self.drop_tools(|other, _| is_top || other == id);
        self.requests.retain(|_, request| {
            frame["loaderId"] == *request.loader || !(is_top || request.frame == id)
        });
        let known = self.frames.entry(id.to_owned()).or_default();
        known.origin = origin_of(url);
        known.parent = frame["parentId"]
            .as_str()
            .map(str::to_owned)
            .or(known.parent.take());
        if url == "about:blank" && (!is_top || self.documents == 0) {
            return;
        }
        self.happen(
            "url",
            if is_top { "navigation" } else { "frame" },
            format!("went to {}", place(&frame["url"])),
        );
        if is_top {
            self.frames.retain(|other, _| other == id);
            self.unreachable = frame["unreachableUrl"].is_string();
            self.url = frame["unreachableUrl"].as_str().map_or_else(
                || format!("{url}{}", text(&frame["urlFragment"])),
                str::to_owned,
            );
            self.documents += 1;
            self.asked_for.clear();
            (self.navigating, self.parsed, self.loaded) = (false, None, None);
        }
    }

    fn forget_session(&mut self, gone: &str) {
        self.drop_tools(|_, session| session == gone);
        self.frames
            .values_mut()
            .filter(|frame| frame.session == gone)
            .for_each(|frame| frame.context = None);
    }

    pub(super) fn happen(&mut self, kind: &str, key: &str, detail: String) {
        if self.happenings.len() < MOST_HAPPENINGS {
            self.happenings.push(Seen {
                kind: kind.to_owned(),
                key: key.to_owned(),
                value: detail.clone(),
                detail,
                times: 1,
            });
        }
    }
}
