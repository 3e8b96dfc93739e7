//! `--reuse` and `--fail-fast`.

use std::ops::Range;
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

#[test]
fn a_broken_handler_is_caught_with_no_first_request_and_new_wording_asks_again() {
    let judge =
        ScriptedJudge::new(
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
    let year = &jiff::Timestamp::now().to_string()[..4];
    project.write(
        "old/sweep.jsonl",
        journal.replace(&format!("\"startedAt\":\"{year}"), "\"startedAt\":\"2020"),
    );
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
    let errors_shown = &judge.asked()[6..];
    assert_eq!(errors_shown.len(), 4);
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
    assert_eq!(judge.asked().len(), 14);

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
    ] {
        run(more).exits(2).mentions(message);
    }
    assert!(judge.asked().len() == 14 && !project.path("artifacts").exists());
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
    let year = &jiff::Timestamp::now().to_string()[..4];
    let journal = project.read("base/sweep.jsonl");
    project.write(
        "old/sweep.jsonl",
        journal.replace(&format!("\"startedAt\":\"{year}"), "\"startedAt\":\"2020"),
    );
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
