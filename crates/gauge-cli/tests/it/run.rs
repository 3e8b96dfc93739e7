//! `run`, `session` and `trial`: gates, folders and resuming.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use crate::small_site::{self, able, endings, files, obedient, obey};
use crate::support::{ScriptedJudge, calls, says};

const FILES: &str = "--manifest tools.json --suite suite.json";

#[test]
fn a_manifest_measures_selection_with_no_browser() {
    let (project, judge) = (small_site::project(), obedient());
    let words = format!("run {FILES} {} --browser ./none --out out", judge.flags());
    project.run(&words).exits(0).mentions("brew");
    let report = project.json("out/report.json");
    assert_eq!(endings(&report), ["selected", "selected", "declined"]);
    assert_eq!(report["metric"], "selection");
    assert_eq!(report["coverage"]["measuredTrials"], 9);
    assert_eq!(judge.asked().len(), 9);
    assert!(project.read("out/badge.json").contains("selection"));
}

#[test]
fn each_gate_has_its_own_breach() {
    let judge = ScriptedJudge::new(|_| calls("menu", json!({})));
    let project = small_site::project();
    let gate = |gates: &str, code| {
        let words = format!("run {FILES} {} --sessions 1 --json {gates}", judge.flags());
        project.run(&words).exits(code).json()["gate"].take()
    };
    assert_eq!(gate("", 0)["status"], "pass");
    assert_eq!(gate("--fail-under 1 --tools menu", 0)["status"], "pass");
    assert_eq!(gate("--fail-under 0.5", 1)["breaches"][0]["tool"], "brew");
    let eager = gate("--max-false-positive-rate 0.5", 1);
    assert_eq!(eager["breaches"][0]["rate"], 1.0);
    let no_controls = gate("--max-false-positive-rate 0.5 --no-controls", 2);
    assert_eq!(no_controls["status"], "incomplete");
}

#[test]
fn the_embedded_judge_gates_only_when_it_is_asked_for() {
    let project = small_site::project();
    let words = format!("run {FILES} --fail-under 0.5 --json");
    project.run(&words).exits(2).mentions("--judge embedded");
    let asked_for = project.run(&format!("{words} --judge embedded"));
    assert_eq!(asked_for.exits(0).json()["metric"], "baseline");
}

#[test]
fn the_model_that_wrote_the_suite_cannot_judge_it() {
    let (project, judge) = (small_site::project(), obedient());
    for command in ["run", "session", "trial --tool menu"] {
        let url = &judge.base_url;
        project
            .run(&format!(
                "{command} {FILES} --judge Writer-5-2025-08-07 --base-url {url}"
            ))
            .exits(2)
            .mentions("openai/writer-5");
    }
    assert!(judge.asked().is_empty() && !project.path("artifacts").exists());
}

#[test]
fn a_used_folder_is_refused_and_left_as_it_was() {
    let (project, judge) = (small_site::project(), obedient());
    let words = format!("run {FILES} {} --sessions 1 --out out", judge.flags());
    project.run(&words).exits(0);
    let before = files(&project, "out");
    project.run(&words).exits(2).mentions("--overwrite");
    let other_judge = format!("{words} --resume --temperature 1");
    project.run(&other_judge).exits(2).mentions("judge");
    project.write("suite.json", "text,tool\nAnything?,menu\n");
    let other_suite = format!("{words} --resume");
    project.run(&other_suite).exits(2).mentions("suite");
    assert_eq!(files(&project, "out"), before);
    assert_eq!(judge.asked().len(), 3);
}

#[test]
fn resume_asks_only_for_what_is_missing() {
    let is_down = Arc::new(AtomicBool::new(true));
    let outage = is_down.clone();
    let judge = ScriptedJudge::new(move |asked| {
        match outage.load(Ordering::SeqCst) && asked.utterance() == "menu {}" {
            true => StatusCode::BAD_GATEWAY.into_response(),
            false => obey(asked),
        }
    });
    let project = small_site::project();
    let words = format!("run {FILES} {} --retries 0 --json", judge.flags());
    let first = project.run(&format!("{words} --sessions 2")).exits(2);
    assert_eq!(
        first.json()["coverage"]["missing"],
        json!(["1:1:menu-01", "2:1:menu-01"])
    );
    is_down.store(false, Ordering::SeqCst);
    let report = project.run(&format!("{words} --resume")).exits(0).json();
    assert_eq!(report["coverage"]["measuredTrials"], 6);
    assert_eq!(report["recoveredFailures"], 2);
    assert_eq!(judge.asked().len(), 6 + 2);
}

#[test]
fn a_cost_ceiling_stops_a_run_that_resume_finishes() {
    let (project, judge) = (small_site::project(), obedient());
    let words = format!(
        "run {FILES} {} --sessions 1 --concurrency 1 --max-requests 2 --json",
        judge.flags()
    );
    let stopped = project.run(&words).exits(2).json();
    assert_eq!(endings(&stopped), ["selected", "selected", "cost_ceiling"]);
    project.run(&format!("{words} --resume")).exits(0);
    assert_eq!(judge.asked().len(), 3);
}

#[test]
fn sessions_join_one_journal_and_apply_no_gate() {
    let (project, judge) = (small_site::project(), able(|_| says("No.")));
    let options = format!(
        "{FILES} {} --sessions 2 --fail-under 0.9 --out out",
        judge.flags()
    );
    for (session, missing) in [(1, 3), (2, 0)] {
        let words = format!("session --session {session} {options}");
        project.run(&words).exits(0);
        let report = project.json("out/report.json");
        assert_eq!(report["coverage"]["missingTrials"], missing);
    }
    let third = format!("session --session 3 {options}");
    project.run(&third).exits(2).mentions("--sessions");
    project.run("report out --fail-under 0.9").exits(1);
    // And once in each session, whether it can call at all.
    assert_eq!(judge.asked().len(), 6 + 2);
}

#[test]
fn a_trial_prints_its_evidence_and_exits_by_its_ending() {
    let (project, judge) = (small_site::project(), obedient());
    let live = format!("trial --serve site --suite suite.json {}", judge.flags());
    let passed = project.run(&format!("{live} --tool brew")).exits(0);
    assert_eq!(passed.json()["outcome"], "ok");
    passed.mentions("2 cups");
    let unknown = project.run(&format!("{live} --utterance brew-09"));
    unknown.exits(2).mentions("brew-01");

    let silent = ScriptedJudge::new(|_| says("No."));
    let failed = project.run(&format!("trial {FILES} {} --tool menu", silent.flags()));
    assert_eq!(failed.exits(1).json()["outcome"], "not_selected");
    let down = ScriptedJudge::new(|_| StatusCode::BAD_GATEWAY.into_response());
    let words = format!("trial {FILES} {} --tool menu --retries 0", down.flags());
    project.run(&words).exits(2).mentions("judge_unavailable");
    assert!(!project.path("artifacts").exists());
}
