//! Trials that share a server, and the load that a run itself makes.

use serde_json::{Value, json};

use crate::app::App;
use crate::small_site::obedient;
use crate::support::Ran;

const BAKERY: &str = r#"<script>
    tool("take", async () => ((await post("/scone")).ok ? "Yours" : { error: "gone" }));
    tool("bake", async () => (await post("/bake"), "Baked"));
    tool("broken", async () => (await post("/status/500"), "Done"));
    tool("wait", async () => (await fetch("/oven/700"), "Ready"), readOnly);
</script>"#;

/// Each case's outcomes, then the kinds of the trials that were not measured.
fn tallies(report: &Value) -> (Value, Vec<&str>) {
    let (cases, failures) = (
        report["cases"].as_array().unwrap(),
        report["harnessFailures"].as_array().unwrap(),
    );
    (
        cases.iter().map(|case| case["outcomes"].clone()).collect(),
        failures
            .iter()
            .map(|it| it["kind"].as_str().unwrap())
            .collect(),
    )
}

#[test]
fn what_other_trials_used_up_is_not_the_pages_fault_and_a_reset_measures_it() {
    let (app, judge) = (App::new(BAKERY), obedient());
    app.cases([("take", json!({})), ("broken", json!({}))]);
    let run = format!(
        "run --sessions 1 --repeats 3 --json --out out {}",
        judge.flags()
    );
    let report = app.run(&run).exits(2).mentions("--reset").json();
    assert_eq!(
        tallies(&report),
        (
            json!([{"ok": 1}, {"silent_fail": 3}]),
            vec!["shared_state"; 2]
        )
    );
    // It is shown each of the two errors.
    assert_eq!(judge.asked().len(), 6 + 2);

    let report = app
        .run(&format!("{run} --resume --reset {}/bake", app.origin))
        .exits(0)
        .json();
    assert_eq!(
        tallies(&report),
        (json!([{"ok": 3}, {"silent_fail": 3}]), vec![])
    );
    assert_eq!(app.received("POST 127.0.0.1 /bake").len(), 2);
}

#[test]
fn a_call_that_fails_first_and_passes_later_is_shared_state_too() {
    let app = App::new(BAKERY);
    app.cases([("take", json!({})), ("bake", json!({}))]);
    app.run("smoke --tools take").exits(0);
    let report = app
        .run("smoke --repeats 2 --concurrency 1 --json --out out")
        .exits(2)
        .json();
    assert_eq!(
        tallies(&report),
        (json!([{"ok": 1}, {"ok": 2}]), vec!["shared_state"])
    );
    app.run("smoke --concurrency 1 --out out --resume").exits(0);
}

#[test]
fn failing_fast_waits_for_the_trials_that_may_show_shared_state() {
    let app = App::new(BAKERY);
    app.cases([
        ("take", json!({})),
        ("bake", json!({})),
        ("broken", json!({})),
    ]);
    app.run("smoke --tools take").exits(0);
    let smoke = |tools: &str| {
        app.run(&format!(
            "smoke --tools {tools} --repeats 2 --concurrency 1 --fail-fast --json"
        ))
    };
    assert_eq!(
        tallies(&smoke("take,bake").exits(2).json()).1,
        ["shared_state"]
    );
    app.run("smoke --tools take").exits(0);
    assert_eq!(
        tallies(&smoke("take").exits(1).json()).0,
        json!([{"exec_error": 2}])
    );
    assert_eq!(
        tallies(&smoke("broken").exits(1).json()).0,
        json!([{"silent_fail": 1}])
    );
    app.cases(["take", "bake", "take"].map(|tool| (tool, json!({}))));
    app.run("smoke --concurrency 1 --fail-fast").exits(2);
}

#[cfg(unix)]
#[test]
fn a_reset_command_runs_beside_its_settings_with_no_key_and_its_failure_is_no_verdict() {
    let app = App::new(BAKERY);
    app.cases([("bake", json!({}))]);
    app.project.write(
        "up/webmcp-gauge.toml",
        "[run]\nreset = 'echo \"key=$OPENAI_API_KEY\" >> resets'",
    );
    let smoke = |flags: &str| {
        Ran::of(
            app.command(&format!(
                "smoke --config up/webmcp-gauge.toml --repeats 2 {flags}"
            ))
            .env("OPENAI_API_KEY", "sk-1"),
        )
    };
    smoke("").exits(2).mentions("--trust");
    smoke("--trust").exits(0);
    assert_eq!(app.project.read("up/resets"), "key=\nkey=\n");
    for reset in ["false".to_owned(), format!("{}/status/404", app.origin)] {
        let report = smoke(&format!("--json --reset {reset}")).exits(2).json();
        assert_eq!(tallies(&report), (json!([{}]), vec!["reset_failed"; 2]));
    }
}

#[test]
fn a_timeout_of_our_own_making_is_made_again_alone_with_no_new_request() {
    let (app, judge) = (App::new(BAKERY), obedient());
    app.cases([("wait", json!({}))]);
    let report = app
        .run(&format!(
            "run --sessions 1 --repeats 8 --tool-timeout 2.5 --json {}",
            judge.flags()
        ))
        .exits(0)
        .json();
    assert_eq!(
        (tallies(&report), judge.asked().len()),
        ((json!([{"ok": 8}]), vec![]), 8)
    );
}

#[cfg(unix)]
#[test]
fn so_is_one_during_which_our_process_stood_still() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::time::Duration;

    let app = App::new(
        r#"<script>tool("take", async () => ((await fetch("/scone")).ok ? new Promise(() => {}) : "Second time"))</script>"#,
    );
    app.cases([("take", json!({}))]);
    let child = app
        .command("smoke --tool-timeout 3 --out out")
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    for _ in 0..6000 {
        if !app.received("/scone").is_empty() {
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::STOP).unwrap();
    std::thread::sleep(Duration::from_secs(4));
    kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(0);
    assert!(
        app.project
            .read("out/sweep.jsonl")
            .contains("webmcp-gauge itself was paused")
    );
}
