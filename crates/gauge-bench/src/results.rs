//! What one arm of a run measured, case by case.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Arm, Execute, Run};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::{Outcome, TrialRecord};

use crate::{Error, ErrorKind};

/// One case with its measured trials, of which there is at least one.
pub(crate) struct CaseResult<'a> {
    pub(crate) case: &'a Case,
    pub(crate) records: Vec<&'a TrialRecord>,
    /// Whether a right call was, or would have been, left unrun.
    stops_at_selection: bool,
}

fn rate(records: &[&TrialRecord], of_selection: bool) -> f64 {
    let passes = |record: &&&TrialRecord| {
        record.passes()
            || (of_selection && ended_as(record, &[Outcome::ExecError, Outcome::SilentFail]))
    };
    records.iter().filter(passes).count() as f64 / records.len() as f64
}

/// When the model gave each of a trial's replies.
fn reply_times(record: &TrialRecord) -> impl Iterator<Item = &String> {
    record
        .provenances()
        .map(|reply| reply.reused_from.as_ref().unwrap_or(&record.started_at))
}

impl CaseResult<'_> {
    /// The commonest way in which it failed, as `wrong_tool (other_tool)`.
    pub(crate) fn failure(&self) -> Option<String> {
        commonest_failure(self.records.iter().copied())
    }
}

fn ended_as(record: &TrialRecord, outcomes: &[Outcome]) -> bool {
    record
        .verdict()
        .is_some_and(|verdict| outcomes.contains(&verdict.outcome))
}

pub(crate) fn commonest_failure<'a>(
    records: impl Iterator<Item = &'a TrialRecord>,
) -> Option<String> {
    let mut counts = std::collections::BTreeMap::<String, usize>::new();
    for record in records.filter(|record| !record.passes()) {
        let Some(verdict) = record.verdict() else {
            continue;
        };
        let label = match &verdict.chosen {
            Some(chosen) if Some(chosen) != record.expected_tool.as_ref() => {
                format!("{} ({chosen})", verdict.outcome)
            }
            _ => verdict.outcome.to_string(),
        };
        *counts.entry(label).or_default() += 1;
    }
    Some(counts.into_iter().max_by_key(|(_, count)| *count)?.0)
}

/// One arm of a run.
pub(crate) struct ArmResult<'a> {
    pub(crate) run: &'a Run,
    pub(crate) arm: &'a Arm,
    /// Without those of `slipped`.
    pub(crate) cases: Vec<CaseResult<'a>>,
    /// Cases with a slip, whose other trials are no fair sample.
    pub(crate) slipped: Vec<&'a Case>,
}

impl<'a> ArmResult<'a> {
    /// Every arm, in the order of the plan, with whatever was measured.
    pub(crate) fn all(run: &'a Run) -> Vec<Self> {
        let mut grouped: HashMap<(&str, &str), Vec<&TrialRecord>> = HashMap::new();
        for record in run.records().filter(|record| record.verdict().is_some()) {
            let key = (record.key.arm.as_str(), record.key.case.as_str());
            grouped.entry(key).or_default().push(record);
        }
        let planned = run.cases();
        let header = run.header();
        let runs_nothing =
            header.subject.manifest_digest.is_some() || header.settings.execute == Execute::None;
        let arms = run.header().plan.arms.iter();
        arms.map(|arm| {
            let slips = run
                .records()
                .filter(|record| record.key.arm == arm.name && run.is_slip(record));
            let slips: HashSet<_> = slips.map(|record| &record.key.case).collect();
            let (slipped, sound): (Vec<&Case>, Vec<_>) =
                planned.iter().partition(|case| slips.contains(&case.id));
            let measured = sound.into_iter().filter_map(|case| {
                let records = grouped.remove(&(arm.name.as_str(), case.id.as_str()))?;
                let stops_at_selection = runs_nothing
                    || records
                        .iter()
                        .any(|record| ended_as(record, &[Outcome::Selected]));
                Some(CaseResult {
                    case,
                    records,
                    stops_at_selection,
                })
            });
            let cases = measured.collect();
            Self {
                run,
                arm,
                cases,
                slipped,
            }
        })
        .collect()
    }

