//! No gate passes emptily.

use serde_json::json;

use crate::app::App;
use crate::small_site::{self, obedient, obey};
use crate::support::ScriptedJudge;

const RELEASED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/compat/1.0.0/sweep.jsonl"
);

#[test]
fn a_tool_that_worked_and_is_now_dead_is_a_regression() {
    let app = App::new("");
    app.cases([("brew", json!({})), ("menu", json!({}))]);
    for (run, brew) in [
        ("works", "tool('brew', () => 'Done');"),
        ("fails", "tool('brew', () => 'Failed to brew');"),
        ("gone", ""),
    ] {
        app.show(&format!(
            "<script>{brew} tool('menu', () => ['mint'], readOnly)</script>"
        ));
        app.run(&format!("smoke --settle-timeout 2 --out {run}"));
    }
    for head in ["fails", "gone"] {
        let compared = app
            .project
            .run(&format!("compare works {head} --tolerance 1 --json"))
            .exits(1)
            .json();
        assert_eq!(
            (&compared["verdict"], &compared["deadTools"]),
            (&json!("REGRESSION"), &json!(["brew"]))
        );
    }
    app.project.run("compare fails gone").exits(0);
    app.project.run("compare gone works").exits(0);
}

#[test]
fn a_finished_run_is_not_resumed_and_only_our_own_files_are_replaced() {
    let (project, judge) = (small_site::project(), obedient());
    let run = |flags: &str| {
        project.run(&format!(
            "run --manifest tools.json --suite suite.json --sessions 1 {} {flags}",
            judge.flags()
        ))
    };
    run("--out out").exits(0);
    let refusal = run("--out out").exits(2).mentions("--overwrite");
    assert!(!refusal.stderr.contains("--resume"), "{}", refusal.stderr);
    run("--out out --resume")
        .exits(2)
        .mentions("webmcp-gauge report out")
        .mentions("--overwrite");
    run("--out out --resume --repeats 2").exits(0);
    std::fs::remove_file(project.path("out/report.json")).unwrap();
    run("--out out --resume").exits(0);
    project.write("out/notes.txt", "mine");
    assert_eq!(
        run("--out out --overwrite --json").exits(0).json()["coverage"]["expectedTrials"],
        3
    );
    assert_eq!(
        (judge.asked().len(), project.read("out/notes.txt").as_str()),
        (9, "mine")
    );

    for name in ["junit.xml", "report.md", "badge.svg", "sweep.jsonl"] {
        project.write(&format!("{name}-dir/{name}"), "mine");
        run(&format!("--out {name}-dir --overwrite"))
            .exits(2)
            .mentions(name);
        assert_eq!(project.read(&format!("{name}-dir/{name}")), "mine");
    }
    project
        .write("theirs/compare.md", "mine")
        .write("theirs/lint.json", "{}");
    project
        .run("compare out out --out theirs")
        .exits(2)
        .mentions("compare.md");
    project
        .run("lint --manifest tools.json --out theirs")
        .exits(2)
        .mentions("lint.json");
    assert_eq!(judge.asked().len(), 9);
}

#[test]
fn the_verdict_names_tools_with_no_cases_and_unseen_controls_have_no_answer() {
    let (app, judge) = (
        App::new("<script>tool('brew', () => 'Done'); tool('refund', () => 'Done')</script>"),
        obedient(),
    );
    let suite = json!({"tools": [{"name": "brew", "utterances": ["brew {}"]}], "controls": ["Will it rain?"]});
    app.project.write("suite.json", suite);
    let run = |gates: &str| {
        app.run(&format!(
            "run --sessions 1 --settle-timeout 2 --max-false-positive-rate 0 {gates} {}",
            judge.flags()
        ))
    };
    assert_eq!(
        run("--json").exits(0).json()["gate"]["toolsWithoutCases"],
        json!(["refund"])
    );
    app.show("<p>Closed</p>");
    run("")
        .exits(2)
        .mentions("No model saw 1 trial of the controls");
    run("--fail-under 0.5").exits(1);
}

#[test]
fn a_run_whose_tools_were_edited_midway_has_no_answer_but_a_count_is_no_edit() {
    let described = |text: &str| {
        format!("<script>tool('brew', () => 'Done', {{ description: `{text}` }})</script>")
    };
    for (later, code) in [
        ("Brews tea. ${Date.now()} pots so far.", 0),
        ("Makes a hot drink. 1 pot so far.", 2),
    ] {
        let app = App::new(&described("Brews tea. 1 pot so far."));
        app.cases([("brew", json!({}))]);
        let (backend, later) = (app.backend.clone(), small_site::page(&described(later)));
        let judge = ScriptedJudge::new(move |asked| {
            *backend.page.lock().unwrap() = later.clone();
            obey(asked)
        });
        let run = format!("run --concurrency 1 --out out {}", judge.flags());
        let ran = app.run(&format!("{run} --sessions 2")).exits(code);
        assert_eq!(
            ran.stdout.contains("`brew` was edited during the run"),
            code == 2
        );
        app.run(&format!("{run} --sessions 3 --resume")).exits(code);
    }
}

#[test]
fn outcomes_of_two_classifiers_are_never_mixed() {
    let (project, judge) = (small_site::project(), obedient());
    let run = format!(
        "run --manifest tools.json --suite suite.json {}",
        judge.flags()
    );
    project.run(&format!("{run} --out new")).exits(0);
    project.write(
        "old/sweep.jsonl",
        std::fs::read_to_string(RELEASED).unwrap(),
    );
    project
        .run("compare old new")
        .exits(2)
        .mentions("run the base again");
    project
        .run("merge new old --out both")
        .exits(2)
        .mentions("version 1 of the classifier");
    project
        .run(&format!("{run} --out old --resume"))
        .exits(2)
        .mentions("version 1 of the classifier")
        .mentions("--overwrite");
}
