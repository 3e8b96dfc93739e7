//! Both sides of each limit, and the ties that rounding could break.

use gauge_stats::*;

const LEVEL: Confidence = Confidence::TWO_SIDED_95;

#[test]
fn a_level_means_the_same_however_it_is_written() {
    assert_eq!(Confidence::two_sided(0.95), Some(LEVEL));
    assert_eq!(Confidence::one_sided(0.975), Some(LEVEL));
    assert_eq!(Confidence::two_sided(0.9), Some(Confidence::ONE_SIDED_95));
    assert_eq!(Confidence::ONE_SIDED_95.bonferroni(2), LEVEL);
    assert_eq!(LEVEL.bonferroni(0), LEVEL);
    assert_eq!(LEVEL.bonferroni(usize::MAX).tail(), 1e-12);
}

#[test]
fn levels_and_quantiles_exclude_their_ends() {
    for end in [-1.0, 0.0, 1.0, 2.0, f64::NAN] {
        assert_eq!(Confidence::two_sided(end), None);
        assert_eq!(Confidence::one_sided(end), None);
        assert_eq!(quantile_bounds(&[1.0], end, LEVEL), None);
        assert_eq!(samples_to_bound(end, LEVEL), None);
    }
    assert_eq!(Confidence::one_sided(0.5), None);
}

#[test]
fn the_promised_number_of_samples_is_the_first_with_a_bound() {
    for (q, level, fewest) in [
        (0.05, 0.95, 1),
        (0.1, 0.99, 2),
        (0.1, 0.999, 3),
        (0.2, 0.96, 2),
        (0.5, 0.875, 3),
        (0.75, 0.95, 11),
    ] {
        let level = Confidence::one_sided(level).unwrap();
        let bounds = |count, q| quantile_bounds(&vec![1.0; count], q, level);
        let first = |has_bound: &dyn Fn(usize) -> bool| (1..20).find(|count| has_bound(*count));
        assert_eq!(samples_to_bound(q, level), Some(fewest as u64), "{q}");
        let high = first(&|count| bounds(count, q).unwrap().high.is_some());
        let low = first(&|count| bounds(count, 1.0 - q).unwrap().low.is_some());
        assert_eq!((high, low), (Some(fewest), Some(fewest)), "{q}");
    }
}

#[test]
fn a_quantile_lies_between_its_neighbours() {
    let quantiles = [0.0, 0.125, 0.75, 1.0].map(|q| quantile(&[40.0, 10.0, 20.0], q).unwrap());
    assert_eq!(quantiles, [10.0, 12.5, 30.0, 40.0]);
}

#[test]
fn an_interval_holds_its_ends_and_nothing_beyond() {
    let interval = wilson(5, 10, LEVEL).unwrap();
    let (low, high) = (interval.low, interval.high);
    assert_eq!(
        [low.next_down(), low, high, high.next_up()].map(|value| interval.contains(value)),
        [false, true, true, false]
    );
}

#[test]
fn pass_hat_k_needs_k_possible_trials() {
    assert_eq!(pass_hat_k(&[(2, 2), (3, 2)], 2), None);
    assert_eq!(pass_hat_k(&[(1, 1)], 2), None);
    assert_eq!(pass_hat_k(&[(2, 2), (1, 1), (1, 2)], 2), Some(0.5));
    assert!(pass_hat_k(&[(0, 3)], 3).unwrap().is_sign_positive());
}

#[test]
fn two_clusters_are_enough_to_show_agreement() {
    let size = |clusters| clustered_rate(clusters, LEVEL).unwrap().effective_size;
    assert_eq!(size(&[(3, 6)]), 1.0);
    assert_eq!(size(&[(3, 6), (3, 6)]), 12.0);
    assert_eq!(size(&[(0, 6), (0, 6)]), 2.0);
}

#[test]
fn differences_of_rates_stay_within_one() {
    let paired = |pair| paired_difference(&[pair], LEVEL).unwrap().interval;
    assert_eq!(paired((1.0, 0.0)).low, -1.0);
    assert_eq!(paired((0.0, 1.0)).high, 1.0);
}

