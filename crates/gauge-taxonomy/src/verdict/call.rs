//! Decides whether one call worked, failed or was refused.

use serde_json::Value;

use super::failed_requests::Handling;
use super::message::Message;
use super::missing::{script_down, signed_out};
use super::result::Purpose;
use crate::Hint;
use crate::page::Tool;
use crate::suite::matcher::{SlowPattern, is_constraint, try_match};
use crate::suite::{Effect, ExpectedCall, ToolCall};
use crate::text::{abbreviate, parse_foreign_json};
use crate::trial::{
    Assessment, Cause, Ending, Execution, Fate, Load, Reason, RepeatKind, Request, RequestKind,
    Sent, Status, Thrown, Unmeasured, Verdict,
};
use crate::words;

/// The first rule that gives an ending decides. A call that meets none has worked.
const RULES: [fn(&Call) -> Option<Ending>; 13] = [
    met_a_sign_in,
    lacks_a_script,
    stopped_by_the_hold,
    ended_in_an_error,
    set_off_an_error,
    waits_for_the_user,
    returned_junk,
    has_a_failed_request,
    form_came_back,
    work_was_held_back,
    write_is_unanswered,
    caught_an_engine_error,
    breaks_its_schema,
];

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
    fn expects_the_refusal(&self) -> bool {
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

    fn quoted_engine_error(&self) -> Option<&'a Thrown> {
        self.caught_engine_errors()
            .find(|thrown| !thrown.message.is_empty() && self.answer_holds(&thrown.message))
    }

    /// A parser's `SyntaxError` is how it says no, and a list is the answer of a reader that lacks the hint.
    fn swallowed_engine_error(&self) -> Option<&'a Thrown> {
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
    fn with_related_request(&self, error: Message) -> Message {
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
fn about(request: &Request, what: impl Into<Message>) -> Message {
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

fn speaks_of_failure(pattern: &Value) -> bool {
    match pattern {
        Value::String(text) => words::has_failure_word(text),
        Value::Object(fields) => fields.values().any(speaks_of_failure),
        _ => false,
    }
}

fn verdict(reason: Reason, message: impl Into<Message>) -> Option<Ending> {
    Some(Ok(Verdict::because(reason, message)))
}

fn met_a_sign_in(call: &Call) -> Option<Ending> {
    let activity = &call.execution.activity;
    if let Some(request) = activity.met(401)
        && !call.met_result.is_some_and(speaks_of_failure)
    {
        return Some(Err(signed_out(request)));
    }
    let has_its_effect = matches!(call.effect, Some(Effect::Checks(_)))
        && call.announced_failure().is_none()
        && call.execution.effect_missed.is_none();
    if has_its_effect {
        return None;
    }
    let request = activity.sent_to_sign_in()?;
    Some(Err(signed_out(format_args!(
        "{request}, to a sign-in page"
    ))))
}

fn lacks_a_script(call: &Call) -> Option<Ending> {
    let script = call
        .execution
        .activity
        .scripts_down()
        .find(|script| !script.third_party)?;
    Some(Err(script_down(script)))
}

/// A write is held without an answer, so only a call that waited for it can have failed of that.
fn stopped_by_the_hold(call: &Call) -> Option<Ending> {
    let has_failed =
        call.announced_failure().is_some() || call.execution.activity.uncaught().is_some();
    let has_stopped_it = |request: &Request| {
        request.awaited
            || call.execution.status == Status::TimedOut && request.kind != RequestKind::Beacon
            || has_failed && request.kind == RequestKind::Cut
    };
    // A page that leaves drops its requests, which no server has failed.
    if call.decisive_failures().all(Request::is_aborted) && call.held_back().any(has_stopped_it) {
        return Some(call.not_run());
    }
    None
}

/// The call threw, timed out, crashed the page, or returned an error.
fn ended_in_an_error(call: &Call) -> Option<Ending> {
    let error = call.announced_failure()?;
    let mut exceptions = call.execution.exceptions.iter();
    let is_an_engine_error = match exceptions.find(|thrown| thrown.fate == Fate::EndedTheCall) {
        Some(thrown) => thrown.is_engine_error(),
        None => call
            .execution
            .error
            .as_deref()
            .is_some_and(words::browser_blames_the_page),
    };
    let reason = if call.execution.status == Status::Crashed {
        Reason::PageCrashed
    } else if call.execution.status == Status::TimedOut {
        Reason::TimedOut
    } else if call
        .decisive_failures()
        .any(|request| !request.was_refused())
    {
        Reason::ServerFailure
    } else if is_an_engine_error {
        Reason::EngineError
    } else if call.quoted_engine_error().is_some() {
        Reason::CaughtEngineError
    } else if call.execution.activity.uncaught().is_some() {
        return None;
    } else {
        Reason::Refused
    };
    verdict(reason, call.with_related_request(error))
}

fn set_off_an_error(call: &Call) -> Option<Ending> {
    let error = call.execution.activity.uncaught()?;
    verdict(
        Reason::UncaughtError,
        call.with_related_request(format!("it set off an {error}").into()),
    )
}

fn waits_for_the_user(call: &Call) -> Option<Ending> {
    if call.execution.status != Status::AwaitingUser {
        return None;
    }
    verdict(
        Reason::AwaitingUser,
        call.execution
            .error
            .as_deref()
            .unwrap_or("it waits for the user"),
    )
}

/// The result holds `[object Object]`, the server's error page, or the app's own HTML.
fn returned_junk(call: &Call) -> Option<Ending> {
    let is_data = |junk: &&str| {
        call.execution
            .junk_in_data
            .iter()
            .any(|known| known == junk)
            || call.arguments.to_string().contains(junk)
    };
    if let Some(junk) = call.execution.junk().iter().find(|junk| !is_data(junk)) {
        return verdict(
            Reason::ObjectAsText,
            Message::from(format!("the result holds `{junk}`: ")).then(call.returned()),
        );
    }
    let is_returned = |request: &&Request| {
        let body = request.received.as_deref().unwrap_or_default().trim();
        let start = &body[..body.floor_char_boundary(80)];
        // A server's plain "No such order" may be a refusal, where the request asked for an order.
        let is_an_error_page = request.got_html
            && request.status >= Some(400)
            && (body.starts_with('<') || !request.is_write() && !request.carries_arguments);
        (is_an_error_page || request.got_app_shell) && !start.is_empty() && call.answer_holds(start)
    };
    let mut requests = call.execution.activity.requests.iter();
    if let Some(request) = requests.clone().find(is_returned) {
        let what = if request.got_app_shell {
            "the app's own HTML"
        } else {
            "the server's error page"
        };
        return verdict(
            Reason::PageAsResult,
            about(request, format!("the result is {what}")),
        );
    }
    let lost_form = requests.find(|request| {
        request.is_to_own_server()
            && request.kind == RequestKind::Document
            && matches!(request.status, Some(404 | 405))
    })?;
    call.tool?.form.as_ref()?;
    verdict(
        Reason::PageAsResult,
        about(lost_form, "the form leads to the server's error page"),
    )
}

fn has_a_failed_request(call: &Call) -> Option<Ending> {
    let hidden = || Message::from("the call reported no failure: ").then(call.returned());
    let may_be_analytics = |request: &Request| {
        request.method == "POST"
            && words::looks_like_analytics(&request.url)
            && call.returns_without(request)
    };
    if let Some(request) = call.decisive_failures().next()
        && call.decisive_failures().all(may_be_analytics)
    {
        let doubt = about(
            request,
            "the call did not wait for it, so it may be analytics or the tool's whole work",
        );
        return Some(Err(Unmeasured::because(Cause::UnclearResult, doubt)));
    }
    let (unclear, certain): (Vec<_>, Vec<_>) = call
        .decisive_failures()
        .filter(|request| !request.was_refused())
        .partition(|request| call.may_not_have_waited_for(request));
    if let Some(request) = certain.first() {
        return verdict(Reason::HiddenServerFailure, about(request, hidden()));
    }
    if let Some(request) = unclear.first() {
        let doubt =
            Message::from("the call could not be repeated to see whether it depends on that: ");
        return Some(Err(Unmeasured::because(
            Cause::UnclearResult,
            about(request, doubt.then(call.returned())),
        )));
    }
    call.decisive_failures()
        .find_map(|request| match call.handling_of(request) {
            Handling::Recovered => None,
            Handling::PassedOn if call.expects_the_refusal() => None,
            Handling::PassedOn => verdict(Reason::Refused, about(request, call.returned())),
            Handling::Hidden => verdict(Reason::HiddenRefusal, about(request, hidden())),
            Handling::Unknown => {
                let doubt = Message::from(
                    "the call could not be repeated to see whether it passes that on: ",
                );
                Some(Err(Unmeasured::because(
                    Cause::UnclearResult,
                    about(request, doubt.then(call.returned())),
                )))
            }
        })
}

fn form_came_back(call: &Call) -> Option<Ending> {
    let said = call.execution.form_refusal.as_ref()?;
    let has_its_effect =
        matches!(call.effect, Some(Effect::Checks(_))) && call.execution.effect_missed.is_none();
    if has_its_effect || call.met_result.is_some() {
        return None;
    }
    verdict(
        Reason::Refused,
        Message::from("the form came back as invalid: ").quoting(said, "its message is not shown"),
    )
}

fn work_was_held_back(call: &Call) -> Option<Ending> {
    let mut held = call.held_back();
    if held.any(|request| call.execution.may_be_its_work(request, call.is_read_only())) {
        return Some(call.not_run());
    }
    None
}

fn write_is_unanswered(call: &Call) -> Option<Ending> {
    let write = call
        .execution
        .activity
        .writes()
        .find(|write| write.is_unanswered() && !write.idle)?;
    let cause = format!("cannot tell whether the call worked, as {write}");
    Some(Err(
        Unmeasured::new(Cause::Unsettled, cause).with_hint(Hint::RaiseToolTimeout)
    ))
}

fn caught_an_engine_error(call: &Call) -> Option<Ending> {
    if let Some(thrown) = call.quoted_engine_error() {
        // A case may well expect a parser's complaint.
        if thrown.class == "SyntaxError" && call.met_result.is_some() {
            return None;
        }
        return verdict(
            Reason::CaughtEngineError,
            Message::from(format!("it caught {thrown}, and ")).then(call.returned()),
        );
    }
    let start = format!(
        "it caught {}, changed nothing, and ",
        call.swallowed_engine_error()?
    );
    verdict(
        Reason::CaughtEngineError,
        Message::from(start).then(call.returned()),
    )
}

fn breaks_its_schema(call: &Call) -> Option<Ending> {
    let breach = call
        .execution
        .breach_of(call.tool?.output_schema.as_ref()?)?;
    verdict(
        Reason::BreaksOutputSchema,
        call.with_related_request(breach),
    )
}
