//! Decides a trial's outcome from its evidence, one step at a time.

mod alignments;
mod arguments;
mod detours;

mod impossible;

mod observe;
mod remaining;

mod screen;

use std::collections::BTreeSet;

use super::message::Message;
use super::missing;
use crate::page::{Capture, Manifest, Tool};
use crate::suite::{Case, Effect, ExpectedCall, ToolCall};
use crate::trial::{
    Call, Cause, Change, ChangeKind, Ending, Execution, Load, Outcome, Reason, Unmeasured, Verdict,
};
use alignments::Alignments;
use arguments::impossible;
use detours::Detour;
pub use observe::CallPlan;

/// A call that failed in a way that the judge is told of, so that it can try again.
#[derive(Debug, Clone)]
struct FailedCall {
    tool: String,
    ending: Ending,
}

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
    /// Whether the judge can read a result and go on, and whether there is a page for it to move about.
    converses: bool,
    has_a_page: bool,
    look_ups: &'a [String],
    /// The user's replies that are left.
    replies: &'a [String],
    /// Those that are not yet seen to have served an expected call.
    detours: Vec<Detour>,
    /// The error of the step in hand, which stands unless another call of it works.
    failure: Option<FailedCall>,
    failed_calls: Vec<ToolCall>,
    /// Writes that worked, as one of several calls for the step in hand.
    written: Vec<ToolCall>,
    is_interrupted: bool,
    /// The calls of the reply in hand that another of the same tool follows.
    repeated: Vec<ToolCall>,
}

impl<'a> Referee<'a> {
    /// For a chooser that only makes the calls. With no `max_steps`, it gets [`Case::turns`].
    pub fn new(case: &'a Case, max_steps: Option<u32>) -> Self {
        let alignments = Alignments::of(case);
        Self {
            is_control: alignments.is_met(),
            alignments,
            turns_left: case.turns(max_steps),
            looked_up: None,
            unavailable: None,
            finishing: false,
            converses: false,
            has_a_page: false,
            look_ups: &case.look_ups,
            replies: &[],
            detours: Vec::new(),
            failure: None,
            failed_calls: Vec::new(),
            written: Vec::new(),
            is_interrupted: false,
            repeated: Vec::new(),
        }
    }

    /// For a model or an agent, which may look things up, ask, and try again after an error.
    pub fn of_conversation(case: &'a Case, max_steps: Option<u32>, has_a_page: bool) -> Self {
        Self {
            converses: true,
            has_a_page,
            replies: &case.replies,
            ..Self::new(case, max_steps)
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
            if !offered.tools.is_empty() {
                return None;
            }
            return Some(match load.obstacle(false) {
                Some(obstacle) => Err(obstacle),
                None => Ok(Verdict::because(
                    Reason::Declined,
                    "the page offers no tools, so none could be called",
                )),
            });
        }
        if let Some(denial) = capture.support.denial()
            && offered.tools.is_empty()
        {
            return Some(Ok(Verdict::because(Reason::WebmcpDenied, denial)));
        }
        let next = self.alignments.upcoming();
        let is_offered = |call: &&ExpectedCall| offered.tool(&call.tool).is_some();
        let (optional, required): (Vec<_>, Vec<_>) =
            next.into_iter().partition(|call| call.optional);
        if required.iter().any(is_offered) {
            self.arrive();
        }
        self.unavailable = match required.first() {
            Some(call) if !required.iter().any(is_offered) => {
                Some(missing::not_offered(&call.tool, capture, load))
            }
            _ => None,
        };
        let is_on_the_page = |call: &&ExpectedCall| missing::is_on_the_page(&call.tool, capture);
        let may_look_for_it =
            self.has_a_page && !offered.tools.is_empty() && !required.iter().any(is_on_the_page);
        // A look-up or an optional call may yet bring the required tool onto the page.
        if self.unavailable.is_some() && !may_look_for_it && !optional.iter().any(is_offered) {
            return self.unavailable.clone();
        }
        let impossible = required
            .iter()
            .find_map(|call| impossible(call, &capture.manifest));
        impossible
            .map(Err)
            .or_else(|| (self.turns_left == 0).then(|| self.never_came(Reason::OtherTool)))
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

    /// The next required call, if the visitor goes to another page before it.
    pub fn call_elsewhere(&self) -> Option<&'a ExpectedCall> {
        let mut upcoming = self.alignments.upcoming().into_iter();
        upcoming
            .find(|call| !call.optional)
            .filter(|call| call.is_elsewhere())
    }

