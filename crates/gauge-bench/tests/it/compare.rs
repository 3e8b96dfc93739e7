//! The paired comparison of two runs.

use gauge_bench::compare::{Compare, Comparison};
use gauge_bench::{ErrorKind, Verdict};
use gauge_taxonomy::run::{JudgeKind, Run};
use gauge_taxonomy::trial::{BrowserStamp, Cause, Outcome, Unmeasured, Usage};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::runs::{edited, manifest, number, once, plan, suite, sweep};

fn compare(base: &Run, head: &Run) -> Comparison {
    Compare::new(base, head).evaluate().unwrap()
}

#[test]
fn the_interval_adds_one_gain_and_one_loss_and_the_estimate_does_not() {
    let suite = suite(&["a"], 20, 0);
    let found = compare(
        &once(&suite, |_| true),
        &once(&suite, |case| number(case) >= 10),
    );
    let overall = found.differences.overall.as_ref().unwrap();
    let mean = -10.0 / 22.0;
    let half = 1.959_963_984_540_054 * ((12.0_f64 / 22.0 - mean * mean) / 22.0).sqrt();
    assert_eq!(
        (overall.base, overall.head, overall.difference),
        (1.0, 0.5, -0.5)
    );
    assert!(
        (overall.low - (mean - half)).abs() < 1e-12 && (overall.high - (mean + half)).abs() < 1e-12
    );
    assert_eq!((found.verdict, found.exit_code()), (Verdict::Regression, 1));
    assert_eq!(found.flipped.len(), 10);
    assert_eq!(found.flipped[0].failure.as_deref(), Some("not_selected"));
}

#[test]
fn one_tool_that_regresses_is_not_hidden_by_another_that_improves() {
    let suite = suite(&["a", "b"], 20, 0);
    let found = compare(
        &once(&suite, |case| case.tool() == Some("a")),
        &once(&suite, |case| case.tool() == Some("b")),
    );
    let verdicts: Vec<_> = found
        .differences
        .iter()
        .map(|difference| difference.verdict)
        .collect();
    assert_eq!(
        verdicts,
        [
            Verdict::Inconclusive,
            Verdict::Regression,
            Verdict::Improvement
        ]
    );
    assert_eq!(found.verdict, Verdict::Regression);
}

#[test]
fn verdicts_are_corrected_for_the_number_of_tests_and_the_bounds_are_not() {
    let worse = |case: &gauge_taxonomy::suite::Case| case.tool() != Some("a") || number(case) >= 5;
    let tool_a = |tools: &[&str]| {
        let suite = suite(tools, 20, 0);
        compare(&once(&suite, |_| true), &once(&suite, worse))
            .differences
            .per_tool[0]
            .clone()
    };
    let (among_few, among_many) = (tool_a(&["a"]), tool_a(&["a", "b", "c", "d", "e", "f", "g"]));
    assert_eq!(
        (among_few.verdict, among_many.verdict),
        (Verdict::Regression, Verdict::Inconclusive)
    );
    assert_eq!(
        (among_few.low, among_few.high),
        (among_many.low, among_many.high)
    );
    assert!(among_many.utterances_to_settle.unwrap() > 20);
}

#[test]
fn worse_controls_are_a_regression_except_for_the_embedded_judge() {
    let suite = suite(&["a"], 20, 20);
    let (base, head) = (
        once(&suite, |_| true),
        once(&suite, |case| case.tool().is_some()),
    );
    assert_eq!(compare(&base, &head).verdict, Verdict::Regression);
    let embedded = |run| {
        edited(
            run,
            |header| header.judge.kind = JudgeKind::Embedded,
            |_| {},
        )
    };
    let found = compare(&embedded(&base), &embedded(&head));
    assert_eq!(
        (found.verdict, found.baseline),
        (Verdict::Inconclusive, true)
    );
}

