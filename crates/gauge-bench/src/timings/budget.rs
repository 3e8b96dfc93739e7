use gauge_stats::{Confidence, quantile_bounds, samples_to_bound};
use serde::{Deserialize, Serialize};

use super::Direction;
use super::check::{in_range, open_fraction};
use crate::{Error, Verdict};

const LEVEL: Confidence = Confidence::ONE_SIDED_95;

/// An absolute limit on the candidate: a ceiling, or a floor when higher is better.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
#[must_use]
pub struct Budget {
    value: f64,
    #[serde(default = "middle")]
    quantile: f64,
    #[serde(default)]
    deterministic: bool,
}

fn middle() -> f64 {
    0.5
}

/// Whether the candidate keeps a [`Budget`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BudgetResult {
    /// `PASS`, `FAIL`, `INCONCLUSIVE`, `INSUFFICIENT_DATA` or `NONDETERMINISTIC`.
    pub verdict: Verdict,
    /// The limit.
    pub value: f64,
    /// The quantile, over invocations, that is held to it.
    pub quantile: f64,
    /// That quantile of the candidate's samples.
    pub estimate: Option<f64>,
    /// Its lower bound, 95% sure on its own.
    pub low: Option<f64>,
    /// Its upper bound, 95% sure on its own.
    pub high: Option<f64>,
    /// The fewest invocations that could show a pass.
    pub invocations_needed: u64,
    /// Whether a cap withheld a `PASS`.
    pub capped: bool,
}

impl Budget {
    /// Holds the median invocation to `value`, in the samples' unit.
    pub fn new(value: f64) -> Self {
        Self {
            value,
            quantile: middle(),
            deterministic: false,
        }
    }

    /// Holds this quantile of the invocations to the limit, in place of the median.
    pub fn quantile(mut self, quantile: f64) -> Self {
        self.quantile = quantile;
        self
    }

    /// Declares that the figure never varies, as a file's size does not. One sample is then enough.
    pub fn deterministic(mut self, deterministic: bool) -> Self {
        self.deterministic = deterministic;
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        in_range("budget.value", self.value, true)?;
        open_fraction("budget.quantile", self.quantile)
    }

    pub(super) fn judge(
        &self,
        samples: &[f64],
        direction: Direction,
        has_cap: bool,
    ) -> BudgetResult {
        let bounds = quantile_bounds(samples, self.quantile, LEVEL);
        let estimate = bounds.as_ref().map(|bounds| bounds.estimate);
        let varies = samples.windows(2).any(|pair| pair[0] != pair[1]);
        let (low, high) = match bounds {
            _ if self.deterministic && !varies => (estimate, estimate),
            Some(bounds) => (bounds.low, bounds.high),
            None => (None, None),
        };
        let (best, worst, side) = match direction {
            Direction::LowerIsBetter => (low, high, self.quantile),
            Direction::HigherIsBetter => (high, low, 1.0 - self.quantile),
        };
        let keeps = |bound: f64| match direction {
            Direction::LowerIsBetter => bound <= self.value,
            Direction::HigherIsBetter => bound >= self.value,
        };
        let verdict = match (best.map(keeps), worst.map(keeps)) {
            _ if self.deterministic && varies => Verdict::Nondeterministic,
            (Some(false), _) => Verdict::Fail,
            (_, Some(true)) => Verdict::Pass,
            (_, Some(false)) => Verdict::Inconclusive,
            (_, None) => Verdict::InsufficientData,
        };
        let capped = has_cap && verdict == Verdict::Pass;
        BudgetResult {
            verdict: if capped {
                Verdict::Inconclusive
            } else {
                verdict
            },
            value: self.value,
            quantile: self.quantile,
            estimate,
            low,
            high,
            invocations_needed: if self.deterministic {
                1
            } else {
                samples_to_bound(side, LEVEL).unwrap_or(u64::MAX)
            },
            capped,
        }
    }
}

impl BudgetResult {
    pub(super) fn note(&self) -> Option<String> {
        match self.verdict {
            Verdict::InsufficientData => Some(format!(
                "A budget at quantile {} needs {} invocations of the candidate.",
                self.quantile, self.invocations_needed
            )),
            Verdict::Nondeterministic => Some(
                "The budget is declared deterministic, and the candidate's samples differ.".into(),
            ),
            _ => None,
        }
    }
}
