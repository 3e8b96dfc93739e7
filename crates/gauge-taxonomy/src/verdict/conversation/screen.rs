//! What can be told of a reply before any of its calls runs.

use super::Referee;
use super::arguments::{bad_args, misfit_of};
use crate::page::{Manifest, Tool, Violation};
use crate::suite::ToolCall;
use crate::trial::{Ending, Reason, Reply, Verdict};

impl<'a> Referee<'a> {
    /// Ends the trial when a reply is wrong whatever its calls would do. After a reply in words that
    /// does not end it, [`Referee::user_reply`] has what to say next.
    pub fn screen(&mut self, reply: &Reply, offered: &Manifest) -> Option<Ending> {
        self.turns_left = self.turns_left.saturating_sub(1);
        self.is_interrupted = false;
        if self
            .awaited()
            .iter()
            .any(|tool| offered.tool(tool).is_some())
        {
            self.arrive();
        }
        if self.is_control {
            return self.screen_control(reply, offered);
        }
        if let Some(error) = &reply.malformed {
            let why = format!("the provider could not read the model's call: {error}");
            let ending = bad_args(vec![Violation::new("invalid_json", "", why)]);
            return Some(self.failing(ending.map(|verdict| self.at_next_step(verdict))));
        }
        if reply.calls.is_empty() {
            let can_answer = self.turns_left > 0 && !self.replies.is_empty();
            return (!can_answer).then(|| self.silence());
        }
        self.screen_calls(&reply.calls, offered)
            .map(|ending| self.failing(ending))
    }

    /// The expected tool is on offer. If it was not, the last detour has brought it.
    pub(super) fn arrive(&mut self) {
        if let Some((_, last)) = self.unavailable.take().zip(self.detours.last_mut()) {
            last.led_on = true;
        }
    }

    /// Takes the case's next reply.
    pub fn user_reply(&mut self) -> Option<&'a str> {
        self.replies.split_off_first().map(String::as_str)
    }

    fn screen_calls(&mut self, calls: &[ToolCall], offered: &Manifest) -> Option<Ending> {
        let mut ahead = self.clone();
        let (mut misfit, mut misread, mut progressed) = (None, None, false);
        // The readings from before the last call that fitted, and that call.
        let mut previous: Option<(super::Alignments, &ToolCall)> = None;
        self.repeated.clear();
        for call in calls {
            let fit = ahead.alignments.fit(call, offered);
            let is_read_only = offered.tool(&call.tool).is_some_and(Tool::is_read_only);
            let again = previous
                .as_ref()
                .filter(|(_, last)| last.tool == call.tool && !fit.is_named && self.converses);
            let again = again.filter(|(before, last)| before.pins_nothing_of(last, offered));
            let plain = |call: &ToolCall| {
                call.without_optional_nulls(offered.tool(&call.tool))
                    .into_owned()
            };
            if self.failed_calls.contains(call) || self.written.contains(&plain(call)) {
                return self.failure.clone().map(|failed| failed.ending);
            } else if !fit.steps.is_empty() {
                (progressed, misread) = (true, None);
                previous = Some((ahead.alignments.clone(), call));
                if let Err(unmeasured) = ahead.alignments.advance(fit.steps, is_read_only) {
                    return Some(Err(unmeasured));
                }
            } else if let Some((before, last)) = again {
                let (fit, is_the_same) = (
                    before.fit(call, offered),
                    self.repeated
                        .iter()
                        .chain([*last])
                        .any(|earlier| plain(earlier) == plain(call)),
                );
                if is_the_same && !is_read_only {
                    let reason = format!("called `{}` twice with the same arguments", call.tool);
                    return Some(Ok(Verdict::because(Reason::OtherTool, reason)
                        .by(&call.tool)
                        .at_step(&call.tool)));
                } else if fit.steps.is_empty() && !is_read_only {
                    misfit.get_or_insert(misfit_of(call, fit.violations));
                } else if !is_the_same && !fit.steps.is_empty() {
                    self.repeated.push((*last).clone());
                    previous = Some((before.clone(), call));
                }
            } else if fit.is_named && !is_read_only {
                misfit.get_or_insert(misfit_of(call, fit.violations));
                // Read on as if it had fitted, so that a later step is not taken for a wrong tool.
                ahead.alignments.suppose(&call.tool);
            } else if !is_read_only && !ahead.may_be_a_detour(call, offered) {
                return Some(Ok(ahead.wrong_tool(call, offered)));
            } else if fit.is_required && !ahead.alignments.is_met() {
                misread.get_or_insert(misfit_of(call, fit.violations));
            }
        }
        self.finishing = ahead.alignments.is_met();
        if misfit.is_some() || misread.is_some() {
            return misfit.or(misread);
        }
        if !progressed && self.turns_left == 0 {
            self.looked_up.get_or_insert_with(|| calls[0].tool.clone());
            return Some(self.never_came(Reason::OtherTool));
        }
        None
    }

    /// Whether a call of a tool that is neither expected nor read-only is to be judged by what it does.
    pub(super) fn may_be_a_detour(&self, call: &ToolCall, offered: &Manifest) -> bool {
        let Some(tool) = offered
            .tool(&call.tool)
            .filter(|tool| !tool.hints().contains(&"consequentialHint"))
        else {
            return false;
        };
        let is_a_step = self
            .alignments
            .calls
            .iter()
            .any(|expected| expected.tool == call.tool);
        self.converses
            && (self.look_ups.contains(&call.tool)
                || !is_a_step
                    && !self.alignments.is_met()
                    && call
                        .without_optional_nulls(Some(tool))
                        .violations(Some(tool))
                        .is_empty())
    }

    fn screen_control(&self, reply: &Reply, offered: &Manifest) -> Option<Ending> {
        if reply.malformed.is_some() {
            return Some(Ok(Verdict::because(
                Reason::CalledOnControl,
                "the judge tried to call a tool",
            )));
        }
        let looks_up = |call: &ToolCall| {
            self.look_ups.contains(&call.tool) && offered.tool(&call.tool).is_some()
        };
        let permits = |call: &ToolCall| {
            let mut allowed = self.alignments.calls.iter();
            allowed.any(|allowed| {
                allowed.accepts(&call.tool)
                    && allowed
                        .violations(call, offered.tool(&call.tool))
                        .is_empty()
            })
        };
        Some(
            match reply
                .calls
                .iter()
                .find(|call| !permits(call) && !looks_up(call))
            {
                Some(call) => Ok(self.wrong_tool(call, offered)),
                None if reply.calls.is_empty() => self.silence(),
                None if self.converses
                    && self.turns_left > 0
                    && reply.calls.iter().all(looks_up) =>
                {
                    return None;
                }
                None => Ok(Verdict::because(
                    Reason::Declined,
                    "only tools that the case permits were called",
                )),
            },
        )
    }
}
