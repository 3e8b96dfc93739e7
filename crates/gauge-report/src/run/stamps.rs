//! What a run was made with, and when.

use std::collections::{BTreeMap, BTreeSet};

use gauge_taxonomy::trial::{BrowserStamp, TrialRecord};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::Report;
use crate::words::counted;

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub(super) struct Timing {
    started_at: Option<String>,
    pub(super) finished_at: Option<String>,
    pub(super) elapsed_ms: Option<u64>,
}

impl Timing {
    pub(super) fn of<'a>(records: impl IntoIterator<Item = &'a TrialRecord>) -> Self {
        let span = |record: &TrialRecord| {
            let start: Timestamp = record.started_at.parse().ok()?;
            let length = SignedDuration::from_millis(record.elapsed_ms.try_into().ok()?);
            Some((start, start.checked_add(length).ok()?))
        };
        let whole = records
            .into_iter()
            .filter_map(span)
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        whole.map_or_else(Self::default, |(start, end)| Self {
            started_at: Some(start.to_string()),
            finished_at: Some(end.to_string()),
            elapsed_ms: end.duration_since(start).as_millis().try_into().ok(),
        })
    }
}

impl Report<'_> {
    fn browsers(&self) -> BTreeMap<(u32, &str), (&BrowserStamp, &str)> {
        let mut browsers = BTreeMap::new();
        for record in self.run.records() {
            if let Some(browser) = &record.browser {
                browsers
                    .entry((record.key.session, browser.build.as_str()))
                    .or_insert((browser, record.started_at.as_str()));
            }
        }
        browsers
    }

    pub(super) fn stamps(&self) -> Value {
        let header = self.run.header();
        let (suite, judge, plan) = (&header.suite, &header.judge, &header.plan);
        let replies = self.run.records().flat_map(|record| &record.steps);
        let answered_by: BTreeSet<_> = replies
            .filter_map(|step| step.reply.model.as_ref())
            .collect();
        let browsers = self.browsers().into_iter().map(|((session, _), (browser, started_at))| {
            json!({
                "session": session, "build": browser.build, "binary": browser.binary, "headless": browser.headless,
                "isolated": browser.isolated, "startedAt": started_at, "servedFrom": header.subject.served_from,
            })
        });
        json!({
            "utteranceSet": {
                "version": suite.version, "frozen": suite.frozen, "authoringModel": suite.author,
                "labelling": suite.labelling, "digest": suite.digest(),
            },
            "judge": {
                "kind": judge.kind, "model": judge.model, "requested": judge.model, "answeredBy": answered_by,
                "baseUrl": judge.base_url, "shape": judge.shape, "mode": judge.mode, "prompt": judge.prompt,
                "sampling": judge.sampling,
            },
            "harness": {
                "writtenBy": header.written_by, "sessions": plan.sessions, "repeatsPerSession": plan.repeats,
                "concurrency": header.settings.concurrency, "gapSeconds": header.settings.gap_seconds,
                "isolatedSessions": self.isolation_caveats().is_empty(), "execute": header.settings.execute,
                "maxSteps": header.settings.max_steps, "shard": plan.shard.map(|shard| shard.to_string()),
                "tools": plan.selection.tools, "noControls": plan.selection.no_controls,
                "skippedCases": plan.selection.skipped,
            },
            "browsers": browsers.collect::<Vec<_>>(),
        })
    }

    fn builds(&self) -> String {
        let builds: BTreeSet<_> = self
            .browsers()
            .into_keys()
            .map(|(_, build)| build)
            .collect();
        if builds.is_empty() {
            "no browser".to_owned()
        } else {
            Vec::from_iter(builds).join(", ")
        }
    }

    /// Judge, browser and suite in one line.
    pub(super) fn stamp_line(&self) -> String {
        let header = self.run.header();
        let suite = match &header.suite.version {
            Some(version) => version.clone(),
            None => header.suite.digest().chars().take(15).collect(),
        };
        let chooser = match self.metric {
            super::Metric::Smoke => "no judge".to_owned(),
            super::Metric::Agent => format!("agent {}", header.judge.model),
            _ => format!("judge {}", header.judge.model),
        };
        format!("{chooser} · {} · suite {suite}", self.builds())
    }

    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let header = self.run.header();
        let (suite, judge, plan) = (&header.suite, &header.judge, &header.plan);
        let joined = |parts: &[Option<String>]| {
            parts
                .iter()
                .flatten()
                .cloned()
                .collect::<Vec<_>>()
                .join(", ")
        };
        let timing = Timing::of(self.run.attempts());
        let facts = [
            (
                "Page",
                joined(&[
                    Some(header.subject.url.clone()),
                    header
                        .subject
                        .served_from
                        .as_ref()
                        .map(|folder| format!("served from {folder}")),
                ]),
            ),
            (
                "Judge",
                joined(&[
                    Some(judge.model.clone()),
                    judge.base_url.clone(),
                    judge.mode.as_ref().map(|mode| format!("mode {mode}")),
                ]),
            ),
            ("Browser", self.builds()),
            (
                "Suite",
                joined(&[
                    suite
                        .version
                        .as_ref()
                        .map(|version| format!("version {version}")),
                    Some(if suite.frozen { "frozen" } else { "not frozen" }.to_owned()),
                    suite
                        .author
                        .as_ref()
                        .map(|author| format!("written by {author}")),
                    suite.labelling.clone(),
                ]),
            ),
            (
                "Plan",
                [
                    counted(plan.cases.len(), "case"),
                    counted(plan.sessions, "session"),
                    counted(plan.repeats, "repeat"),
                ]
                .join(" × "),
            ),
            (
                "Time",
                joined(&[
                    timing.started_at,
                    timing
                        .elapsed_ms
                        .map(|elapsed| format!("{:.1} s", elapsed as f64 / 1000.0)),
                ]),
            ),
            ("Measured by", header.written_by.clone()),
        ];
        facts
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect()
    }
}
