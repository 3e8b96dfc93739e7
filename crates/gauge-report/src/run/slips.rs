//! A slip is no choice, so a rate is given with slips counted both ways.

use gauge_taxonomy::trial::TrialRecord;
use serde::Serialize;

use super::tally::{CaseTally, Group};

/// The least and the most that a rate could be, had the judge answered in each slip.
#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) struct WithSlips {
    pub(super) slips: u64,
    pub(super) lowest: f64,
    pub(super) highest: f64,
}

impl WithSlips {
    /// `None` with no slips.
    pub(super) fn of(group: &Group, test: impl Fn(&TrialRecord) -> bool) -> Option<Self> {
        let slips =
            Some(group.0.iter().map(|tally| tally.slips).sum()).filter(|slips| *slips > 0)?;
        let asked: Vec<_> = group
            .0
            .iter()
            .filter(|tally| tally.trials() + tally.slips > 0)
            .collect();
        let mean = |counted: fn(&CaseTally) -> u64| {
            let shares = asked.iter().map(|tally| {
                let hits = tally
                    .measured
                    .iter()
                    .filter(|(record, _)| test(record))
                    .count() as u64;
                (hits + counted(tally)) as f64 / (tally.trials() + tally.slips) as f64
            });
            shares.sum::<f64>() / asked.len() as f64
        };
        Some(Self {
            slips,
            lowest: mean(|_| 0),
            highest: mean(|tally| tally.slips),
        })
    }
}
