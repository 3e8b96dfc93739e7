//! One chooser's share of a sweep.

use std::collections::HashMap;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{BreachWatch, Header, JudgeKind, Plan, TrialKey};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::{TrialRecord, Unmeasured};

use crate::chooser::Chooser;
use crate::trial::TrialContext;
use crate::{Error, Journal, clock};

/// A run that is close to a breach may never get there, and should not crawl.
const FEWEST_AT_ONCE: usize = 4;

pub(crate) struct Lane<'a> {
    pub(crate) context: &'a TrialContext<'a>,
    pub(crate) header: &'a Header,
    pub(crate) journal: &'a mut Journal,
    /// Set while a breach is to stop the lane.
    watch: Option<BreachWatch>,
    /// Set once its judge can answer no more, which leaves the other lanes running.
    pub(crate) failure: Option<gauge_taxonomy::trial::Unmeasured>,
}

impl<'a> Lane<'a> {
    pub(crate) fn new(
        context: &'a TrialContext<'a>,
        header: &'a Header,
        journal: &'a mut Journal,
    ) -> Result<Self, Error> {
        let watch = header
            .settings
            .fail_fast
            .then(|| journal.breach_watch())
            .transpose()?;
        // A run that has stopped at its breach is resumed to be completed.
        let watch = watch.filter(|watch| watch.breached().is_empty());
        Ok(Self {
            context,
            header,
            journal,
            watch,
            failure: None,
        })
    }

    pub(crate) fn note(&mut self, case: &Case, record: &TrialRecord) {
        if let Some(watch) = &mut self.watch {
            watch.note(case, record);
        }
    }

    pub(crate) fn has_breached(&self) -> bool {
        self.watch
            .as_ref()
            .is_some_and(|watch| !watch.breached().is_empty())
    }

    /// Whether its breach stands on the whole journal. If not, the lane goes on.
    pub(crate) fn confirm_breach(&mut self) -> Result<bool, Error> {
        if self.has_breached() {
            self.watch = Some(self.journal.breach_watch()?);
        }
        Ok(self.has_breached())
    }

    /// The most trials that are worth making at once.
    pub(crate) fn most_at_once(&self) -> usize {
        let to_go = self.watch.as_ref().and_then(BreachWatch::failures_to_go);
        to_go.map_or(usize::MAX, |failures| failures.max(FEWEST_AT_ONCE))
    }

    /// The plan, with the cases that are likeliest to fail first where a breach is to stop the lane.
    pub(crate) async fn plan_by_risk(&self) -> Plan {
        let mut plan = self.header.plan.clone();
        let Some(replies) = self.context.replies.filter(|_| self.watch.is_some()) else {
            return plan;
        };
        let (mut pages, mut risks) = (HashMap::new(), HashMap::new());
        for case in &self.header.suite.cases {
            if !pages.contains_key(&case.url) && plan.cases.contains(&case.id) {
                let mut tools = Manifest::default();
                if let Ok(page) = self.context.target.open(case).await {
                    tools = page.capture().manifest.clone();
                    page.close().await;
                }
                pages.insert(&case.url, tools);
            }
            risks.insert(
                &case.id,
                pages
                    .get(&case.url)
                    .map(|tools| replies.risk_of(case, tools)),
            );
        }
        plan.cases
            .sort_by_key(|id| std::cmp::Reverse(risks.get(id)));
        plan
    }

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
        self.context.kind == JudgeKind::Model && self.journal.proof.unproven().len() >= replies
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
            lane.journal.proof.prove();
            continue;
        };
        if failure.kind != gauge_taxonomy::trial::Cause::JudgeCannotCall {
            let cause = format!(
                "no reply that the run asked for held a call, and a test of whether the judge can call failed: {}",
                failure.cause
            );
            failure = Unmeasured::new(gauge_taxonomy::trial::Cause::JudgeCannotCall, cause)
                .with_hint(failure.hint);
        }
        let key = lane.journal.proof.unproven()[0].clone();
        lane.note_failure(key, failure.clone())?;
        return Ok(Some(failure));
    }
    Ok(None)
}
