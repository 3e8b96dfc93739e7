//! `doctor` and `probe`.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::client::{self, cases};
use crate::support::{Project, ScriptedJudge, calls, says};

fn answer<'a>(answers: &'a Value, id: &str) -> &'a Value {
    let found = answers
        .as_array()
        .unwrap()
        .iter()
        .find(|answer| answer["id"] == id);
    found.unwrap_or_else(|| panic!("no {id} in {answers}"))
}

fn faults(doctor: &Value) -> Vec<&str> {
    let checks = doctor["checks"].as_array().unwrap().iter();
    let faults = checks.filter(|check| check["required"] == true && check["verdict"] == "no");
    faults
        .inspect(|check| assert!(check["fix"].is_string(), "{check}"))
        .map(|check| check["id"].as_str().unwrap())
        .collect()
}

fn able_judge() -> ScriptedJudge {
    ScriptedJudge::new(|_| calls("get_weather", json!({"city": "Oslo"})))
}

#[test]
fn doctor_passes_a_healthy_set_up() {
    let judge = able_judge();
    let ran = Project::new().run(&format!("doctor {}", judge.flags()));
    ran.exits(0)
        .mentions(r#"get_weather({"city":"Oslo"})"#)
        .mentions("Ready to measure");
}

#[test]
fn doctor_names_a_missing_browser_and_still_checks_the_judge() {
    let judge = able_judge();
    let words = format!("doctor --browser ./no-such-browser {}", judge.flags());
    let doctor = Project::new()
        .run(&format!("{words} --json"))
        .exits(1)
        .json();
    assert_eq!(faults(&doctor), ["browser/found"]);
    assert_eq!(answer(&doctor["checks"], "judge/calls")["verdict"], "yes");
    let ran = Project::new().run(&words).exits(1).mentions("Fix: install");
    assert!(!ran.stdout.contains("Ready"));
}

#[tokio::test(flavor = "multi_thread")]
async fn doctor_gives_the_flag_for_a_browser_with_webmcp_off() {
    let (judge, browser) = (
        tokio::task::spawn_blocking(able_judge).await.unwrap(),
        client::launch(false).await,
    );
    let words = format!(
        "doctor --cdp-url {} {}",
        browser.websocket_url(),
        judge.flags()
    );
    Project::new()
        .run(&words)
        .exits(1)
        .mentions("Does it have WebMCP? No")
        .mentions("--enable-features=WebMCP");
}

#[test]
fn doctor_tells_a_judge_that_is_down_from_one_that_calls_nothing() {
    let down = ScriptedJudge::new(|_| StatusCode::SERVICE_UNAVAILABLE.into_response());
    let mute = ScriptedJudge::new(|_| says("Sunny, I expect."));
    for (judge, fault) in [(down, "judge/answers"), (mute, "judge/calls")] {
        let words = format!("doctor --json --retries 0 {}", judge.flags());
        assert_eq!(faults(&Project::new().run(&words).exits(1).json()), [fault]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_matrix_has_a_column_for_each_browser() {
    let (project, browser) = (Project::new(), client::launch(true).await);
    let words = format!(
        "probe matrix --feature-off --cdp-url {} --out matrix",
        browser.websocket_url()
    );
    let ran = project.run(&words).exits(0).mentions("WebMCP off");
    let row = |question: &str| {
        let line = ran
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix(question))
            .unwrap();
        line.split("  ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
            .collect::<Vec<_>>()
    };
    assert_eq!(row("question")[2], "3 attached");
    assert_eq!(row("Does it have WebMCP?"), ["yes", "no", "yes"]);
    assert_eq!(
        row("May a name hold a space?"),
        ["no", "could not measure", "no"]
    );
    assert_eq!(
        row("Does a call through the page's API work?"),
        ["yes", "could not measure", "yes"]
    );
    assert_eq!(
        project.json("matrix/matrix.json")["browsers"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert!(
        project
            .read("matrix/matrix.html")
            .contains("May a name hold a dot?")
    );
}

#[test]
fn a_browser_that_does_not_start_leaves_the_matrix_incomplete() {
    Project::new()
        .run("probe matrix --browser ./no-such-browser")
        .exits(2)
        .mentions("no-such-browser");
}

#[test]
fn the_budget_search_floods_only_its_own_page() {
    let project = Project::new();
    let found = project
        .run("probe budget --max-tools 20 --json")
        .exits(0)
        .json();
    assert_eq!(found["budget"]["largest"], 20);
    project.write("site/index.html", client::PAGE);
    project
        .run("probe budget --serve site")
        .exits(2)
        .mentions("built-in page");
}

fn experiment(annotations: Value) -> Project {
    let project = Project::new();
    let tool =
        json!({"name": "list_teas", "description": "Lists the teas.", "annotations": annotations});
    let texts: Vec<_> = (1..=12)
        .map(|number| format!("What is on shelf {number}?"))
        .collect();
    let utterances = cases(&Vec::from_iter(texts.iter().map(String::as_str)));
    project.write("tools.json", json!([tool]));
    project.write(
        "suite.json",
        json!({"tools": [{"name": "list_teas", "utterances": utterances}]}),
    );
    project
}

const EXPERIMENT: &str =
    "--manifest tools.json --suite suite.json --sessions 1 --concurrency 1 --out probe";

fn rates(project: &Project) -> Vec<[f64; 2]> {
    let rate = |arm: &Value| {
        ["base", "head"].map(|side| {
            arm["overall"][side]
                .as_f64()
                .unwrap_or_else(|| panic!("{arm}"))
        })
    };
    project.json("probe/ablation.json")["arms"]
        .as_array()
        .unwrap()
        .iter()
        .map(rate)
        .collect()
}

#[test]
fn with_a_suite_the_budget_is_a_curve() {
    let project = experiment(json!({}));
    let judge = ScriptedJudge::new(|asked| match asked.tools().len() {
        ..10 => calls("list_teas", json!({})),
        _ => says("Too many."),
    });
    let words = format!("probe budget --fillers 4,16 {EXPERIMENT} {}", judge.flags());
    project
        .run(&words)
        .exits(0)
        .mentions("REGRESSION")
        .mentions("█");
    assert_eq!(rates(&project), [[1.0, 1.0], [1.0, 0.0]]);
    let sizes = std::collections::BTreeSet::from_iter(
        judge.asked().iter().map(|asked| asked.tools().len()),
    );
    assert_eq!(Vec::from_iter(sizes), [1, 5, 17]);
}

#[test]
fn annotations_are_tried_with_and_without_and_interleaved() {
    let project = experiment(json!({"readOnlyHint": true}));
    let is_hinted = |asked: &crate::support::Asked| {
        asked.body["tools"]
            .to_string()
            .to_lowercase()
            .contains("read")
    };
    let judge = ScriptedJudge::new(move |asked| match is_hinted(asked) {
        true => calls("list_teas", json!({})),
        false => says("That may not be safe."),
    });
    let words = format!("probe annotations {EXPERIMENT} {}", judge.flags());
    project.run(&words).exits(0).mentions("REGRESSION");
    assert_eq!(rates(&project), [[1.0, 0.0]]);
    for pair in judge.asked().chunks(2) {
        assert_eq!(pair[0].utterance(), pair[1].utterance());
        assert_ne!(is_hinted(&pair[0]), is_hinted(&pair[1]));
    }
    experiment(json!({}))
        .run(&words)
        .exits(2)
        .mentions("none to take away");
}
