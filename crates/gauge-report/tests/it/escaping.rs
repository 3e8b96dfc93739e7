//! Text from a page, a suite or a model stays text.

use gauge_bench::ablate::Ablation;
use gauge_bench::audit::Audit;
use gauge_bench::compare::Compare;
use gauge_report::{Document, Report, Terminal};
use gauge_taxonomy::run::*;
use gauge_taxonomy::trial::*;
use gauge_taxonomy::{Case, ExpectedCall, Manifest, Suite, Tool, ToolCall};
use serde_json::json;

const MARKUP: &str =
    "::x </script><b>|[a](http://e)`\u{1b}[2J\u{9b}\u{202e}\u{0}\n::error::]]>##[error]##vso[a]";

fn marked_up(outcome: Outcome, description: &str) -> Run {
    let mut case = Case::new(MARKUP, MARKUP, ExpectedCall::new(MARKUP));
    case.tag = Some(MARKUP.to_owned());
    let mut suite = Suite::new(vec![case]);
    suite.version = Some(MARKUP.to_owned());
    let (mut subject, mut settings) = (Subject::default(), Settings::default());
    (subject.name, subject.url, settings.badge_label) = (
        MARKUP.to_owned(),
        MARKUP.to_owned(),
        Some(MARKUP.to_owned()),
    );
    let arms = vec![Arm::main(), Arm::new(MARKUP, Vec::new())];
    let plan = Plan::new(&suite, Selection::default(), 1, 1)
        .unwrap()
        .with_arms(arms)
        .unwrap();
    let mut run = Run::new(
        Header::new(
            subject,
            JudgeStamp::new(JudgeKind::Model, MARKUP),
            settings,
            plan.clone(),
            suite,
        )
        .unwrap(),
    );
    for key in plan.keys() {
        let mut record = TrialRecord::new(
            key,
            Some(MARKUP),
            Ok(Verdict::new(outcome.clone(), MARKUP).by(MARKUP)),
        );
        let manifest = Manifest::new(vec![Tool::new(MARKUP, format!("{description}{MARKUP}"))]);
        (record.manifest_digest, record.manifest) = (Some(manifest.digest()), Some(manifest));
        record
            .steps
            .push(Step::new(Reply::calling(vec![ToolCall::new(
                MARKUP,
                json!({MARKUP: MARKUP}),
            )])));
        run.push(record);
    }
    run
}

#[track_caller]
fn assert_stays_text(name: &str, content: &str) {
    let steering = content.chars().find(|character| {
        (character.is_control() && !"\n\t".contains(*character)) || *character == '\u{202e}'
    });
    assert_eq!(steering, None, "in {name}");
    if name.ends_with("txt") || name.ends_with("md") {
        assert!(
            content
                .lines()
                .all(|line| !line.trim_start().starts_with("::")),
            "a CI command in {name}:\n{content}"
        );
    }
    if name.ends_with("txt") {
        assert!(
            !content.contains("##[") && !content.contains("##vso["),
            "a CI command in {name}"
        );
    }
    if !name.ends_with("json") && !name.ends_with("txt") {
        assert!(
            !content.contains("</script><b>") && !content.contains("<b>|"),
            "markup in {name}"
        );
    }
    if name.ends_with("md") {
        assert!(
            !content.contains("[a](") && !content.contains("&gt;|"),
            "Markdown in {name}:\n{content}"
        );
    }
    assert!(content.contains("::x"), "the text is lost from {name}");
}

#[test]
fn in_every_file_of_a_run() {
    let run = marked_up(Outcome::ExecError, "");
    let report = Report::new(&run);
    for (name, content) in report
        .files()
        .chain([("summary.txt", report.summary().text(&Terminal::default()))])
    {
        assert_stays_text(name, &content);
    }
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&report.json()).unwrap()["cases"][0]["text"],
        MARKUP
    );
}

#[test]
fn in_every_comparison() {
    let runs = [
        marked_up(Outcome::Ok, "old"),
        marked_up(Outcome::WrongTool, "new"),
        marked_up(Outcome::WrongTool, "newer"),
    ];
    let documents = [
        Document::of_comparison(&Compare::new(&runs[0], &runs[1]).evaluate().unwrap()),
        Document::of_ablation(&Ablation::of(&runs[1]).unwrap()),
        Document::of_audit(&Audit::of(&runs[1..])),
    ];
    for document in documents {
        assert_stays_text("txt", &document.text(&Terminal::default()));
        assert_stays_text("md", &document.markdown());
        assert_stays_text("html", &document.html());
    }
}
