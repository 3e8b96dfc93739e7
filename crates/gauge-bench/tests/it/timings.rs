use gauge_bench::Bench;
use gauge_bench::timings::{BenchResult, Cap};
use serde_json::{Value, json};

/// Evenly spread values within 5% of `centre`.
fn around(centre: f64, count: usize) -> Vec<f64> {
    (0..count)
        .map(|i| centre * (0.95 + 0.1 * (i as f64 + 0.5) / count as f64))
        .collect()
}

fn alternating(pairs: usize) -> Vec<&'static str> {
    ["baseline", "candidate"].repeat(pairs)
}

/// A baseline near 100 against a candidate near `centre`, with `changes` laid over the input.
fn bench(centre: f64, changes: Value) -> BenchResult {
    let mut input = json!({
        "direction": "lower_is_better", "baseline": around(100.0, 12), "candidate": around(centre, 12),
        "order": alternating(12), "resamples": 400,
    });
    input
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    Bench::from_json(&input.to_string())
        .unwrap()
        .evaluate()
        .unwrap()
}

/// The verdict at `pointer` in the JSON output, and the exit code.
fn answer(result: &BenchResult, pointer: &str) -> String {
    let output = serde_json::to_value(result).unwrap();
    format!(
        "{} {}",
        output.pointer(pointer).unwrap().as_str().unwrap(),
        result.exit_code()
    )
}

#[test]
fn every_row_of_the_verdict_table() {
    for (centre, changes, expected) in [
        (0.0, json!({}), "NO_RATIO 2"),
        (-5.0, json!({}), "NO_RATIO 2"),
        (
            50.0,
            json!({"candidate": vec![1; 12], "resolution": 1}),
            "NO_RATIO 2",
        ),
        (50.0, json!({"candidate": vec![1e-307; 12]}), "NO_RATIO 2"),
        (130.0, json!({}), "REGRESSION 1"),
        (130.0, json!({"order": null}), "REGRESSION 1"),
        (50.0, json!({"order": null}), "INCONCLUSIVE 2"),
        (50.0, json!({"target": 1.5}), "SUPPORTS_TARGET 0"),
        (50.0, json!({"target": 2}), "IMPROVEMENT_BELOW_TARGET 0"),
        (50.0, json!({}), "IMPROVEMENT 0"),
        (50.0, json!({"materiality": 3}), "INCONCLUSIVE 0"),
        (100.0, json!({}), "INCONCLUSIVE 0"),
        (
            50.0,
            json!({"direction": "higher_is_better"}),
            "REGRESSION 1",
        ),
        (
            200.0,
            json!({"direction": "higher_is_better"}),
            "IMPROVEMENT 0",
        ),
        (
            0.0,
            json!({"baseline": [1], "candidate": [2], "order": null}),
            "INCONCLUSIVE 2",
        ),
    ] {
        assert_eq!(
            answer(&bench(centre, changes.clone()), "/verdict"),
            expected,
            "{centre} {changes}"
        );
    }
}

#[test]
fn each_cap_withholds_an_improvement_and_says_why() {
    let in_blocks = |size| {
        [vec!["baseline"; size], vec!["candidate"; size]]
            .concat()
            .repeat(12 / size)
    };
    let with_zero = [vec![0.0], around(50.0, 11)].concat();
    let load = |completed| json!({"baseline": {"offered": 50, "completed": 50}, "candidate": {"offered": 1000, "completed": completed}});
    for (changes, cap) in [
        (
            json!({"baseline": around(100.0, 9), "candidate": around(50.0, 9), "order": alternating(9)}),
            Some(Cap::TooFewSamples),
        ),
        (
            json!({"baseline": around(100.0, 10), "candidate": around(50.0, 10), "order": alternating(10)}),
            None,
        ),
        (json!({"order": null}), Some(Cap::NoOrder)),
        (json!({"order": in_blocks(4)}), Some(Cap::NotInterleaved)),
        (json!({"order": in_blocks(3)}), None),
        (
            json!({"baseline": around(100.0, 24), "order": (["baseline", "baseline", "candidate"].repeat(12))}),
            None,
        ),
        (json!({"candidate": with_zero}), Some(Cap::NoHodgesLehmann)),
        (
            json!({"baseline": around(100.0, 2001), "candidate": around(50.0, 2001), "order": alternating(2001), "resamples": 100}),
            Some(Cap::NoHodgesLehmann),
        ),
        (
            json!({"quantile": 0.9, "requests_per_invocation": 99}),
            Some(Cap::TooFewRequests),
        ),
        (
            json!({"quantile": 0.9, "requests_per_invocation": 100}),
            None,
        ),
        (json!({"load": load(979)}), Some(Cap::Saturation)),
        (json!({"load": load(980)}), None),
    ] {
        let result = bench(50.0, changes);
        assert_eq!(result.caps, Vec::from_iter(cap));
        assert_eq!(result.notes.len(), result.caps.len());
        assert_eq!(
            answer(&result, "/verdict"),
            cap.map_or("IMPROVEMENT 0", |_| "INCONCLUSIVE 2")
        );
    }
}

