//! Seeded simulations. `--nocapture` prints the figures of docs/statistics.md.

use gauge_stats::{Confidence, clustered_rate};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

const SWEEPS: u32 = 4_000;
const UTTERANCES: usize = 20;
const TRIALS: u32 = 6;

/// One utterance's beta-binomial successes, drawn from Pólya's urn.
fn utterance(random: &mut Pcg64, rate: f64, correlation: f64) -> (u64, u64) {
    let weight = 1.0 / correlation - 1.0;
    let mut ok = 0;
    for asked in 0..TRIALS {
        let chance = (rate * weight + f64::from(ok)) / (weight + f64::from(asked));
        ok += u32::from((random.next_u64() as f64) < chance * u64::MAX as f64);
    }
    (ok.into(), TRIALS.into())
}

/// The share of sweeps whose clustered interval, and whose pooled one, holds the true rate.
fn coverage(rate: f64, correlation: f64) -> (f64, f64) {
    let mut random = Pcg64::new(1, 1);
    let (mut clustered, mut pooled) = (0, 0);
    for _ in 0..SWEEPS {
        let sweep = [(); UTTERANCES].map(|()| utterance(&mut random, rate, correlation));
        let result = clustered_rate(&sweep, Confidence::TWO_SIDED_95).unwrap();
        clustered += u32::from(result.interval.contains(rate));
        pooled += u32::from(result.pooled.contains(rate));
    }
    (
        f64::from(clustered) / f64::from(SWEEPS),
        f64::from(pooled) / f64::from(SWEEPS),
    )
}

#[test]
fn the_clustered_interval_covers_where_the_pooled_one_does_not() {
    for correlation in [0.05, 0.3, 0.8] {
        for rate in [0.5, 0.8, 0.95] {
            let (clustered, pooled) = coverage(rate, correlation);
            println!(
                "correlation {correlation}, rate {rate}: clustered {clustered:.3}, pooled {pooled:.3}"
            );
            assert!(clustered >= 0.92);
            assert!(correlation < 0.8 || pooled < 0.75);
        }
    }
}
