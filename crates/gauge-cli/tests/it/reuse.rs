//! `--reuse` and `--fail-fast`.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Project, Ran, ScriptedJudge, calls, says};

fn page(hours: &str, description: &str) -> String {
    format!(
        "<script>for (const [name, description, execute] of [['hours', {description:?}, () => {hours}], ['address', 'Says where we are.', () => 'Leeds']])
           document.modelContext.registerTool({{ name, description, execute }})</script>"
    )
}

fn suite(texts: &[String]) -> Value {
    json!({ "tools": [{ "name": "hours", "utterances": texts }] })
}

/// Copies the run `base` to `old`, with this field in 2020.
fn backdate(project: &Project, field: &str) {
    let year = &jiff::Timestamp::now().to_string()[..4];
    let [now, then] = [year, "2020"].map(|year| format!("\"{field}\":\"{year}"));
    project.write(
        "old/sweep.jsonl",
        project.read("base/sweep.jsonl").replace(&now, &then),
    );
}

#[test]
fn a_broken_handler_is_caught_with_no_first_request_and_new_wording_asks_again() {
    let judge =
        crate::small_site::able(
            |asked| match asked.body["messages"].as_array().unwrap().len() {
                2 => calls("hours", json!({})),
                _ => says("That did not work."),
            },
        );
    let project = Project::new();
    project.write(
        "suite.json",
        suite(&["Are you open?".into(), "Open tomorrow?".into()]),
    );
    let run = |more: &str| {
        project.run(&format!("run --serve . --suite suite.json --sessions 1 --repeats 2 --fail-under 0.9 --json {} {more}", judge.flags()))
    };
    project.write("index.html", page("'9 to 5'", "Gives the hours."));
    run("--out base").exits(0);

    project.write("index.html", page("'9 to 6'", "Gives the hours."));
    let plan = run("--reuse base --dry-run").exits(0).json();
    assert_eq!(
        (
            &plan["minRequests"],
            &plan["reusedReplies"],
            &plan["inputTokens"]
        ),
        (&json!(0), &json!(4), &json!(0))
    );
    let report = run("--reuse base --out same").exits(0).json();
    assert_eq!(
        (judge.asked().len(), &report["reuse"]["reused"]),
        (4, &json!(4))
    );
    project
        .run("compare base same")
        .exits(0)
        .mentions("2 of 2 utterances were reused");

    let journal = project.read("base/sweep.jsonl");
    backdate(&project, "startedAt");
    run("--reuse old --out later")
        .exits(0)
        .mentions("2 of 4 replies were reused, from 2020");
    assert!(
        judge.asked()[4..]
            .iter()
            .map(|asked| asked.utterance())
            .eq(["Open tomorrow?"; 2])
    );

    project.write("index.html", page("window.shop.hours", "Gives the hours."));
    run("--reuse base --out broken").exits(1);
    // No fresh reply holds a call, so the judge is tested last.
    let errors_shown = &judge.asked()[6..10];
    assert_eq!(judge.asked().len(), 6 + 4 + 1);
    assert!(
        errors_shown
            .iter()
            .all(|asked| asked.body["messages"][2]["tool_calls"][0]["id"] == "call_1")
    );
    project.run("compare base broken").exits(1);

    project.write("index.html", page("'9 to 5'", "Says when we are open."));
    run("--reuse base --out reworded")
        .exits(0)
        .mentions("None of the 4 replies could be reused");
    assert_eq!(judge.asked().len(), 15);

    project.write(
        "damaged/sweep.jsonl",
        journal.replacen("\n{", "\nnot json\n{", 1),
    );
    for (more, message) in [
        ("--reuse nowhere", "nowhere holds no run"),
        ("--reuse damaged", "line 2"),
        ("--reuse base --temperature 0.5", "sampling"),
        (
            "--reuse base --judge-header X-Model:larger",
            "other headers",
        ),
        (
            "--reuse base --judge-header x-portkey-provider:groq",
            "other headers",
        ),
    ] {
        run(more).exits(2).mentions(message);
    }
    assert!(judge.asked().len() == 15 && !project.path("artifacts").exists());
}

#[test]
fn a_lost_gate_stops_the_run_which_can_be_completed() {
    let judge = ScriptedJudge::new(|asked| match asked.utterance().ends_with('7') {
        true => calls("hours", json!({})),
        false => says("I do not know."),
    });
    let project = Project::new();
    project.write(
        "tools.json",
        json!([{ "name": "hours", "description": "Gives the hours." }]),
    );
    project.write(
        "suite.json",
        suite(&Vec::from_iter(
            (0..200).map(|number| format!("Request {number}")),
        )),
    );
    let run = |more: &str| {
        project.run(&format!("run --manifest tools.json --suite suite.json --sessions 1 --fail-fast --out out --json {} {more}", judge.flags()))
    };
    run("").exits(2).mentions("--fail-under");
    let report = run("--fail-under 0.9")
        .exits(1)
        .mentions("The run is partial")
        .json();
    assert!(
        report["gate"]["partial"] == true && judge.asked().len() <= 45,
        "{}",
        judge.asked().len()
    );
    project.run("report out").exits(1);
    let report = run("--fail-under 0.9 --resume").exits(1).json();
    assert_eq!(
        (judge.asked().len(), &report["gate"]["partial"]),
        (200, &json!(false))
    );
}

