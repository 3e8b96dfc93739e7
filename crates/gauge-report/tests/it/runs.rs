//! Runs made up for a test.

use gauge_report::Report;
use gauge_taxonomy::run::*;
use gauge_taxonomy::trial::*;
use gauge_taxonomy::{Case, ExpectedCall, Suite};
use serde_json::Value;

/// Each case as its tool (empty for a control) and one letter for each trial, two to a session:
/// `o` passes, `s` is selected, `w` calls `rival`, `n` calls nothing, `?` is not measured, `e` is a slip.
pub(crate) fn run(cases: &[(&str, &str)], settle: impl FnOnce(&mut Header)) -> Run {
    let case = |(number, (tool, _)): (usize, &(&str, &str))| {
        let text = format!("utterance {number}");
        let mut case = if tool.is_empty() {
            Case::control("", text)
        } else {
            Case::new("", text, ExpectedCall::new(*tool))
        };
        case.tag = Some(
            if tool.is_empty() {
                "injection"
            } else {
                "plain"
            }
            .to_owned(),
        );
        case
    };
    let suite = Suite::numbered(cases.iter().enumerate().map(case).collect());
    let trials = cases[0].1.len() as u32;
    let plan = Plan::new(
        &suite,
        Selection::default(),
        trials.div_ceil(2),
        trials.min(2),
    )
    .unwrap();
    let mut subject = Subject::default();
    (subject.name, subject.url) = ("Shop".to_owned(), "http://localhost/".to_owned());
    let mut header = Header::new(
        subject,
        JudgeStamp::new(JudgeKind::Model, "scripted"),
        Settings::default(),
        plan,
        suite,
    )
    .unwrap();
    settle(&mut header);
    let mut run = Run::new(header.clone());
    for key in header.plan.keys() {
        let place = header
            .suite
            .cases
            .iter()
            .position(|case| case.id == key.case)
            .unwrap();
        let tool = header.suite.cases[place].tool();
        let ending = match (
            cases[place].1.as_bytes()[(key.session * 2 + key.repeat - 3) as usize],
            tool,
        ) {
            (b'o', Some(_)) => Ok(Verdict::new(Outcome::Ok, "")),
            (b'o', None) => Ok(Verdict::new(Outcome::Declined, "")),
            (b's', _) => Ok(Verdict::new(Outcome::Selected, "")),
            (b'w', Some(_)) => Ok(Verdict::new(Outcome::WrongTool, "it called rival").by("rival")),
            (b'w', None) => Ok(Verdict::new(Outcome::FalsePositive, "it called rival").by("rival")),
            (b'n', _) => Ok(Verdict::new(Outcome::NotSelected, "it called nothing")),
            (b'e', _) => Err(Unmeasured::new(Cause::JudgeEmpty, "it said nothing")),
            (b'?', _) => Err(Unmeasured::new(
                Cause::JudgeUnavailable,
                "the judge is down",
            )),
            _ => Ok(Verdict::new(
                Outcome::Unknown("from_the_future".to_owned()),
                "",
            )),
        };
        run.push(TrialRecord::new(key, tool, ending));
    }
    run
}

pub(crate) fn file(run: &Run, name: &str) -> String {
    Report::new(run)
        .files()
        .find(|(file, _)| *file == name)
        .unwrap()
        .1
}

pub(crate) fn json(run: &Run, name: &str) -> Value {
    serde_json::from_str(&file(run, name)).unwrap()
}
