//! Takes up the calls of a reply, one at a time.

use serde_json::{Value, json};

use super::arguments::{misfit_of, with_unchecked};
use super::detours::{self, Seen};
use super::remaining::Remaining;
use super::{FailedCall, Referee};
use crate::page::{Manifest, Tool};
use crate::suite::{Effect, ExpectedCall, ToolCall};
use crate::trial::{Call, Cause, Ending, Execution, Outcome, Reason, Role, Status, Verdict};
use crate::verdict::review;

/// What to do with one call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CallPlan<'a> {
    /// What the call is to the case.
    pub role: Role,
    /// Whether the trial can end without this call having run: it is the last required one.
    pub is_last: bool,
    /// When set, the call is not to be run, and this is what to tell the judge.
    pub skip: Option<Value>,
    /// What to watch the page for.
    pub effect: Option<&'a Effect>,
    /// Its output where there is no page.
    pub mock_output: Value,
}

/// What a call is, read as one step of the case.
enum Observed {
    Ends(Ending),
    /// It worked, and another call of its tool follows for the same step.
    MoreToCome,
    Passed,
    Failed(Ending),
}

impl<'a> Referee<'a> {
    /// Says what to do with the next call of a screened reply.
    ///
    /// # Errors
    /// With the ending, when the call is wrong for the tools that the page now offers, or shows an earlier one to have been.
    pub fn take(&self, call: &ToolCall, offered: &Manifest) -> Result<CallPlan<'a>, Box<Ending>> {
        let tool = offered.tool(&call.tool);
        let fit = self.alignments.fit(call, offered);
        let same_name = self
            .alignments
            .calls
            .iter()
            .filter(|expected| expected.tool == call.tool);
        let fitting = fit
            .steps
            .iter()
            .map(|(index, _)| &self.alignments.calls[*index]);
        let mut mocks = fitting
            .chain(same_name)
            .filter_map(|expected| expected.mock_output.clone());
        let mut next = CallPlan {
            role: Role::Expected,
            is_last: false,
            skip: None,
            effect: None,
            mock_output: mocks.next().unwrap_or(json!({})),
        };
        let refusal = || {
            let violations = call.without_optional_nulls(tool).violations(tool);
            violations
                .first()
                .map(|violation| json!({ "error": violation.to_string() }))
        };
        let ending = match fit.steps.first() {
            Some(_) if tool.is_none() => {
                let reason = format!("the page does not offer `{}`", call.tool);
                Ok(Verdict::because(Reason::ToolMissing, reason).at_step(&call.tool))
            }
            Some((index, _)) if !self.is_control => {
                let effect = self.alignments.calls[*index].effect.as_ref();
                next.effect = effect
                    .filter(|effect| **effect == Effect::Changed || !self.repeated.contains(call));
                next.is_last = fit
                    .steps
                    .iter()
                    .any(|(_, rest)| rest.is_met(&self.alignments.calls));
                match self.idle_detours(call).first().filter(|_| next.is_last) {
                    Some(detour) => Ok(self.wrong_detour(
                        &detour.call,
                        offered,
                        "changed the page and led nowhere",
                    )),
                    None => return Ok(next),
                }
            }
            _ if tool.is_some_and(Tool::is_read_only) => {
                next.role = Role::LookUp;
                next.skip =
                    refusal().or_else(|| (self.finishing && !self.is_control).then(|| json!({})));
                return Ok(next);
            }
            _ if fit.is_named && !self.is_control => misfit_of(call, fit.violations),
            _ if self.may_be_a_detour(call, offered) => {
                (next.role, next.skip) = (Role::Detour, refusal());
                return Ok(next);
            }
            _ => Ok(self.wrong_tool(call, offered)),
        };
        Err(Box::new(self.failing(ending)))
    }

    /// Whether the case names this tool as one that may be called first.
    pub fn lists(&self, tool: &str) -> bool {
        self.look_ups.iter().any(|listed| listed == tool)
    }

    /// Whether a call of the reply in hand has failed, so that the rest of them are not to be taken up.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// The detours so far that this expected call does not justify.
    fn idle_detours(&self, call: &ToolCall) -> Vec<detours::Detour> {
        let detours = self.detours.iter();
        detours
            .filter(|detour| !detour.led_on && !detour.supplied(call))
            .cloned()
            .collect()
    }

    fn wrong_detour(&self, call: &ToolCall, offered: &Manifest, why: &str) -> Verdict {
        self.wrong_tool(call, offered)
            .followed_by(format!("; it {why}"))
    }

    /// Takes in what a call did. `execution` is `None` when it was not run.
    pub fn observe(
        &mut self,
        call: &ToolCall,
        offered: &Manifest,
        execution: Option<&Execution>,
    ) -> Option<Ending> {
        let tool = offered.tool(&call.tool);
        let is_read_only = tool.is_some_and(Tool::is_read_only);
        let steps = if self.is_control {
            Vec::new()
        } else {
            self.alignments.fit(call, offered).steps
        };
        if steps.is_empty() && !is_read_only {
            return self.observe_detour(call, offered, execution);
        }
        let mut passed = Vec::new();
        let mut failed = None;
        for step in steps {
            let is_optional = self.alignments.calls[step.0].optional;
            match self.observe_as_step(call, tool, execution, &step) {
                Observed::Ends(ending) => return Some(ending),
                Observed::MoreToCome => return None,
                Observed::Passed => passed.push(step),
                // A read-only call that fails an optional step was a look-up.
                Observed::Failed(_) if is_read_only && is_optional => {}
                Observed::Failed(ending) => failed = failed.or(Some(ending)),
            }
        }
        if !passed.is_empty() {
            self.looked_up = None;
            self.detours = self.idle_detours(call);
            self.written.clear();
            return self.alignments.advance(passed, is_read_only).err().map(Err);
        }
        if let Some(ending) = failed {
            let is_told = execution.is_some_and(|execution| {
                tells_of_its_failure(&Call::new(call, tool, execution), &ending)
            });
            if !(self.converses && self.turns_left > 0 && is_told) {
                return Some(ending);
            }
            self.failure = Some(FailedCall {
                tool: call.tool.clone(),
                ending,
            });
            self.is_interrupted = true;
            self.failed_calls.push(call.clone());
            return None;
        }
        if execution.is_some_and(|execution| execution.status == Status::Crashed) {
            let reason = format!("the look-up `{}` crashed the page", call.tool);
            return Some(Ok(
                Verdict::because(Reason::PageCrashed, reason).by(&call.tool)
            ));
        }
        self.looked_up.get_or_insert_with(|| call.tool.clone());
        None
    }

    /// Reads a call as one of the steps that it fits.
    fn observe_as_step(
        &mut self,
        call: &ToolCall,
        tool: Option<&Tool>,
        execution: Option<&Execution>,
        (index, rest): &(usize, Remaining),
    ) -> Observed {
        let expected = self.alignments.calls[*index];
        let is_last = rest.is_met(&self.alignments.calls);
        // Of several calls of one tool, only the last is held to the case's checks and `result`.
        let is_followed = self.repeated.contains(call);
        let mut bare = ExpectedCall::new(&call.tool);
        bare.effect = expected
            .effect
            .clone()
            .filter(|effect| *effect == Effect::Changed);
        let mut verdict = match ending_of(
            call,
            if is_followed { &bare } else { expected },
            tool,
            execution,
        ) {
            Ok(verdict) if verdict.outcome.passes() => verdict,
            ending => return Observed::Failed(ending),
        };
        // Another tool that works does not make up for the error of the one that is being measured.
        let standing_failure = self.failure.clone().filter(|failed| {
            failed.tool != call.tool
                && !(expected.accepts(&failed.tool) && call.tool == expected.tool)
        });
        if let Some(failed) = &standing_failure
            && (is_last || call.tool != expected.tool)
        {
            return Observed::Ends(failed.ending.clone());
        }
        if is_followed && verdict.held_back_from.is_none() {
            if !tool.is_some_and(Tool::is_read_only) {
                self.written
                    .push(call.without_optional_nulls(tool).into_owned());
            }
            return Observed::MoreToCome;
        }
        if is_last {
            verdict.recovered = !self.failed_calls.is_empty();
            verdict.by_acceptable_tool = call.tool != expected.tool;
            return Observed::Ends(Ok(verdict));
        }
        // The next step would build on a write that was never made.
        if verdict.held_back_from.is_some() {
            return Observed::Ends(review::must_have_run(Ok(verdict), execution));
        }
        self.failure = standing_failure;
        Observed::Passed
    }

    fn observe_detour(
        &mut self,
        call: &ToolCall,
        offered: &Manifest,
        execution: Option<&Execution>,
    ) -> Option<Ending> {
        let is_listed = self.lists(&call.tool);
        let is_searching = self.unavailable.is_some();
        let takes_arguments = |expected: &&ExpectedCall| {
            let schema = offered
                .tool(&expected.tool)
                .map(|tool| tool.input_schema.as_ref());
            schema
                .is_none_or(|schema| schema.is_some_and(|schema| schema["properties"] != json!({})))
        };
        let wrong = match execution.filter(|execution| execution.status != Status::Mocked) {
            None if is_listed => None,
            None => {
                let mut verdict = self.wrong_tool(call, offered);
                verdict.may_be_a_look_up = true;
                Some(verdict)
            }
            Some(execution) => match detours::seen(call, execution, is_listed, is_searching) {
                Seen::Nothing => None,
                Seen::More(what) => Some(self.wrong_detour(call, offered, &what)),
                Seen::Display(_) if !self.alignments.calls.iter().any(takes_arguments) => {
                    Some(self.wrong_detour(call, offered, "changed the page"))
                }
                Seen::Display(detour) => {
                    self.detours.push(detour);
                    None
                }
            },
        };
        self.looked_up.get_or_insert_with(|| call.tool.clone());
        wrong.map(|verdict| self.failing(Ok(verdict)))
    }
}

