use statrs::distribution::{Binomial, Discrete};

use crate::Confidence;
use crate::confidence::ROUNDING;

/// The arithmetic mean. `None` if there are no values, or their sum is not finite.
///
/// ```
/// assert_eq!(gauge_stats::mean(&[0.1, 0.1, 0.1]), Some(0.1));
/// ```
pub fn mean(values: &[f64]) -> Option<f64> {
    let first = *values.first()?;
    // Equal values have exactly that mean, and so exactly no spread; their sum would round.
    let mean = if values.iter().all(|&value| value == first) {
        first
    } else {
        values.iter().sum::<f64>() / values.len() as f64
    };
    mean.is_finite().then_some(mean)
}

/// The median. `None` if there are no values, or one is not finite.
///
/// ```
/// assert_eq!(gauge_stats::median(&[4.0, 1.0, 2.0, 90.0]), Some(3.0));
/// ```
pub fn median(values: &[f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// The quantile `q`, interpolated between neighbouring values (type 7, the default of R).
///
/// `None` if there are no values, one is not finite, or `q` is outside 0 to 1.
///
/// ```
/// assert_eq!(gauge_stats::quantile(&[10.0, 20.0, 30.0], 0.75), Some(25.0));
/// ```
pub fn quantile(values: &[f64], q: f64) -> Option<f64> {
    if !(0.0..=1.0).contains(&q) || !is_sample(values) {
        return None;
    }
    let position = q * (values.len() - 1) as f64;
    let mut values = values.to_vec();
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    let weight = position.fract();
    Some(
        (below * (1.0 - weight) + above * weight)
            .max(below)
            .min(above),
    )
}

/// Bounds on a quantile of the population. See [`quantile_bounds`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct QuantileBounds {
    /// The quantile of the sample.
    pub estimate: f64,
    /// The lower bound. `None` when even the smallest value is not sure enough to be one.
    pub low: Option<f64>,
    /// The upper bound. `None` when even the largest value is not sure enough to be one.
    pub high: Option<f64>,
}

/// Bounds the population's quantile `q` by order statistics, whatever its distribution.
///
/// `None` if there are no values, one is not finite, or `q` is not strictly between 0 and 1.
///
/// ```
/// use gauge_stats::{Confidence, quantile_bounds};
///
/// let values: Vec<f64> = (1..=30).map(f64::from).collect();
/// let median = quantile_bounds(&values, 0.5, Confidence::ONE_SIDED_95).unwrap();
/// assert_eq!((median.low, median.high), (Some(11.0), Some(20.0)));
/// let tail = quantile_bounds(&values, 0.99, Confidence::ONE_SIDED_95).unwrap();
/// assert_eq!(tail.high, None);
/// ```
pub fn quantile_bounds(values: &[f64], q: f64, confidence: Confidence) -> Option<QuantileBounds> {
    let estimate = quantile(values, q).filter(|_| q > 0.0 && q < 1.0)?;
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let count = sorted.len();
    Some(QuantileBounds {
        estimate,
        low: upper_rank(count, 1.0 - q, confidence).map(|rank| sorted[count - rank]),
        high: upper_rank(count, q, confidence).map(|rank| sorted[rank - 1]),
    })
}

/// The fewest values that give quantile `q` an upper bound; pass `1 − q` for a lower bound.
///
/// `None` unless `q` is strictly between 0 and 1.
///
/// ```
/// use gauge_stats::{Confidence, samples_to_bound};
///
/// assert_eq!(samples_to_bound(0.99, Confidence::ONE_SIDED_95), Some(299));
/// ```
pub fn samples_to_bound(q: f64, confidence: Confidence) -> Option<u64> {
    (q > 0.0 && q < 1.0).then(|| (allowed(confidence).ln() / q.ln()).ceil() as u64)
}

/// The lowest rank, from 1, that so many values reach under the quantile only by the tail's chance.
fn upper_rank(count: usize, q: f64, confidence: Confidence) -> Option<usize> {
    let under_quantile = Binomial::new(q, count as u64).ok()?;
    let mut tail = 0.0;
    (1..=count)
        .rev()
        .take_while(|&rank| {
            tail += under_quantile.pmf(rank as u64);
            tail <= allowed(confidence)
        })
        .last()
}

/// The largest chance that counts as within the tail.
fn allowed(confidence: Confidence) -> f64 {
    confidence.tail() * (1.0 + ROUNDING)
}

pub(crate) fn is_sample(values: &[f64]) -> bool {
    !values.is_empty() && values.iter().all(|value| value.is_finite())
}

/// The value that sorting would put at `index`.
pub(crate) fn select(values: &mut [f64], index: usize) -> f64 {
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}
