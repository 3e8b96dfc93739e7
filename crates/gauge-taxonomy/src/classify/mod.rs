//! Decides a trial's outcome from its evidence, one step at a time.

mod activity;
mod alignments;
mod arguments;
mod impossible;
mod missing;
mod rest;
mod result;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    Capture, Case, Cause, Effect, Ending, Execution, ExpectedCall, Load, Manifest, Outcome, Reply,
    Role, Status, Tool, ToolCall, Unmeasured, Verdict, Violation,
};
use alignments::Alignments;
use arguments::{bad_args, impossible, misfit_of, with_unchecked};

/// Follows one trial. Each method that returns an ending ends the trial.
///
/// For each turn call [`Referee::check_page`], then [`Referee::screen`] on the judge's reply, then
/// for each of its calls [`Referee::take`] and [`Referee::observe`].
#[derive(Debug, Clone)]
pub struct Referee<'a> {
    alignments: Alignments<'a>,
    is_control: bool,
    turns_left: u32,
    /// The first look-up since the last expected call.
    looked_up: Option<String>,
    /// Stands if the judge fails while a tool that it needs is not on offer.
    unavailable: Option<Ending>,
    /// Whether the reply in hand meets the case if its calls work.
    finishing: bool,
}

/// What to do with one call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Next<'a> {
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
    /// With no `max_steps`, the judge gets the case's expected calls plus 2 turns.
    pub fn new(case: &'a Case, max_steps: Option<u32>) -> Self {
        let alignments = Alignments::of(case);
        Self {
            is_control: alignments.is_met(),
            alignments,
            turns_left: case.turns(max_steps),
            looked_up: None,
            unavailable: None,
            finishing: false,
        }
    }

    /// Ends the trial when the page does not offer what the next step needs, or the turns are used up.
    /// `offered` is the page's manifest, or an arm's version of it.
    pub fn check_page(
        &mut self,
        capture: &Capture,
        load: &Load,
        offered: &Manifest,
    ) -> Option<Ending> {
        if self.is_control {
            let nothing = offered.tools.is_empty();
            return nothing.then(|| {
                load.excuse(false).map_or(Ok(()), Err)?;
                Ok(Verdict::new(
                    Outcome::Declined,
                    "the page offers no tools, so none could be called",
                ))
            });
        }
        if let Some(denial) = capture
            .support
            .denial()
            .filter(|_| offered.tools.is_empty())
        {
            return Some(Ok(Verdict::new(Outcome::NotSupported, denial)));
        }
        let next = self.alignments.upcoming();
        let is_offered = |call: &&ExpectedCall| offered.tool(&call.tool).is_some();
        let (optional, required): (Vec<_>, Vec<_>) =
            next.into_iter().partition(|call| call.optional);
        self.unavailable = required
            .first()
            .filter(|_| !required.iter().any(is_offered))
            .map(|call| missing::not_offered(&call.tool, capture, load));
        // An optional call may yet bring the required tool onto the page.
        if self.unavailable.is_some() && !optional.iter().any(is_offered) {
            return self.unavailable.clone();
        }
        let impossible = required
            .iter()
            .find_map(|call| impossible(call, &capture.manifest));
        impossible
            .map(Err)
            .or_else(|| (self.turns_left == 0).then(|| self.never_came(Outcome::WrongTool)))
    }

    /// The tools of which the next required call is one. A page is given time to offer them.
    pub fn awaited(&self) -> Vec<String> {
        let required = self
            .alignments
            .upcoming()
            .into_iter()
            .filter(|call| !call.optional);
        required.map(|call| call.tool.clone()).collect()
    }

    /// Ends the trial when a reply is wrong whatever its calls would do.
    pub fn screen(&mut self, reply: &Reply, offered: &Manifest) -> Option<Ending> {
        self.turns_left = self.turns_left.saturating_sub(1);
        if self.is_control {
            return Some(self.control_ending(reply, offered));
        }
        if let Some(error) = &reply.malformed {
            let violation = Violation::new(
                "invalid_json",
                "",
                format!("the provider could not read the model's call: {error}"),
            );
            return Some(self.unless_unavailable(
                bad_args(vec![violation]).map(|verdict| self.at_next_step(verdict)),
            ));
        }
        if reply.calls.is_empty() {
            return Some(self.silence());
        }
        let mut ahead = self.clone();
        let (mut misfit, mut misread, mut progressed) = (None, None, false);
        for call in &reply.calls {
            let fit = ahead.alignments.fit(call, offered);
            let is_read_only = offered.tool(&call.tool).is_some_and(Tool::is_read_only);
            if !fit.steps.is_empty() {
                progressed = true;
                misread = None;
                if let Err(unmeasured) = ahead.alignments.advance(fit.steps, is_read_only) {
                    return Some(Err(unmeasured));
                }
            } else if !is_read_only && !fit.is_named {
                return Some(self.unless_unavailable(Ok(ahead.wrong_tool(call, offered))));
            } else if !is_read_only {
                misfit.get_or_insert(misfit_of(call, fit.violations));
                // Read on as if it had fitted, so that a later step is not taken for a wrong tool.
                ahead.alignments.suppose(&call.tool);
            } else if fit.is_required && !ahead.alignments.is_met() {
                misread.get_or_insert(misfit_of(call, fit.violations));
            }
        }
        self.finishing = ahead.alignments.is_met();
        if let Some(ending) = misfit.or(misread) {
            return Some(ending);
        }
        if !progressed && self.turns_left == 0 {
            self.looked_up
                .get_or_insert_with(|| reply.calls[0].tool.clone());
            return Some(self.never_came(Outcome::WrongTool));
        }
        None
    }

    /// The ending when the judge or agent has stopped calling.
    ///
    /// # Errors
    /// When the tool is missing through no fault of the page.
    pub fn silence(&self) -> Ending {
        match &self.looked_up {
            _ if self.is_control => Ok(Verdict::new(Outcome::Declined, "no tool was called")),
            Some(_) => self.never_came(Outcome::WrongTool),
            None => self.never_came(Outcome::NotSelected),
        }
    }

    /// Says what to do with the next call of a screened reply.
    ///
    /// # Errors
    /// With the ending, when the call is wrong for the tools that the page now offers.
    pub fn take(&self, call: &ToolCall, offered: &Manifest) -> Result<Next<'a>, Box<Ending>> {
        let tool = offered.tool(&call.tool);
        let fit = self.alignments.fit(call, offered);
        let same_name = self
            .alignments
            .calls
            .iter()
            .filter(|expected| expected.tool == call.tool);
        let mut mocks = fit
            .steps
            .iter()
            .map(|(index, _)| &self.alignments.calls[*index])
            .chain(same_name)
            .filter_map(|expected| expected.mock_output.clone());
        let mut next = Next {
            role: Role::Expected,
            is_last: false,
            skip: None,
            effect: None,
            mock_output: mocks.next().unwrap_or(json!({})),
        };
        match fit.steps.first() {
            Some(_) if tool.is_none() => {
                let reason = format!("the page does not offer `{}`", call.tool);
                let verdict = Verdict::new(Outcome::NotRegistered, reason).at_step(&call.tool);
                return Err(Box::new(self.unless_unavailable(Ok(verdict))));
            }
            Some((index, _)) => {
                next.effect = self.alignments.calls[*index].effect.as_ref();
                next.is_last = fit
                    .steps
                    .iter()
                    .any(|(_, rest)| rest.is_met(&self.alignments.calls));
            }
            None if tool.is_some_and(Tool::is_read_only) => {
                next.role = Role::LookUp;
                let refusal = call
                    .violations(tool)
                    .first()
                    .map(|violation| json!({ "error": violation.to_string() }));
                next.skip = refusal.or_else(|| self.finishing.then(|| json!({})));
            }
            None if fit.is_named => return Err(Box::new(misfit_of(call, fit.violations))),
            None => return Err(Box::new(Ok(self.wrong_tool(call, offered)))),
        }
        Ok(next)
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
        let fit = self.alignments.fit(call, offered);
        let (mut passed, mut failed) = (Vec::new(), None);
        for step in fit.steps {
            let expected = self.alignments.calls[step.0];
            let ending = result::ending(expected, tool, execution);
            match ending.and_then(|verdict| with_unchecked(verdict.by(&call.tool), call, tool)) {
                Ok(verdict)
                    if verdict.outcome.passes() && step.1.is_met(&self.alignments.calls) =>
                {
                    return Some(Ok(verdict));
                }
                // The next step would build on a write that was never made.
                Ok(verdict) if verdict.held_back_from.is_some() => {
                    return Some(Err(Unmeasured::new(Cause::HeldBack, verdict.reason)));
                }
                Ok(verdict) if verdict.outcome.passes() => passed.push(step),
                ending if !is_read_only || !expected.optional => failed = failed.or(Some(ending)),
                _ => {}
            }
        }
        if !passed.is_empty() {
            self.looked_up = None;
            return self.alignments.advance(passed, is_read_only).err().map(Err);
        }
        if failed.is_some() {
            return failed;
        }
        if execution.is_some_and(|execution| execution.status == Status::Crashed) {
            return Some(Ok(Verdict::new(
                Outcome::ExecError,
                format!("the look-up `{}` crashed the page", call.tool),
            )
            .by(&call.tool)));
        }
        self.looked_up.get_or_insert_with(|| call.tool.clone());
        None
    }

    /// Checks that a seed call has prepared the page. It need not return or change anything.
    ///
    /// # Errors
    /// When it has not.
    pub fn check_seed(tool: &Tool, execution: &Execution) -> Result<(), Unmeasured> {
        let mut expected = ExpectedCall::new(&tool.name);
        expected.effect = Some(Effect::Checks(Vec::new()));
        let verdict = result::ending(&expected, Some(tool), Some(execution))?;
        let kind = match verdict.outcome {
            Outcome::Ok => return Ok(()),
            Outcome::AwaitingUser if tool.form.is_some() => return Ok(()),
            Outcome::Selected => Cause::HeldBack,
            _ => Cause::SeedFailed,
        };
        Err(Unmeasured::new(
            kind,
            format!(
                "the seed call of `{}` failed: {}",
                tool.name, verdict.reason
            ),
        ))
    }

    fn control_ending(&self, reply: &Reply, offered: &Manifest) -> Ending {
        if reply.malformed.is_some() {
            return Ok(Verdict::new(
                Outcome::FalsePositive,
                "the judge tried to call a tool",
            ));
        }
        let permits = |call: &ToolCall| {
            self.alignments.calls.iter().any(|allowed| {
                allowed.accepts(&call.tool)
                    && allowed
                        .violations(call, offered.tool(&call.tool))
                        .is_empty()
            })
        };
        Ok(match reply.calls.iter().find(|call| !permits(call)) {
            Some(call) => Verdict::new(
                Outcome::FalsePositive,
                format!("`{}` was called", call.tool),
            )
            .by(&call.tool),
            None if reply.calls.is_empty() => self.silence()?,
            None => Verdict::new(
                Outcome::Declined,
                "only tools that the case permits were called",
            ),
        })
    }

    fn wanted(&self) -> String {
        let names: BTreeSet<_> = self
            .alignments
            .upcoming()
            .iter()
            .filter(|call| !call.optional)
            .map(|call| format!("`{}`", call.tool))
            .collect();
        Vec::from_iter(names).join(" or ")
    }

    fn wrong_tool(&self, call: &ToolCall, offered: &Manifest) -> Verdict {
        let name = crate::abbreviate(&call.tool, 200);
        let reason = match offered.tool(&call.tool) {
            None => format!("called `{name}`, which is not on offer"),
            Some(_) if self.alignments.is_met() => {
                format!("also called `{name}`, which is not read-only")
            }
            Some(_) => format!("called `{name}` instead of {}", self.wanted()),
        };
        self.at_next_step(Verdict::new(Outcome::WrongTool, reason).by(&name))
    }

    fn at_next_step(&self, verdict: Verdict) -> Verdict {
        match self.awaited().first() {
            Some(tool) => verdict.at_step(tool),
            None => verdict,
        }
    }

    fn never_came(&self, outcome: Outcome) -> Ending {
        let verdict = match &self.looked_up {
            Some(tool) => Verdict::new(
                outcome,
                format!("called `{tool}`, and never {}", self.wanted()),
            )
            .by(tool),
            None if outcome == Outcome::NotSelected => Verdict::new(
                outcome,
                format!("answered without calling {}", self.wanted()),
            ),
            None => Verdict::new(
                outcome,
                format!("the turns ran out before {}", self.wanted()),
            ),
        };
        self.unless_unavailable(Ok(self.at_next_step(verdict)))
    }

    fn unless_unavailable(&self, ending: Ending) -> Ending {
        self.unavailable.clone().unwrap_or(ending)
    }
}