/// A manifest, a suite of 100 requests of which the first `dated` speak of tomorrow, and a judge that misses those in `missed`.
fn hundred(dated: usize) -> (Project, ScriptedJudge, Arc<Mutex<Range<usize>>>) {
    let missed = Arc::new(Mutex::new(0..0));
    let shared = missed.clone();
    let judge = crate::small_site::able(move |asked| {
        let number = asked
            .utterance()
            .rsplit(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        match shared.lock().unwrap().contains(&number) {
            true => says("I do not know."),
            false => calls("hours", json!({})),
        }
    });
    let text = |number| {
        format!(
            "Open {}? Shop {number}",
            if number < dated { "tomorrow" } else { "at all" }
        )
    };
    let project = Project::new();
    project.write("suite.json", suite(&Vec::from_iter((0..100).map(text))));
    write_tool(&project, ["city", "street"]);
    (project, judge, missed)
}

fn write_tool(project: &Project, [first, second]: [&str; 2]) {
    let schema = json!({ "type": "object", "properties": { first: {}, second: {} } });
    project.write(
        "tools.json",
        json!([{ "name": "hours", "description": "Gives the hours.", "inputSchema": schema }]),
    );
}

fn run_on_file(project: &Project, judge: &ScriptedJudge, more: &str) -> Ran {
    project.run(&format!(
        "run --manifest tools.json --suite suite.json {} {more}",
        judge.flags()
    ))
}

#[test]
fn reused_replies_do_not_vouch_for_fresh_ones_that_fail() {
    let (project, judge, missed) = hundred(10);
    run_on_file(&project, &judge, "--sessions 9 --out base").exits(0);
    backdate(&project, "startedAt");
    *missed.lock().unwrap() = 0..99;
    for (base, sessions) in [("old", 9), ("base", 10)] {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions {sessions} --reuse {base} --out head --overwrite"),
        )
        .exits(0);
        let compared = project.run(&format!("compare {base} head --tolerance 0.2"));
        compared.exits(1).mentions("REGRESSION");
    }
}

#[test]
fn a_partial_run_gives_a_bound_and_its_resume_goes_on_reusing() {
    let (project, judge, missed) = hundred(0);
    *missed.lock().unwrap() = 80..100;
    let run = |more: &str| {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions 1 --fail-under 0.9 {more}"),
        )
    };
    run("--out base").exits(1).mentions("`hours` is at 80%");
    let partial = run("--reuse base --fail-fast --concurrency 1 --out head").exits(1);
    assert!(
        !partial
            .mentions("`hours` can reach at most 89%")
            .stdout
            .contains(" 0%")
    );
    std::fs::rename(project.path("base"), project.path("moved")).unwrap();
    run("--out head --resume")
        .exits(2)
        .mentions("pass --reuse with its place now");
    std::fs::rename(project.path("moved"), project.path("base")).unwrap();
    run("--out head --resume")
        .exits(1)
        .mentions("`hours` is at 80%");
    let asked = judge.asked();
    assert_eq!(
        asked
            .iter()
            .filter(|asked| asked.utterance().contains("Shop"))
            .count(),
        100
    );
}

#[test]
fn another_order_of_parameters_is_another_request() {
    let (project, judge, _) = hundred(0);
    run_on_file(&project, &judge, "--sessions 1 --out base").exits(0);
    write_tool(&project, ["street", "city"]);
    run_on_file(&project, &judge, "--sessions 1 --reuse base").exits(0);
    assert_eq!(judge.asked().len(), 200);
}

#[test]
fn a_run_of_several_judges_says_what_each_reused() {
    let (project, judge, _) = hundred(0);
    run_on_file(&project, &judge, "--sessions 1 --judge other --out base").exits(0);
    let again = run_on_file(&project, &judge, "--sessions 1 --judge other --reuse base");
    again
        .exits(0)
        .mentions("`other`: 100 of 100 replies were reused");
}

#[test]
fn an_unchanged_page_is_no_worse_on_the_next_day() {
    let (project, judge, _) = hundred(10);
    run_on_file(&project, &judge, "--sessions 1 --out base").exits(0);
    backdate(&project, "startedAt");
    run_on_file(&project, &judge, "--sessions 1 --reuse old --out head").mentions("90 of 100");
    let compared = project.run("compare old head --tolerance 0.05");
    compared.exits(0).mentions("NON_INFERIOR");
}

