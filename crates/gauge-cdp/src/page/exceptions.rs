//! Sees every exception of a call through the debugger, those that the page catches too.

use gauge_taxonomy::page::Source;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Execution, Fate, PageErrorKind, Status, Thrown};
use serde_json::{Value, json};

use super::Page;
use super::diagnosis::is_library;
use super::state::text;
use super::tab::{Tab, describe_exception};
use crate::site::Site;
use crate::wire::Event;

/// Each pause costs a round trip, and some libraries throw in a loop.
const MOST_PAUSES: usize = 200;
const MOST_KEPT: usize = 8;

/// An exception, with the frames of its stack that have an address.
#[derive(Debug, Clone)]
pub(super) struct Raised {
    pub(super) thrown: Thrown,
    pub(super) stack: Vec<Source>,
}

/// The exceptions since the last mark.
#[derive(Debug, Default)]
pub(super) struct Exceptions {
    raised: Vec<Raised>,
    pauses: usize,
    /// The session in which the debugger is on.
    session: Option<String>,
}

impl Exceptions {
    pub(super) fn start_over(&mut self) {
        self.raised.clear();
        self.pauses = 0;
    }
}

impl Raised {
    /// Reads a `Runtime.RemoteObject`.
    pub(super) fn of(exception: &Value, fate: Fate) -> Self {
        let described = describe_exception(exception);
        let first_line = described.lines().next().unwrap_or_default();
        let (class, message) = match first_line.split_once(": ") {
            Some((name, message)) if exception["subtype"] == "error" && !name.contains(' ') => {
                (name, message)
            }
            _ => ("", first_line),
        };
        let class = if exception["className"] == "DOMException" {
            "DOMException"
        } else {
            class
        };
        let frames = text(&exception["description"])
            .lines()
            .filter_map(place_of_frame);
        Self {
            thrown: Thrown::new(class, &abbreviate(message, 300), fate),
            stack: frames.take(20).collect(),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        (&self.thrown.class, &self.thrown.message) == (&other.thrown.class, &other.thrown.message)
    }

    fn place_in(&mut self, site: &Site) {
        let is_foreign = |frame: &Source| {
            is_library(&frame.url) || frame.url.starts_with("http") && !site.holds(&frame.url)
        };
        self.thrown.in_library = self.stack.first().is_some_and(is_foreign);
        self.stack.retain(|frame| !is_foreign(frame));
        self.thrown.place = self.stack.first().map(|frame| {
            Source::new(
                frame.url.split(['?', '#']).next().unwrap_or_default(),
                frame.line,
                frame.column,
            )
        });
    }
}

/// Chromium does not say what the promise of a form's `respondWith` was rejected with, and logs that as an uncaught error.
/// This makes it the end of the call, as what a handler throws is.
pub(super) fn end_with_a_forms_rejection(execution: &mut Execution, raised: &mut Vec<Raised>) {
    let said = execution.error.as_deref().unwrap_or_default();
    if !said.contains("respondWith promise was rejected") {
        return;
    }
    let errors = &mut execution.activity.errors;
    let Some(logged) = errors.iter().position(|error| {
        error.kind != PageErrorKind::Console && !error.idle && !error.third_party
    }) else {
        return;
    };
    let message = errors.remove(logged).message;
    let seen = raised.iter_mut().find(|raised| {
        raised.thrown.fate == Fate::Uncaught && message.ends_with(&raised.thrown.message)
    });
    match seen {
        Some(seen) => seen.thrown.fate = Fate::EndedTheCall,
        None => {
            let exception = json!({ "subtype": "error", "description": message });
            raised.insert(0, Raised::of(&exception, Fate::EndedTheCall));
        }
    }
    execution.error = Some(format!("it threw {message}"));
}

/// The place in a line of a stack, such as `    at add (http://localhost/app.js:3:17)`.
fn place_of_frame(line: &str) -> Option<Source> {
    let frame = line.trim_start().strip_prefix("at ")?;
    let frame = frame.strip_suffix(')').unwrap_or(frame);
    let (rest, column) = frame.rsplit_once(':')?;
    let (rest, line) = rest.rsplit_once(':')?;
    let start = rest[..rest.find("://")?]
        .rfind([' ', '('])
        .map_or(0, |at| at + 1);
    Some(Source::new(
        &rest[start..],
        line.parse().ok()?,
        column.parse().ok()?,
    ))
}

impl Tab {
    /// Notes why the debugger has paused, and lets the page go on.
    pub(super) fn resume(&self, event: &Event) {
        let (mut state, paused) = (self.state(), &event.params);
        let exceptions = &mut state.exceptions;
        exceptions.pauses += 1;
        if exceptions.pauses == MOST_PAUSES {
            self.wire.send(
                &event.session,
                "Debugger.setSkipAllPauses",
                json!({ "skip": true }),
            );
        }
        self.wire.send(&event.session, "Debugger.resume", json!({}));
        if paused["reason"] != "exception" && paused["reason"] != "promiseRejection" {
            return;
        }
        // The engine makes an error where it raises it. `throw new TypeError()` makes it at `new`, and raises it at `throw`.
        let mut raised = Raised::of(&paused["data"], Fate::Caught);
        let at = &paused["callFrames"][0]["location"];
        let is_made_here = |made: &Source| {
            at["lineNumber"] == made.line.saturating_sub(1)
                && at["columnNumber"] == made.column.saturating_sub(1)
        };
        raised.thrown.is_deliberate = raised.stack.first().is_some_and(|made| !is_made_here(made));
        if !exceptions.raised.iter().any(|known| known.is_same(&raised)) {
            exceptions.raised.push(raised);
        }
    }
}

impl Page {
    /// True if the browser failed the call without running its handler, as it does when the debugger has just paused the page.
    pub(super) fn met_a_pause(&self, execution: &Execution) -> bool {
        let state = self.tab.state();
        let is_the_browsers = |raised: &Raised| {
            raised.stack.is_empty()
                && raised.thrown.class == "DOMException"
                && raised.thrown.message == "Failure"
        };
        execution.status == Status::Threw
            && state.exceptions.pauses > 0
            && state
                .handler_exception
                .as_ref()
                .is_some_and(is_the_browsers)
    }