#[test]
fn a_difference_settles_on_either_side_of_its_threshold() {
    let settled = |pair, threshold| {
        let pairs = [pair, (1.0, 1.0), (1.0, 1.0), (1.0, 1.0)];
        pairs_to_settle(&pairs, threshold, Confidence::ONE_SIDED_95)
    };
    assert_eq!(settled((1.0, 0.0), 0.0), Some(15));
    assert_eq!(settled((0.0, 1.0), 0.0), Some(15));
    assert_eq!(settled((1.0, 0.0), -0.25), None);
    assert_eq!(settled((0.0, 1.0), 0.25), None);
    assert_eq!(settled((0.0, 1.0), -0.9), Some(4));
    // A bound that only touches the threshold does not clear it.
    for (pair, threshold) in [((0.0, 0.1), -1.0), ((0.1, 0.0), 1.0)] {
        assert_eq!(
            pairs_to_settle(&[pair], threshold, LEVEL.bonferroni(9)),
            Some(2)
        );
    }
}

#[test]
fn an_estimate_on_the_threshold_never_settles_however_narrow_its_interval() {
    let lax = Confidence::two_sided(1e-9).unwrap();
    assert_eq!(pairs_to_settle(&[(0.0, 0.5)], 0.5, lax), None);
    assert_eq!(pairs_to_settle(&[(0.5, 0.0)], -0.5, lax), None);
}

#[test]
fn the_most_pairs_still_have_a_ratio() {
    let ratio = hodges_lehmann(&[2.0; MAX_PAIRS / 2000], &[1.0; 2000], LEVEL);
    assert_eq!(ratio.unwrap().estimate, 2.0);
}

#[test]
fn a_correlation_has_an_interval_from_four_pairs() {
    let pairs = [(1.0, 2.0), (2.0, 1.0), (3.0, 4.0), (4.0, 3.0)];
    assert_eq!(pearson(&pairs[..3], LEVEL).unwrap().interval, None);
    let interval = pearson(&pairs, LEVEL).unwrap().interval.unwrap();
    // r is 0.6, and atanh(0.6) is ln 2.
    assert!((interval.high.atanh() - 2_f64.ln() - 1.959_964).abs() < 1e-6);
}

#[test]
fn spread_needs_two_figures() {
    assert_eq!(between_sessions(&[0.5]).unwrap().sigma, None);
    let spread = between_sessions(&[1.0, 0.5]).unwrap();
    assert_eq!(
        (spread.mean, spread.sigma, spread.min, spread.max),
        (0.75, Some(0.25), 0.5, 1.0)
    );
}

#[test]
fn ratios_need_positive_finite_values() {
    for (above, below) in [(-1.0, -1.0), (0.0, 1.0), (1e300, 1e-300), (1e-300, 1e300)] {
        assert_eq!(hodges_lehmann(&[above], &[below], LEVEL), None);
    }
    assert_eq!(hodges_lehmann(&[], &[1.0], LEVEL), None);
    assert_eq!(hodges_lehmann(&[1.0], &[], LEVEL), None);
}

#[test]
fn the_middle_ratio_is_exact_and_two_middles_are_averaged_as_logarithms() {
    let estimate = |values| hodges_lehmann(values, &[1.0], LEVEL).unwrap().estimate;
    assert_eq!(estimate(&[9.0, 2.0, 1.0]), 2.0);
    assert_eq!(estimate(&[4.0, 9.0]), 6.0);
}

#[test]
fn a_bootstrap_needs_enough_resamples_to_reach_its_tails() {
    let ranks = |resamples, confidence| {
        let mut rank = 0.0;
        let bootstrap = Bootstrap::new(0)
            .resamples(resamples)
            .confidence(confidence);
        let interval = bootstrap.two_samples(&[1.0], &[2.0], |first, second| {
            rank += second[0] - first[0];
            Some(rank)
        });
        interval.map(|interval| (interval.low, interval.high))
    };
    assert_eq!(ranks(39, LEVEL), Some((1.0, 39.0)));
    assert_eq!(ranks(38, LEVEL), None);
    let ninety = Confidence::two_sided(0.9).unwrap();
    assert_eq!(ranks(199, ninety), Some((10.0, 190.0)));
}

#[test]
fn a_bootstrap_starts_only_on_finite_values_and_up_to_its_limit() {
    let starts = |resamples, value| {
        let mut started = false;
        let bootstrap = Bootstrap::new(0).resamples(resamples);
        let interval = bootstrap.one_sample(&[value], |_| {
            started = true;
            Some(f64::NAN)
        });
        assert_eq!(interval, None);
        started
    };
    assert!(starts(Bootstrap::MAX_RESAMPLES, 1.0));
    assert!(!starts(Bootstrap::MAX_RESAMPLES + 1, 1.0));
    assert!(!starts(100, f64::INFINITY));
}