    /// The ending when the judge or agent has stopped calling.
    ///
    /// # Errors
    /// When the tool is missing through no fault of the page.
    pub fn silence(&self) -> Ending {
        match &self.looked_up {
            _ if self.is_control => Ok(Verdict::because(Reason::Declined, "no tool was called")),
            Some(_) => self.never_came(Reason::OtherTool),
            None => self.never_came(Reason::NoCall),
        }
    }

    /// The ending when an agent has stopped without one call, and these `changes` were made to the page.
    ///
    /// # Errors
    /// As [`Referee::silence`].
    pub fn silence_after(&self, changes: &[Change]) -> Ending {
        let verdict = self.silence()?;
        let mut changes = changes.iter();
        let Some(change) =
            changes.find(|change| !matches!(change.kind, ChangeKind::Scroll | ChangeKind::Focus))
        else {
            return Ok(verdict);
        };
        Ok(Verdict {
            reason: format!(
                "the agent bypassed the tools, and changed the page: {}",
                change.detail
            ),
            rule: if verdict.rule == Some(Reason::NoCall) {
                Some(Reason::Bypassed)
            } else {
                verdict.rule
            },
            bypassed: true,
            ..verdict
        })
    }

    /// Adds the error that the judge was being shown when it failed, which would otherwise go unsaid.
    pub fn explain(&self, mut failure: Unmeasured) -> Unmeasured {
        failure.earlier_error = self.failure.as_ref().map(|failed| match &failed.ending {
            Ok(verdict) => Box::new(verdict.message()),
            Err(doubt) => Box::new(doubt.message()),
        });
        failure
    }

    /// Checks that a seed call has prepared the page. It need not return or change anything.
    ///
    /// # Errors
    /// When it has not.
    pub fn check_seed(
        seed: &ToolCall,
        tool: &Tool,
        execution: &Execution,
    ) -> Result<(), Unmeasured> {
        let mut expected = ExpectedCall::new(&tool.name);
        expected.effect = Some(Effect::Checks(Vec::new()));
        let verdict = Call::new(seed, Some(tool), execution)
            .expecting(&expected)?
            .ending()?;
        let kind = match verdict.outcome {
            Outcome::Ok => return Ok(()),
            Outcome::AwaitingUser if tool.form.is_some() => return Ok(()),
            Outcome::Selected => Cause::HeldBack,
            _ => Cause::SeedFailed,
        };
        let cause = Message::from(format!("the seed call of `{}` failed: ", tool.name))
            .then(verdict.message());
        let held = verdict.held_back_from.and(execution.held_request());
        Err(Unmeasured::because(kind, cause)
            .with_hint(held.map(crate::trial::Request::consent_needed)))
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
        let name = crate::text::abbreviate(&call.tool, 200);
        if self.is_control {
            return Verdict::because(Reason::CalledOnControl, format!("`{name}` was called"))
                .by(&name);
        }
        let verdict = if offered.tool(&call.tool).is_none() {
            Verdict::because(
                Reason::InventedTool,
                format!("called `{name}`, which is not on offer"),
            )
        } else if self.alignments.is_met() {
            Verdict::because(
                Reason::OtherTool,
                format!("also called `{name}`, which is not read-only"),
            )
        } else {
            Verdict::because(
                Reason::OtherTool,
                format!("called `{name}` instead of {}", self.wanted()),
            )
        };
        self.at_next_step(verdict.by(&name))
    }

    fn at_next_step(&self, verdict: Verdict) -> Verdict {
        match self.awaited().first() {
            Some(tool) => verdict.at_step(tool),
            None => verdict,
        }
    }

    fn never_came(&self, reason: Reason) -> Ending {
        let wanted = self.wanted();
        let verdict = match &self.looked_up {
            Some(tool) => {
                Verdict::because(reason, format!("called `{tool}`, and never {wanted}")).by(tool)
            }
            None if reason == Reason::NoCall => {
                Verdict::because(reason, format!("answered without calling {wanted}"))
            }
            None => Verdict::because(reason, format!("the turns ran out before {wanted}")),
        };
        self.failing(Ok(self.at_next_step(verdict)))
    }

    /// A judge's miss says nothing beside an error that it could not get past, or a tool that is not there.
    fn failing(&self, ending: Ending) -> Ending {
        let earlier = self.failure.clone().map(|failed| failed.ending);
        earlier
            .or_else(|| self.unavailable.clone())
            .unwrap_or(ending)
    }
}