#[test]
fn a_tolerance_needs_proof() {
    let verdict = |utterances, tolerance| {
        let run = once(&suite(&["a"], utterances, 0), |_| true);
        let found = Compare::new(&run, &run)
            .tolerance(tolerance)
            .evaluate()
            .unwrap();
        (found.verdict, found.exit_code())
    };
    assert_eq!(verdict(20, 0.05), (Verdict::Inconclusive, 2));
    assert_eq!(verdict(100, 0.05), (Verdict::NonInferior, 0));
    let run = once(&suite(&["a"], 20, 0), |_| true);
    assert_eq!(compare(&run, &run).exit_code(), 0);
    assert_eq!(
        Compare::new(&run, &run)
            .tolerance(f64::NAN)
            .evaluate()
            .unwrap_err()
            .kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn an_unchanged_page_fails_at_most_one_time_in_twenty() {
    const SWEEPS: usize = 300;
    let suite = suite(&["a", "b", "c"], 20, 20);
    let mut random = Pcg64::seed_from_u64(5);
    let mut uniform = move || (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
    for sessions in [1, 3] {
        let fails = (0..SWEEPS).filter(|_| {
            let chances: Vec<f64> = (0..20).map(|_| 0.3 + 0.7 * uniform()).collect();
            let mut run = || {
                sweep(
                    &suite,
                    plan(&suite, sessions),
                    &manifest(&[]),
                    |case, _, _| uniform() < chances[number(case)],
                )
            };
            compare(&run(), &run()).exit_code() != 0
        });
        let fails = fails.count();
        println!("{sessions} sessions: {fails} of {SWEEPS} failed");
        assert!(fails * 20 <= SWEEPS, "{fails} of {SWEEPS}");
    }
}

#[test]
fn an_incomplete_run_is_refused() {
    let whole = once(&suite(&["a"], 3, 0), |_| true);
    let gap = edited(
        &whole,
        |_| {},
        |record| {
            if record.key.case == "a-02" {
                record.ending = Err(Unmeasured::new(Cause::JudgeUnavailable, "down"));
            }
        },
    );
    for (base, head, named) in [(&gap, &whole, "base"), (&whole, &gap, "head")] {
        let error = Compare::new(base, head).evaluate().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Incomplete);
        assert!(
            error.to_string().contains(named)
                && error.hint() == Some(gauge_taxonomy::Hint::FixThenResume)
        );
    }
}

#[test]
fn cases_pair_by_their_question_and_not_by_their_id() {
    let base = suite(&["a"], 4, 0);
    let mut head = gauge_taxonomy::suite::Suite::numbered(base.cases[1..].to_vec());
    head.cases[2].messages = vec![gauge_taxonomy::suite::Message::User(
        "reworded 9".to_owned(),
    )];
    let found = compare(&once(&base, |_| true), &once(&head, |_| true));
    assert_eq!(found.differences.overall.unwrap().utterances, 2);
    assert_eq!(
        (found.only_in_base, found.only_in_head),
        (
            vec!["a-01".to_owned(), "a-04".to_owned()],
            vec!["a-03".to_owned()]
        )
    );
    let other = once(&suite(&["b"], 4, 0), |_| true);
    assert!(
        Compare::new(&once(&base, |_| true), &other)
            .evaluate()
            .unwrap_err()
            .to_string()
            .contains("share no case")
    );
}

#[test]
fn it_warns_of_what_else_could_explain_a_difference() {
    let suite = suite(&["a"], 20, 0);
    let base = sweep(
        &suite,
        plan(&suite, 2),
        &manifest(&[]),
        |case, _, session| session == 1 || number(case) > 5,
    );
    let head = edited(
        &base,
        |header| header.judge.model = "another".to_owned(),
        |record| {
            record.started_at = "2026-02-02T00:00:00Z".to_owned();
            record.browser = Some(BrowserStamp::default());
        },
    );
    let warnings = compare(&base, &head).warnings.join("\n");
    for topic in [
        "judges differ",
        "browsers differ",
        "different days",
        "spread between sessions",
    ] {
        assert!(warnings.contains(topic), "{topic} in {warnings}");
    }
    let steady = once(&suite, |_| true);
    assert_eq!(compare(&steady, &steady).warnings, [""; 0]);
}

#[test]
fn it_says_what_changed_in_the_manifest() {
    let suite = suite(&["a"], 2, 0);
    let on = |tools| sweep(&suite, plan(&suite, 1), &manifest(tools), |_, _, _| true);
    let found = compare(
        &on(&[("a", "A"), ("old", "Same"), ("gone", "G")]),
        &on(&[("a", "A2"), ("new", "Same"), ("rival", "R")]),
    );
    let changes: Vec<_> = found
        .manifest_changes
        .iter()
        .map(|change| (change.tool.as_str(), change.kind))
        .collect();
    assert_eq!(
        changes,
        [
            ("a", "description"),
            ("old", "renamed"),
            ("gone", "removed"),
            ("rival", "added")
        ]
    );
}

#[test]
fn tokens_get_a_verdict_only_when_the_runs_were_interleaved_and_decide_nothing() {
    let run = once(&suite(&["a"], 20, 0), |_| true);
    let costing = |tokens: u64, time: fn(&str) -> String| {
        edited(
            &run,
            |_| {},
            |record| {
                let place = &record.key.case[2..];
                record.usage = Some(Usage::new(tokens + place.parse::<u64>().unwrap(), 0));
                record.started_at = time(place);
            },
        )
    };
    let base = costing(100, |place| format!("2026-01-01T00:{place}:00Z"));
    let between = compare(
        &base,
        &costing(300, |place| format!("2026-01-01T00:{place}:30Z")),
    );
    let after = compare(
        &base,
        &costing(300, |place| format!("2026-01-01T05:{place}:00Z")),
    );
    assert_eq!(
        between.judge_tokens.as_ref().unwrap().verdict,
        Verdict::Regression
    );
    assert_eq!(after.judge_tokens.unwrap().verdict, Verdict::Inconclusive);
    assert_eq!(between.exit_code(), 0);
}

#[test]
fn a_judge_and_an_agent_get_their_agreement() {
    let suite = suite(&["a", "b", "c", "d"], 10, 0);
    let cut = |case: &gauge_taxonomy::suite::Case| 2 * usize::from(case.id.as_bytes()[0] - b'a');
    let judge = once(&suite, |case| number(case) >= cut(case));
    let agent = edited(
        &once(&suite, |case| number(case) > cut(case)),
        |header| header.judge.kind = JudgeKind::Agent,
        |_| {},
    );
    let agreement = compare(&judge, &agent).agreement.unwrap();
    assert_eq!((agreement.agreed, agreement.utterances), (36, 40));
    assert!(agreement.share.low.unwrap() < 0.9 && agreement.share.high.unwrap() > 0.9);
    assert!((agreement.correlation.unwrap().estimate - 1.0).abs() < 1e-9);
    assert!(compare(&judge, &judge).agreement.is_none());
}

#[test]
fn a_call_that_was_not_run_is_compared_by_its_selection_alone() {
    let ending = |outcome: Outcome| {
        let run = once(&suite(&["a"], 20, 0), |_| true);
        edited(
            &run,
            |_| {},
            |record| record.ending.as_mut().unwrap().outcome = outcome.clone(),
        )
    };
    let (broken, not_run) = (ending(Outcome::ExecError), ending(Outcome::Selected));
    for found in [compare(&broken, &not_run), compare(&not_run, &broken)] {
        assert_eq!(found.differences.overall.unwrap().difference, 0.0);
        assert!(found.warnings.concat().contains("selection alone"));
    }
    assert_eq!(
        compare(&ending(Outcome::Ok), &broken).verdict,
        Verdict::Regression
    );
}

#[test]
fn controls_alone_prove_nothing_and_a_shard_is_refused() {
    let controls = once(&suite(&[], 0, 100), |_| true);
    let found = Compare::new(&controls, &controls)
        .tolerance(0.1)
        .evaluate()
        .unwrap();
    assert_eq!(found.exit_code(), 2);
    let whole = once(&suite(&["a"], 20, 0), |_| true);
    let shard = edited(
        &whole,
        |header| header.plan.shard = "1/2".parse().ok(),
        |_| {},
    );
    assert_eq!(
        Compare::new(&whole, &shard).evaluate().unwrap_err().kind(),
        ErrorKind::Incomplete
    );
}
