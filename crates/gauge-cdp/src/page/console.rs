//! A log of the page's exceptions, rejections and console errors.

use std::time::Instant;

use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{PageError, PageErrorKind};
use serde_json::Value;

use super::noise::shape;
use super::state::{place, text};
use super::tab::describe_exception;
use crate::site::Site;

const MOST_KEPT: usize = 500;

#[derive(Debug, Clone)]
pub(super) struct Logged {
    pub(super) error: PageError,
    /// When it first came, and when last.
    pub(super) first: Instant,
    pub(super) last: Instant,
    /// By session and id, those that stand. A handler that comes late takes a rejection back.
    ids: Vec<(String, Value)>,
}

/// Whether two are the same error, but for the numbers in them.
pub(super) fn is_alike(one: &PageError, other: &PageError) -> bool {
    (one.kind, &one.source) == (other.kind, &other.source)
        && shape(&one.message) == shape(&other.message)
}

#[derive(Debug, Default)]
pub(super) struct Console {
    pub(super) logged: Vec<Logged>,
}

impl Console {
    pub(super) fn apply(&mut self, method: &str, session: &str, params: &Value, site: &Site) {
        let details = &params["exceptionDetails"];
        let (kind, message, details) = match method {
            "Runtime.exceptionThrown" => {
                let kind = match text(&details["text"]).contains("(in promise)") {
                    true => PageErrorKind::Rejection,
                    false => PageErrorKind::Exception,
                };
                let thrown = details.get("exception").map(describe_exception);
                (
                    kind,
                    thrown.unwrap_or_else(|| text(&details["text"]).to_owned()),
                    details,
                )
            }
            "Runtime.consoleAPICalled"
                if params["type"] == "error" || params["type"] == "assert" =>
            {
                let arguments = params["args"].as_array().into_iter().flatten().take(8);
                let said: Vec<_> = arguments
                    .map(|argument| abbreviate(&describe_exception(argument), 300))
                    .collect();
                (PageErrorKind::Console, said.join(" "), params)
            }
            "Runtime.exceptionRevoked" => {
                let revoked = (session.to_owned(), params["exceptionId"].clone());
                return self.logged.retain_mut(|logged| {
                    logged.ids.retain(|id| *id != revoked);
                    !logged.ids.is_empty()
                });
            }
            _ => return,
        };
        let mut error = PageError::new(
            kind,
            abbreviate(message.trim().lines().next().unwrap_or_default(), 300),
        );
        let frames = details["stackTrace"]["callFrames"]
            .as_array()
            .into_iter()
            .flatten();
        if let Some(frame) = frames
            .chain([details])
            .find(|frame| !text(&frame["url"]).is_empty())
        {
            let script = place(&frame["url"]);
            // The last step of a document's own address may be a user's id.
            let is_a_file = |name: &&str| {
                let is_a_script = ["js", "jsx", "ts", "tsx"]
                    .iter()
                    .any(|ending| name.ends_with(ending))
                    && name.contains('.');
                is_a_script || !name.is_empty() && gauge_taxonomy::page::is_plain_step(name)
            };
            let file = script.rsplit('/').next().filter(is_a_file);
            let line = frame["lineNumber"].as_u64().unwrap_or(0).saturating_add(1);
            error.source = Some(format!("{}:{line}", file.unwrap_or("the document")));
            error.third_party = !site.holds(&script);
        }
        self.push(error, (session.to_owned(), details["exceptionId"].clone()));
    }

    /// One that a loop raises again and again is kept once.
    fn push(&mut self, error: PageError, id: (String, Value)) {
        let now = Instant::now();
        if let Some(logged) = self
            .logged
            .iter_mut()
            .find(|logged| is_alike(&logged.error, &error))
        {
            (logged.error, logged.last) = (error, now);
            logged.ids.truncate(MOST_KEPT);
            return logged.ids.push(id);
        }
        if self.logged.len() >= MOST_KEPT {
            let dispensable = self
                .logged
                .iter()
                .position(|logged| logged.error.kind == PageErrorKind::Console);
            self.logged.remove(dispensable.unwrap_or(0));
        }
        self.logged.push(Logged {
            error,
            first: now,
            last: now,
            ids: vec![id],
        });
    }
}
