//! A run's records, sorted by case.

use std::collections::{BTreeMap, HashMap};

use gauge_taxonomy::run::Run;
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::{Outcome, TrialRecord, Verdict};

/// One planned case in the first arm.
pub(super) struct CaseTally<'a> {
    pub(super) case: &'a Case,
    pub(super) measured: Vec<(&'a TrialRecord, &'a Verdict)>,
    /// Every attempt, with those that a later one replaced.
    pub(super) attempts: Vec<&'a TrialRecord>,
    pub(super) planned: u64,
    pub(super) slips: u64,
}

impl CaseTally<'_> {
    pub(super) fn trials(&self) -> u64 {
        self.measured.len() as u64
    }

    pub(super) fn ok(&self) -> u64 {
        self.measured
            .iter()
            .filter(|(record, _)| record.passes())
            .count() as u64
    }
}

pub(super) struct Tally<'a> {
    pub(super) cases: Vec<CaseTally<'a>>,
}

impl<'a> Tally<'a> {
    pub(super) fn of(run: &'a Run) -> Self {
        let blank = |case| CaseTally {
            case,
            measured: Vec::new(),
            attempts: Vec::new(),
            planned: 0,
            slips: 0,
        };
        let mut cases: Vec<_> = run.cases().into_iter().map(blank).collect();
        let places: HashMap<&str, usize> = cases
            .iter()
            .enumerate()
            .map(|(place, tally)| (tally.case.id.as_str(), place))
            .collect();
        let plan = &run.header().plan;
        let place = |key: &gauge_taxonomy::run::TrialKey| {
            places
                .get(key.case.as_str())
                .filter(|_| plan.arms.first().is_some_and(|arm| arm.name == key.arm))
        };
        for key in plan.keys() {
            if let Some(place) = place(&key) {
                let record = run.record(&key);
                cases[*place].planned += 1;
                cases[*place].slips += u64::from(record.is_some_and(|record| run.is_slip(record)));
                cases[*place]
                    .measured
                    .extend(record.and_then(|record| Some((record, record.verdict()?))));
            }
        }
        for record in run.attempts() {
            if let Some(place) = place(&record.key) {
                cases[*place].attempts.push(record);
            }
        }
        cases.retain(|tally| tally.planned > 0);
        Self { cases }
    }

    pub(super) fn tool_cases(&self) -> Group<'_, 'a> {
        Group(
            self.cases
                .iter()
                .filter(|tally| tally.case.tool().is_some())
                .collect(),
        )
    }

    pub(super) fn tasks(&self) -> Group<'_, 'a> {
        Group(
            self.cases
                .iter()
                .filter(|tally| tally.case.is_task())
                .collect(),
        )
    }

    pub(super) fn controls(&self) -> Group<'_, 'a> {
        Group(
            self.cases
                .iter()
                .filter(|tally| tally.case.is_control())
                .collect(),
        )
    }

    pub(super) fn by_tool(&self) -> Vec<(&'a str, Group<'_, 'a>)> {
        self.tool_cases()
            .split(|case| case.tool().unwrap_or_default())
    }
}

/// Some of the cases.
pub(super) struct Group<'t, 'a>(pub(super) Vec<&'t CaseTally<'a>>);

impl<'t, 'a> Group<'t, 'a> {
    /// Smaller groups, in the order in which their keys first come.
    pub(super) fn split(&self, key: impl Fn(&'a Case) -> &'a str) -> Vec<(&'a str, Self)> {
        let mut groups: Vec<(&str, Self)> = Vec::new();
        let mut places = HashMap::new();
        for tally in &self.0 {
            let place = *places.entry(key(tally.case)).or_insert_with(|| {
                groups.push((key(tally.case), Group(Vec::new())));
                groups.len() - 1
            });
            groups[place].1.0.push(tally);
        }
        groups
    }

    pub(super) fn by_tag(&self) -> Vec<(&'a str, Self)> {
        self.split(|case| case.tag.as_deref().unwrap_or("untagged"))
    }

    pub(super) fn measured(&self) -> impl Iterator<Item = (&'a TrialRecord, &'a Verdict)> {
        self.0
            .iter()
            .flat_map(|tally| tally.measured.iter().copied())
    }

    pub(super) fn attempts(&self) -> impl Iterator<Item = &'a TrialRecord> {
        self.0
            .iter()
            .flat_map(|tally| tally.attempts.iter().copied())
    }

    /// For each measured case, how many trials met `test`, and how many there were.
    pub(super) fn clusters(&self, test: impl Fn(&TrialRecord) -> bool) -> Vec<(u64, u64)> {
        let measured = self.0.iter().filter(|tally| tally.trials() > 0);
        measured
            .map(|tally| {
                (
                    tally
                        .measured
                        .iter()
                        .filter(|(record, _)| test(record))
                        .count() as u64,
                    tally.trials(),
                )
            })
            .collect()
    }

    pub(super) fn count(&self, outcome: &Outcome) -> u64 {
        self.measured()
            .filter(|(_, verdict)| verdict.outcome == *outcome)
            .count() as u64
    }

    pub(super) fn outcomes(&self) -> BTreeMap<&'a str, u64> {
        let mut counts = BTreeMap::new();
        for (_, verdict) in self.measured() {
            *counts.entry(verdict.outcome.name()).or_default() += 1;
        }
        counts
    }

    pub(super) fn missing(&self) -> u64 {
        self.0
            .iter()
            .map(|tally| tally.planned - tally.trials())
            .sum()
    }
}
