use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use crate::quantile::{is_sample, select};
use crate::{Confidence, Interval};

/// The default stream of the PCG reference implementation.
const STREAM: u128 = 0x0a02_bdbf_7bb3_c0a7_ac28_fa16_a64a_bf96;

/// A seeded percentile bootstrap. A seed gives the same interval on every platform and release.
///
/// ```
/// use gauge_stats::{Bootstrap, median};
///
/// let before = [21.0, 19.5, 20.2, 22.1, 20.8, 19.9];
/// let after = [10.3, 9.8, 10.9, 10.1, 9.6, 10.4];
/// let speedup = Bootstrap::new(7)
///     .resamples(2_000)
///     .two_samples(&before, &after, |before, after| Some(median(before)? / median(after)?))
///     .unwrap();
/// assert!(speedup.low > 1.8 && speedup.high < 2.3);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Bootstrap {
    seed: u64,
    resamples: usize,
    confidence: Confidence,
}

impl Bootstrap {
    /// With more resamples than this there is no interval.
    pub const MAX_RESAMPLES: usize = 1_000_000;

    /// A bootstrap of 10,000 resamples at [`Confidence::TWO_SIDED_95`].
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            resamples: 10_000,
            confidence: Confidence::TWO_SIDED_95,
        }
    }

    /// Sets the number of resamples.
    #[must_use]
    pub fn resamples(mut self, resamples: usize) -> Self {
        self.resamples = resamples;
        self
    }

    /// Sets the confidence level.
    #[must_use]
    pub fn confidence(mut self, confidence: Confidence) -> Self {
        self.confidence = confidence;
        self
    }

    /// The interval of `statistic` over resamples of `values`. A bound may be infinite if it is.
    ///
    /// `None` if there are no values or one is not finite, if the statistic is ever `None` or NaN,
    /// or if the resamples are over [`Self::MAX_RESAMPLES`] or too few to reach the tails.
    pub fn one_sample(
        &self,
        values: &[f64],
        mut statistic: impl FnMut(&[f64]) -> Option<f64>,
    ) -> Option<Interval> {
        self.interval([values], |[values]| statistic(values))
    }

    /// Like [`Self::one_sample`], for two independent samples that are each resampled on their own.
    pub fn two_samples(
        &self,
        first: &[f64],
        second: &[f64],
        mut statistic: impl FnMut(&[f64], &[f64]) -> Option<f64>,
    ) -> Option<Interval> {
        self.interval([first, second], |[first, second]| statistic(first, second))
    }

    fn interval<const N: usize>(
        &self,
        samples: [&[f64]; N],
        mut statistic: impl FnMut(&[Vec<f64>; N]) -> Option<f64>,
    ) -> Option<Interval> {
        if self.resamples > Self::MAX_RESAMPLES || !samples.into_iter().all(is_sample) {
            return None;
        }
        let rank = (self.confidence.tail() * (self.resamples + 1) as f64) as usize;
        let lowest = rank.checked_sub(1)?;
        let mut sampler = Sampler::new(self.seed);
        let mut drawn = samples.map(<[f64]>::to_vec);
        let mut estimates = Vec::with_capacity(self.resamples);
        for _ in 0..self.resamples {
            for (resample, sample) in drawn.iter_mut().zip(samples) {
                resample.fill_with(|| sample[sampler.below(sample.len() as u64) as usize]);
            }
            estimates.push(statistic(&drawn).filter(|estimate| !estimate.is_nan())?);
        }
        Some(Interval {
            low: select(&mut estimates, lowest),
            high: select(&mut estimates, self.resamples - rank),
        })
    }
}

/// Uses only the generator's raw output, so that no upgrade of `rand` can move a published interval.
struct Sampler(Pcg64);

impl Sampler {
    fn new(seed: u64) -> Self {
        Self(Pcg64::new(u128::from(seed), STREAM))
    }

    /// Uniform under `bound`, by Lemire's multiplication with rejection.
    fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            let remainder = product as u64;
            if remainder >= bound || remainder >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Rng, Sampler};

    /// Under three quarters of 2^64, two of every four raw values would share a draw.
    #[test]
    fn raw_values_that_would_bias_a_draw_are_rejected() {
        let (mut sampler, mut raw) = (Sampler::new(1), Sampler::new(1).0);
        for value in (0..100).map(|_| raw.next_u64()) {
            if value % 4 != 0 {
                let expected = u128::from(value) * 3 / 4;
                assert_eq!(u128::from(sampler.below(3 << 62)), expected);
            }
        }
    }
}
