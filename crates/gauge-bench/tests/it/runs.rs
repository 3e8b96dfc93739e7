//! Runs made up for a test.

use gauge_taxonomy::run::*;
use gauge_taxonomy::trial::*;
use gauge_taxonomy::{Case, ExpectedCall, Manifest, Suite, Tool};

pub(crate) fn suite(tools: &[&str], utterances: usize, controls: usize) -> Suite {
    let asks = tools.iter().flat_map(|tool| {
        (0..utterances)
            .map(move |n| Case::new("", format!("ask {tool} {n}"), ExpectedCall::new(*tool)))
    });
    Suite::numbered(
        asks.chain((0..controls).map(|n| Case::control("", format!("chat {n}"))))
            .collect(),
    )
}

pub(crate) fn manifest(tools: &[(&str, &str)]) -> Manifest {
    Manifest::new(
        tools
            .iter()
            .map(|(name, description)| Tool::new(*name, *description))
            .collect(),
    )
}

pub(crate) fn plan(suite: &Suite, sessions: u32) -> Plan {
    Plan::new(suite, Selection::default(), sessions, 1).unwrap()
}

/// The position of a case among its tool's.
pub(crate) fn number(case: &Case) -> usize {
    case.utterance()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// `passes` is given the case, the tools that the judge sees, and the session.
pub(crate) fn sweep(
    suite: &Suite,
    plan: Plan,
    page: &Manifest,
    mut passes: impl FnMut(&Case, &Manifest, u32) -> bool,
) -> Run {
    let judge = JudgeStamp::new(JudgeKind::Model, "scripted");
    let mut run = Run::new(
        Header::new(
            Subject::default(),
            judge,
            Settings::default(),
            plan.clone(),
            suite.clone(),
        )
        .unwrap(),
    );
    let arms: Vec<_> = plan
        .arms
        .iter()
        .map(|arm| (&arm.name, arm.apply(page)))
        .collect();
    let (digest, mut unstored) = (page.digest(), Some(page.clone()));
    for key in plan.keys() {
        let case = suite.cases.iter().find(|case| case.id == key.case).unwrap();
        let shown = arms
            .iter()
            .find(|(name, _)| **name == key.arm)
            .unwrap()
            .1
            .shown();
        let verdict = match (case.tool(), passes(case, shown, key.session)) {
            (Some(_), true) => Verdict::new(Outcome::Ok, ""),
            (Some(_), false) => Verdict::new(Outcome::NotSelected, "it called nothing"),
            (None, true) => Verdict::new(Outcome::Declined, ""),
            (None, false) => Verdict::new(Outcome::FalsePositive, "it called a tool").by("a"),
        };
        let mut record = TrialRecord::new(key, case.tool(), Ok(verdict));
        record.manifest_digest = Some(digest.clone());
        record.manifest = unstored.take();
        record.started_at = "2026-01-01T00:00:00Z".to_owned();
        run.push(record);
    }
    run
}

pub(crate) fn once(suite: &Suite, mut passes: impl FnMut(&Case) -> bool) -> Run {
    sweep(
        suite,
        plan(suite, 1),
        &manifest(&[("a", "A"), ("b", "B")]),
        |case, _, _| passes(case),
    )
}

/// The same run with other records, or another header.
pub(crate) fn edited(
    run: &Run,
    header: impl FnOnce(&mut Header),
    mut edit: impl FnMut(&mut TrialRecord),
) -> Run {
    let mut copy = Run::new(run.header().clone());
    header(copy.header_mut());
    for mut record in run.attempts().iter().cloned() {
        record.manifest = run.manifest().cloned();
        edit(&mut record);
        copy.push(record);
    }
    copy
}
