//! `report.json`.

use std::collections::BTreeMap;

use gauge_taxonomy::run::TrialKey;
use gauge_taxonomy::trial::TrialRecord;
use serde::Serialize;
use serde_json::{Value, json};

use super::fixes::Fix;
use super::gate::Gate;
use super::rates::{Controls, Effort, Invocation};
use super::reuse::Reuse;
use super::stamps::Timing;
use super::tally::{CaseTally, Group};
use super::{Metric, Report};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportFile<'r, 'a> {
    schema: &'static str,
    /// When the last trial ended, so that rendering again changes nothing.
    generated_at: Option<String>,
    metric: Metric,
    subject: Value,
    gate: &'r Gate,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'r [gauge_lint::Finding]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<Value>,
    coverage: Value,
    stamps: Value,
    invocation: &'r Invocation<'a>,
    controls: &'r Option<Controls<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks: &'r Option<super::Tasks<'a>>,
    fixes: Vec<Fix<'a>>,
    cases: Vec<CaseRow<'a>>,
    caveats: Vec<String>,
    isolation_caveats: Vec<String>,
    harness_failures: Vec<Failure<'a>>,
    recovered_failures: usize,
    session_results: Vec<Value>,
    cost: Effort,
    reuse: Option<Reuse<'a>>,
    timing: Timing,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CaseRow<'a> {
    id: &'a str,
    expected_tool: Option<&'a str>,
    tag: Option<&'a str>,
    text: &'a str,
    trials: u64,
    ok: u64,
    outcomes: BTreeMap<&'a str, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Failure<'a> {
    session: u32,
    repeat: u32,
    utterance_id: &'a str,
    kind: &'a str,
    error: String,
}

impl<'a> CaseRow<'a> {
    fn of(tally: &CaseTally<'a>) -> Self {
        Self {
            id: &tally.case.id,
            expected_tool: tally.case.tool(),
            tag: tally.case.tag.as_deref(),
            text: tally.case.utterance(),
            trials: tally.trials(),
            ok: tally.ok(),
            outcomes: Group(vec![tally]).outcomes(),
        }
    }
}

impl<'a> Failure<'a> {
    fn of(report: &Report, record: &'a TrialRecord) -> Option<Self> {
        let failure = record.ending.as_ref().err()?;
        Some(Self {
            session: record.key.session,
            repeat: record.key.repeat,
            utterance_id: &record.key.case,
            kind: failure.kind.name(),
            error: report.explained(failure, usize::MAX),
        })
    }
}

impl Report<'_> {
    /// The text of `report.json`.
    pub fn json(&self) -> String {
        let (run, timing) = (self.run, Timing::of(self.run.attempts()));
        let (subject, coverage) = (&run.header().subject, run.coverage());
        let failed = run
            .attempts()
            .iter()
            .filter(|record| record.ending.is_err());
        let recovered: std::collections::HashSet<_> = failed
            .map(|record| &record.key)
            .filter(|key| run.record(key).is_some_and(|record| record.ending.is_ok()))
            .collect();
        crate::words::pretty_json(&ReportFile {
            schema: "webmcp-gauge/report/4",
            generated_at: timing.finished_at.clone(),
            metric: self.metric,
            subject: json!({"name": subject.name, "url": subject.url, "servedFrom": subject.served_from}),
            gate: &self.gate,
            findings: self.site().map(|_| self.findings()),
            site: self.site_json(),
            coverage: json!({
                "expectedTrials": coverage.expected,
                "measuredTrials": coverage.measured,
                "missingTrials": coverage.missing(),
                "slips": coverage.slips,
                "missing": coverage.first_missing.iter().map(TrialKey::id).collect::<Vec<_>>(),
            }),
            stamps: self.stamps(),
            invocation: &self.invocation,
            controls: &self.controls,
            tasks: &self.tasks,
            fixes: self.fixes(),
            cases: self.tally.cases.iter().map(CaseRow::of).collect(),
            caveats: self.caveats(),
            isolation_caveats: self.isolation_caveats(),
            harness_failures: run
                .records()
                .filter_map(|record| Failure::of(self, record))
                .collect(),
            recovered_failures: recovered.len(),
            session_results: self.session_results(),
            cost: Effort::of(&Group(self.tally.cases.iter().collect())),
            reuse: Reuse::of(run),
            timing,
        })
    }

    /// One for each session that began.
    fn session_results(&self) -> Vec<Value> {
        let mut sessions: BTreeMap<u32, Vec<&TrialRecord>> = BTreeMap::new();
        for record in self.run.records() {
            sessions.entry(record.key.session).or_default().push(record);
        }
        let result = |(session, records): (u32, Vec<&TrialRecord>)| {
            let error = records
                .iter()
                .find_map(|record| Some(self.explained(record.ending.as_ref().err()?, usize::MAX)));
            json!({
                "session": session,
                "code": self.session_exit_code(session),
                "error": error,
                "elapsedMs": Timing::of(records).elapsed_ms,
            })
        };
        sessions.into_iter().map(result).collect()
    }
}