#[test]
fn verdicts_rest_on_the_smaller_bounds() {
    let result = bench(50.0, json!({}));
    let (bootstrap, rank) = (
        result.ci95.unwrap(),
        result.hodges_lehmann.unwrap().ci95.unwrap(),
    );
    assert!(bootstrap[0] < rank[0] && rank[1] < bootstrap[1]);
    assert_eq!(result.bounds, Some([bootstrap[0], rank[1]]));
}

#[test]
fn ratios_agree_with_r() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../gauge-stats/tests/data/stats-vectors.json"
    );
    let vectors: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    for case in vectors["hodgesLehmann"].as_array().unwrap() {
        let result = bench(
            0.0,
            json!({"baseline": case["baseline"], "candidate": case["candidate"], "order": null}),
        );
        let rank = result.hodges_lehmann.unwrap();
        let [low, high] = rank.ci95.unwrap();
        let expected = [
            &case["medianRatio"],
            &case["estimate"],
            &case["interval"][0],
            &case["interval"][1],
        ];
        for (actual, expected) in [result.ratio.unwrap(), rank.estimate, low, high]
            .into_iter()
            .zip(expected)
        {
            assert!(
                (actual - expected.as_f64().unwrap()).abs() < 1e-9,
                "{actual} is not {expected}"
            );
        }
    }
}

#[test]
fn lists_are_reduced_one_by_one() {
    // Pooled, the one slow invocation would be the whole of the top 5%.
    let mut candidate = vec![vec![50.0; 200]; 12];
    candidate[3] = vec![900.0; 200];
    let result = bench(
        0.0,
        json!({"quantile": 0.95, "baseline": vec![around(100.0, 200); 12], "candidate": candidate}),
    );
    assert_eq!(result.candidate_median, 50.0);
    assert!((result.baseline_median - 104.4775).abs() < 1e-9);
    assert_eq!(answer(&result, "/verdict"), "IMPROVEMENT 0");

    candidate[7].pop();
    let result = bench(
        0.0,
        json!({"quantile": 0.95, "requests_per_invocation": 500, "candidate": candidate}),
    );
    assert_eq!(result.caps, [Cap::TooFewRequests]);
}

#[test]
fn the_guardrail() {
    for (centre, changes, expected) in [
        (100.0, json!({"tolerance": 0.1}), "NON_INFERIOR 0"),
        (
            100.0,
            json!({"tolerance": 0.1, "order": null}),
            "INCONCLUSIVE 2",
        ),
        (100.0, json!({"tolerance": 0.001}), "INCONCLUSIVE 0"),
        (130.0, json!({"tolerance": 0.1}), "REGRESSION 1"),
        (130.0, json!({"tolerance": 0.5}), "NON_INFERIOR 1"),
        (0.0, json!({"tolerance": 0.1}), "INCONCLUSIVE 2"),
    ] {
        assert_eq!(
            answer(&bench(centre, changes.clone()), "/guardrail/verdict"),
            expected,
            "{centre} {changes}"
        );
    }
}

fn saturated() -> Value {
    json!({"baseline": {"offered": 100, "completed": 90}, "candidate": {"offered": 100, "completed": 100}})
}

