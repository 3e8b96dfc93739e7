//! Takes up the calls of a reply, one at a time.

use serde_json::{Value, json};

use super::arguments::{misfit_of, with_unchecked};
use super::detours::{self, Seen};
use super::{Referee, result};
use crate::page::{Manifest, Tool};
use crate::suite::{Effect, ExpectedCall, ToolCall};
use crate::trial::{Cause, Ending, Execution, Outcome, Role, Status, Unmeasured, Verdict};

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
                Ok(Verdict::new(Outcome::NotRegistered, reason).at_step(&call.tool))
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
        let mut verdict = self.wrong_tool(call, offered);
        verdict.reason += &format!("; it {why}");
        verdict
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
        let (mut passed, mut failed) = (Vec::new(), None);
        for step in steps {
            let expected = self.alignments.calls[step.0];
            let is_last = step.1.is_met(&self.alignments.calls);
            // Of several calls of one tool, only the last is held to the case's checks and `result`.
            let bare = self.repeated.contains(call).then(|| ExpectedCall {
                effect: expected
                    .effect
                    .clone()
                    .filter(|effect| *effect == Effect::Changed),
                ..ExpectedCall::new(&call.tool)
            });
            // Another tool that works does not make up for the error of the one that is being measured.
            let unmended = self.failure.clone().filter(|failure| {
                let failed = failure.chosen.as_deref().unwrap_or_default();
                failed != call.tool && !(expected.accepts(failed) && call.tool == expected.tool)
            });
            match ending_of(call, bare.as_ref().unwrap_or(expected), tool, execution) {
                Ok(verdict)
                    if verdict.outcome.passes()
                        && unmended.is_some()
                        && (is_last || call.tool != expected.tool) =>
                {
                    return unmended.map(Ok);
                }
                Ok(verdict)
                    if verdict.outcome.passes()
                        && bare.is_some()
                        && verdict.held_back_from.is_none() =>
                {
                    self.written.extend(
                        (!is_read_only).then(|| call.without_optional_nulls(tool).into_owned()),
                    );
                    return None;
                }
                Ok(mut verdict) if verdict.outcome.passes() && is_last => {
                    verdict.recovered = !self.failed_calls.is_empty();
                    verdict.by_acceptable_tool = call.tool != expected.tool;
                    return Some(Ok(verdict));
                }
                // The next step would build on a write that was never made.
                Ok(verdict) if verdict.held_back_from.is_some() => {
                    let held = execution.and_then(Execution::held_request);
                    let hint = held.map(crate::trial::Request::consent_needed);
                    return Some(Err(
                        Unmeasured::new(Cause::HeldBack, verdict.reason).with_hint(hint)
                    ));
                }
                Ok(verdict) if verdict.outcome.passes() => {
                    self.failure = unmended;
                    passed.push(step);
                }
                ending if !is_read_only || !expected.optional => failed = failed.or(Some(ending)),
                _ => {}
            }
        }
        if !passed.is_empty() {
            (self.looked_up, self.detours) = (None, self.idle_detours(call));
            self.written.clear();
            return self.alignments.advance(passed, is_read_only).err().map(Err);
        }
        // The judge sees an error that the call threw or returned, and may try again.
        let is_told = |execution: &Execution| {
            matches!(execution.status, Status::Completed | Status::Threw)
                && execution.failure_of(tool).is_some()
        };
        match failed {
            Some(Ok(verdict))
                if self.converses && self.turns_left > 0 && execution.is_some_and(is_told) =>
            {
                (self.failure, self.is_interrupted) = (Some(verdict), true);
                self.failed_calls.push(call.clone());
                None
            }
            None if execution.is_some_and(|execution| execution.status == Status::Crashed) => {
                let reason = format!("the look-up `{}` crashed the page", call.tool);
                Some(Ok(Verdict::new(Outcome::ExecError, reason).by(&call.tool)))
            }
            None => {
                self.looked_up.get_or_insert_with(|| call.tool.clone());
                None
            }
            failed => failed,
        }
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
    let verdict = result::ending(expected, tool, execution)?.by(&call.tool);
    let has_worked = matches!(verdict.outcome, Outcome::Ok | Outcome::AwaitingUser);
    if !has_worked && *call.without_optional_nulls(tool) != *call {
        let mut misfit = misfit_of(call, call.violations(tool))?;
        if !verdict.outcome.passes() {
            misfit.reason += &format!("; as it was sent, {}", verdict.reason);
        }
        return Ok(misfit);
    }
    with_unchecked(verdict, call, tool)
}
