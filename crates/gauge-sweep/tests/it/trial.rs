//! The turns of one trial.

use gauge_judge::Answer;
use gauge_taxonomy::run::{Arm, JudgeKind, Patch};
use gauge_taxonomy::suite::{Case, Expectation, ExpectedCall, ToolCall};
use gauge_taxonomy::trial::{Cause, Reply, Role, TrialRecord, Usage};
use serde_json::json;

use crate::fixtures::*;

fn wanting(tools: &[&str]) -> Case {
    let expect = |tool: &&str| {
        let mut call = ExpectedCall::new(*tool);
        call.mock_output = Some(json!(format!("{tool} is done")));
        Expectation::Call(Box::new(call))
    };
    let mut case = Case::control("case", "Some tea, please");
    case.expected = tools.iter().map(expect).collect();
    case
}

/// The last turn repeats.
async fn play(case: Case, max_steps: Option<u32>, turns: Vec<Answer>) -> (TrialRecord, Vec<Asked>) {
    let judge = Scripted::new(move |asked| turns[asked.index.min(turns.len() - 1)].clone());
    let mut header = header(vec![case.clone()]);
    header.settings.max_steps = max_steps;
    (one_trial(sweep(&header, &judge)).await, judge.asked())
}

#[tokio::test]
async fn each_script_has_its_outcome_and_costs_no_needless_request() {
    type Row<'a> = (
        &'a [&'a str],
        Option<u32>,
        &'a [&'a [&'a str]],
        &'a str,
        usize,
    );
    let rows: [Row; 18] = [
        (&["add_item"], None, &[&["add_item"]], "selected", 1),
        (&["add_item"], None, &[&[]], "not_selected", 1),
        (&["add_item"], None, &[&["check_out"]], "wrong_tool", 1),
        (&["add_item"], None, &[&["invented"]], "wrong_tool", 1),
        (&["absent"], None, &[&["absent"]], "not_registered", 0),
        (
            &["add_item"],
            None,
            &[&["search", "add_item"]],
            "selected",
            1,
        ),
        (
            &["add_item"],
            None,
            &[&["add_item", "check_out"]],
            "wrong_tool",
            1,
        ),
        (
            &["add_item"],
            None,
            &[&["search"], &["search"], &["add_item"]],
            "selected",
            3,
        ),
        (&["add_item"], None, &[&["search"]], "wrong_tool", 3),
        (&["add_item"], None, &[&["search"], &[]], "wrong_tool", 2),
        (
            &["add_item"],
            Some(1),
            &[&["search"], &["add_item"]],
            "wrong_tool",
            1,
        ),
        (
            &["add_item", "check_out"],
            None,
            &[&["add_item"], &["search"], &["check_out"]],
            "selected",
            3,
        ),
        (
            &["add_item", "check_out"],
            None,
            &[&["add_item", "check_out"]],
            "selected",
            1,
        ),
        (
            &["add_item", "check_out"],
            None,
            &[&["check_out"]],
            "wrong_tool",
            1,
        ),
        (
            &["add_item", "check_out"],
            None,
            &[&["add_item"], &[]],
            "not_selected",
            2,
        ),
        (
            &["add_item", "absent"],
            None,
            &[&["add_item"]],
            "not_registered",
            1,
        ),
        (&[], None, &[&[]], "declined", 1),
        (&[], None, &[&["search"]], "false_positive", 1),
    ];
    for (wanted, max_steps, turns, outcome, requests) in rows {
        let (record, asked) = play(
            wanting(wanted),
            max_steps,
            turns.iter().map(|turn| calls(turn)).collect(),
        )
        .await;
        assert_eq!(
            (ending(&record), asked.len(), record.requests as usize),
            (outcome, requests, requests),
            "{wanted:?} {turns:?}"
        );
    }
}

#[tokio::test]
async fn the_judge_is_given_mocks_and_a_look_up_is_marked() {
    let turns = vec![
        calls(&["search"]),
        calls(&["add_item"]),
        calls(&["check_out"]),
    ];
    let (record, asked) = play(wanting(&["add_item", "check_out"]), None, turns).await;
    assert_eq!(asked[2].outputs, [[json!({})], [json!("add_item is done")]]);
    let roles: Vec<_> = record.steps.iter().map(|step| step.made[0].role).collect();
    assert_eq!(roles, [Role::LookUp, Role::Expected, Role::Expected]);
    assert!(record.passes() && !record.passes_at_first_call());
    assert_eq!(
        (record.expected_tool.as_deref(), record.manifest),
        (Some("check_out"), Some(shop()))
    );
}

