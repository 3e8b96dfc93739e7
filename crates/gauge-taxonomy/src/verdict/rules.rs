//! The rules by which a call has failed, was refused, or cannot be judged.

use super::call::{about, speaks_of_failure};
use super::failed_requests::Handling;
use super::message::Message;
use super::missing::{script_down, signed_out};
use crate::suite::Effect;
use crate::trial::{
    Call, Cause, Ending, Fate, Reason, Request, RequestKind, Status, Unmeasured, Verdict,
};
use crate::{Hint, words};

/// The first rule that gives an ending decides. A call that meets none has worked.
pub(super) const RULES: [fn(&Call) -> Option<Ending>; 13] = [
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
