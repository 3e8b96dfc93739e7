//! The rows of the outcome table that need a call to have run.

use serde_json::Value;

use super::missing::{script_down, signed_out};
use crate::page::Tool;
use crate::suite::matcher::{SlowPattern, try_match};
use crate::suite::{Effect, ExpectedCall};
use crate::text::abbreviate;
use crate::trial::execution::RETURNED;
use crate::trial::output::has_failure_word;
use crate::trial::{
    Cause, Ending, Execution, Outcome, Request, RequestKind, Status, Unmeasured, Verdict,
};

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

pub(super) fn ending(
    expected: &ExpectedCall,
    tool: Option<&Tool>,
    execution: Option<&Execution>,
) -> Ending {
    let Some(execution) = execution.filter(|execution| execution.status != Status::Mocked) else {
        return Ok(Verdict::new(
            Outcome::Selected,
            "the call is right, and was not run",
        ));
    };
    let call = Call {
        expected,
        tool,
        execution,
        missed_result: missed_result(expected, execution)?,
    };
    match call.fault()? {
        Some(verdict) => Ok(verdict),
        None => call.by_effect(),
    }
}

struct Call<'a> {
    expected: &'a ExpectedCall,
    tool: Option<&'a Tool>,
    execution: &'a Execution,
    /// Expected beside actual.
    missed_result: Option<String>,
}

fn missed_result(
    expected: &ExpectedCall,
    execution: &Execution,
) -> Result<Option<String>, SlowPattern> {
    let Some(wanted) = &expected.result else {
        return Ok(None);
    };
    let got = execution.normalised();
    let structured = execution
        .output
        .as_ref()
        .and_then(|output| output.get("structuredContent"));
    if try_match(wanted, &got)? || structured.map_or(Ok(false), |other| try_match(wanted, other))? {
        return Ok(None);
    }
    Ok(Some(format!(
        "expected the result {}, but {RETURNED}{}",
        abbreviate(&wanted.to_string(), 200),
        abbreviate(&got.to_string(), 200)
    )))
}

/// Whether a pattern is for text that speaks of a failure.
fn has_words_of_failure(pattern: &Value) -> bool {
    match pattern {
        Value::String(text) => has_failure_word(text),
        Value::Object(fields) => fields.values().any(has_words_of_failure),
        _ => false,
    }
}

