//! Tells when a gate is breached whatever the trials that remain may give.

use std::collections::HashMap;

use super::{Header, JudgeKind, Run, Suspect};
use crate::suite::Case;
use crate::trial::TrialRecord;

/// The mean of many fractions can miss the threshold that it equals by a rounding error.
const ROUNDING: f64 = 1e-9;

/// Counts each gated tool's misses, and the controls', against the most that its gate allows.
#[derive(Debug, Clone, Default)]
pub struct BreachWatch {
    /// Each gated tool's, and the controls'.
    groups: HashMap<Option<String>, Group>,
    has_written: bool,
}

#[derive(Debug, Clone, Default)]
struct Group {
    planned: f64,
    measured: f64,
    failed: f64,
    /// Failures that a later pass of the same call would put down to the run's other trials.
    in_doubt: f64,
    /// The share of its trials that may fail.
    tolerated: f64,
}

impl Group {
    fn failed_for_certain(&self) -> f64 {
        match self.measured < self.planned {
            true => self.failed - self.in_doubt,
            false => self.failed,
        }
    }

    /// How many more of its trials may fail.
    fn allowance(&self) -> f64 {
        self.tolerated * self.planned - self.failed_for_certain()
    }
}

impl BreachWatch {
    /// A watch on the run's gates. It has none where the run is a shard or an experiment, or its baseline may not be gated.
    pub fn new(header: &Header) -> Self {
        let (plan, gates, kind) = (&header.plan, &header.settings.gates, header.judge.kind);
        let mut watch = Self::default();
        if plan.shard.is_some()
            || plan.arms.len() > 1
            || kind == JudgeKind::Embedded && !gates.accepts_baseline
        {
            return watch;
        }
        let floor = if kind == JudgeKind::Smoke {
            Some(1.0)
        } else {
            gates.fail_under
        };
        let ceiling = gates
            .max_false_positive_rate
            .filter(|_| kind != JudgeKind::Embedded);
        let planned = std::collections::HashSet::<_>::from_iter(&plan.cases);
        for case in header
            .suite
            .cases
            .iter()
            .filter(|case| planned.contains(&case.id))
        {
            let tool = case.group().map(str::to_owned);
            // Every case has as many trials, so a rate is the share of its group's trials that pass.
            if let Some(share) = if tool.is_some() {
                floor.map(|floor| 1.0 - floor)
            } else {
                ceiling
            } {
                let group = watch.groups.entry(tool).or_default();
                group.planned += f64::from(plan.sessions) * f64::from(plan.repeats);
                group.tolerated = share;
            }
        }
        watch
    }

    /// The watch after all of a run's trials so far.
    pub fn of(run: &Run) -> Self {
        let mut watch = Self::new(run.header());
        watch.has_written = run.has_written();
        let cases = run.header().suite.by_id();
        for record in run.records() {
            if let Some(case) = cases.get(&record.key.case) {
                watch.note(case, record);
            }
        }
        watch
    }

    /// Whether there is a gate to watch.
    pub fn has_a_gate(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Takes in the record that stands for a trial. One that is not measured may yet pass.
    pub fn note(&mut self, case: &Case, record: &TrialRecord) {
        self.has_written |= record.has_written();
        let group = self.groups.get_mut(&case.group().map(str::to_owned));
        let Some((group, verdict)) = group.zip(record.verdict()) else {
            return;
        };
        group.measured += 1.0;
        group.failed += f64::from(!verdict.outcome.passes());
        let suspect = Suspect::of(case, record);
        group.in_doubt +=
            f64::from(suspect.is_some_and(|suspect| suspect.was_refused || self.has_written));
    }

    /// The tools whose gate is lost for good, in order. `None` is the controls.
    pub fn breached(&self) -> Vec<Option<&str>> {
        let lost = self
            .groups
            .iter()
            .filter(|(_, group)| group.allowance() < -ROUNDING);
        let mut tools = Vec::from_iter(lost.map(|(tool, _)| tool.as_deref()));
        tools.sort_unstable();
        tools
    }

    /// The share of all planned trials of a tool, or of the controls, that has failed so far.
    pub fn share_failed(&self, tool: &Option<String>) -> f64 {
        let group = self.groups.get(tool);
        group.map_or(0.0, |group| group.failed_for_certain() / group.planned)
    }

    /// Until most trials pass, how many more failures could settle it. More trials than that at once would be wasted.
    pub fn failures_to_go(&self) -> Option<usize> {
        let least = self
            .groups
            .values()
            .map(Group::allowance)
            .reduce(f64::min)?;
        let sum = |count: fn(&Group) -> f64| self.groups.values().map(count).sum::<f64>();
        (2.0 * sum(Group::failed_for_certain) >= sum(|group| group.measured))
            .then_some((least + ROUNDING).max(0.0) as usize + 1)
    }
}
