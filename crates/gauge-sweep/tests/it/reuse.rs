//! Neither reuse nor stopping early may change an answer.

use std::sync::Arc;

use gauge_judge::Answer;
use gauge_report::Report;
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Page, Sweep};
use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::Run;
use gauge_taxonomy::suite::{Case, ExpectedCall, Suite};
use gauge_taxonomy::trial::{Cause, Unmeasured};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::fixtures::{Scripted, calls, shop};

/// An utterance says what the judge does with it. A long description of `add_item` draws the judge to that tool.
fn judge() -> Arc<Scripted> {
    Scripted::new(|asked| match asked.utterance.split(' ').next().unwrap() {
        _ if asked.tools.tools[0].description.len() > 20 => calls(&["add_item"]),
        "look" if asked.outputs.is_empty() => calls(&["search"]),
        "look" => calls(&["check_out"]),
        "slip" => Answer::new(Err(Unmeasured::new(Cause::JudgeEmpty, "empty"))),
        "nothing" => calls(&[]),
        tool => calls(&[tool]),
    })
}

fn cases() -> impl Strategy<Value = Vec<Case>> {
    let deed = prop::sample::select(&["add_item", "check_out", "look", "nothing", "slip"][..]);
    let tool = prop::sample::select(&[Some("add_item"), Some("check_out"), None][..]);
    let case = (deed, tool, 0..3).prop_map(|(deed, tool, number)| match tool {
        Some(tool) => Case::new("", format!("{deed} {number}"), ExpectedCall::new(tool)),
        None => Case::control("", format!("{deed} {number}")),
    });
    prop::collection::vec(case, 1..30)
}

fn sweep(tools: Manifest, cases: &[Case], judge: &Arc<Scripted>) -> Sweep {
    let sweep = Sweep::new(
        Page::manifest(tools, "tools.json"),
        Suite::numbered(cases.to_vec()),
    );
    sweep.named_judge("scripted", judge.clone()).sessions(2)
}

fn run(sweep: &Sweep) -> Run {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(sweep.run()).unwrap()
}

/// The report, less what it cost.
fn findings(run: &Run) -> Value {
    let mut report: Value = serde_json::from_str(&Report::new(run).json()).unwrap();
    for tool in report["invocation"]["perTool"].as_array_mut().unwrap() {
        tool.as_object_mut().unwrap().retain(|key, _| {
            !["requests", "reusedReplies", "medianJudgeMs"].contains(&key.as_str())
        });
    }
    [
        "gate",
        "coverage",
        "invocation",
        "controls",
        "fixes",
        "cases",
        "harnessFailures",
    ]
    .map(|key| report[key].take())
    .into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_that_reuses_gives_the_report_of_one_that_asks(before in cases(), added in cases(), is_reworded: bool, repeats in 1..3_u32) {
        let base = tempfile::tempdir().unwrap();
        run(&sweep(shop(), &before, &judge()).out(base.path(), Existing::Refuse));
        let mut tools = shop();
        tools.tools[0].description += if is_reworded { " Use it for everything." } else { "" };
        let (after, [asking, reusing]) = ([&added[..], &before].concat(), [judge(), judge()]);
        let fresh = run(&sweep(tools.clone(), &after, &asking).repeats(repeats));
        let reused = run(&sweep(tools, &after, &reusing).repeats(repeats).reuse(base.path().to_owned()));
        prop_assert_eq!(findings(&fresh), findings(&reused));
        let spared = reused.records().filter(|record| record.reuses_a_reply()).count();
        prop_assert!(spared <= 2 * before.len(), "no reply serves two trials");
        prop_assert_eq!(reusing.asked().len() == asking.asked().len(), is_reworded);
    }

    #[test]
    fn failing_fast_keeps_the_exit_code(cases in cases(), floor in 0..=10, ceiling in 0..=10) {
        let gated = sweep(shop(), &cases, &judge()).fail_under(f64::from(floor) / 10.0);
        let gated = gated.configure(|settings| {
            settings.gates.max_false_positive_rate = Some(f64::from(ceiling) / 10.0);
            settings.concurrency = 2;
        });
        let (whole, fast) = (run(&gated), run(&gated.clone().fail_fast(true)));
        let code = Report::new(&whole).exit_code();
        prop_assert_eq!(Report::new(&fast).exit_code(), code);
        prop_assert!(code == 1 || fast.attempts().len() == whole.attempts().len());
    }
}

#[test]
fn what_failed_before_and_what_has_changed_go_first() {
    let case = |text: &str, tool| Case::new("", text, ExpectedCall::new(tool));
    let cases = [
        case("add_item", "add_item"),
        case("search", "search"),
        case("nothing", "check_out"),
    ];
    let base = tempfile::tempdir().unwrap();
    run(&sweep(shop(), &cases, &judge()).out(base.path(), Existing::Refuse));
    let (mut tools, judge) = (shop(), judge());
    tools.tools[2].description = "Looks for things.".to_owned();
    let again = sweep(tools, &cases, &judge)
        .sessions(1)
        .fail_under(0.0)
        .fail_fast(true);
    run(&again.reuse(base.path().to_owned()));
    let order = Vec::from_iter(judge.asked().into_iter().map(|asked| asked.utterance));
    assert_eq!(order, ["nothing", "search", "add_item"]);
}
