//! Latency and tokens, judged as timings are.

use gauge_stats::median;
use gauge_taxonomy::trial::TrialRecord;
use serde::Serialize;

use crate::results::{CaseResult, Pair};
use crate::timings::{Cap, Direction, Side};
use crate::{Bench, Verdict};

/// The exact interval needs a sample's square in pairs, so a large suite is thinned evenly to this.
const MAX_SAMPLES: usize = 200;

/// What a trial costs before and after, with one sample for each utterance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cost {
    /// Always `INCONCLUSIVE` for runs that were not interleaved: the machine may have changed.
    pub verdict: Verdict,
    /// The median before.
    pub base: f64,
    /// The median after.
    pub head: f64,
    /// `base` over `head`, so above 1 is better.
    pub ratio: Option<f64>,
    /// Its 95% interval.
    pub ci95: Option<[f64; 2]>,
    /// What kept the verdict from being firmer.
    pub caps: Vec<Cap>,
}

impl Cost {
    pub(super) fn of(pairs: &[Pair], cost: fn(&TrialRecord) -> Option<f64>) -> Option<Self> {
        let typical = |result: &CaseResult| {
            median(
                &result
                    .records
                    .iter()
                    .filter_map(|record| cost(record))
                    .collect::<Vec<_>>(),
            )
        };
        let known: Vec<_> = pairs
            .iter()
            .filter_map(|pair| Some((pair, typical(pair.base)?, typical(pair.head)?)))
            .collect();
        let (mut base, mut head, mut order) = (Vec::new(), Vec::new(), Vec::new());
        for (pair, before, after) in known
            .iter()
            .step_by(known.len().div_ceil(MAX_SAMPLES).max(1))
        {
            base.push(*before);
            head.push(*after);
            order.push((&pair.base.records[0].started_at, Side::Baseline));
            order.push((&pair.head.records[0].started_at, Side::Candidate));
        }
        order.sort_by_key(|(started_at, _)| *started_at);
        let result = Bench::new(Direction::LowerIsBetter, base, head)
            .order(order.into_iter().map(|(_, side)| side))
            .resamples(2000)
            .evaluate()
            .ok()?;
        let is_confounded = result.caps.contains(&Cap::NotInterleaved);
        Some(Self {
            verdict: match result.verdict {
                Verdict::Regression if is_confounded => Verdict::Inconclusive,
                verdict => verdict,
            },
            base: result.baseline_median,
            head: result.candidate_median,
            ratio: result.ratio,
            ci95: result.bounds,
            caps: result.caps,
        })
    }
}
