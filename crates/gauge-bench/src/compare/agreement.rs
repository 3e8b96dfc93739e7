//! Whether one judge predicts another, or a real agent.

use gauge_stats::{Confidence, pearson, wilson};
use serde::Serialize;

use crate::compare::Differences;
use crate::results::Pair;

/// A figure with its 95% interval.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure.
    pub estimate: f64,
    /// The lower end, where there is enough data for one.
    pub low: Option<f64>,
    /// The upper end, where there is enough data for one.
    pub high: Option<f64>,
}

/// How alike two runs of one suite came out.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Agreement {
    /// The utterances of both runs, controls too.
    pub utterances: u64,
    /// Those that passed most of their trials in both runs, or in neither.
    pub agreed: u64,
    /// Their share.
    pub share: Estimate,
    /// Pearson's correlation of the tools' rates. `None` when either run's rates do not vary.
    pub correlation: Option<Estimate>,
}

impl Agreement {
    pub(super) fn of(pairs: &[Pair], differences: &Differences) -> Option<Self> {
        let agrees = |pair: &&Pair| (pair.rates().0 > 0.5) == (pair.rates().1 > 0.5);
        let agreed = pairs.iter().filter(agrees).count() as u64;
        let utterances = pairs.len() as u64;
        let interval = wilson(agreed, utterances, Confidence::TWO_SIDED_95)?;
        let rates: Vec<_> = differences
            .per_tool
            .iter()
            .map(|tool| (tool.base, tool.head))
            .collect();
        Some(Self {
            utterances,
            agreed,
            share: Estimate {
                estimate: agreed as f64 / utterances as f64,
                low: Some(interval.low),
                high: Some(interval.high),
            },
            correlation: pearson(&rates, Confidence::TWO_SIDED_95).map(|found| Estimate {
                estimate: found.estimate,
                low: found.interval.as_ref().map(|interval| interval.low),
                high: found.interval.as_ref().map(|interval| interval.high),
            }),
        })
    }
}
