//! The gate, the badge and `junit.xml`.

use gauge_report::Report;
use gauge_taxonomy::run::{Header, JudgeKind, Run};
use proptest::prelude::*;
use serde_json::json;

use crate::runs::{file, json, run};

fn gated(
    cases: &[(&str, &str)],
    fail_under: Option<f64>,
    ceiling: Option<f64>,
    more: impl FnOnce(&mut Header),
) -> (u8, String) {
    let run = run(cases, |header| {
        header.settings.gates.fail_under = fail_under;
        header.settings.gates.max_false_positive_rate = ceiling;
        more(header);
    });
    let (code, gate) = (
        Report::new(&run).exit_code(),
        json(&run, "report.json")["gate"].clone(),
    );
    assert_eq!(
        (&gate["code"], &gate["status"]),
        (
            &json!(code),
            &json!(["pass", "breach", "incomplete"][usize::from(code)])
        )
    );
    (code, gate["summary"].as_str().unwrap().to_owned())
}

#[test]
fn each_tool_is_held_to_the_threshold_and_equal_passes() {
    let cases = [("a", "oo"), ("a", "oo"), ("b", "oo"), ("b", "ow")];
    assert_eq!(gated(&cases, Some(0.75), None, |_| {}).0, 0);
    let (code, summary) = gated(&cases, Some(0.8), None, |_| {});
    assert_eq!(code, 1);
    assert!(
        summary.starts_with("`b` is at 75%, under 80% (the threshold lies inside its interval"),
        "{summary}"
    );
    assert!(
        !gated(&[("a", "w"); 20], Some(0.8), None, |_| {})
            .1
            .contains("inside")
    );
}

#[test]
fn a_rate_that_equals_the_threshold_passes_despite_rounding() {
    assert_eq!(
        gated(&[("a", "ooooooowww"); 7], Some(0.7), None, |_| {}).0,
        0
    );
}

#[test]
fn controls_have_their_own_gate() {
    let cases = [("a", "oo"), ("", "ow")];
    assert_eq!(gated(&cases, Some(1.0), None, |_| {}).0, 0);
    assert_eq!(gated(&cases, None, Some(0.5), |_| {}).0, 0);
    assert_eq!(gated(&cases, None, Some(0.4), |_| {}).0, 1);
}

#[test]
fn a_gate_with_nothing_to_gate_has_no_answer() {
    assert_eq!(gated(&[("", "o")], Some(0.5), None, |_| {}).0, 2);
    assert_eq!(gated(&[("a", "o")], None, Some(0.5), |_| {}).0, 2);
}

#[test]
fn a_missing_trial_outranks_a_breach_and_an_unknown_outcome_is_missing() {
    let (code, summary) = gated(&[("a", "w?")], Some(0.9), None, |_| {});
    assert!(
        code == 2 && summary.contains("the judge is down"),
        "{summary}"
    );
    assert!(
        gated(&[("a", "oX")], None, None, |_| {})
            .1
            .contains("a later release")
    );
}

#[test]
fn the_baseline_is_gated_only_on_request_and_never_on_its_controls() {
    let embedded = |accepts| {
        move |header: &mut Header| {
            header.judge.kind = JudgeKind::Embedded;
            header.settings.gates.accepts_baseline = accepts;
        }
    };
    let cases = [("a", "oo"), ("", "ww")];
    assert_eq!(gated(&cases, None, None, embedded(false)).0, 0);
    assert_eq!(gated(&cases, Some(0.5), None, embedded(false)).0, 2);
    assert_eq!(gated(&cases, Some(0.5), None, embedded(true)).0, 0);
    assert_eq!(gated(&cases, Some(0.5), Some(0.0), embedded(true)).0, 2);
}

#[test]
fn smoke_fails_on_any_failure_and_a_shard_applies_no_gate() {
    assert_eq!(
        gated(&[("a", "oooooooown")], None, None, |header| header
            .judge
            .kind =
            JudgeKind::Smoke)
        .0,
        1
    );
    assert_eq!(
        gated(&[("a", "ww"); 8], Some(0.9), None, |header| header
            .plan
            .shard =
            "1/2".parse().ok())
        .0,
        0
    );
}

#[test]
fn a_session_answers_for_its_own_part() {
    let run = run(&[("a", "ww?o")], |header| {
        header.settings.gates.fail_under = Some(0.9)
    });
    assert_eq!(
        [1, 2].map(|session| Report::new(&run).session_exit_code(session)),
        [0, 2]
    );
}

#[test]
fn the_badge_says_what_it_shows() {
    let badge = |trials, label: Option<&str>| {
        let badge = json(
            &run(&[("a", trials)], |header| {
                header.settings.badge_label = label.map(str::to_owned)
            }),
            "badge.json",
        );
        ["label", "message", "color"]
            .map(|key| badge[key].as_str().unwrap().to_owned())
            .join(" | ")
            + if badge["isError"] == true {
                " | error"
            } else {
                ""
            }
    };
    assert_eq!(
        badge("oo", None),
        "webmcp invocation | 100% (n=2) | brightgreen"
    );
    assert_eq!(
        badge("ooow", None),
        "webmcp invocation | 75% (n=4) | yellowgreen"
    );
    assert_eq!(badge("sw", None), "webmcp selection | 50% (n=2) | yellow");
    assert_eq!(
        badge("swww", Some("shop")),
        "shop | 25% selection (n=4) | red"
    );
    assert_eq!(
        badge("o?", None),
        "webmcp invocation | incomplete (1/2) | lightgrey | error"
    );
}

#[test]
fn junit_tells_a_failure_from_a_failure_to_measure() {
    insta::assert_snapshot!(file(
        &run(&[("a", "oo"), ("a", "ow"), ("b", "o?"), ("", "oo")], |_| {}),
        "junit.xml"
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn without_any_one_record_the_gate_has_no_answer(trials in prop::collection::vec("[own]{4}", 3), lost in 0..12usize) {
        let whole = run(&[("a", &trials[0]), ("b", &trials[1]), ("", &trials[2])], |_| {});
        let mut cut = Run::new(whole.header().clone());
        whole.attempts().iter().enumerate().filter(|(place, _)| *place != lost).for_each(|(_, record)| cut.push(record.clone()));
        prop_assert_eq!((Report::new(&whole).exit_code(), Report::new(&cut).exit_code()), (0, 2));
    }
}
