use serde::Serialize;

use super::{BudgetResult, Cap, Direction, ErrorRatesResult};
use crate::Verdict;

pub(super) const SCHEMA: &str = "webmcp-gauge/bench/1";

/// The answer of [`Bench::evaluate`](crate::Bench::evaluate). `Display` gives it as text.
///
/// Every ratio is turned so that above 1 is better.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenchResult {
    /// `webmcp-gauge/bench/1`.
    pub schema: &'static str,
    /// `NO_RATIO`, `REGRESSION`, `INCONCLUSIVE`, `SUPPORTS_TARGET`, `IMPROVEMENT_BELOW_TARGET` or `IMPROVEMENT`.
    pub verdict: Verdict,
    /// Which way is better.
    pub direction: Direction,
    /// The ratio of the medians.
    pub ratio: Option<f64>,
    /// Its interval by the seeded bootstrap. An unbounded end is infinite, and null in JSON.
    pub ci95: Option<[f64; 2]>,
    /// The median of all pairwise ratios, with its exact interval.
    pub hodges_lehmann: Option<RatioEstimate>,
    /// What the verdicts rest on: the smaller lower and the smaller upper bound of the two intervals.
    pub bounds: Option<[f64; 2]>,
    /// The baseline's median.
    pub baseline_median: f64,
    /// The candidate's median.
    pub candidate_median: f64,
    /// The baseline's invocations.
    pub baseline_samples: usize,
    /// The candidate's invocations.
    pub candidate_samples: usize,
    /// The quantile of each invocation that was compared, if any.
    pub quantile: Option<f64>,
    /// The ratio that was hoped for.
    pub target: f64,
    /// The smallest ratio that counts as an improvement.
    pub materiality: f64,
    /// The bootstrap's resamples.
    pub resamples: usize,
    /// The bootstrap's seed.
    pub seed: u64,
    /// Present when a tolerance was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guardrail: Option<Guardrail>,
    /// Present when a budget was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetResult>,
    /// Present when error rates were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_rates: Option<ErrorRatesResult>,
    /// The weaknesses of the experiment.
    pub caps: Vec<Cap>,
    /// Sentences that explain the caps and any missing answer.
    pub notes: Vec<String>,
}

/// The Hodges-Lehmann ratio.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RatioEstimate {
    /// The median of all pairwise ratios.
    pub estimate: f64,
    /// Its interval, from the Mann-Whitney distribution. `None` with very few samples.
    pub ci95: Option<[f64; 2]>,
}

/// Whether the candidate is no worse than a tolerance allows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guardrail {
    /// `REGRESSION`, `NON_INFERIOR` or `INCONCLUSIVE`.
    pub verdict: Verdict,
    /// How much worse is allowed.
    pub tolerance: f64,
    /// The lowest ratio allowed: 1 / (1 + tolerance).
    pub threshold: f64,
}

impl BenchResult {
    /// 1 on any `REGRESSION` or `FAIL`; else 2 with no ratio, a cap, or a budget that could not be
    /// judged; else 0.
    pub fn exit_code(&self) -> u8 {
        let verdicts = [
            Some(self.verdict),
            self.guardrail.as_ref().map(|guardrail| guardrail.verdict),
            self.budget.as_ref().map(|budget| budget.verdict),
            self.error_rates.as_ref().map(|rates| rates.verdict),
        ];
        let any = |wanted: &[Verdict]| {
            verdicts
                .iter()
                .flatten()
                .any(|verdict| wanted.contains(verdict))
        };
        if any(&[Verdict::Regression, Verdict::Fail]) {
            1
        } else if any(&[
            Verdict::NoRatio,
            Verdict::InsufficientData,
            Verdict::Nondeterministic,
        ]) || !self.caps.is_empty()
            || self.error_rates.as_ref().is_some_and(|rates| rates.capped)
        {
            2
        } else {
            0
        }
    }
}