    /// Turns the debugger on where `tool` runs. Somebody at the page may be using it, so there it stays off.
    /// It stays off for an agent's calls too, which could not be made again after [`Page::met_a_pause`].
    pub(super) fn watch_exceptions(&self, tool: &str) {
        let mut state = self.tab.state();
        if self.tab.has_a_person() || state.exceptions.session.is_some() {
            return;
        }
        let session = state
            .locate(tool)
            .map_or_else(|| state.session.clone(), |found| found.session);
        self.tab.wire.send(
            &session,
            "Debugger.enable",
            json!({ "maxScriptsCacheSize": 0 }),
        );
        self.tab.wire.send(
            &session,
            "Debugger.setPauseOnExceptions",
            json!({ "state": "all" }),
        );
        state.exceptions.session = Some(session);
    }

    pub(super) fn stop_watching_exceptions(&self) {
        if let Some(session) = self.tab.state().exceptions.session.take() {
            self.tab.wire.send(&session, "Debugger.disable", json!({}));
        }
    }

    /// The exceptions of the call that `execution` is of, each with what became of it. Those that can decide come first.
    pub(super) fn exceptions_of(&self, execution: &Execution) -> Vec<Raised> {
        let mut state = self.tab.state();
        let mut all = std::mem::take(&mut state.exceptions.raised);
        for raised in &mut all {
            let mut errors = execution.activity.errors.iter();
            let logged = errors.find(|error| {
                error.kind != PageErrorKind::Console
                    && error.message.ends_with(&raised.thrown.message)
            });
            if let Some(logged) = logged {
                raised.thrown.fate = Fate::Uncaught;
                // What an idle page throws too is not the call's.
                raised.thrown.in_library = logged.idle;
            }
        }
        all.retain(|raised| !raised.thrown.in_library);
        if let Some(mut last) = state.handler_exception.take() {
            if let Some(seen) = all.iter().position(|raised| raised.is_same(&last)) {
                last.thrown.is_deliberate = all.remove(seen).thrown.is_deliberate;
            }
            all.insert(0, last);
        }
        for raised in &mut all {
            raised.place_in(&state.network.site);
        }
        all.sort_by_key(|Raised { thrown, .. }| {
            (
                thrown.fate == Fate::Caught,
                thrown.in_library,
                !thrown.is_engine_error(),
            )
        });
        all.truncate(MOST_KEPT);
        all
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_frame_of_a_stack_gives_its_place() {
        for (line, place) in [
            (
                "    at add (http://localhost:3000/app.js?t=1:3:17)",
                Some("http://localhost:3000/app.js?t=1 3 17"),
            ),
            (
                "    at async http://localhost/:10:5",
                Some("http://localhost/ 10 5"),
            ),
            (
                "    at run (webpack-internal:///(app)/./page.tsx:4:2)",
                Some("webpack-internal:///(app)/./page.tsx 4 2"),
            ),
            ("    at JSON.parse (<anonymous>)", None),
            ("TypeError: no http://localhost/:1:2", None),
        ] {
            let found = super::place_of_frame(line)
                .map(|place| format!("{} {} {}", place.url, place.line, place.column));
            assert_eq!(found.as_deref(), place, "{line}");
        }
    }
}
