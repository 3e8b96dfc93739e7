use crate::mann_whitney::critical_value;
use crate::quantile::{is_sample, select};
use crate::{Confidence, Interval};

/// The most pairs of values that [`hodges_lehmann`] compares. They take 32 MB.
pub const MAX_PAIRS: usize = 4_000_000;

/// The typical ratio between two samples. See [`hodges_lehmann`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct HodgesLehmann {
    /// The median of all pairwise ratios, taken on a logarithmic scale.
    pub estimate: f64,
    /// Bounds from the exact Mann-Whitney distribution. `None` when the samples are too small for
    /// any two ratios to reach the confidence, as three against three are at 95%.
    pub interval: Option<Interval>,
}

/// The Hodges-Lehmann estimate of `numerator / denominator`, two independent samples.
///
/// Ties only make the interval more cautious. `None` if a sample is empty, a value or a ratio is
/// not positive and finite, or there are over [`MAX_PAIRS`] pairs.
///
/// ```
/// use gauge_stats::{Confidence, hodges_lehmann};
///
/// let (before, after) = ([18.0, 19.0, 20.0, 21.0, 22.0], [10.0; 5]);
/// let speedup = hodges_lehmann(&before, &after, Confidence::TWO_SIDED_95).unwrap();
/// assert_eq!(speedup.estimate, 2.0);
/// assert_eq!(speedup.interval.unwrap().low, 1.8);
/// ```
pub fn hodges_lehmann(
    numerator: &[f64],
    denominator: &[f64],
    confidence: Confidence,
) -> Option<HodgesLehmann> {
    let is_positive = |values: &[f64]| is_sample(values) && values.iter().all(|&value| value > 0.0);
    let pairs = numerator.len().checked_mul(denominator.len())?;
    if pairs > MAX_PAIRS || !is_positive(numerator) || !is_positive(denominator) {
        return None;
    }
    let mut ratios = Vec::with_capacity(pairs);
    for above in numerator {
        ratios.extend(denominator.iter().map(|below| above / below));
    }
    if !is_positive(&ratios) {
        return None;
    }
    let (lower, upper) = (
        select(&mut ratios, (pairs - 1) / 2),
        select(&mut ratios, pairs / 2),
    );
    let estimate = if lower == upper {
        lower
    } else {
        lower.sqrt() * upper.sqrt()
    };
    let rank = critical_value(numerator.len(), denominator.len(), confidence.tail());
    let interval = (rank > 0).then(|| Interval {
        low: select(&mut ratios, rank - 1),
        high: select(&mut ratios, pairs - rank),
    });
    Some(HodgesLehmann { estimate, interval })
}
