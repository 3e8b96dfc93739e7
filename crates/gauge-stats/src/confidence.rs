use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc_inv;

/// Below this, `1 - tail` keeps too few digits to tell one level from another.
const SMALLEST_TAIL: f64 = 1e-12;

/// A probability that equals the tail exactly, as 1/40 does, must not miss it by rounding.
pub(crate) const ROUNDING: f64 = 1e-11;

/// How sure an interval is, held as the chance that each of its two bounds is wrong.
///
/// ```
/// use gauge_stats::Confidence;
///
/// // Eight one-sided tests that may raise a false alarm 5% of the time between them.
/// let each = Confidence::ONE_SIDED_95.bonferroni(8);
/// assert_eq!(each.tail(), 0.05 / 8.0);
/// assert_eq!(Confidence::two_sided(95.0), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Confidence {
    tail: f64,
}

impl Confidence {
    /// The usual interval: both bounds hold together 95% of the time.
    pub const TWO_SIDED_95: Self = Self { tail: 0.025 };

    /// Each bound, taken alone, holds 95% of the time.
    pub const ONE_SIDED_95: Self = Self { tail: 0.05 };

    /// Both bounds hold together with probability `level`. `None` unless `0 < level < 1`.
    pub fn two_sided(level: f64) -> Option<Self> {
        (level > 0.0 && level < 1.0).then(|| Self::from_tail(complement(level) / 2.0))
    }

    /// Each bound alone holds with probability `level`. `None` unless `0.5 < level < 1`.
    pub fn one_sided(level: f64) -> Option<Self> {
        (level > 0.5 && level < 1.0).then(|| Self::from_tail(complement(level)))
    }

    /// The level for each of `tests` intervals, so that all of them together keep this one.
    #[must_use]
    pub fn bonferroni(self, tests: usize) -> Self {
        Self::from_tail(self.tail / tests.max(1) as f64)
    }

    /// The chance that one bound is wrong. Never under 10⁻¹².
    pub fn tail(self) -> f64 {
        self.tail
    }

    fn from_tail(tail: f64) -> Self {
        Self {
            tail: tail.max(SMALLEST_TAIL),
        }
    }

    /// The normal quantile.
    pub(crate) fn z(self) -> f64 {
        std::f64::consts::SQRT_2 * erfc_inv(2.0 * self.tail)
    }

    /// Student's quantile.
    pub(crate) fn t(self, freedom: f64) -> Option<f64> {
        if freedom <= 1000.0 {
            return Some(
                -StudentsT::new(0.0, 1.0, freedom)
                    .ok()?
                    .inverse_cdf(self.tail),
            );
        }
        // The inverse beta function loses digits out here, where Fisher's expansion has gained them.
        Some(fisher_expansion(self.z(), freedom))
    }
}

/// Student's quantile from the normal one, to the third power of 1 / `freedom`.
fn fisher_expansion(z: f64, freedom: f64) -> f64 {
    let s = z * z;
    let first = (s + 1.0) / 4.0;
    let second = ((5.0 * s + 16.0) * s + 3.0) / 96.0;
    let third = (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0;
    z * (1.0 + (first + (second + third / freedom) / freedom) / freedom)
}

/// `1 - level` as a decimal: in floats 1 - 0.9 is under 0.1, which would move a rank.
fn complement(level: f64) -> f64 {
    ((1.0 - level) * 1e15).round() / 1e15
}

#[cfg(test)]
mod tests {
    use super::{Confidence, fisher_expansion};

    /// The first term left out is 1.6 / freedom^4.
    #[test]
    fn the_expansion_is_right_to_its_last_term() {
        let level = Confidence::TWO_SIDED_95;
        let error = level.t(100.0).unwrap() - fisher_expansion(level.z(), 100.0);
        assert!((error - 1.6e-8).abs() < 1e-9, "{error:e}");
    }

    #[test]
    fn students_quantile_falls_towards_the_normal_one() {
        for tail in [0.49, 0.05, 0.025, 1e-3, 1e-6, 1e-12] {
            let confidence = Confidence::from_tail(tail);
            let quantiles = [1.0, 2.0, 5.0, 19.0, 300.0, 1000.0, 1001.0, 1e5]
                .map(|freedom| confidence.t(freedom).unwrap());
            assert!(
                quantiles.is_sorted_by(|a, b| a > b),
                "{tail}: {quantiles:?}"
            );
            assert!(quantiles[7] > confidence.z());
            assert!(
                quantiles[5] / quantiles[6] < 1.0001,
                "{tail}: {quantiles:?}"
            );
        }
    }
}
