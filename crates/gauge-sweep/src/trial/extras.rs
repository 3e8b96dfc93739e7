//! Tells a handler that does not do its job from arguments that the judge added.

use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Reason, review};

use super::{Finished, Trial};

impl Trial<'_> {
    /// The last call without what the case did not ask for, when its effect failed and no request explains that.
    fn own_call(&self) -> Option<(&ToolCall, ToolCall)> {
        let record = &self.finished.record;
        record.verdict().filter(|verdict| {
            matches!(
                verdict.rule,
                Some(Reason::ExpectationMissed | Reason::EmptyResult)
            )
        })?;
        let made = record.made().next_back()?;
        let expected = *self
            .case
            .required_calls()
            .last()
            .filter(|expected| expected.tool == made.call.tool)?;
        let is_in_doubt = (expected.effect.is_some() || expected.result.is_some())
            && self.context.kind == JudgeKind::Model
            && !self.exposure.is_unrepeatable;
        if !is_in_doubt {
            return None;
        }
        Some((
            &made.call,
            expected.own_part_of(&made.call, self.last_tool.as_ref()?)?,
        ))
    }

    /// Makes the trial again with the case's own arguments. If that works, the judge's others were at fault.
    pub(super) async fn or_blame_extras(mut self) -> Finished {
        let Some((sent, own)) = self.own_call().map(|(sent, own)| (sent.clone(), own)) else {
            return self.finished;
        };
        let mut probe = Trial::new(
            self.context,
            self.arm_view,
            self.case,
            self.finished.record.key.clone(),
        );
        let said = self.replies.iter_mut().flat_map(|reply| &mut reply.calls);
        said.filter(|call| call.arguments == sent.arguments)
            .for_each(|call| call.arguments = own.arguments.clone());
        probe.is_scripted = true;
        probe.script = self.replies.into();
        probe.attempt().await;
        if let Some(first) = self.finished.record.verdict()
            && probe.finished.record.passes()
        {
            self.finished.record.ending = Ok(review::blame_added_arguments(first, &sent, &own));
        }
        self.finished
    }
}
