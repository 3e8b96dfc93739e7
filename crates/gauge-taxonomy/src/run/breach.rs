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
    /// By the case's id.
    cases: HashMap<String, Watched>,
    has_written: bool,
    seen: u64,
    failed: u64,
}

#[derive(Debug, Clone)]
struct Watched {
    trials_to_come: u64,
    /// Failures that a later pass of the same call would put down to the run's other trials.
    in_doubt: u32,
}

#[derive(Debug, Clone, Default)]
struct Group {
    planned: f64,
    failed: f64,
    /// The share of its trials that may fail.
    tolerated: f64,
}

impl Group {
    /// How many more of its trials may fail.
    fn allowance(&self) -> f64 {
        self.tolerated * self.planned - self.failed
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
            let tool = case.tool().map(str::to_owned);
            // Every case has as many trials, so a rate is the share of its group's trials that pass.
            if let Some(share) = if tool.is_some() {
                floor.map(|floor| 1.0 - floor)
            } else {
                ceiling
            } {
                let trials = u64::from(plan.sessions) * u64::from(plan.repeats);
                let group = watch.groups.entry(tool).or_default();
                group.planned += trials as f64;
                group.tolerated = share;
                watch.cases.insert(
                    case.id.clone(),
                    Watched {
                        trials_to_come: trials,
                        in_doubt: 0,
                    },
                );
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
        let group = self.groups.get_mut(&case.tool().map(str::to_owned));
        let (Some(group), Some(watched), Some(verdict)) =
            (group, self.cases.get_mut(&case.id), record.verdict())
        else {
            return;
        };
        self.seen += 1;
        if Suspect::of(case, record).is_some_and(|suspect| suspect.was_refused || self.has_written)
        {
            watched.in_doubt += 1;
        } else if !verdict.outcome.passes() {
            group.failed += 1.0;
            self.failed += 1;
        }
        watched.trials_to_come = watched.trials_to_come.saturating_sub(1);
        if watched.trials_to_come == 0 {
            let failures = std::mem::take(&mut watched.in_doubt);
            group.failed += f64::from(failures);
            self.failed += u64::from(failures);
        }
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
        group.map_or(0.0, |group| group.failed / group.planned)
    }

    /// While most trials fail, how many more failures could settle it. More trials than that at once would be wasted.
    pub fn failures_to_go(&self) -> Option<usize> {
        let least = self
            .groups
            .values()
            .map(Group::allowance)
            .reduce(f64::min)?;
        (2 * self.failed > self.seen).then_some((least + ROUNDING).max(0.0) as usize + 1)
    }
}
