//! Decides whether one call worked, failed or was refused.

use serde_json::Value;

use super::message::Message;
use super::result::Purpose;
use super::rules::RULES;
use crate::page::Tool;
use crate::suite::matcher::{SlowPattern, is_constraint, try_match};
use crate::suite::{Effect, ExpectedCall, ToolCall};
use crate::text::{abbreviate, parse_foreign_json};
use crate::trial::{
    Assessment, Ending, Execution, Fate, Load, Reason, RepeatKind, Request, RequestKind, Sent,
    Status, Thrown, Verdict,
};
use crate::words;

/// A `result` expects an error only by naming one of these. Other keys may match an error by chance.
const ERROR_KEYS: [&str; 7] = [
    "error",
    "errors",
    "isError",
    "success",
    "ok",
    "status",
    "statusCode",
];
/// How much of an answer is searched for a message.
const SEARCHED_CHARACTERS: usize = 20_000;

/// One call that has run, as the classifier sees it.
#[derive(Debug, Clone)]
pub struct Call<'a> {
    pub(super) arguments: &'a Value,
    pub(super) tool: Option<&'a Tool>,
    pub(super) execution: &'a Execution,
    pub(super) effect: Option<&'a Effect>,
    /// The case's `result`, if the call returned it.
    pub(super) met_result: Option<&'a Value>,
    /// What the case's `result` is beside what the call returned, if they differ.
    pub(super) missed_result: Option<Message>,
}

impl<'a> Call<'a> {
    /// A call of which no case expects anything.
    pub fn new(call: &'a ToolCall, tool: Option<&'a Tool>, execution: &'a Execution) -> Self {
        Self {
            arguments: &call.arguments,
            tool,
            execution,
            effect: None,
            met_result: None,
            missed_result: None,
        }
    }

    pub(super) fn expecting(mut self, expected: &'a ExpectedCall) -> Result<Self, SlowPattern> {
        self.effect = expected.effect.as_ref();
        let Some(wanted) = &expected.result else {
            return Ok(self);
        };
        let output = self.execution.output.as_ref();
        let structured = output.and_then(|output| output.get("structuredContent"));
        if try_match(wanted, &self.execution.normalised())?
            || structured.map_or(Ok(false), |other| try_match(wanted, other))?
        {
            self.met_result = Some(wanted);
        } else {
            let start = format!(
                "expected the result {}, but ",
                abbreviate(&wanted.to_string(), 200)
            );
            self.missed_result = Some(Message::from(start).then(self.returned()));
        }
        Ok(self)
    }

    /// How a trial would end on this call.
    ///
    /// # Errors
    /// When the evidence does not tell whether it worked.
    pub fn ending(&self) -> Ending {
        if !self.fails_as_expected()
            && let Some(ending) = RULES.iter().find_map(|rule| rule(self))
        {
            return ending;
        }
        self.by_expectation()
    }

    /// What became of it: its ending, and what that says of its tool when `sent` is where its arguments came from.
    pub fn assess(&self, load: &Load, sent: &Sent) -> (Ending, Assessment) {
        let ending = self.ending();
        let assessment = Assessment::of_call(self, &ending, load, sent);
        (ending, assessment)
    }

