//! Which change to the tools lowered the rate. [`Arms`] designs the experiment, and [`Ablation`] reads its run.

use std::collections::HashMap;

use gauge_taxonomy::run::{JudgeKind, Run};
use serde::Serialize;

pub use crate::arms::Arms;
use crate::arms::{ALL_CHANGES, pair_name};
use crate::compare::{Difference, Differences};
use crate::difference::Correction;
use crate::results::{ArmResult, Pair};
use crate::{Error, Verdict};

/// Each arm of a run against its first.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ablation {
    /// The name and version of this format.
    pub schema: &'static str,
    /// The page.
    pub subject: String,
    /// The judge's name.
    pub judge: String,
    /// Whether that is the embedded judge, whose rates are baselines.
    pub baseline: bool,
    /// The arms, in the order of the plan.
    pub arms: Vec<ArmCost>,
}

/// One arm against the page as it is.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ArmCost {
    /// The arm's name.
    pub arm: String,
    /// The arms that it combines. Empty for a single change.
    pub combines: Vec<String>,
    /// `REGRESSION` if any of its tests says so, and otherwise the overall verdict.
    pub verdict: Verdict,
    /// Whether it regressed although none of the arms that it combines did, and their own falls add
    /// up to less than half of its fall.
    pub only_together: bool,
    /// Its overall difference less the sum of theirs. Below zero, they make each other worse.
    pub interaction: Option<f64>,
    /// Its differences, corrected for the tests within this arm.
    #[serde(flatten)]
    pub differences: Differences,
}

impl Ablation {
    /// Compares every arm with the first.
    ///
    /// # Errors
    /// When the run is incomplete.
    pub fn of(run: &Run) -> Result<Self, Error> {
        let (page, others) = ArmResult::complete(run, "the run")?;
        let header = run.header();
        let baseline = header.judge.kind == JudgeKind::Embedded;
        let mut arms: Vec<ArmCost> = others
            .iter()
            .map(|arm| {
                let differences =
                    Differences::of(&Pair::all(&page, arm), Correction::Bonferroni, None);
                ArmCost {
                    arm: arm.arm.name.clone(),
                    combines: Vec::new(),
                    verdict: differences.verdict(!baseline),
                    only_together: false,
                    interaction: None,
                    differences,
                }
            })
            .collect();
        for (index, parts) in combinations(&arms) {
            let overall = |arm: &ArmCost| Some(arm.differences.overall.as_ref()?.difference);
            let parts: Vec<&ArmCost> = parts.iter().map(|part| &arms[*part]).collect();
            let apart: Option<f64> = parts.iter().map(|part| overall(part)).sum();
            let only_together = arms[index].costs_only_together(&parts);
            let combines = parts.iter().map(|part| part.arm.clone()).collect();
            let arm = &mut arms[index];
            arm.combines = combines;
            arm.only_together = only_together;
            arm.interaction = overall(arm)
                .zip(apart)
                .map(|(together, apart)| together - apart);
        }
        Ok(Self {
            schema: "webmcp-gauge/ablation/1",
            subject: header.subject.url.clone(),
            judge: header.judge.model.clone(),
            baseline,
            arms,
        })
    }
}

impl ArmCost {
    /// Two falls that are each just short of a verdict reach one together, and that is no interaction.
    fn costs_only_together(&self, parts: &[&Self]) -> bool {
        let exceeds_its_parts = |(place, fall): (usize, &Difference)| {
            let apart = parts
                .iter()
                .filter_map(|part| part.differences.iter().nth(place));
            fall.verdict == Verdict::Regression
                && apart.map(|own| own.difference).sum::<f64>() > fall.difference / 2.0
        };
        self.verdict == Verdict::Regression
            && parts.iter().all(|part| part.verdict != Verdict::Regression)
            && self.differences.iter().enumerate().any(exceeds_its_parts)
    }
}

/// Each arm that combines others, with theirs, by position.
fn combinations(arms: &[ArmCost]) -> Vec<(usize, Vec<usize>)> {
    let places: HashMap<&str, usize> = arms
        .iter()
        .enumerate()
        .map(|(place, arm)| (arm.arm.as_str(), place))
        .collect();
    let mut found = Vec::new();
    for (first, one) in arms.iter().enumerate() {
        for (second, other) in arms.iter().enumerate().skip(first + 1) {
            let pair = places.get(pair_name(&one.arm, &other.arm).as_str());
            found.extend(pair.map(|place| (*place, vec![first, second])));
        }
    }
    let first_pair = found.iter().map(|(place, _)| *place).min();
    if let Some((all, first_pair)) = places.get(ALL_CHANGES).zip(first_pair) {
        found.push((*all, (0..first_pair).collect()));
    }
    found
}
