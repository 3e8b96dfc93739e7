//! What a sweep will take, before it is made.

use std::collections::HashMap;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Header, Run};
use gauge_taxonomy::suite::Case;
use serde::Serialize;

use crate::Document;
use crate::document::Cell;

/// The trials of a plan, and the requests that they will cost.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanSize<'a> {
    schema: &'static str,
    cases: usize,
    arms: usize,
    sessions: u32,
    repeats: u32,
    trials: u64,
    trials_to_make: u64,
    #[serde(flatten)]
    requests: Requests,
    #[serde(skip)]
    header: &'a Header,
    /// The trials to make, by arm and then by case.
    #[serde(skip)]
    pending: HashMap<String, HashMap<String, u64>>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Requests {
    min_requests: u64,
    max_requests: u64,
    /// In the first request of each trial.
    input_tokens: u64,
}

impl<'a> PlanSize<'a> {
    /// Counts the trials of the plan, or of one session, and those that `earlier` has not measured.
    pub fn new(header: &'a Header, earlier: Option<&Run>, only_session: Option<u32>) -> Self {
        let plan = &header.plan;
        let mut pending: HashMap<String, HashMap<String, u64>> = HashMap::new();
        let mut trials = 0;
        for key in plan
            .keys()
            .filter(|key| only_session.is_none_or(|only| only == key.session))
        {
            trials += 1;
            let record = earlier.and_then(|run| run.record(&key));
            if record.is_none_or(|record| record.ending.is_err()) {
                *pending
                    .entry(key.arm)
                    .or_default()
                    .entry(key.case)
                    .or_default() += 1;
            }
        }
        Self {
            schema: "webmcp-gauge/plan/1",
            cases: plan.cases.len(),
            arms: plan.arms.len(),
            sessions: plan.sessions,
            repeats: plan.repeats,
            trials,
            trials_to_make: pending.values().flat_map(HashMap::values).sum(),
            requests: Requests::default(),
            header,
            pending,
        }
    }

    /// Counts the requests of a judge that makes any. `tokens` sizes a case's first request, given
    /// the tools that an arm shows in place of the page's.
    #[must_use]
    pub fn with_requests(self, page: &Manifest, tokens: impl Fn(&Manifest, &Case) -> u64) -> Self {
        let mut requests = Requests::default();
        for arm in &self.header.plan.arms {
            let Some(pending) = self.pending.get(&arm.name) else {
                continue;
            };
            let tools = arm.apply(page);
            for case in &self.header.suite.cases {
                let Some(trials) = pending.get(&case.id) else {
                    continue;
                };
                requests.min_requests += trials;
                requests.max_requests +=
                    trials * u64::from(case.turns(self.header.settings.max_steps));
                requests.input_tokens += trials * tokens(tools.shown(), case);
            }
        }
        Self { requests, ..self }
    }
}

impl crate::Reportable for PlanSize<'_> {
    const NAME: &'static str = "plan";

    fn document(&self) -> Document {
        let Requests {
            min_requests,
            max_requests,
            input_tokens,
        } = self.requests;
        let rows = [
            ("cases", self.cases.to_string()),
            ("arms", self.arms.to_string()),
            ("sessions", self.sessions.to_string()),
            ("repeats", self.repeats.to_string()),
            ("trials", self.trials.to_string()),
            ("trials still to make", self.trials_to_make.to_string()),
            (
                "judge requests, before retries",
                format!("{min_requests} to {max_requests}"),
            ),
            (
                "input tokens of first requests",
                format!("about {input_tokens}"),
            ),
        ];
        let mut document = Document::new(format!("The plan for {}", self.header.subject.name), "");
        document.table(
            &["what", "how many"],
            rows.map(|(name, count)| vec![Cell::text(name), Cell::text(count)]),
        );
        document.list(vec![
            "No judge was asked, and nothing was written.".to_owned(),
        ]);
        document
    }
}
