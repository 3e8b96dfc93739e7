//! The exact null distribution of the Mann-Whitney statistic U, for samples of m <= n values.
//!
//! Its generating function is the product over i = 1..=m of (1 - x^(n+i)) / (1 - x^i), scaled to
//! sum to one. Expanding that product takes m²n steps and amplifies rounding as m grows. Inverting
//! it on the unit circle takes about m² steps and only gains accuracy as m grows. Each is used
//! where it is sound.

use std::f64::consts::PI;

use crate::confidence::ROUNDING;

const LARGEST_EXPANDED: usize = 32;

/// The smallest u with P(U <= u) >= `tail`, for a tail of at most one half.
pub(crate) fn critical_value(first: usize, second: usize, tail: f64) -> usize {
    let (m, n) = (first.min(second), first.max(second));
    let tail = tail * (1.0 - ROUNDING);
    if m <= LARGEST_EXPANDED {
        return expanded_cdf(m, n).partition_point(|&chance| chance < tail);
    }
    let cdf = inverted_cdf(m, n);
    let (mut low, mut high) = (0, m * n / 2);
    while low < high {
        let middle = low.midpoint(high);
        if cdf(middle) < tail {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// P(U <= u) for u up to the centre.
fn expanded_cdf(m: usize, n: usize) -> Vec<f64> {
    // Starting from 1 / (1 - x) makes the coefficients cumulative.
    let mut cdf = vec![1.0; m * n / 2 + 1];
    let mut arrangements = 1.0;
    for i in 1..=m {
        for u in (n + i..cdf.len()).rev() {
            cdf[u] -= cdf[u - n - i];
        }
        for u in i..cdf.len() {
            cdf[u] += cdf[u - i];
        }
        arrangements *= (n + i) as f64 / i as f64;
    }
    cdf.iter_mut().for_each(|count| *count /= arrangements);
    cdf
}

/// P(U <= u) as a Fourier series. Past its first zero the characteristic function shrinks
/// exponentially in m, so the terms before that zero are all that count.
fn inverted_cdf(m: usize, n: usize) -> impl Fn(usize) -> f64 {
    let points = (m * n + 1) as f64;
    let terms: Vec<(f64, f64)> = (1..=m * n / (m + n))
        .map(|j| {
            let half_angle = PI * j as f64 / points;
            let sinc = |k: usize| (k as f64 * half_angle).sin() / k as f64;
            let characteristic: f64 = (1..=m).map(|i| sinc(n + i) / sinc(i)).product();
            (2.0 * half_angle, characteristic / half_angle.sin())
        })
        .collect();
    move |u| {
        let count = (u + 1) as f64;
        let waves = terms
            .iter()
            .map(|(angle, weight)| weight * (angle * (count - points / 2.0)).sin());
        (count + waves.sum::<f64>()) / points
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts arrangements in integers, by where the largest value falls.
    fn counted_cdf(m: usize, n: usize) -> Vec<f64> {
        let mut counts = vec![vec![0_u128; m * n + 1]; m + 1];
        counts.iter_mut().for_each(|row| row[0] = 1);
        for j in 1..=n {
            for i in 1..=m {
                for u in j..=i * j {
                    counts[i][u] += counts[i - 1][u - j];
                }
            }
        }
        let total: u128 = counts[m].iter().sum();
        let running = counts[m].iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum as f64 / total as f64)
        });
        running.collect()
    }

    #[test]
    fn both_methods_match_integer_counts_where_they_meet() {
        for (m, n) in [(33, 33), (33, 34), (33, 120), (60, 60)] {
            let (inverted, expanded) = (inverted_cdf(m, n), expanded_cdf(m, n));
            for (u, (exact, expanded)) in counted_cdf(m, n).into_iter().zip(expanded).enumerate() {
                assert!(
                    (inverted(u) - exact).abs() < 1e-11,
                    "{m} x {n} at {u}: {:e}",
                    inverted(u) - exact
                );
                assert!((expanded - exact).abs() < 1e-11, "{m} x {n} at {u}");
            }
        }
    }

    #[test]
    fn the_methods_agree_on_lopsided_samples() {
        let (m, n) = (LARGEST_EXPANDED, 5_000);
        let inverted = inverted_cdf(m, n);
        for (u, expanded) in expanded_cdf(m, n).into_iter().enumerate().step_by(97) {
            assert!((inverted(u) - expanded).abs() < 1e-11, "at {u}");
        }
    }

    #[test]
    fn four_million_pairs_match_the_cornish_fisher_expansion() {
        let (n, z) = (2000.0_f64, -1.959_963_984_540_054_f64);
        let sigma = (n * n * (2.0 * n + 1.0) / 12.0).sqrt();
        let kurtosis = -1.2 * (3.0 * n + 2.0) / (n * (2.0 * n + 1.0));
        let expected = n * n / 2.0 + sigma * (z + kurtosis * (z.powi(3) - 3.0 * z) / 24.0) - 0.5;
        assert_eq!(critical_value(2000, 2000, 0.025), expected.ceil() as usize);
    }

    #[test]
    fn a_probability_equal_to_the_tail_reaches_it() {
        assert_eq!(critical_value(1, 79, 0.025), 1);
    }
}
