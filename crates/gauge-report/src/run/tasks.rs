//! The tasks of a run: their rate, what they took, and the paths that the model chose.

use std::collections::BTreeMap;

use gauge_stats::median;
use gauge_taxonomy::run::Run;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::TrialRecord;
use serde::Serialize;

use super::rates::Rate;
use super::tally::{CaseTally, Tally};
use super::{Report, quotable};
use crate::Document;
use crate::document::Cell;

const MOST_PATHS: usize = 3;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tasks<'a> {
    pub(super) overall: Rate,
    outcomes: BTreeMap<&'a str, u64>,
    /// Of the calls in one trial.
    median_steps: Option<f64>,
    /// Of one trial, in and out.
    median_tokens: Option<f64>,
    per_task: Vec<Task<'a>>,
}

#[derive(Serialize)]
struct Task<'a> {
    id: &'a str,
    text: &'a str,
    trials: u64,
    ok: u64,
    /// The commonest first.
    paths: Vec<Path<'a>>,
}

/// The trials of one task that called the same tools in the same order, and ended alike.
#[derive(Serialize)]
struct Path<'a> {
    calls: Vec<&'a str>,
    outcome: &'a str,
    trials: u64,
    /// That of the first of them. For a miss, it says where the path went astray.
    reason: String,
}

impl<'a> Tasks<'a> {
    pub(super) fn of(run: &Run, tally: &Tally<'a>) -> Option<Self> {
        let all = Some(tally.tasks()).filter(|group| !group.0.is_empty())?;
        let records = || all.measured().map(|(record, _)| record);
        let steps = records().map(|record| record.made().count() as f64);
        let asked_anew = records().filter(|record| !record.reuses_a_reply());
        let tokens = asked_anew.filter_map(|record| Some(record.usage.as_ref()?.total() as f64));
        Some(Self {
            overall: Rate::of(&all, TrialRecord::passes),
            outcomes: all.outcomes(),
            median_steps: median(&Vec::from_iter(steps)),
            median_tokens: median(&Vec::from_iter(tokens)),
            per_task: all.0.iter().map(|tally| Task::of(run, tally)).collect(),
        })
    }

    /// Such as "median calls 2, tokens 3100".
    pub(super) fn effort(&self) -> String {
        let tokens = self
            .median_tokens
            .map(|tokens| format!(", tokens {tokens:.0}"));
        let calls = self
            .median_steps
            .map(|steps| format!("median calls {steps}{}", tokens.unwrap_or_default()));
        calls.unwrap_or_default()
    }
}

impl<'a> Task<'a> {
    fn of(run: &Run, tally: &CaseTally<'a>) -> Self {
        let mut paths: Vec<Path> = Vec::new();
        for (record, verdict) in &tally.measured {
            let calls = Vec::from_iter(record.made().map(|made| &*made.call.tool));
            let outcome = verdict.outcome.name();
            match paths
                .iter_mut()
                .find(|path| path.calls == calls && path.outcome == outcome)
            {
                Some(path) => path.trials += 1,
                None => paths.push(Path {
                    calls,
                    outcome,
                    trials: 1,
                    reason: quotable(run, verdict),
                }),
            }
        }
        paths.sort_by_key(|path| std::cmp::Reverse(path.trials));
        Self {
            id: &tally.case.id,
            text: tally.case.utterance(),
            trials: tally.trials(),
            ok: tally.ok(),
            paths,
        }
    }
}

impl Report<'_> {
    pub(super) fn task_paths(&self, section: &mut Document) {
        let Some(tasks) = &self.tasks else { return };
        let all = vec![
            Cell::text("All tasks"),
            self.rate_cell(&tasks.overall),
            tasks.overall.fraction(),
            Cell::text(tasks.effort()),
        ];
        section.table(
            &["Tasks", "Rate and 95% interval", "Passed", "For each trial"],
            [all],
        );
        let mut worst_first = Vec::from_iter(&tasks.per_task);
        worst_first.sort_by(|a, b| (a.ok * b.trials.max(1)).cmp(&(b.ok * a.trials.max(1))));
        let mut rows = Vec::new();
        for task in worst_first {
            for path in task.paths.iter().take(MOST_PATHS) {
                let calls = if path.calls.is_empty() {
                    "no call".to_owned()
                } else {
                    path.calls.join(" → ")
                };
                rows.push(vec![
                    Cell::text(abbreviate(task.text, 200)),
                    Cell::number(path.trials),
                    Cell::name(path.outcome),
                    Cell::text(format!(
                        "{}: {}",
                        abbreviate(&calls, 400),
                        abbreviate(&path.reason, 500)
                    )),
                ]);
            }
        }
        section.table(
            &["Task", "Trials", "Outcome", "Path, and how it ended"],
            rows,
        );
    }
}
