//! The scripts of the GitHub Action, run as a runner would.

mod install;
mod pull_request;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Project, Ran, ScriptedJudge, TWIN, calls, says};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Each path among the outputs is checked to exist.
fn step(project: &Project, inputs: &[(&str, &str)]) -> (Ran, HashMap<String, String>, String) {
    project.write("outputs", "").write("summary", "");
    let programs = Path::new(env!("CARGO_BIN_EXE_webmcp-gauge"))
        .parent()
        .unwrap();
    let mut bash = Command::new("bash");
    bash.arg(format!("{REPOSITORY}/.github/measure.sh"))
        .current_dir(project.path(""));
    bash.env(
        "PATH",
        format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
    );
    project.isolate(&mut bash);
    bash.env("GITHUB_OUTPUT", "outputs")
        .env("RUNNER_TEMP", project.path(""))
        .env("GITHUB_STEP_SUMMARY", "summary");
    let action = std::fs::read_to_string(format!("{REPOSITORY}/action.yml")).unwrap();
    for (name, value) in inputs {
        let variable = format!("INPUT_{}", name.to_uppercase().replace('-', "_"));
        assert!(
            action.contains(&format!("{variable}: ${{{{ inputs.{name} ")),
            "action.yml does not pass {name} on"
        );
        bash.env(variable, value);
    }
    let ran = Ran::of(&mut bash);
    let pair = |line: &str| {
        line.split_once('=')
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .unwrap()
    };
    let outputs: HashMap<_, _> = project.read("outputs").lines().map(pair).collect();
    for name in ["report", "badge", "sarif", "comparison"] {
        assert!(
            outputs
                .get(name)
                .is_none_or(|path| project.path(path).is_file()),
            "{name} dangles"
        );
    }
    (ran, outputs, project.read("summary"))
}

#[test]
fn lint_findings_read_differently_from_a_page_that_could_not_be_measured() {
    let project = Project::new();
    let lint = |url| step(&project, &[("serve", TWIN), ("url", url)]);
    let (ran, outputs, summary) = lint("index.html?variant=degraded");
    ran.exits(1)
        .mentions("::error file=")
        .mentions("title=Lint findings");
    assert_eq!(
        (&*outputs["status"], &*outputs["report"]),
        ("findings", "webmcp-gauge-out/lint.json")
    );
    assert!(summary.contains("\n    error["), "{summary}");

    let (ran, outputs, summary) = lint("$(touch ran).html");
    ran.exits(2).mentions("title=Could not measure");
    assert_eq!(
        (&*outputs["status"], outputs.get("report")),
        ("not-measured", None)
    );
    assert!(summary.contains("no verdict on the page") && !project.path("ran").exists());
}

#[test]
fn smoke_passes_on_the_twin() {
    let project = Project::new();
    project.write(
        "suite.csv",
        "text,tool\nWhat is in here?,describe_dataset\n",
    );
    let (ran, outputs, summary) = step(
        &project,
        &[
            ("mode", "smoke"),
            ("serve", TWIN),
            ("url", "index.html?variant=clean"),
            ("suite", "suite.csv"),
            ("judge", "unused"),
        ],
    );
    ran.exits(0);
    assert!(
        outputs["status"] == "pass"
            && outputs.contains_key("badge")
            && summary.contains("smoke pass rate 100%"),
        "{summary}"
    );
}

#[test]
fn check_gives_its_findings_to_the_summary_to_sarif_and_to_junit() {
    let project = Project::new();
    project.write(
        "site/index.html",
        "<script>for (const name of ['pay', 'no spaces']) document.modelContext.registerTool({ name, description: name, execute: () => 'paid' }).catch(() => {})</script>",
    );
    let inputs = [
        ("mode", "check"),
        ("serve", "site"),
        ("max-pages", "1"),
        ("start", ""),
    ];
    let (ran, outputs, summary) = step(&project, &inputs);
    ran.exits(1);
    assert_eq!(outputs["status"], "breach");
    for text in [
        summary,
        project.read(&outputs["sarif"]),
        project.read("webmcp-gauge-out/junit.xml"),
    ] {
        assert!(text.contains("Invalid tool name"), "{text}");
    }
}

