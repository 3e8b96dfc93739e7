use gauge_bench::timings::{Budget, Direction, ErrorRates, OfferedLoad, Side};
use gauge_bench::{Bench, ErrorKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

#[test]
fn bad_input_names_the_place_and_the_fix() {
    let mut messages = String::new();
    for changes in [
        json!({"direction": "lower"}),
        json!({"direction": "Lower_Is_Better"}),
        json!({"direction": null}),
        json!({"direction": "\u{1b}[2J"}),
        json!({"tolerence": 0.1}),
        json!({"schema": "webmcp-gauge/bench-input/2"}),
        json!({"baseline": null}),
        json!({"baseline": []}),
        json!({"baseline": [1, "2ms"]}),
        json!({"baseline": [[1, null]], "quantile": 0.5}),
        json!({"baseline": [1, [2]]}),
        json!({"baseline": [[1], [2]]}),
        json!({"baseline": [[1], []], "quantile": 0.5}),
        json!({"quantile": 0.99}),
        json!({"quantile": 99}),
        json!({"order": ["baseline", "head"]}),
        json!({"order": ["baseline", "candidate"]}),
        json!({"target": 0.8}),
        json!({"resamples": 5}),
        json!({"seed": -1}),
        json!({"tolerance": -0.1}),
        json!({"budget": 250}),
        json!({"budget": {"value": 250, "percentile": 95}}),
        json!({"error_rates": {"baseline": [0], "candidate": [3], "tolerance": 0.01, "requests": 10}}),
        json!({"error_rates": {"baseline": [0], "candidate": [0], "tolerance": 0.01}}),
        json!({"load": {"baseline": {"offered": 1, "completed": 1}, "candidate": {"offered": 0, "completed": 0}}}),
    ] {
        let mut input =
            json!({"direction": "lower_is_better", "baseline": [1, 2], "candidate": [1, 2]});
        input
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        // Key order, and so the column, depends on serde_json's features.
        input.sort_all_objects();
        let error = Bench::from_json(&input.to_string()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        messages += &format!("{error}\n");
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn what_is_not_one_json_object_is_refused() {
    for text in [
        "",
        "{",
        r#"{"baseline": [NaN]}"#,
        "{} {}",
        r#"{"seed": 1e999}"#,
    ] {
        assert_eq!(
            Bench::from_json(text).unwrap_err().kind(),
            ErrorKind::Syntax,
            "{text}"
        );
    }
    for text in [
        "[1, 2]",
        "7",
        r#"{"direction": "lower_is_better", "direction": "higher_is_better", "baseline": [1], "candidate": [1]}"#,
    ] {
        assert_eq!(
            Bench::from_json(text).unwrap_err().kind(),
            ErrorKind::Invalid,
            "{text}"
        );
    }
}

#[test]
fn hours_of_work_are_refused_at_once() {
    let bench =
        Bench::new(Direction::LowerIsBetter, vec![1.0; 5000], vec![1.0; 5000]).resamples(1_000_000);
    assert_eq!(bench.evaluate().unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn code_builds_what_a_file_says() {
    let file = json!({
        "direction": "higher_is_better", "baseline": [[1, 2]], "candidate": [3], "order": ["candidate", "baseline"],
        "target": 2, "materiality": 1.1, "resolution": 0.5, "resamples": 500, "seed": 9,
        "quantile": 0.9, "requests_per_invocation": 100, "tolerance": 0.05,
        "budget": {"value": 4, "quantile": 0.75, "deterministic": true},
        "error_rates": {"baseline": [0], "candidate": [0.5], "tolerance": 0.1, "requests": 2},
        "load": {"baseline": {"offered": 4, "completed": 3}, "candidate": {"offered": 2, "completed": 1}},
    });
    let built = Bench::new(Direction::HigherIsBetter, vec![vec![1.0, 2.0]], vec![3.0])
        .order([Side::Candidate, Side::Baseline])
        .target(2.0)
        .materiality(1.1)
        .resolution(0.5)
        .resamples(500)
        .seed(9)
        .quantile(0.9)
        .requests_per_invocation(100)
        .tolerance(0.05)
        .budget(Budget::new(4.0).quantile(0.75).deterministic(true))
        .error_rates(ErrorRates::new(vec![0.0], vec![0.5], 0.1).requests(2))
        .load(OfferedLoad::new(4.0, 3.0), OfferedLoad::new(2.0, 1.0));
    assert_eq!(Bench::from_json(&format!("{file}")).unwrap(), built);
}

fn any_samples() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![1 => prop::num::f64::ANY, 4 => -1.0..9.0], 0..8)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_weak_experiment_never_passes(baseline in any_samples(), candidate in any_samples(), limit in prop::num::f64::ANY) {
        let bench = Bench::new(Direction::LowerIsBetter, baseline, candidate).resamples(100).budget(Budget::new(limit));
        if let Ok(result) = bench.evaluate() {
            prop_assert_ne!(result.exit_code(), 0);
            prop_assert!(!result.to_string().contains("NaN"));
        }
    }
}
