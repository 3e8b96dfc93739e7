//! What stands once more is known of a trial than its calls showed: how it was set up, and how another attempt went.

use super::message::Message;
use crate::Hint;
use crate::run::JudgeKind;
use crate::suite::{Case, ToolCall};
use crate::trial::{
    Cause, Ending, Execution, Outcome, Reason, Request, TrialRecord, Unmeasured, Verdict,
};
use crate::words;

/// What else was going on while a call failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "each user must decide every case")]
pub enum Interference {
    /// This program was itself kept from running.
    Paused,
    /// Other trials were calling tools.
    OtherCalls,
    /// Another trial wrote to the server.
    OtherWrite,
}

impl std::fmt::Display for Interference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Paused => "while webmcp-gauge itself was paused",
            Self::OtherCalls => "beside other trials' calls",
            Self::OtherWrite => "beside another trial's write",
        })
    }
}

fn message_of(ending: &Ending) -> Message {
    match ending {
        Ok(verdict) => verdict.message(),
        Err(failure) => failure.message(),
    }
}

/// True if a call ran and failed, so that the run's own load could be the cause.
pub fn is_failed_call(ending: &Ending) -> bool {
    match ending {
        Ok(verdict) => verdict.is_failed_call(),
        Err(failure) => matches!(failure.kind, Cause::SeedFailed | Cause::Unsettled),
    }
}

/// The ending of a trial that is there to see a call work, as those of `smoke` are.
///
/// # Errors
/// When the call's write was held back.
pub fn must_have_run(ending: Ending, execution: Option<&Execution>) -> Ending {
    let verdict = ending?;
    if verdict.held_back_from.is_none() {
        return Ok(verdict);
    }
    let hint = execution
        .and_then(Execution::held_request)
        .map(Request::consent_needed);
    Err(Unmeasured::because(Cause::HeldBack, verdict.message()).with_hint(hint))
}

/// The ending of a trial whose arguments had to be made up, which the page may be right to refuse.
///
/// # Errors
/// When `smoke` has seen the call fail.
pub fn on_guessed_arguments(
    ending: Ending,
    execution: Option<&Execution>,
    judge: JudgeKind,
) -> Ending {
    let finds_nothing = |execution: &&Execution| {
        execution.changes.is_empty()
            && execution
                .remark()
                .is_some_and(|remark| words::sounds_like_not_found(&remark))
    };
    let refusal = match (&ending, execution.filter(finds_nothing)) {
        (Ok(verdict), _) if verdict.is_failed_call() => verdict.message(),
        (Ok(verdict), Some(execution)) if verdict.outcome == Outcome::Ok => {
            Message::returned(&execution.answer(300))
        }
        (Err(doubt), _) if doubt.kind == Cause::UnclearResult => doubt.message(),
        _ => return ending,
    };
    let why = "the call failed on arguments that had to be made up; put real values in the case's `exampleArgs`. Here ";
    let why = Message::from(why).then(refusal);
    if judge == JudgeKind::Smoke {
        return Err(Unmeasured::because(Cause::NoArguments, why));
    }
    Ok(Verdict {
        chosen: ending.ok().and_then(|verdict| verdict.chosen),
        ..Verdict::because(
            Reason::NotRun,
            Message::from("the choice is right, but ").then(why),
        )
    })
}

/// The verdict on a judge that only selects, and whose choice the case does not accept. `None` on a control.
pub fn wrong_choice(case: &Case, chosen: &str) -> Option<Verdict> {
    let why = format!("chose `{chosen}` instead of `{}`", case.tool()?);
    Some(Verdict::because(Reason::OtherTool, why).by(chosen))
}

/// The verdict on such a judge's right choice, when no arguments can be made for it.
pub fn right_choice_not_run(case: &Case, chosen: &str, why: &crate::Error) -> Verdict {
    if case.tool().is_none() {
        return Verdict::because(
            Reason::Declined,
            "only a tool that the case permits was chosen",
        );
    }
    Verdict::because(
        Reason::NotRun,
        format!("the choice is right, and was not run: {why}"),
    )
    .by(chosen)
}

/// The verdict once a call that missed its effect has worked without the arguments that the judge added.
pub fn blame_added_arguments(first: &Verdict, sent: &ToolCall, without_them: &ToolCall) -> Verdict {
    let mut added = Vec::new();
    for (key, value) in sent.arguments.as_object().into_iter().flatten() {
        if without_them.arguments.get(key).is_none() {
            added.push(format!("`{key}`: {value}"));
        }
    }
    let why = format!(
        "the call works without {}, which the case does not expect; as it was sent, ",
        added.join(", ")
    );
    Verdict::because(
        Reason::WrongArguments,
        Message::from(why).then(first.message()),
    )
    .by(&sent.tool)
}

/// Why a failure beside other work is not measured, when its call cannot be made again.
pub fn not_repeatable(first: &Ending, interference: Interference) -> Unmeasured {
    let why = format!("the call failed {interference}, and is not safe to make again. Here ");
    Unmeasured::because(
        Cause::Overloaded,
        Message::from(why).then(message_of(first)),
    )
    .with_hint(Hint::OneAtATime)
}

/// How the first attempt failed, for the record of its repeat.
pub fn first_failure(first: &Ending, interference: Interference) -> String {
    format!("{interference}, {}", message_of(first).full)
}

/// Why a repeat that failed shows nothing, when this program was paused during it too.
pub fn paused_again() -> Unmeasured {
    Unmeasured::new(
        Cause::Overloaded,
        "the call timed out while webmcp-gauge itself was paused, and had failed before; free the machine",
    )
}

/// Why a `repeat` that got a 4xx shows nothing, when its first attempt had timed out after a write.
pub fn refused_after_own_write(repeat: &TrialRecord) -> Option<Unmeasured> {
    let requests = repeat.execution()?.activity.requests.iter();
    let mut statuses = requests
        .filter(|request| request.is_to_own_server() && !request.idle)
        .filter_map(|request| request.status);
    if !is_failed_call(&repeat.ending)
        || !statuses.any(|status| (400..500).contains(&status) && status != 429)
    {
        return None;
    }
    let cause = "the call timed out after it had written to the server, and was refused when it was made again";
    Some(Unmeasured::new(Cause::SharedState, cause).with_hint(Hint::Reset))
}

/// Why a check has no verdict on `tool`, when a call that should have led to it has failed.
pub fn not_reached(tool: &str, earlier_step: &Verdict) -> Unmeasured {
    let why = format!("`{tool}` was on offer earlier, but could not be reached again: ");
    Unmeasured::because(
        Cause::SeedFailed,
        Message::from(why).then(earlier_step.message()),
    )
}

/// In a test, a call that still waits for the user has not been seen to work.
///
/// # Errors
/// When it waits, or was not measured already.
pub fn must_have_ended(ending: Ending) -> Ending {
    let verdict = ending?;
    if verdict.rule != Some(Reason::AwaitingUser) {
        return Ok(verdict);
    }
    let cause = verdict
        .message()
        .then("; let the test submit or accept it while the call is pending");
    Err(Unmeasured::because(Cause::UnclearResult, cause))
}