#[test]
fn the_budget() {
    for (changes, expected) in [
        (json!({"budget": {"value": 110}}), "PASS 0"),
        (json!({"budget": {"value": 90}}), "FAIL 1"),
        (json!({"budget": {"value": 100}}), "INCONCLUSIVE 0"),
        (
            json!({"budget": {"value": 110, "quantile": 0.75}}),
            "PASS 0",
        ),
        (
            json!({"budget": {"value": 110, "quantile": 0.95}}),
            "INSUFFICIENT_DATA 2",
        ),
        (json!({"budget": {"value": 90, "quantile": 0.95}}), "FAIL 1"),
        (
            json!({"budget": {"value": 90}, "direction": "higher_is_better"}),
            "PASS 0",
        ),
        (
            json!({"budget": {"value": 110}, "direction": "higher_is_better"}),
            "FAIL 1",
        ),
        (
            json!({"budget": {"value": 110, "deterministic": true}}),
            "NONDETERMINISTIC 2",
        ),
        (
            json!({"budget": {"value": 7, "quantile": 0.99, "deterministic": true}, "candidate": vec![7; 12]}),
            "PASS 0",
        ),
        (
            json!({"budget": {"value": 6, "deterministic": true}, "candidate": [7], "order": null}),
            "FAIL 1",
        ),
        (
            json!({"budget": {"value": 110}, "load": saturated()}),
            "INCONCLUSIVE 2",
        ),
        (
            json!({"budget": {"value": 110}, "quantile": 0.99, "requests_per_invocation": 999}),
            "INCONCLUSIVE 2",
        ),
        (json!({"budget": {"value": 110}, "order": null}), "PASS 2"),
    ] {
        assert_eq!(
            answer(&bench(100.0, changes.clone()), "/budget/verdict"),
            expected,
            "{changes}"
        );
    }
    for (quantile, needed) in [(0.75, 11), (0.95, 59), (0.99, 299)] {
        let result = bench(
            100.0,
            json!({"budget": {"value": 110, "quantile": quantile}}),
        );
        assert_eq!(result.budget.unwrap().invocations_needed, needed);
    }
}

#[test]
fn error_rates_need_both_intervals() {
    let rates = |candidate: Vec<f64>, requests| json!({"baseline": vec![0.0; 12], "candidate": candidate, "tolerance": 0.01, "requests": requests});
    let one_burst = [vec![0.06], vec![0.0; 11]].concat();
    for (changes, expected) in [
        (json!({"error_rates": rates(vec![0.0; 12], 1000)}), "PASS 0"),
        (
            json!({"error_rates": rates(vec![0.05; 12], 1000)}),
            "FAIL 1",
        ),
        // The bootstrap alone would pass the first of these, and Newcombe's interval the second.
        (
            json!({"error_rates": rates(vec![0.0; 12], 10)}),
            "INCONCLUSIVE 0",
        ),
        (
            json!({"error_rates": rates(one_burst, 100_000)}),
            "INCONCLUSIVE 0",
        ),
        (
            json!({"error_rates": rates(vec![0.0; 2], 1000)}),
            "INCONCLUSIVE 2",
        ),
        (
            json!({"error_rates": rates(vec![0.0; 12], 1000), "load": saturated()}),
            "INCONCLUSIVE 2",
        ),
    ] {
        assert_eq!(
            answer(&bench(50.0, changes.clone()), "/error_rates/verdict"),
            expected,
            "{changes}"
        );
    }
}

#[test]
fn a_seed_gives_the_same_bytes() {
    let uneven: Vec<f64> = (1..=40).map(|i| f64::from(i).sqrt()).collect();
    let run = |seed| {
        bench(
            0.0,
            json!({"candidate": uneven, "order": null, "seed": seed}),
        )
    };
    assert_eq!(
        serde_json::to_string(&run(7)).unwrap(),
        serde_json::to_string(&run(7)).unwrap()
    );
    assert_ne!(run(7).ci95, run(8).ci95);
}

#[test]
fn both_renderings() {
    let result = bench(
        50.0,
        json!({
            "target": 1.5, "tolerance": 0.05, "budget": {"value": 60, "quantile": 0.95},
            "error_rates": {"baseline": vec![0.002; 12], "candidate": vec![0.001; 12], "tolerance": 0.005, "requests": 1000},
        }),
    );
    insta::assert_snapshot!(format!(
        "{result}\n{}",
        serde_json::to_string_pretty(&result).unwrap()
    ));
}
