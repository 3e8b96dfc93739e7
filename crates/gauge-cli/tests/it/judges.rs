//! Several judges in one run.

use crate::small_site::{self, able, obey};
use crate::support::says;

#[test]
fn each_judge_has_a_column_a_folder_and_a_verdict() {
    let judge = able(
        |asked| match (asked.body["model"].as_str(), asked.utterance()) {
            (Some("lab/shy"), "menu {}") => says("No."),
            _ => obey(asked),
        },
    );
    let project = small_site::project();
    let words = format!(
        "run --serve site --suite suite.json --sessions 1 --out out --fail-under 0.9 {} --judge lab/shy",
        judge.flags()
    );
    let ran = project
        .run(&words)
        .exits(1)
        .mentions("lab-shy against scripted");
    let menu = ran
        .stdout
        .lines()
        .find(|line| line.starts_with("menu"))
        .unwrap();
    assert!(menu.contains("100%") && menu.contains(" 0%"), "{menu}");

    let report = project.json("out/report.json");
    let [first, second] = [0, 1].map(|index| &report["judges"][index]);
    assert_eq!([&first["gate"]["code"], &second["gate"]["code"]], [0, 1]);
    assert_eq!(second["cost"]["requests"], 3);
    assert_eq!(
        second["differences"]["overall"]["difference"], -0.5,
        "{second}"
    );
    assert!(project.read("out/report.html").contains("lab-shy"));

    project.run("compare out/scripted out/scripted").exits(0);
    project
        .run("compare out out")
        .exits(2)
        .mentions("out/lab-shy");
    project
        .run(&words.replace("lab/shy", "other"))
        .exits(2)
        .mentions("--overwrite");
    project.run("report out --fail-under 0").exits(0);
    project
        .run(&format!("{words} --resume"))
        .exits(2)
        .mentions("is complete");
    project
        .run(&format!("{words} --overwrite --judge scripted"))
        .exits(2)
        .mentions("twice");
    assert_eq!(judge.asked().len(), 6);

    let others = words.replace("lab/shy", "other");
    project.run(&format!("{others} --overwrite")).exits(0);
    assert!(!project.path("out/lab-shy").exists() && project.path("out/other").exists());
    project.run("report out --fail-under 0.9").exits(0);
    project
        .run(&format!("{others} --resume"))
        .exits(2)
        .mentions("is complete");
}

#[test]
fn a_judge_with_a_bad_key_leaves_the_other_to_finish() {
    let judge = able(|asked| match asked.body["model"].as_str() {
        Some("lab/locked") => {
            axum::response::IntoResponse::into_response(axum::http::StatusCode::UNAUTHORIZED)
        }
        _ => obey(asked),
    });
    let project = small_site::project();
    let words = format!(
        "run --serve site --suite suite.json --sessions 2 --concurrency 1 --out out --judge lab/locked {}",
        judge.flags()
    );
    project.run(&words).exits(2).mentions("401");
    assert_eq!(
        project.json("out/scripted/report.json")["coverage"]["missingTrials"],
        0
    );
}

#[test]
fn a_wait_for_a_rate_limit_is_told() {
    let judge = able(|_| {
        axum::response::IntoResponse::into_response(axum::http::StatusCode::TOO_MANY_REQUESTS)
    });
    let words = format!(
        "run --serve site --suite suite.json --sessions 1 --retries 1 {}",
        judge.flags()
    );
    small_site::project()
        .run(&words)
        .exits(2)
        .mentions("for the provider's rate limit");
}
