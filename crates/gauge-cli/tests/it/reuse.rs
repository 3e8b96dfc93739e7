//! `--reuse` and `--fail-fast`.

use serde_json::{Value, json};

use crate::support::{Project, ScriptedJudge, calls, says};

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
