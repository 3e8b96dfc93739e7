use gauge_stats::{Bootstrap, Confidence, mean, newcombe};
use serde::{Deserialize, Serialize};

use super::caps::FEWEST_SAMPLES;
use super::check::{in_range, invalid};
use crate::{Error, Verdict};

/// The share of requests that failed in each invocation: failing fast must not pass for speed.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
#[must_use]
pub struct ErrorRates {
    baseline: Vec<f64>,
    candidate: Vec<f64>,
    tolerance: f64,
    requests: Option<u64>,
}

/// Whether the rise in [`ErrorRates`] stays within its tolerance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRatesResult {
    /// `PASS` or `FAIL` when both intervals agree, else `INCONCLUSIVE`.
    pub verdict: Verdict,
    /// The baseline's mean error rate.
    pub baseline: f64,
    /// The candidate's mean error rate.
    pub candidate: f64,
    /// The candidate's rate minus the baseline's.
    pub difference: f64,
    /// The largest rise that passes.
    pub tolerance: f64,
    /// The rise's interval by a bootstrap over invocations, which sees errors that come in bursts.
    pub bootstrap_ci95: Option<[f64; 2]>,
    /// Newcombe's interval over all requests, which sees that few requests prove little.
    pub newcombe_ci95: Option<[f64; 2]>,
    /// Whether saturation, or under ten invocations in an arm, withheld a `PASS`.
    pub capped: bool,
}

impl ErrorRates {
    /// One rate from 0 to 1 per invocation. `tolerance` is an absolute rise: 0.01 is one point.
    pub fn new(baseline: Vec<f64>, candidate: Vec<f64>, tolerance: f64) -> Self {
        Self {
            baseline,
            candidate,
            tolerance,
            requests: None,
        }
    }

    /// The requests of one invocation, if not [`requests_per_invocation`](crate::Bench::requests_per_invocation).
    pub fn requests(mut self, requests: u64) -> Self {
        self.requests = Some(requests);
        self
    }

    pub(super) fn len(&self) -> usize {
        self.baseline.len() + self.candidate.len()
    }

    pub(super) fn check(&self, default_requests: Option<u64>) -> Result<(), Error> {
        let fraction = |place: &str, value| in_range(place, value, (0.0..=1.0).contains(&value));
        for (name, rates) in [("baseline", &self.baseline), ("candidate", &self.candidate)] {
            if rates.is_empty() {
                return Err(invalid(&format!("error_rates.{name}"), "the list is empty"));
            }
            for (index, &rate) in rates.iter().enumerate() {
                fraction(&format!("error_rates.{name}[{index}]"), rate)?;
            }
        }
        fraction("error_rates.tolerance", self.tolerance)?;
        match self.requests.or(default_requests) {
            Some(requests) => in_range("error_rates.requests", requests as f64, requests > 0),
            None => Err(invalid("error_rates.requests", "missing")),
        }
    }

    pub(super) fn judge(
        &self,
        bootstrap: &Bootstrap,
        default_requests: Option<u64>,
        saturated: bool,
    ) -> Option<ErrorRatesResult> {
        let (baseline, candidate) = (mean(&self.baseline)?, mean(&self.candidate)?);
        let requests = self.requests.or(default_requests)? as f64;
        let counts = |rate: f64, invocations: usize| {
            let total = requests * invocations as f64;
            ((rate * total).round() as u64, total as u64)
        };
        let intervals = [
            bootstrap.two_samples(&self.baseline, &self.candidate, |baseline, candidate| {
                Some(mean(candidate)? - mean(baseline)?)
            }),
            newcombe(
                counts(baseline, self.baseline.len()),
                counts(candidate, self.candidate.len()),
                Confidence::TWO_SIDED_95,
            ),
        ]
        .map(|interval| interval.map(|interval| [interval.low, interval.high]));
        let within = intervals
            .iter()
            .all(|ci| ci.is_some_and(|[_, high]| high <= self.tolerance));
        let beyond = intervals
            .iter()
            .all(|ci| ci.is_some_and(|[low, _]| low > self.tolerance));
        let capped =
            within && (saturated || self.baseline.len().min(self.candidate.len()) < FEWEST_SAMPLES);
        Some(ErrorRatesResult {
            verdict: match (beyond, within && !capped) {
                (true, _) => Verdict::Fail,
                (_, true) => Verdict::Pass,
                _ => Verdict::Inconclusive,
            },
            baseline,
            candidate,
            difference: candidate - baseline,
            tolerance: self.tolerance,
            bootstrap_ci95: intervals[0],
            newcombe_ci95: intervals[1],
            capped,
        })
    }
}

impl ErrorRatesResult {
    pub(super) fn note(&self) -> Option<String> {
        self.capped.then(|| format!("The error rates pass only with {FEWEST_SAMPLES} invocations in each arm, and no saturation."))
    }
}
