use gauge_stats::*;
use serde_json::Value;

const LEVEL: Confidence = Confidence::TWO_SIDED_95;

fn vectors(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../data/stats-vectors.json")).unwrap();
    let cases = all[name].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn counts(list: &Value) -> Vec<u64> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
fn close(actual: f64, expected: impl Into<Value>) {
    let expected = expected.into().as_f64().unwrap();
    assert!(
        (actual - expected).abs() <= 1e-9 * expected.abs(),
        "{actual} is not {expected}"
    );
}

#[track_caller]
fn same_interval(actual: Interval, case: &Value) {
    close(actual.low, case["interval"][0].clone());
    close(actual.high, case["interval"][1].clone());
}

#[test]
fn wilson_matches_r() {
    for case in vectors("wilson") {
        let (ok, trials) = (
            case["ok"].as_u64().unwrap(),
            case["trials"].as_u64().unwrap(),
        );
        same_interval(wilson(ok, trials, LEVEL).unwrap(), &case);
    }
}

#[test]
fn clustered_rates_and_consistency_match_r() {
    for case in vectors("clustered") {
        let clusters: Vec<_> = counts(&case["ok"])
            .into_iter()
            .zip(counts(&case["trials"]))
            .collect();
        let result = clustered_rate(&clusters, LEVEL).unwrap();
        close(result.rate, case["rate"].clone());
        close(result.effective_size, case["effectiveSize"].clone());
        same_interval(result.interval, &case);
        match pass_hat_k(&clusters, 2) {
            Some(chance) => close(chance, case["passHat2"].clone()),
            None => assert!(case["passHat2"].is_null()),
        }
    }
}

#[test]
fn paired_differences_match_r() {
    for case in vectors("paired") {
        let pairs: Vec<_> = numbers(&case["base"])
            .into_iter()
            .zip(numbers(&case["head"]))
            .collect();
        let result = paired_difference(&pairs, LEVEL).unwrap();
        close(result.estimate, case["difference"].clone());
        same_interval(result.interval, &case);
    }
}

#[test]
fn ratios_match_r() {
    for case in vectors("hodgesLehmann") {
        let (baseline, candidate) = (numbers(&case["baseline"]), numbers(&case["candidate"]));
        let result = hodges_lehmann(&baseline, &candidate, LEVEL).unwrap();
        close(result.estimate, case["estimate"].clone());
        same_interval(result.interval.unwrap(), &case);
        close(
            median(&baseline).unwrap() / median(&candidate).unwrap(),
            case["medianRatio"].clone(),
        );
    }
}

#[test]
fn newcombe_matches_r() {
    for case in vectors("newcombe") {
        let arm = |name: &str| serde_json::from_value(case[name].clone()).unwrap();
        same_interval(
            newcombe(arm("baseline"), arm("candidate"), LEVEL).unwrap(),
            &case,
        );
    }
}

#[test]
fn order_statistics_match_r() {
    let level = Confidence::ONE_SIDED_95;
    for case in vectors("orderStatistic") {
        let (n, q) = (
            case["n"].as_u64().unwrap(),
            case["quantile"].as_f64().unwrap(),
        );
        let ranks: Vec<f64> = (1..=n).rev().map(|rank| rank as f64).collect();
        let high = case["upperBoundRank"].as_f64();
        assert_eq!(quantile_bounds(&ranks, q, level).unwrap().high, high);
        let mirrored = high.map(|rank| (n + 1) as f64 - rank);
        assert_eq!(
            quantile_bounds(&ranks, 1.0 - q, level).unwrap().low,
            mirrored
        );
        assert_eq!(n >= samples_to_bound(q, level).unwrap(), high.is_some());
    }
}

/// The figures here and in the next test were published by webmcp-gauge 0.1.0, the Node tool.
#[test]
fn wilson_matches_the_figures_of_the_node_tool() {
    for (ok, trials, low, high) in [
        (120, 120, 0.9689808335812966, 1.0),
        (119, 120, 0.9543037087549504, 0.9985274442666578),
        (113, 120, 0.8844740796636988, 0.9714589899997798),
        (60, 60, 0.93982814785791, 1.0),
        (59, 60, 0.9114487027240993, 0.9970518402052138),
        (58, 60, 0.886362257256914, 0.990810680743802),
        (36, 60, 0.47366053492040755, 0.7143050946511744),
        (16, 60, 0.1713264000328055, 0.39008713096683645),
        (2, 60, 0.009189319256197875, 0.113637742743086),
        (2, 39, 0.014177955415274114, 0.16885640047613612),
        (0, 120, 0.0, 0.031019166418703486),
        (0, 78, 0.0, 0.04693780971219429),
        (0, 30, 0.0, 0.11351339317396876),
        (0, 15, 0.0, 0.20388330103584862),
        (0, 12, 0.0, 0.24249400665524087),
        (0, 6, 0.0, 0.39033428790216534),
    ] {
        let interval = wilson(ok, trials, LEVEL).unwrap();
        close(interval.low, low);
        close(interval.high, high);
    }
    for (ok, trials, percent) in [
        (18, 20, "69.9-97.2"),
        (57, 60, "86.3-98.3"),
        (50, 60, "72.0-90.7"),
        (29, 60, "36.2-60.7"),
        (21, 60, "24.2-47.6"),
        (3, 39, "2.7-20.3"),
        (346, 428, "76.8-84.3"),
    ] {
        let Interval { low, high, .. } = wilson(ok, trials, LEVEL).unwrap();
        assert_eq!(format!("{:.1}-{:.1}", low * 100.0, high * 100.0), percent);
    }
}

#[test]
fn spread_matches_the_figures_of_the_node_tool() {
    let between = |rates: &[f64]| between_sessions(rates).unwrap().sigma.unwrap();
    close(between(&[0.95, 0.95, 0.925]), 0.011_785_113_019_775_75);
    close(between(&[0.6, 0.55, 0.65]), 0.040_824_829_046_386_29);
    close(between(&[0.35, 0.2, 0.25]), 0.062_360_956_446_232_345);
    close(between(&[1.0, 1.0, 0.95]), 0.023_570_226_039_551_608);
    assert_eq!(between(&[0.95; 3]), 0.0);
    let within =
        within_sessions(&[&[0.95, 0.95][..], &[0.95, 0.95], &[0.95, 0.9], &[0.1]]).unwrap();
    close(within.sigma, 0.025 / 3.0);
    assert_eq!(within.sessions, 3);
}

#[test]
fn correlation_has_fishers_interval() {
    let pairs = [(1.0, 2.0), (2.0, 1.0), (3.0, 4.0), (4.0, 3.0), (5.0, 5.0)];
    let interval = pearson(&pairs, LEVEL).unwrap().interval.unwrap();
    let reach = 1.959_963_984_540_054 / 2_f64.sqrt();
    // atanh(0.8) is ln 3.
    close(interval.low, (3_f64.ln() - reach).tanh());
    close(interval.high, (3_f64.ln() + reach).tanh());
}

/// The draws come from a separate implementation of PCG XSL RR 128/64, in Python integers.
#[test]
fn a_seed_always_draws_the_same_resamples() {
    let values: Vec<f64> = (0..1000).map(f64::from).collect();
    let mut resamples = Vec::new();
    let interval = Bootstrap::new(42)
        .resamples(199)
        .one_sample(&values, |resample| {
            resamples.push(resample[..10].to_vec());
            Some(resamples.len() as f64)
        });
    assert_eq!(
        resamples[0],
        [
            497.0, 555.0, 530.0, 284.0, 666.0, 985.0, 260.0, 862.0, 277.0, 640.0
        ]
    );
    assert_eq!(
        interval.map(|ranks| (ranks.low, ranks.high)),
        Some((5.0, 195.0))
    );
}
