//! One chooser's share of a sweep.

use gauge_taxonomy::run::{Header, JudgeKind, TrialKey};
use gauge_taxonomy::trial::{TrialRecord, Unmeasured};

use crate::chooser::Chooser;
use crate::trial::TrialContext;
use crate::{Error, Journal, clock};

pub(crate) struct Lane<'a> {
    pub(crate) context: &'a TrialContext<'a>,
    pub(crate) header: &'a Header,
    pub(crate) journal: &'a mut Journal,
}

impl Lane<'_> {
    pub(crate) fn lacking(&self, session: u32) -> impl Iterator<Item = TrialKey> {
        let plan = &self.header.plan;
        let keys = plan.session_keys(session);
        keys.filter(move |key| session <= plan.sessions && !self.journal.has_measured(key))
    }

    /// Stores a failure of the whole run under one of its trials.
    pub(crate) fn note_failure(&mut self, key: TrialKey, failure: Unmeasured) -> Result<(), Error> {
        let case = self
            .header
            .suite
            .cases
            .iter()
            .find(|case| case.id == key.case);
        let mut record = TrialRecord::new(key, case.and_then(|case| case.tool()), Err(failure));
        record.started_at = clock::now();
        self.journal.append(&mut record, None)
    }

    /// Whether a model has answered so often, and never with a call.
    pub(crate) fn is_unproven_after(&self, replies: usize) -> bool {
        self.context.kind == JudgeKind::Model && self.journal.unproven_trials().len() >= replies
    }
}

/// A server that drops the tools answers every request in words, which must not read as the page being overlooked.
pub(crate) async fn check_judges(
    lanes: &mut [Lane<'_>],
    replies: usize,
) -> Result<Option<Unmeasured>, Error> {
    for lane in lanes
        .iter_mut()
        .filter(|lane| lane.is_unproven_after(replies))
    {
        let failure = match lane.context.chooser {
            Chooser::Judge(judge) => judge.can_call_tools().await.reply.err(),
            _ => None,
        };
        let Some(mut failure) = failure else {
            lane.journal.prove_judge();
            continue;
        };
        if failure.kind != gauge_taxonomy::trial::Cause::JudgeCannotCall {
            let cause = format!(
                "no reply of the run held a call, and a test of whether the judge can call failed: {}",
                failure.cause
            );
            failure = Unmeasured::new(gauge_taxonomy::trial::Cause::JudgeCannotCall, cause)
                .with_hint(failure.hint);
        }
        let key = lane.journal.unproven_trials()[0].clone();
        lane.note_failure(key, failure.clone())?;
        return Ok(Some(failure));
    }
    Ok(None)
}