#[test]
fn a_reply_given_after_midnight_is_of_the_day_that_the_model_was_told() {
    let (project, judge, _) = hundred(10);
    run_on_file(&project, &judge, "--sessions 1 --out base").exits(0);
    backdate(&project, "date");
    run_on_file(&project, &judge, "--sessions 1 --reuse old").mentions("90 of 100");
}

#[test]
fn a_dry_run_reuses_what_the_run_would_and_another_shard_is_refused() {
    let (project, judge, _) = hundred(0);
    let run = |more: &str| {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions 1 --judge-header X-Title:ci {more}"),
        )
    };
    run("--shard 1/2 --out base --judge-header X-Api-Key-2:first").exits(0);
    let plan = run("--shard 1/2 --reuse base --judge-header X-Api-Key-2:second --dry-run --json");
    let asked = judge.asked().len();
    assert_eq!(plan.exits(0).json()["reusedReplies"], asked);
    run("--shard 2/2 --reuse base")
        .exits(2)
        .mentions("another shard");
    assert_eq!(judge.asked().len(), asked);
}

#[test]
fn a_run_that_replaces_the_one_it_reuses_loses_no_reply_when_it_stops_early() {
    let (project, judge, missed) = hundred(0);
    *missed.lock().unwrap() = 80..100;
    let run = |more: &str| {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions 1 --fail-under 0.9 --out main {more}"),
        )
    };
    run("").exits(1);
    let asked = judge.asked().len();
    for _ in 0..2 {
        run("--overwrite --reuse main --fail-fast")
            .exits(1)
            .mentions("partial");
    }
    run("--resume")
        .exits(1)
        .mentions("100 of 100 replies were reused");
    assert!(judge.asked().len() == asked && !project.path("main/reused-1.jsonl").exists());
}

#[test]
fn replacing_a_run_again_keeps_the_replies_of_each_judge_and_each_try() {
    let (project, judge, _) = hundred(0);
    let run = |more: &str| {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions 1 --judge other --out main {more}"),
        )
    };
    run("").exits(0);
    write_tool(&project, ["street", "city"]);
    run("--overwrite --reuse main --max-requests 150").exits(2);
    std::fs::remove_file(project.path("main/report.json")).unwrap();
    run("--overwrite --reuse main").exits(0);
    assert_eq!(judge.asked().len(), 200 + 200);
    assert!(!project.path("main/other/reused-1.jsonl").exists());
}

#[test]
fn replies_of_a_server_that_dropped_the_tools_blame_no_page() {
    let (project, _, _) = hundred(20);
    let drops_tools = Arc::new(AtomicBool::new(true));
    let shared = drops_tools.clone();
    let judge = ScriptedJudge::new(move |asked| match shared.load(Ordering::SeqCst) {
        true => says("I have no tools."),
        false => calls(asked.tools()[0].0, json!({})),
    });
    let run = |more: &str| {
        run_on_file(
            &project,
            &judge,
            &format!("--sessions 1 --fail-under 0.9 {more}"),
        )
    };
    run("--out base").exits(2).mentions("judge_cannot_call");
    drops_tools.store(false, Ordering::SeqCst);
    run("--out base --resume").exits(0);
    run("--reuse base")
        .exits(0)
        .mentions("100 of 100 replies were reused");

    backdate(&project, "startedAt");
    drops_tools.store(true, Ordering::SeqCst);
    run("--reuse old").exits(2).mentions("judge_cannot_call");
}

#[test]
fn replies_of_a_server_on_another_port_are_said_to_be_so() {
    let (project, judge, _) = hundred(0);
    let (_, other, _) = hundred(0);
    run_on_file(&project, &judge, "--sessions 1 --out first").exits(0);
    let reuse = |judge| {
        run_on_file(&project, judge, "--sessions 1 --reuse first")
            .exits(0)
            .stderr
    };
    assert!(reuse(&other).contains("came from another server"));
    assert!(!reuse(&judge).contains("another server"));
}

#[test]
fn a_resumed_run_may_move_to_another_port_and_not_to_another_route() {
    let (project, judge, _) = hundred(0);
    let (_, moved, _) = hundred(0);
    let run =
        |judge, more: &str| run_on_file(&project, judge, &format!("--sessions 1 --out out {more}"));
    run(&judge, "--judge-header X-Model:small --max-requests 5").exits(2);
    run(&moved, "--judge-header X-Model:large --resume")
        .exits(2)
        .mentions("header");
    run(&moved, "--judge-header X-Model:small --resume").exits(0);
}

#[test]
fn a_gate_that_the_first_trials_fail_costs_few_requests_more_than_those() {
    let (project, judge, missed) = hundred(0);
    *missed.lock().unwrap() = 0..100;
    run_on_file(
        &project,
        &judge,
        "--sessions 1 --fail-under 0.98 --fail-fast",
    )
    .exits(1);
    // Three failures settle it, three trials are then in flight, and the judge is tested once.
    assert!(judge.asked().len() <= 7, "{}", judge.asked().len());
}