/// The browser checks no arguments, so a null for an optional one is wrong only if the call is not seen to work.
fn ending_of(
    call: &ToolCall,
    expected: &ExpectedCall,
    tool: Option<&Tool>,
    execution: Option<&Execution>,
) -> Ending {
    let verdict = match execution {
        Some(execution) if execution.status != Status::Mocked => Call::new(call, tool, execution)
            .expecting(expected)?
            .ending()?,
        _ => Verdict::because(Reason::NotRun, "the call is right, and was not run"),
    };
    let verdict = verdict.by(&call.tool);
    let has_worked = matches!(verdict.outcome, Outcome::Ok | Outcome::AwaitingUser);
    if !has_worked && *call.without_optional_nulls(tool) != *call {
        let mut misfit = misfit_of(call, call.violations(tool))?;
        if !verdict.outcome.passes() {
            misfit = misfit
                .followed_by("; as it was sent, ")
                .followed_by(verdict.message());
        }
        return Ok(misfit);
    }
    with_unchecked(verdict, call, tool)
}

/// True if the judge can see in the answer that the call failed, and so may try again.
fn tells_of_its_failure(call: &Call, ending: &Ending) -> bool {
    let has_returned = matches!(call.execution.status, Status::Completed | Status::Threw);
    match ending {
        Ok(verdict) => {
            has_returned
                && (verdict.rule == Some(Reason::Refused)
                    || call.announced_failure().is_some()
                    || call.sounds_refused())
        }
        Err(doubt) => doubt.kind == Cause::UnclearResult && call.sounds_refused(),
    }
}