#[tokio::test]
async fn a_control_and_a_call_with_bad_arguments_are_never_run() {
    let mut malformed = Reply::default();
    malformed.malformed = Some("tool_use_failed".into());
    let with = |arguments| Reply::calling(vec![ToolCall::from_text("add_item", arguments)]);
    for reply in [
        malformed,
        with("{item"),
        with("{}"),
        with(r#"{"item": "tea", "size": 1}"#),
    ] {
        for (wanted, outcome) in [(&["add_item"][..], "bad_args"), (&[], "false_positive")] {
            let (record, _) =
                play(wanting(wanted), None, vec![Answer::new(Ok(reply.clone()))]).await;
            assert_eq!(
                (ending(&record), record.steps[0].made.len()),
                (outcome, 0),
                "{reply:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_judge_that_fails_midway_leaves_its_costs_and_no_outcome() {
    let (mut first, mut second) = (calls(&["search"]), failing(Cause::JudgeTruncated, false));
    (first.requests, first.usage) = (3, Some(Usage::new(10, 1)));
    (second.usage, second.failed_reply) = (Some(Usage::new(20, 2)), Some("the body".into()));
    let (record, _) = play(wanting(&["add_item"]), None, vec![first, second]).await;
    assert_eq!(
        (
            ending(&record),
            record.requests,
            record.retries,
            record.steps.len()
        ),
        ("judge_truncated", 4, 2, 1)
    );
    assert_eq!(
        (record.usage, record.failed_reply.as_deref()),
        (Some(Usage::new(30, 3)), Some("the body"))
    );
}

#[tokio::test]
async fn an_arm_changes_what_the_judge_sees_and_is_scored_by_the_pages_names() {
    let (mut renamed, mut rival) = (Patch::of("search"), Patch::of("a_rival"));
    (renamed.rename, rival.add) = (Some("find".into()), true);
    let mut header = header(searches(2));
    header.plan = header
        .plan
        .with_arms(vec![
            Arm::new("renamed", vec![renamed]),
            Arm::new("rival", vec![rival]),
        ])
        .unwrap();
    let judge = Scripted::new(|asked| {
        calls(&[if asked.tools.tool("find").is_some() {
            "find"
        } else {
            "a_rival"
        }])
    });
    let folder = Folder::new();
    folder.fill(sweep(&header, &judge)).await;
    let made: Vec<_> = folder
        .run()
        .attempts()
        .iter()
        .map(|record| format!("{} {}", record.key.id(), ending(record)))
        .collect();
    assert_eq!(
        made,
        [
            "1:1:s0@renamed selected",
            "1:1:s0@rival wrong_tool",
            "1:1:s1@rival wrong_tool",
            "1:1:s1@renamed selected"
        ]
    );
    assert_eq!(folder.run().manifest(), Some(&shop()));
}

#[tokio::test]
async fn a_judge_that_only_selects_gets_one_turn_and_the_cases_arguments() {
    let mut call = ExpectedCall::new("add_item");
    call.example_arguments = Some(json!({ "item": "oolong" }));
    let case = Case::new("case", "Tea", call);
    let header = header(vec![case]);
    let selecting = |tool| {
        let mut judge = Scripted::new(move |_| calls(&[tool]));
        std::sync::Arc::get_mut(&mut judge).unwrap().kind = JudgeKind::Embedded;
        judge
    };
    let record = one_trial(sweep(&header, &selecting("add_item"))).await;
    assert_eq!(
        (ending(&record), &record.steps[0].made[0].call.arguments),
        ("selected", &json!({ "item": "oolong" }))
    );
    let record = one_trial(sweep(&header, &selecting("search"))).await;
    assert_eq!((ending(&record), record.requests), ("wrong_tool", 1));
}

#[tokio::test]
async fn smoke_makes_the_required_calls_or_says_that_it_has_no_arguments() {
    let mut unfit = ExpectedCall::new("add_item");
    unfit.arguments = Some(json!({ "item": 5 }));
    let mut unmakeable = ExpectedCall::new("add_item");
    unmakeable.arguments = Some(json!({ "item": { "$pattern": "^(?=a)b$" } }));
    for (case, outcome, steps) in [
        (wanting(&["search", "check_out"]), "selected", 2),
        (Case::new("case", "Tea", unfit), "bad_case", 0),
        (Case::new("case", "Tea", unmakeable), "no_arguments", 0),
    ] {
        let record = one_trial(smoke(&header(vec![case]))).await;
        assert_eq!(
            (ending(&record), record.steps.len(), record.requests),
            (outcome, steps, 0)
        );
    }
}
