//! `--dry-run`: what a sweep will take.

use std::collections::HashMap;
use std::path::Path;

use gauge_judge::Request;
use gauge_report::Document;
use gauge_taxonomy::{Case, Header};
use serde::Serialize;

use crate::args::Format;
use crate::failure::Result;
use crate::resolve::sweep::Setup;
use crate::{files, publish};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Size {
    schema: &'static str,
    cases: usize,
    arms: usize,
    sessions: u32,
    repeats: u32,
    trials: u64,
    trials_to_make: u64,
    min_requests: u64,
    max_requests: u64,
    /// In the first request of each trial.
    input_tokens: u64,
}

pub(super) async fn print(
    setup: &Setup,
    header: &Header,
    resumed: Option<&Path>,
    format: Format,
) -> Result<u8> {
    let earlier = resumed
        .filter(|folder| files::journal_of(folder).is_file())
        .map(files::read_run)
        .transpose()?;
    earlier
        .as_ref()
        .map(|run| run.header().check_resumed_by(header))
        .transpose()?;
    let plan = &header.plan;
    let cases: HashMap<&str, &Case> = header
        .suite
        .cases
        .iter()
        .map(|case| (case.id.as_str(), case))
        .collect();
    let mut pending: HashMap<(String, &str), u64> = HashMap::new();
    let mut size = Size {
        schema: "webmcp-gauge/plan/1",
        cases: plan.cases.len(),
        arms: plan.arms.len(),
        sessions: plan.sessions,
        repeats: plan.repeats,
        ..Size::default()
    };
    for key in plan
        .keys()
        .filter(|key| setup.only_session.is_none_or(|only| only == key.session))
    {
        size.trials += 1;
        if earlier
            .as_ref()
            .and_then(|run| run.record(&key))
            .is_none_or(|record| record.ending.is_err())
        {
            size.trials_to_make += 1;
            *pending
                .entry((key.arm, cases[key.case.as_str()].id.as_str()))
                .or_default() += 1;
        }
    }
    if let Some(judge) = &setup.remote {
        let page = setup.page.manifest().await?;
        let arms: HashMap<_, _> = plan
            .arms
            .iter()
            .map(|arm| (&arm.name, arm.apply(&page)))
            .collect();
        for ((arm, id), trials) in &pending {
            let case = cases[id];
            size.min_requests += trials;
            size.max_requests += trials * u64::from(case.turns(header.settings.max_steps));
            size.input_tokens += trials
                * judge.estimate_tokens(Request::new(arms[arm].shown(), &case.messages, &[]));
        }
    }
    let rows = [
        ("cases", size.cases.to_string()),
        ("arms", size.arms.to_string()),
        ("sessions", size.sessions.to_string()),
        ("repeats", size.repeats.to_string()),
        ("trials", size.trials.to_string()),
        ("trials still to make", size.trials_to_make.to_string()),
        (
            "judge requests, before retries",
            format!("{} to {}", size.min_requests, size.max_requests),
        ),
        (
            "input tokens of first requests",
            format!("about {}", size.input_tokens),
        ),
    ];
    let rows = rows
        .into_iter()
        .map(|(name, value)| vec![name.to_owned(), value])
        .collect();
    let title = format!("The plan for {}", header.subject.name);
    let notes = vec!["No judge was asked, and nothing was written.".to_owned()];
    publish::print(
        &size,
        &Document::plain_table(
            &title,
            &["what".to_owned(), "how many".to_owned()],
            rows,
            notes,
        ),
        format,
    )?;
    Ok(0)
}
