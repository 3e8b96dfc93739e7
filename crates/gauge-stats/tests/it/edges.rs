use gauge_stats::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LEVEL: Confidence = Confidence::TWO_SIDED_95;

#[test]
fn impossible_input_has_no_answer() {
    assert_eq!(wilson(0, 0, LEVEL), None);
    assert_eq!(wilson(7, 5, LEVEL), None);
    assert_eq!(clustered_rate(&[(0, 0)], LEVEL), None);
    assert_eq!(clustered_rate(&[(1, 2), (1, 0)], LEVEL), None);
    assert_eq!(clustered_rate(&[(1, u64::MAX); 2], LEVEL), None);
    assert_eq!(pass_hat_k(&[(1, 2)], 0), None);
    assert_eq!(paired_difference(&[(0.5, 90.0)], LEVEL), None);
    assert_eq!(quantile(&[1.0], 1.5), None);
    assert_eq!(median(&[1.0, f64::NAN]), None);
    assert_eq!(pearson(&[(0.1, 1.0), (0.1, 2.0), (0.1, 3.0)], LEVEL), None);
    assert_eq!(hodges_lehmann(&[1.0, 0.0], &[1.0], LEVEL), None);
    assert_eq!(hodges_lehmann(&[1.0; 2001], &[1.0; 2000], LEVEL), None);
    assert_eq!(
        hodges_lehmann(&[1.0; 3], &[1.0; 3], LEVEL)
            .unwrap()
            .interval,
        None
    );
    for resamples in [0, 38, usize::MAX] {
        assert_eq!(
            Bootstrap::new(0)
                .resamples(resamples)
                .one_sample(&[1.0], mean),
            None
        );
    }
}

#[test]
fn unmeasured_clusters_are_left_out() {
    assert_eq!(
        clustered_rate(&[(1, 2), (0, 0), (2, 2)], LEVEL),
        clustered_rate(&[(1, 2), (2, 2)], LEVEL)
    );
}

#[test]
fn perfect_scores_reach_the_ends_exactly() {
    for trials in 1..500 {
        assert_eq!(wilson(0, trials, LEVEL).unwrap().low, 0.0);
        assert_eq!(wilson(trials, trials, LEVEL).unwrap().high, 1.0);
    }
}

#[test]
fn an_unchanged_rate_settles_only_against_a_margin() {
    let pairs = [(1.0, 1.0); 10];
    assert_eq!(pairs_to_settle(&pairs, 0.0, LEVEL), None);
    let needed = pairs_to_settle(&pairs, -0.05, LEVEL).unwrap() as usize;
    let low = |size| {
        paired_difference(&vec![(1.0, 1.0); size], LEVEL)
            .unwrap()
            .interval
            .low
    };
    assert!(low(needed) > -0.05 && low(needed - 1) <= -0.05);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_floats_give_ordered_bounds_or_nothing(
        pairs in prop::collection::vec((prop::num::f64::ANY, prop_oneof![prop::num::f64::ANY, 0.0..1.0]), 0..8),
        q in 0.0..1.0,
    ) {
        let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let intervals = [
            paired_difference(&pairs, LEVEL).map(|result| result.interval),
            pearson(&pairs, LEVEL).and_then(|result| result.interval),
            hodges_lehmann(&xs, &ys, LEVEL).and_then(|result| result.interval),
            Bootstrap::new(1).resamples(40).one_sample(&xs, median),
        ];
        prop_assert!(intervals.iter().flatten().all(|interval| interval.low <= interval.high));
        let figures = [
            quantile_bounds(&xs, q, LEVEL).map(|bounds| bounds.estimate),
            between_sessions(&xs).and_then(|spread| spread.sigma),
        ];
        prop_assert!(figures.iter().flatten().all(|figure| figure.is_finite()));
    }

    #[test]
    fn a_clustered_interval_holds_its_rate(
        clusters in prop::collection::vec((1..9_u64).prop_flat_map(|trials| (0..=trials, Just(trials))), 1..40),
        level in 0.001..0.9999,
    ) {
        let result = clustered_rate(&clusters, Confidence::two_sided(level).unwrap()).unwrap();
        prop_assert!(result.interval.contains(result.rate));
        prop_assert!(result.interval.low >= 0.0 && result.interval.high <= 1.0);
        prop_assert!((result.clusters as f64..=result.trials as f64).contains(&result.effective_size));
    }
}
