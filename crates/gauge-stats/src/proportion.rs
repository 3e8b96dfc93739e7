use crate::quantile::mean;
use crate::spread::population_variance;
use crate::{Confidence, Interval};

/// Wilson's score interval for `ok` successes in `trials` independent trials.
///
/// `None` with no trials, or more successes than trials.
///
/// ```
/// use gauge_stats::{Confidence, wilson};
///
/// let interval = wilson(19, 20, Confidence::TWO_SIDED_95).unwrap();
/// assert_eq!(format!("{:.3} to {:.3}", interval.low, interval.high), "0.764 to 0.991");
/// ```
pub fn wilson(ok: u64, trials: u64, confidence: Confidence) -> Option<Interval> {
    Some(score_interval(
        share(ok, trials)?,
        trials as f64,
        confidence,
    ))
}

/// A success rate over clusters of related trials. See [`clustered_rate`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClusteredRate {
    /// The mean of the clusters' rates: each cluster weighs the same.
    pub rate: f64,
    /// Holds the rate over all clusters like these.
    pub interval: Interval,
    /// Wilson's interval over the pooled trials, which speaks for these exact clusters only.
    pub pooled: Interval,
    /// How many independent trials the data are worth: from `clusters` to `trials`.
    pub effective_size: f64,
    /// Clusters with at least one trial.
    pub clusters: usize,
    /// Successes in all clusters.
    pub ok: u64,
    /// Trials in all clusters.
    pub trials: u64,
}

/// The success rate of clusters given as `(ok, trials)`, such as utterances asked several times.
///
/// The interval is Wilson's, on a size that shrinks as the clusters disagree. Clusters with no
/// trials are left out. `None` if none remains, or one has more successes than trials.
///
/// ```
/// use gauge_stats::{Confidence, clustered_rate};
///
/// // Repeating an utterance that always ends the same way adds no evidence.
/// let rate = clustered_rate(&[(6, 6), (6, 6), (6, 6), (0, 6)], Confidence::TWO_SIDED_95).unwrap();
/// assert_eq!((rate.rate, rate.trials, rate.effective_size), (0.75, 24, 4.0));
/// ```
pub fn clustered_rate(clusters: &[(u64, u64)], confidence: Confidence) -> Option<ClusteredRate> {
    let (mut ok, mut trials, mut rates) = (0_u64, 0_u64, Vec::with_capacity(clusters.len()));
    for &(passed, asked) in clusters.iter().filter(|&&cluster| cluster != (0, 0)) {
        rates.push(share(passed, asked)?);
        ok = ok.checked_add(passed)?;
        trials = trials.checked_add(asked)?;
    }
    let rate = mean(&rates)?;
    let count = rates.len() as f64;
    let effective_size = if rates.len() < 2 || rate == 0.0 || rate == 1.0 {
        count
    } else {
        let variance_of_mean = population_variance(&rates)? / (count - 1.0);
        let small_sample = (confidence.z() / confidence.t(count - 1.0)?).powi(2);
        (rate * (1.0 - rate) / variance_of_mean * small_sample)
            .max(count)
            .min(trials as f64)
    };
    Some(ClusteredRate {
        rate,
        interval: score_interval(rate, effective_size, confidence),
        pooled: wilson(ok, trials, confidence)?,
        effective_size,
        clusters: rates.len(),
        ok,
        trials,
    })
}

/// pass^k: the chance that `k` trials of one cluster all succeed, averaged over `(ok, trials)`.
///
/// Clusters with fewer than `k` trials are left out. `None` if none remains, `k` is 0, or a
/// cluster has more successes than trials.
///
/// ```
/// assert_eq!(gauge_stats::pass_hat_k(&[(4, 4), (3, 4)], 2), Some(0.75));
/// ```
pub fn pass_hat_k(clusters: &[(u64, u64)], k: u32) -> Option<f64> {
    let k = u64::from(k);
    if k == 0 || clusters.iter().any(|(ok, trials)| ok > trials) {
        return None;
    }
    let all_pass = |&(ok, trials): &(u64, u64)| {
        if ok < k {
            return 0.0;
        }
        (0..k)
            .map(|drawn| (ok - drawn) as f64 / (trials - drawn) as f64)
            .product()
    };
    let chances: Vec<f64> = clusters
        .iter()
        .filter(|(_, trials)| *trials >= k)
        .map(all_pass)
        .collect();
    mean(&chances)
}

/// Newcombe's interval for `head − base`, two independent proportions given as `(events, trials)`.
///
/// `None` if either has no trials, or more events than trials.
///
/// ```
/// use gauge_stats::{Confidence, newcombe};
///
/// let rise = newcombe((12, 5000), (30, 5000), Confidence::TWO_SIDED_95).unwrap();
/// assert!(rise.low > 0.0);
/// ```
pub fn newcombe(base: (u64, u64), head: (u64, u64), confidence: Confidence) -> Option<Interval> {
    let reach = |(events, trials)| {
        let (rate, interval) = (share(events, trials)?, wilson(events, trials, confidence)?);
        Some((rate, rate - interval.low, interval.high - rate))
    };
    let (base, base_down, base_up) = reach(base)?;
    let (head, head_down, head_up) = reach(head)?;
    Some(Interval {
        low: (head - base - head_down.hypot(base_up)).max(-1.0),
        high: (head - base + head_up.hypot(base_down)).min(1.0),
    })
}

fn share(ok: u64, trials: u64) -> Option<f64> {
    (trials > 0 && ok <= trials).then(|| ok as f64 / trials as f64)
}

fn score_interval(rate: f64, size: f64, confidence: Confidence) -> Interval {
    let pull = confidence.z().powi(2) / size;
    let centre = rate + pull / 2.0;
    let reach = (pull * (rate * (1.0 - rate) + pull / 4.0)).sqrt();
    // Rounding must not push a bound past the rate: n of n ends at exactly 1.
    Interval {
        low: ((centre - reach) / (1.0 + pull)).max(0.0).min(rate),
        high: ((centre + reach) / (1.0 + pull)).min(1.0).max(rate),
    }
}
