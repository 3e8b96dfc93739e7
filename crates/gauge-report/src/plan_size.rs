//! What a sweep will take, before it is made.

use std::collections::HashMap;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Header, Run, TrialKey};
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
    #[serde(skip)]
    earlier: Option<&'a Run>,
    #[serde(skip)]
    only_session: Option<u32>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Requests {
    min_requests: u64,
    max_requests: u64,
    /// In the first request of each trial.
    input_tokens: u64,
    /// First replies that an earlier run has.
    reused_replies: u64,
}

impl<'a> PlanSize<'a> {
    /// Counts the trials of the plan, or of one session, and those that `earlier` has not measured.
    pub fn new(header: &'a Header, earlier: Option<&'a Run>, only_session: Option<u32>) -> Self {
        let plan = &header.plan;
        let mut size = Self {
            schema: "webmcp-gauge/plan/1",
            cases: plan.cases.len(),
            arms: plan.arms.len(),
            sessions: plan.sessions,
            repeats: plan.repeats,
            trials: 0,
            trials_to_make: 0,
            requests: Requests::default(),
            header,
            earlier,
            only_session,
        };
        (size.trials, size.trials_to_make) =
            (size.keys().count() as u64, size.pending().count() as u64);
        size
    }

    fn keys(&self) -> impl Iterator<Item = TrialKey> {
        let keys = self.header.plan.keys();
        keys.filter(|key| self.only_session.is_none_or(|only| only == key.session))
    }

    fn pending(&self) -> impl Iterator<Item = TrialKey> {
        self.keys().filter(|key| {
            self.earlier.is_none_or(|run| {
                let record = run.record(key);
                record.is_none_or(|record| record.ending.is_err() && !run.is_slip(record))
            })
        })
    }

    /// Counts the requests of a judge that makes any. `page_of` gives a case's tools. `tokens` sizes its first request,
    /// given the tools that an arm shows in their place, and `is_reused`, given their digest, says whether it is spared.
    #[must_use]
    pub fn with_requests<'m>(
        self,
        page_of: impl Fn(&Case) -> &'m Manifest,
        tokens: impl Fn(&Manifest, &Case) -> u64,
        is_reused: impl Fn(&TrialKey, &Case, &str) -> bool,
    ) -> Self {
        let (mut requests, mut shown, mut sizes) =
            (Requests::default(), HashMap::new(), HashMap::new());
        let cases = self.header.suite.by_id();
        for key in self.pending() {
            let arm = self.header.plan.arms.iter().find(|arm| arm.name == key.arm);
            let Some((arm, case)) = arm.zip(cases.get(&key.case)) else {
                continue;
            };
            let (digest, tools) = shown.entry((&arm.name, &case.url)).or_insert_with(|| {
                let tools = arm.apply(page_of(case));
                (tools.shown().digest_in_order(), tools)
            });
            let is_asked = !is_reused(&key, case, digest);
            let size = sizes
                .entry((&arm.name, &case.id))
                .or_insert_with(|| tokens(tools.shown(), case));
            requests.reused_replies += u64::from(!is_asked);
            // What a seed does to the tools is not known until it has run.
            let may_be_reused = case.seed.is_some() && self.header.settings.reuses.is_some();
            requests.min_requests += u64::from(is_asked && !may_be_reused);
            requests.max_requests +=
                u64::from(case.turns(self.header.settings.max_steps)) - u64::from(!is_asked);
            requests.input_tokens += u64::from(is_asked) * *size;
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
            reused_replies,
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
        let reuse = self.header.settings.reuses.is_some().then(|| {
            format!("{reused_replies} trials reuse their first reply. They cost a request only where a tool then answers otherwise than before.")
        });
        document.list(
            reuse
                .into_iter()
                .chain(["No judge was asked, and nothing was written.".to_owned()])
                .collect(),
        );
        document
    }
}