    /// The first arm and the others. A missing trial could hide any difference, so none may be.
    pub(crate) fn complete(run: &'a Run, name: &str) -> Result<(Self, Vec<Self>), Error> {
        if let Some(tool) = run.edited_tool() {
            let message =
                format!("{name} has no answer, as `{tool}` was edited while it ran; run it again");
            return Err(Error::new(ErrorKind::Incomplete, message));
        }
        let coverage = run.coverage();
        let mut arms = Self::all(run).into_iter();
        match arms.next() {
            Some(first) if coverage.outstanding() == 0 => Ok((first, arms.collect())),
            _ => Err(Error::new(
                ErrorKind::Incomplete,
                format!(
                    "{name} is incomplete: {} of its {} trials were not measured",
                    coverage.outstanding(),
                    coverage.expected
                ),
            )
            .with_hint(run.how_to_finish())),
        }
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &'a TrialRecord> {
        self.cases
            .iter()
            .flat_map(|case| case.records.iter().copied())
    }

    /// The tools that the judge saw.
    pub(crate) fn manifest(&self) -> Option<Manifest> {
        Some(self.arm.apply(self.run.manifest()?).shown().clone())
    }
}

/// The same question in two arms.
pub(crate) struct Pair<'a> {
    pub(crate) base: &'a CaseResult<'a>,
    pub(crate) head: &'a CaseResult<'a>,
}

impl<'a> Pair<'a> {
    /// Ids may shift when a suite is edited, so a pair is found by what it asks.
    pub(crate) fn all(base: &'a ArmResult<'a>, head: &'a ArmResult<'a>) -> Vec<Self> {
        let mut unpaired: HashMap<&str, Vec<&CaseResult>> = HashMap::new();
        for result in &head.cases {
            unpaired
                .entry(result.case.utterance())
                .or_default()
                .push(result);
        }
        let are_checks = [base, head]
            .iter()
            .all(|arm| arm.run.header().site.is_some());
        let heads = &head.cases;
        let pair = |base: &'a CaseResult<'a>| {
            // Each check finds its own calls for a tool.
            if are_checks {
                let head = heads.iter().find(|head| head.case.id == base.case.id)?;
                return Some(Self { base, head });
            }
            let alike = unpaired.get_mut(base.case.utterance())?;
            let is_same = |head: &&CaseResult| head.case.is_same_question(base.case);
            let index = alike
                .iter()
                .position(|head| head.case.id == base.case.id && is_same(head))
                .or_else(|| alike.iter().position(is_same))?;
            let head = alike.swap_remove(index);
            Some(Self { base, head })
        };
        base.cases.iter().filter_map(pair).collect()
    }

    pub(crate) fn tool(&self) -> Option<&'a str> {
        self.base.case.tool()
    }

    pub(crate) fn rates(&self) -> (f64, f64) {
        self.rates_with(&self.head.records)
    }

    /// The same, without the later side's trials that rest on the earlier side's replies. `None` if all do.
    pub(crate) fn fresh_rates(&self) -> Option<(f64, f64)> {
        let fresh = self.fresh_trials();
        (!fresh.is_empty()).then(|| self.rates_with(&fresh))
    }

    /// Whether both sides rest on the same reply of the model, which is then one piece of evidence and not two.
    pub(crate) fn shares_replies(&self) -> bool {
        self.fresh_trials().len() < self.head.records.len()
    }

    /// A call that is not run cannot fail, so beside one, the other side's handler is not judged either.
    fn rates_with(&self, head: &[&TrialRecord]) -> (f64, f64) {
        let of_selection = self.base.stops_at_selection || self.head.stops_at_selection;
        (
            rate(&self.base.records, of_selection),
            rate(head, of_selection),
        )
    }

    fn fresh_trials(&self) -> Vec<&'a TrialRecord> {
        let (base, mut fresh) = (&self.base.records, self.head.records.clone());
        if base
            .iter()
            .chain(&fresh)
            .any(|record| record.reuses_a_reply())
        {
            let earlier =
                HashSet::<_>::from_iter(base.iter().flat_map(|record| reply_times(record)));
            fresh.retain(|record| !reply_times(record).any(|time| earlier.contains(time)));
        }
        fresh
    }

    /// Whether one side's call ran and the other's did not.
    pub(crate) fn is_lopsided(&self) -> bool {
        let ran = |side: &CaseResult| {
            side.records.iter().any(|record| {
                ended_as(
                    record,
                    &[Outcome::Ok, Outcome::ExecError, Outcome::SilentFail],
                )
            })
        };
        (self.base.stops_at_selection && ran(self.head))
            || (self.head.stops_at_selection && ran(self.base))
    }
}