/// A suite of 20 cases for one tool, and a judge that calls it only when it is described as "Clear".
fn booking() -> (Project, ScriptedJudge) {
    let judge = crate::small_site::able(|asked| match asked.tools()[0].1 {
        "Clear" => calls("book", json!({})),
        _ => says("No."),
    });
    let project = Project::new();
    let cases = String::from_iter((0..20).map(|number| format!("Table {number},book\n")));
    project.write("suite.csv", format!("text,tool\n{cases}"));
    (project, judge)
}

fn measure_booking(
    project: &Project,
    judge: &ScriptedJudge,
    description: &str,
    more: &[(&str, &str)],
) -> (Ran, HashMap<String, String>, String) {
    project.write(
        "tools.json",
        json!([{"name": "book", "description": description}]),
    );
    let inputs = [
        ("mode", "run"),
        ("manifest", "tools.json"),
        ("suite", "suite.csv"),
        ("judge", "scripted"),
        ("base-url", &judge.base_url),
        ("sessions", "1"),
    ];
    step(project, &[&inputs[..], more].concat())
}

#[test]
fn a_run_tells_a_breach_from_a_regression_and_from_a_missing_baseline() {
    let (project, judge) = booking();
    let status = |description: &str, out: &str, more: (&str, &str)| {
        let (ran, outputs, summary) =
            measure_booking(&project, &judge, description, &[("out", out), more]);
        assert_eq!(outputs["exit-code"], ran.code.unwrap().to_string());
        (outputs["status"].clone(), summary.contains("REGRESSION"))
    };
    assert_eq!(
        status("Clear", "base", ("fail-under", "0.9")),
        ("pass".to_owned(), false)
    );
    assert_eq!(
        status("Vague", "low", ("fail-under", "0.9")),
        ("breach".to_owned(), false)
    );
    assert_eq!(
        status("Vague", "worse", ("baseline", "base")),
        ("regression".to_owned(), true)
    );
    assert_eq!(
        status("Vague", "lost", ("baseline", "nowhere")),
        ("not-measured".to_owned(), false)
    );
}

#[test]
fn a_run_that_stopped_at_its_breach_is_marked_as_no_baseline() {
    let (project, judge) = booking();
    project.write(
        "webmcp-gauge.toml",
        "[run]\nfail-fast = true\nconcurrency = 1",
    );
    for (description, partial) in [("Vague", Some("true")), ("Clear", None)] {
        let more = [("out", description), ("fail-under", "0.9")];
        let (_, outputs, _) = measure_booking(&project, &judge, description, &more);
        assert_eq!(outputs.get("partial").map(String::as_str), partial);
    }
}

#[test]
fn a_baseline_by_another_judge_does_not_stop_the_run() {
    let (project, judge) = (
        Project::new(),
        crate::small_site::able(|_| calls("book", json!({}))),
    );
    project
        .write("suite.csv", "text,tool\nA table,book\n")
        .write(
            "tools.json",
            json!([{"name": "book", "description": "Books."}]),
        );
    project
        .run(&format!(
            "run --manifest tools.json --suite suite.csv --out base {}",
            judge.flags()
        ))
        .exits(0);
    let inputs = [
        ("mode", "run"),
        ("manifest", "tools.json"),
        ("suite", "suite.csv"),
        ("judge", "another"),
        ("base-url", &judge.base_url),
        ("baseline", "base"),
    ];
    let (ran, outputs, _) = step(&project, &inputs);
    ran.mentions("::warning title=No replies reused");
    assert_eq!(project.json(&outputs["report"])["gate"]["status"], "pass");
}
