use gauge_stats::{Bootstrap, quantile};
use serde::{Deserialize, Serialize};

use super::{Budget, ErrorRates};

/// Which way is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// Times, sizes and costs.
    LowerIsBetter,
    /// Throughputs and scores.
    HigherIsBetter,
}

/// One of the two arms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Side {
    /// What was there before.
    Baseline,
    /// What is proposed.
    Candidate,
}

/// One arm's measurements. Convert it from a `Vec<f64>`, one figure per invocation, or from a
/// `Vec<Vec<f64>>`, each invocation's latencies, to go with [`Bench::quantile`].
#[derive(Debug, Clone, PartialEq)]
pub struct Samples(pub(super) Shape);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Shape {
    Figures(Vec<f64>),
    Lists(Vec<Vec<f64>>),
}

impl From<Vec<f64>> for Samples {
    fn from(figures: Vec<f64>) -> Self {
        Self(Shape::Figures(figures))
    }
}

impl From<Vec<Vec<f64>>> for Samples {
    fn from(lists: Vec<Vec<f64>>) -> Self {
        Self(Shape::Lists(lists))
    }
}

impl Samples {
    pub(super) fn len(&self) -> usize {
        match &self.0 {
            Shape::Figures(figures) => figures.len(),
            Shape::Lists(lists) => lists.len(),
        }
    }

    /// One figure per invocation. Pooling the lists would hide how much invocations differ.
    pub(super) fn figures(&self, tail: Option<f64>) -> Vec<f64> {
        match &self.0 {
            Shape::Figures(figures) => figures.clone(),
            Shape::Lists(lists) => lists
                .iter()
                .filter_map(|list| quantile(list, tail?))
                .collect(),
        }
    }

    /// The requests behind the thinnest invocation.
    pub(super) fn fewest_requests(&self, declared: Option<u64>) -> Option<u64> {
        match &self.0 {
            Shape::Figures(_) => declared,
            Shape::Lists(lists) => lists.iter().map(|list| list.len() as u64).min(),
        }
    }
}

/// The requests that one arm was offered and those it completed, as counts or as rates.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct OfferedLoad {
    pub(super) offered: f64,
    pub(super) completed: f64,
}

impl OfferedLoad {
    /// Both figures are in the same unit.
    pub fn new(offered: f64, completed: f64) -> Self {
        Self { offered, completed }
    }
}

/// Two sets of timings and the questions to ask of them. [`Bench::evaluate`] answers.
///
/// ```
/// use gauge_bench::timings::{Direction, Side};
/// use gauge_bench::{Bench, Verdict};
///
/// let before: Vec<f64> = (0..12).map(|i| 200.0 + f64::from(i)).collect();
/// let after: Vec<f64> = (0..12).map(|i| 100.0 + f64::from(i)).collect();
/// let result = Bench::new(Direction::LowerIsBetter, before, after)
///     .order([Side::Baseline, Side::Candidate].repeat(12))
///     .target(1.5)
///     .evaluate()?;
/// assert_eq!(result.verdict, Verdict::SupportsTarget);
/// # Ok::<(), gauge_bench::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Bench {
    pub(super) direction: Direction,
    pub(super) baseline: Samples,
    pub(super) candidate: Samples,
    pub(super) order: Option<Vec<Side>>,
    pub(super) target: f64,
    pub(super) materiality: f64,
    pub(super) resolution: f64,
    pub(super) resamples: usize,
    pub(super) seed: u64,
    pub(super) quantile: Option<f64>,
    pub(super) requests_per_invocation: Option<u64>,
    pub(super) tolerance: Option<f64>,
    pub(super) budget: Option<Budget>,
    pub(super) error_rates: Option<ErrorRates>,
    pub(super) load: Option<[OfferedLoad; 2]>,
}

impl Bench {
    /// Compares `candidate` with `baseline`. Each has one sample per invocation.
    pub fn new(
        direction: Direction,
        baseline: impl Into<Samples>,
        candidate: impl Into<Samples>,
    ) -> Self {
        Self {
            direction,
            baseline: baseline.into(),
            candidate: candidate.into(),
            order: None,
            target: 1.0,
            materiality: 1.0,
            resolution: 0.0,
            resamples: 10_000,
            seed: 0,
            quantile: None,
            requests_per_invocation: None,
            tolerance: None,
            budget: None,
            error_rates: None,
            load: None,
        }
    }

    /// The arms in the order they were run. Without it nothing can be shown but a regression.
    pub fn order(mut self, order: impl IntoIterator<Item = Side>) -> Self {
        self.order = Some(order.into_iter().collect());
        self
    }

    /// The ratio that was hoped for, such as 2 for twice as fast.
    pub fn target(mut self, ratio: f64) -> Self {
        self.target = ratio;
        self
    }

    /// The smallest ratio that counts as an improvement.
    pub fn materiality(mut self, ratio: f64) -> Self {
        self.materiality = ratio;
        self
    }

    /// The clock's step, in the samples' unit. A median at or under it gives no ratio.
    pub fn resolution(mut self, step: f64) -> Self {
        self.resolution = step;
        self
    }

    /// The bootstrap's resamples: 10,000 unless set.
    pub fn resamples(mut self, resamples: usize) -> Self {
        self.resamples = resamples;
        self
    }

    /// The bootstrap's seed: 0 unless set.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Compares this quantile of each invocation's latencies, such as 0.99.
    pub fn quantile(mut self, quantile: f64) -> Self {
        self.quantile = Some(quantile);
        self
    }

    /// How many requests stand behind each ready-made quantile or error rate.
    pub fn requests_per_invocation(mut self, requests: u64) -> Self {
        self.requests_per_invocation = Some(requests);
        self
    }

    /// Also asks whether the candidate is at most this much worse, such as 0.05 for 5%.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Also holds the candidate to an absolute limit.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Also asks whether the candidate fails more requests.
    pub fn error_rates(mut self, error_rates: ErrorRates) -> Self {
        self.error_rates = Some(error_rates);
        self
    }

    /// Also checks that both arms kept up with the load.
    pub fn load(mut self, baseline: OfferedLoad, candidate: OfferedLoad) -> Self {
        self.load = Some([baseline, candidate]);
        self
    }

    pub(super) fn arms(&self) -> [(&'static str, &Samples); 2] {
        [("baseline", &self.baseline), ("candidate", &self.candidate)]
    }

    pub(super) fn bootstrap(&self) -> Bootstrap {
        Bootstrap::new(self.seed).resamples(self.resamples)
    }
}
