//! Tells a handler that does not do its job from arguments that the judge added.

use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Outcome, Verdict};

use super::{Finished, Trial};

impl Trial<'_> {
    /// The last call without what the case did not ask for, when its effect failed and no request explains that.
    fn own_call(&self) -> Option<(&ToolCall, ToolCall)> {
        let record = &self.finished.record;
        record
            .verdict()
            .filter(|verdict| verdict.outcome == Outcome::SilentFail)?;
        let made = record.made().next_back()?;
        let expected = *self
            .case
            .required_calls()
            .last()
            .filter(|expected| expected.tool == made.call.tool)?;
        let is_in_doubt = (expected.effect.is_some() || expected.result.is_some())
            && made.execution.as_ref()?.activity.failed_request().is_none()
            && self.context.kind == JudgeKind::Model
            && !self.exposure.is_unrepeatable;
        let own = expected.own_part_of(&made.call, self.last_tool.as_ref()?);
        Some((&made.call, own.filter(|_| is_in_doubt)?))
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
        (probe.is_scripted, probe.script) = (true, self.replies.into());
        probe.attempt().await;
        if let Some(first) = self.finished.record.verdict()
            && probe.finished.record.passes()
        {
            let added = sent
                .arguments
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| own.arguments.get(key).is_none());
            let added: Vec<_> = added
                .map(|(key, value)| format!("`{key}`: {value}"))
                .collect();
            let reason = format!(
                "the call works without {}, which the case does not expect; as it was sent, {}",
                added.join(", "),
                first.reason
            );
            self.finished.record.ending = Ok(Verdict::new(Outcome::BadArgs, reason).by(&sent.tool));
        }
        self.finished
    }
}