impl Call<'_> {
    fn held_back(&self) -> impl Iterator<Item = &Request> {
        let requests = self.execution.activity.requests.iter();
        requests.filter(|request| request.held_back)
    }

    fn met_result(&self) -> Option<&Value> {
        self.expected
            .result
            .as_ref()
            .filter(|_| self.missed_result.is_none())
    }

    fn expects_failure(&self) -> bool {
        let is_text =
            |wanted: &Value| wanted.is_string() || crate::suite::matcher::is_constraint(wanted);
        !matches!(self.execution.status, Status::TimedOut | Status::Crashed)
            && self.met_result().is_some_and(|wanted| {
                ERROR_KEYS.iter().any(|key| wanted.get(key).is_some())
                    || is_text(wanted) && has_words_of_failure(wanted)
            })
    }

    /// What is wrong whatever the call brought about.
    fn fault(&self) -> Result<Option<Verdict>, Unmeasured> {
        let (execution, activity) = (self.execution, &self.execution.activity);
        let failure = execution.failure_of(self.tool);
        if failure.is_some() && self.expects_failure() {
            return Ok(None);
        }
        let is_expected = |request: &Request| {
            request.status.is_some_and(|status| status < 500)
                && self.met_result().is_some_and(has_words_of_failure)
        };
        if let Some(request) = activity.met(401).filter(|request| !is_expected(request)) {
            return Err(signed_out(request));
        }
        let is_proven = matches!(self.expected.effect, Some(Effect::Checks(_)))
            && failure.is_none()
            && execution.effect_missed.is_none();
        if let Some(request) = activity.sent_to_sign_in()
            && !is_proven
        {
            return Err(signed_out(format_args!("{request}, to a sign-in page")));
        }
        if let Some(script) = activity.scripts_down().find(|script| !script.third_party) {
            return Err(script_down(script));
        }
        let failed = activity
            .failed_request()
            .filter(|request| !is_expected(request));
        // A write is held without an answer, so only a call that waited for it can have failed of that.
        let is_stopped = |request: &Request| {
            request.awaited
                || execution.status == Status::TimedOut && request.kind != RequestKind::Beacon
        };
        let has_failed = failure.is_some() || activity.uncaught().is_some();
        let lacks_a_channel = has_failed
            && self
                .held_back()
                .any(|request| request.kind == RequestKind::Cut);
        if failed.is_none() && (lacks_a_channel || self.held_back().any(is_stopped)) {
            return Ok(Some(self.selected()));
        }
        let mut related = activity
            .own_failures()
            .chain(activity.unrecovered().filter(|request| {
                request.kind == RequestKind::Data && (request.awaited || !request.idle)
            }));
        let related = related.next().or_else(|| {
            let mut requests = activity.requests.iter();
            requests.find(|request| {
                execution.status == Status::TimedOut && request.is_unanswered() && !request.idle
            })
        });
        let exec_error = |why: String| {
            let reason = related.map_or(why.clone(), |request| format!("{request}, and {why}"));
            Ok(Some(Verdict::new(
                Outcome::ExecError,
                abbreviate(&reason, 500),
            )))
        };
        if let Some(failure) = failure {
            return exec_error(failure);
        }
        if let Some(error) = activity.uncaught() {
            return exec_error(format!("it set off an {error}"));
        }
        if execution.status == Status::AwaitingUser {
            let reason = execution
                .error
                .as_deref()
                .unwrap_or("it waits for the user");
            return Ok(Some(Verdict::new(Outcome::AwaitingUser, reason)));
        }
        if let Some(request) = failed {
            let reason = format!("{request}, and the call reported no failure");
            return Ok(Some(Verdict::new(Outcome::SilentFail, reason)));
        }
        let is_read_only = self.tool.is_some_and(Tool::is_read_only);
        if self
            .held_back()
            .any(|request| execution.may_be_its_work(request, is_read_only))
        {
            return Ok(Some(self.selected()));
        }
        if let Some(write) = activity
            .writes()
            .find(|write| write.is_unanswered() && !write.idle)
        {
            let cause = format!("cannot tell whether the call worked, as {write}");
            return Err(
                Unmeasured::new(Cause::Unsettled, cause).with_hint(crate::Hint::RaiseToolTimeout)
            );
        }
        let schema = self.tool.and_then(|tool| tool.output_schema.as_ref());
        match schema.and_then(|schema| execution.breach_of(schema)) {
            Some(breach) => exec_error(breach),
            None => Ok(None),
        }
    }

    fn by_effect(&self) -> Ending {
        let (expected, execution) = (self.expected, self.execution);
        let unchanged = execution.changes.is_empty();
        let is_read_only = self.tool.is_some_and(Tool::is_read_only);
        let is_idle = expected.effect.is_none()
            && execution.status == Status::Completed
            && execution.is_empty();
        let silent = if let Some(check) = &execution.effect_missed {
            format!("the effect did not come about: {check}")
        } else if expected.effect == Some(Effect::Changed) && unchanged {
            format!(
                "{}the case expects a change, and nothing changed",
                self.foreign_write()
            )
        } else if let Some(missed) = &self.missed_result {
            missed.clone()
        } else if is_idle && unchanged {
            format!(
                "{}the result is empty, and nothing changed",
                self.foreign_write()
            )
        } else if execution.effect_held_before
            && unchanged
            && !is_read_only
            && execution.failure_of(self.tool).is_none()
        {
            let cause = "the case's `effect` held before the call, and nothing changed, so it proves nothing; \
                give the case a `seedCall` that undoes it, or another `effect`";
            return Err(Unmeasured::new(Cause::BadCase, cause));
        } else {
            let mut verdict = Verdict::new(Outcome::Ok, "the call worked");
            verdict.unchanged = unchanged && expected.effect.is_none() && !is_read_only;
            return Ok(verdict);
        };
        // What was held back may have been the call's whole work, but a beacon brings nothing onto the page.
        let may_be_the_work = |request: &Request| match request.kind {
            RequestKind::Beacon => {
                !request.idle
                    && unchanged
                    && execution.effect_missed.is_none()
                    && self.missed_result.is_none()
            }
            RequestKind::Cut => true,
            _ => !request.idle || request.awaited,
        };
        Ok(match self.held_back().any(may_be_the_work) {
            true => self.selected(),
            false => Verdict::new(Outcome::SilentFail, silent),
        })
    }

    /// The start of a reason, when a write went to a site that may be the page's own API.
    fn foreign_write(&self) -> String {
        let mut requests = self.execution.activity.requests.iter();
        let write = requests.find(|request| {
            request.third_party
                && request.is_write()
                && request.kind == RequestKind::Data
                && !request.idle
                && !request.held_back
        });
        write
            .map(|write| {
                format!(
                    "a write to {} counts only once that host is allowed; apart from it, ",
                    write.host()
                )
            })
            .unwrap_or_default()
    }

    fn selected(&self) -> Verdict {
        let held = self.execution.held_request().cloned().unwrap_or_default();
        let reason = format!("the call is right, but {}", held.why_held());
        Verdict {
            held_back_from: Some(held.host().to_owned()),
            ..Verdict::new(Outcome::Selected, reason)
        }
    }
}
