//! The search for a better manifest.

use std::collections::BTreeMap;

use gauge_bench::repair::{Need, Repair, RepairResult};
use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Plan, Selection};
use gauge_taxonomy::suite::Case;

use crate::runs::{manifest, number, once, plan, suite, sweep};

/// Plays a repair through. The author's descriptions are all for the tool `a`.
fn repair(
    author: impl Fn(&[String]) -> Vec<String>,
    passes: impl Fn(&Case, &str) -> bool,
) -> (RepairResult, Vec<&'static str>) {
    let (suite, page) = (
        suite(&["a", "b"], 20, 10),
        manifest(&[("a", "Vague"), ("b", "B")]),
    );
    let mut repair = Repair::new(&suite, plan(&suite, 1)).unwrap();
    let (mut stages, mut told) = (Vec::new(), String::new());
    loop {
        match repair.need().clone() {
            Need::Measure { stage, plan, .. } => {
                stages.push(stage);
                let judge = |case: &Case, shown: &Manifest, _| {
                    assert!(
                        stage != "proof" || !told.contains(&format!("{:?}", case.utterance())),
                        "the author saw {}",
                        case.id
                    );
                    passes(case, &shown.tool("a").unwrap().description)
                };
                repair.measured(&sweep(&suite, plan, &page, judge)).unwrap();
            }
            Need::Propose { misses, .. } => {
                told = misses.concat();
                let candidates: Vec<_> = author(&misses)
                    .into_iter()
                    .map(|text| BTreeMap::from([("a".to_owned(), text)]))
                    .collect();
                repair.proposed(&candidates).unwrap();
            }
            Need::Done(result) => return (*result, stages),
            other => panic!("{other:?}"),
        }
    }
}

fn good(_: &[String]) -> Vec<String> {
    vec!["Still vague".to_owned(), "Good".to_owned()]
}

#[test]
fn a_rewrite_that_helps_unseen_utterances_is_proven() {
    let (result, stages) = repair(good, |case, description| {
        case.tool() != Some("a") || description == "Good"
    });
    assert!(result.proven, "{}", result.summary);
    assert_eq!((result.shown, result.held_out), (20, 30));
    assert_eq!(
        result
            .patch
            .iter()
            .map(|rewrite| (&*rewrite.before, &*rewrite.after))
            .collect::<Vec<_>>(),
        [("Vague", "Good")]
    );
    assert_eq!(stages, ["shown", "candidates", "proof"]);
}

#[test]
fn a_rewrite_that_memorises_is_not() {
    let (result, stages) = repair(
        |misses| vec![misses.concat()],
        |case, description| {
            case.tool() != Some("a") || description.contains(&format!("{:?}", case.utterance()))
        },
    );
    assert!(!result.proven && result.patch.is_empty());
    assert!(result.summary.starts_with("Nothing was proven"));
    assert_eq!(stages.last(), Some(&"proof"));
}

#[test]
fn a_gain_at_the_cost_of_another_tool_or_the_controls_is_not() {
    for (victim, named) in [
        (Some("b"), "made b worse"),
        (None, "made the controls worse"),
    ] {
        let (result, _) = repair(good, |case, description| match case.tool() {
            Some("a") => description == "Good",
            tool => tool != victim || description != "Good" || number(case) > 3,
        });
        assert!(
            !result.proven && result.summary.contains(named),
            "{}",
            result.summary
        );
    }
}

#[test]
fn the_held_out_half_is_not_spent_without_a_candidate_that_could_win() {
    let vague = |case: &Case, _: &str| case.tool() != Some("a");
    assert_eq!(repair(good, |_, _| true).1, ["shown"]);
    assert_eq!(
        repair(|_| vec!["Vague".to_owned(), " ".to_owned()], vague).1,
        ["shown"]
    );
    assert_eq!(repair(good, vague).1, ["shown", "candidates"]);
}

#[test]
fn it_refuses_a_suite_with_nothing_to_hold_out_and_a_run_that_it_did_not_ask_for() {
    let single = suite(&["a", "b"], 1, 5);
    assert!(Repair::new(&single, plan(&single, 1)).is_err());
    let suite = suite(&["a"], 4, 0);
    assert!(
        Repair::new(&suite, plan(&suite, 1))
            .unwrap()
            .measured(&once(&suite, |_| false))
            .is_err()
    );
}

#[test]
fn the_proof_guards_small_groups_and_what_the_plan_left_out() {
    let mut suite = suite(&["a", "b"], 20, 10);
    suite
        .cases
        .retain(|case| case.tool() != Some("b") || number(case) < 1);
    suite.cases.last_mut().unwrap().tag = Some("injection".to_owned());
    let mut only_a = Selection::default();
    (only_a.tools, only_a.no_controls) = (vec!["a".to_owned()], true);
    for (victim, named) in [("b-01", "made b worse"), ("control-10", "injection")] {
        let mut repair =
            Repair::new(&suite, Plan::new(&suite, only_a.clone(), 1, 1).unwrap()).unwrap();
        let passes = |case: &Case, shown: &Manifest, _| match shown.tools[0].description == "Good" {
            true => case.id != victim,
            false => case.tool() != Some("a"),
        };
        let result = loop {
            match repair.need().clone() {
                Need::Measure { plan, .. } => repair
                    .measured(&sweep(&suite, plan, &manifest(&[("a", "Vague")]), passes))
                    .unwrap(),
                Need::Done(result) => break result,
                _ => repair
                    .proposed(&[BTreeMap::from([("a".to_owned(), "Good".to_owned())])])
                    .unwrap(),
            }
        };
        assert!(
            !result.proven && result.summary.contains(named),
            "{}",
            result.summary
        );
    }
}