    /// The exception that explains a failure of this call, if one does.
    pub fn exception(&self) -> Option<&'a Thrown> {
        let with_fate = |fate| {
            self.execution
                .exceptions
                .iter()
                .find(|thrown| thrown.fate == fate)
        };
        self.quoted_engine_error()
            .or_else(|| with_fate(Fate::EndedTheCall))
            .or_else(|| with_fate(Fate::Uncaught))
            .or_else(|| self.swallowed_engine_error())
    }

    pub(super) fn is_a_reader(&self) -> bool {
        self.tool.is_some_and(Tool::is_a_reader)
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.tool.is_some_and(Tool::is_read_only)
    }

    pub(super) fn announced_failure(&self) -> Option<Message> {
        let purpose = if self.is_a_reader() {
            Purpose::Reading
        } else {
            Purpose::Acting
        };
        self.execution.announced_failure(purpose)
    }

    pub(super) fn returned(&self) -> Message {
        Message::returned(&self.execution.answer(200))
    }

    pub(super) fn answer_holds(&self, text: &str) -> bool {
        let escaped = Value::from(text).to_string();
        self.execution
            .answer(SEARCHED_CHARACTERS)
            .contains(&escaped[1..escaped.len() - 1])
    }

    pub(super) fn held_back(&self) -> impl Iterator<Item = &'a Request> {
        self.execution
            .activity
            .requests
            .iter()
            .filter(|request| request.held_back)
    }

    pub(super) fn not_run(&self) -> Ending {
        let held = self.execution.held_request().cloned().unwrap_or_default();
        Ok(Verdict {
            held_back_from: Some(held.host().to_owned()),
            ..Verdict::because(
                Reason::NotRun,
                format!("the call is right, but {}", held.why_held()),
            )
        })
    }

    /// True if the call announces a failure, and the case's `result` asks for just that.
    fn fails_as_expected(&self) -> bool {
        let Some(wanted) = self.met_result else {
            return false;
        };
        let is_text = wanted.is_string() || is_constraint(wanted);
        matches!(self.execution.status, Status::Completed | Status::Threw)
            && self.announced_failure().is_some()
            && (ERROR_KEYS.iter().any(|key| wanted.get(key).is_some())
                || is_text && speaks_of_failure(wanted))
    }

    /// True if the case's `result` matches the refusal that the tool passed on, and would not match its answer on success.
    pub(super) fn expects_the_refusal(&self) -> bool {
        let Some(wanted) = self.met_result else {
            return false;
        };
        let on_success = self
            .repeat(&RepeatKind::Succeeding)
            .and_then(|repeat| repeat.answer.as_deref());
        let on_success = on_success.and_then(parse_foreign_json);
        self.announced_failure().is_none()
            && on_success.is_none_or(|answer| matches!(try_match(wanted, &answer), Ok(false)))
    }

    fn caught_engine_errors(&self) -> impl Iterator<Item = &'a Thrown> {
        let exceptions = self.execution.exceptions.iter();
        exceptions.filter(|thrown| {
            thrown.fate == Fate::Caught && thrown.is_engine_error() && !thrown.in_library
        })
    }

    pub(super) fn quoted_engine_error(&self) -> Option<&'a Thrown> {
        self.caught_engine_errors()
            .find(|thrown| !thrown.message.is_empty() && self.answer_holds(&thrown.message))
    }

    /// A parser's `SyntaxError` is how it says no, and a list is the answer of a reader that lacks the hint.
    pub(super) fn swallowed_engine_error(&self) -> Option<&'a Thrown> {
        let has_done_nothing = !self.is_a_reader()
            && self.execution.changes.is_empty()
            && self.met_result.is_none()
            && !self.execution.answer(2).starts_with('[');
        if !has_done_nothing {
            return None;
        }
        self.caught_engine_errors()
            .find(|thrown| thrown.class != "SyntaxError")
    }

    /// Puts the request that may explain an error before it.
    pub(super) fn with_related_request(&self, error: Message) -> Message {
        let activity = &self.execution.activity;
        let mut failed = activity.unrecovered();
        let mut all = activity.requests.iter();
        let related = activity
            .own_failures()
            .next()
            .or_else(|| {
                failed.find(|request| {
                    request.kind == RequestKind::Data && (request.awaited || !request.idle)
                })
            })
            .or_else(|| {
                all.find(|request| {
                    self.execution.status == Status::TimedOut
                        && request.is_unanswered()
                        && !request.idle
                })
            });
        match related {
            Some(request) => about(request, error),
            None => error,
        }
    }
}

/// "POST /cart got 500, and `what`. The server said …".
pub(super) fn about(request: &Request, what: impl Into<Message>) -> Message {
    let message = Message::from(format!("{request}, and ")).then(what);
    match request.received.as_deref().map(str::trim) {
        Some(body) if !body.is_empty() => {
            let body = Vec::from_iter(body.split_whitespace()).join(" ");
            message
                .then(". The server said ")
                .quoting(&abbreviate(&body, 200), "what is not shown")
        }
        _ => message,
    }
}

pub(super) fn speaks_of_failure(pattern: &Value) -> bool {
    match pattern {
        Value::String(text) => words::has_failure_word(text),
        Value::Object(fields) => fields.values().any(speaks_of_failure),
        _ => false,
    }
}
