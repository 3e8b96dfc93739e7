use crate::quantile::mean;
use crate::{Confidence, Interval};

/// A difference that needs more pairs than this is no difference that anyone could measure.
const MOST_PAIRS: u64 = 1 << 30;

/// The change in a rate between two runs of the same cases. See [`paired_difference`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PairedDifference {
    /// The plain mean of `head − base`.
    pub estimate: f64,
    /// Its interval, which is centred a little nearer to zero than the estimate.
    pub interval: Interval,
    /// How many pairs there were.
    pub pairs: usize,
}

/// The mean change over `(base, head)` rates, one pair per case.
///
/// The interval counts one extra gain and one extra loss, so that a few cases that all agree do
/// not pass for certainty. `None` with no pairs, or a rate outside 0 to 1.
///
/// ```
/// use gauge_stats::{Confidence, paired_difference};
///
/// let same = paired_difference(&[(1.0, 1.0); 20], Confidence::TWO_SIDED_95).unwrap();
/// assert_eq!(same.estimate, 0.0);
/// assert!(same.interval.contains(-0.1));
/// ```
pub fn paired_difference(pairs: &[(f64, f64)], confidence: Confidence) -> Option<PairedDifference> {
    let moments = Moments::of(pairs)?;
    Some(PairedDifference {
        estimate: moments.mean,
        interval: moments.interval(pairs.len() as u64, confidence),
        pairs: pairs.len(),
    })
}

/// About how many pairs in all would put the whole interval on the estimate's side of `threshold`.
///
/// It supposes that further pairs look like these, so a study of that size settles the question
/// about half the time. Never fewer than `pairs.len()`. `None` where [`paired_difference`] is, and
/// when the estimate sits on the threshold.
///
/// ```
/// use gauge_stats::{Confidence, pairs_to_settle};
///
/// let one_in_four_lost = [(1.0, 0.0), (1.0, 1.0), (1.0, 1.0), (1.0, 1.0)];
/// assert_eq!(pairs_to_settle(&one_in_four_lost, 0.0, Confidence::ONE_SIDED_95), Some(15));
/// ```
pub fn pairs_to_settle(
    pairs: &[(f64, f64)],
    threshold: f64,
    confidence: Confidence,
) -> Option<u64> {
    let moments = Moments::of(pairs)?;
    let settles = |size| {
        let interval = moments.interval(size, confidence);
        (moments.mean > threshold && interval.low > threshold)
            || (moments.mean < threshold && interval.high < threshold)
    };
    let (mut fewest, mut enough) = (pairs.len() as u64, MOST_PAIRS);
    if !settles(enough) {
        return None;
    }
    while fewest < enough {
        let middle = fewest.midpoint(enough);
        if settles(middle) {
            enough = middle;
        } else {
            fewest = middle + 1;
        }
    }
    Some(fewest)
}

struct Moments {
    mean: f64,
    mean_square: f64,
}

impl Moments {
    fn of(pairs: &[(f64, f64)]) -> Option<Self> {
        let is_rate = |value| (0.0..=1.0).contains(value);
        let changes: Vec<f64> = pairs
            .iter()
            .map(|(base, head)| (is_rate(base) && is_rate(head)).then_some(head - base))
            .collect::<Option<_>>()?;
        let squares: Vec<f64> = changes.iter().map(|change| change * change).collect();
        Some(Self {
            mean: mean(&changes)?,
            mean_square: mean(&squares)?,
        })
    }

    fn interval(&self, pairs: u64, confidence: Confidence) -> Interval {
        let pairs = pairs as f64;
        let padded = pairs + 2.0;
        let centre = pairs * self.mean / padded;
        let variance = (pairs * self.mean_square + 2.0) / padded - centre * centre;
        let reach = confidence.z() * (variance.max(0.0) / padded).sqrt();
        Interval {
            low: (centre - reach).max(-1.0),
            high: (centre + reach).min(1.0),
        }
    }
}
