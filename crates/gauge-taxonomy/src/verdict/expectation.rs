//! Decides a call that shows no failure, by what it brought about.

use super::message::Message;
use crate::suite::Effect;
use crate::trial::{
    Call, Cause, Ending, Reason, Request, RequestKind, Status, Unmeasured, Verdict,
};
use crate::words;

impl Call<'_> {
    pub(super) fn by_expectation(&self) -> Ending {
        if let Some((reason, miss)) = self.miss() {
            if self
                .held_back()
                .any(|request| self.may_explain_the_miss(request))
            {
                return self.not_run();
            }
            return Ok(Verdict::because(reason, miss));
        }
        let has_done_nothing = self.execution.changes.is_empty() && !self.is_read_only();
        if has_done_nothing
            && self.execution.effect_held_before
            && self.announced_failure().is_none()
        {
            let cause = "the case's `effect` held before the call, and nothing changed, so it proves nothing; \
                give the case a `seedCall` that undoes it, or another `effect`";
            return Err(Unmeasured::new(Cause::BadCase, cause));
        }
        if self.effect.is_none() && self.met_result.is_none() && self.sounds_refused() {
            let doubt = "the result reads like a refusal, and nothing changed; give the case an `effect` or a `result` to tell. Here ";
            return Err(Unmeasured::because(
                Cause::UnclearResult,
                Message::from(doubt).then(self.returned()),
            ));
        }
        let mut verdict = Verdict::because(Reason::Worked, "the call worked");
        verdict.unchanged = has_done_nothing && self.effect.is_none();
        Ok(verdict)
    }

    /// True if a tool that acts has changed nothing, and opens its answer as a refusal does.
    pub(super) fn sounds_refused(&self) -> bool {
        !self.is_a_reader()
            && self.execution.changes.is_empty()
            && self
                .execution
                .remark()
                .is_some_and(|remark| words::opens_as_a_refusal(&remark))
    }

    fn miss(&self) -> Option<(Reason, Message)> {
        let execution = self.execution;
        if let Some(check) = &execution.effect_missed {
            return Some((
                Reason::ExpectationMissed,
                format!("the effect did not come about: {check}").into(),
            ));
        }
        let is_unchanged = execution.changes.is_empty();
        if self.effect == Some(&Effect::Changed) && is_unchanged {
            let miss = self.foreign_write() + "the case expects a change, and nothing changed";
            return Some((Reason::ExpectationMissed, miss.into()));
        }
        if let Some(miss) = &self.missed_result {
            return Some((Reason::ExpectationMissed, miss.clone()));
        }
        // An empty value that the tool's schema allows is an answer.
        let has_a_schema = self.tool.is_some_and(|tool| tool.output_schema.is_some());
        if self.effect.is_none()
            && execution.status == Status::Completed
            && execution.is_empty()
            && is_unchanged
            && !has_a_schema
        {
            let miss = self.foreign_write() + "the result is empty, and nothing changed";
            return Some((Reason::EmptyResult, miss.into()));
        }
        None
    }

    /// What was held back may have been the call's whole work, but a beacon brings nothing onto the page.
    fn may_explain_the_miss(&self, held: &Request) -> bool {
        match held.kind {
            RequestKind::Beacon => {
                !held.idle
                    && self.execution.changes.is_empty()
                    && self.execution.effect_missed.is_none()
                    && self.missed_result.is_none()
            }
            RequestKind::Cut => true,
            _ => !held.idle || held.awaited,
        }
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
        match write {
            Some(write) => format!(
                "a write to {} counts only once that host is allowed; apart from it, ",
                write.host()
            ),
            None => String::new(),
        }
    }
}
