//! A manifest, a judge that follows a script, and a folder to sweep into.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use gauge_judge::{Answer, Judge, Request};
use gauge_sweep::schedule::{Event, Observer, Stop};
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Error, Journal, Page, Secrets, Sweep};
use gauge_taxonomy::page::{Manifest, Tool};
use gauge_taxonomy::run::{Header, JudgeKind, JudgeStamp, Run};
use gauge_taxonomy::suite::{Case, ExpectedCall, Message, Suite, ToolCall};
use gauge_taxonomy::trial::{Cause, Reply, TrialRecord, Unmeasured};
use serde_json::{Value, json};

pub(crate) fn shop() -> Manifest {
    let item = json!({ "type": "object", "properties": { "item": { "type": "string" } }, "required": ["item"] });
    Manifest::new(vec![
        Tool::new("add_item", "Adds an item.").with_schema(item),
        Tool::new("check_out", "Pays."),
        Tool::new("search", "Finds items.").with_hint("readOnlyHint"),
    ])
}

/// What a judge was asked.
#[derive(Clone)]
pub(crate) struct Asked {
    /// How many requests came before.
    pub(crate) index: usize,
    pub(crate) utterance: String,
    pub(crate) tools: Manifest,
    /// The outputs of each earlier turn.
    pub(crate) outputs: Vec<Vec<Value>>,
}

pub(crate) struct Scripted {
    script: Box<dyn Fn(&Asked) -> Answer + Send + Sync>,
    asked: Mutex<Vec<Asked>>,
    pub(crate) kind: JudgeKind,
    in_flight: AtomicUsize,
    pub(crate) most_in_flight: AtomicUsize,
    pub(crate) reconnections: AtomicUsize,
}

impl Scripted {
    pub(crate) fn new(script: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Arc<Self> {
        let (asked, in_flight, most_in_flight, reconnections) = Default::default();
        Arc::new(Self {
            script: Box::new(script),
            asked,
            kind: JudgeKind::Model,
            in_flight,
            most_in_flight,
            reconnections,
        })
    }

    /// Calls the tool that the utterance's first word names.
    pub(crate) fn obedient() -> Arc<Self> {
        Self::new(obey)
    }

    pub(crate) fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

impl Judge for Scripted {
    fn stamp(&self) -> JudgeStamp {
        JudgeStamp::new(self.kind, "scripted")
    }

    fn ask<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Answer> {
        let Some(Message::User(utterance)) = request.messages.last() else {
            panic!("a case ends with the user")
        };
        let mut log = self.asked.lock().unwrap();
        let outputs = request
            .turns
            .iter()
            .map(|turn| turn.outputs.clone())
            .collect();
        let asked = Asked {
            index: log.len(),
            utterance: utterance.clone(),
            tools: request.tools.clone(),
            outputs,
        };
        log.push(asked.clone());
        Box::pin(async move {
            self.most_in_flight.fetch_max(
                self.in_flight.fetch_add(1, Ordering::SeqCst) + 1,
                Ordering::SeqCst,
            );
            // Trials end out of order.
            for _ in 0..=asked.index % 3 {
                tokio::task::yield_now().await;
            }
            self.in_flight.fetch_sub(1, Ordering::SeqCst);
            (self.script)(&asked)
        })
    }

    fn can_call_tools(&self) -> BoxFuture<'_, Answer> {
        Box::pin(std::future::ready(calls(&["search"])))
    }

    fn begin_session(&self) {
        self.reconnections.fetch_add(1, Ordering::SeqCst);
    }
}

pub(crate) fn obey(asked: &Asked) -> Answer {
    match asked.utterance.split(' ').next() {
        Some("nothing") | None => calls(&[]),
        Some(tool) => calls(&[tool]),
    }
}

/// Calls with sound arguments.
pub(crate) fn calls(tools: &[&str]) -> Answer {
    let call = |tool: &&str| {
        ToolCall::new(
            *tool,
            if *tool == "add_item" {
                json!({ "item": "tea" })
            } else {
                json!({})
            },
        )
    };
    Answer::new(Ok(Reply::calling(tools.iter().map(call).collect())))
}

pub(crate) fn failing(kind: Cause, is_fatal: bool) -> Answer {
    let mut answer = Answer::new(Err(Unmeasured::new(kind, "as scripted")));
    answer.is_fatal = is_fatal;
    answer
}

pub(crate) fn searches(count: usize) -> Vec<Case> {
    (0..count)
        .map(|index| {
            Case::new(
                format!("s{index}"),
                format!("search {index}"),
                ExpectedCall::new("search"),
            )
        })
        .collect()
}

/// One serial session, judged by [`Scripted`].
pub(crate) fn header(cases: Vec<Case>) -> Header {
    let sweep = Sweep::new(page(), Suite::new(cases)).named_judge("", Scripted::obedient());
    sweep
        .sessions(1)
        .configure(|settings| settings.concurrency = 1)
        .headers()
        .unwrap()
        .remove(0)
}

pub(crate) fn page() -> Page {
    Page::manifest(shop(), "shop.json")
}

/// The sweep that `header` describes, with no judge.
pub(crate) fn smoke(header: &Header) -> Sweep {
    let sweep = Sweep::new(page(), header.suite.clone()).plan(header.plan.clone());
    sweep.configure(|settings| *settings = header.settings.clone())
}

pub(crate) fn sweep(header: &Header, judge: &Arc<Scripted>) -> Sweep {
    smoke(header).named_judge("", judge.clone())
}

/// Of the first case.
pub(crate) async fn one_trial(sweep: Sweep) -> TrialRecord {
    sweep.trial(None, None).await.unwrap().1
}

/// The outcome, or why there is none.
pub(crate) fn ending(record: &TrialRecord) -> &str {
    record.ending.as_ref().map_or_else(
        |failure| failure.kind.name(),
        |verdict| verdict.outcome.name(),
    )
}

pub(crate) fn endings(run: &Run) -> Vec<String> {
    run.records()
        .map(|record| format!("{} {}", record.key.id(), ending(record)))
        .collect()
}

pub(crate) struct Folder(pub(crate) tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn file(&self) -> PathBuf {
        self.0.path().join(Journal::FILE)
    }

    pub(crate) fn text(&self) -> String {
        fs::read_to_string(self.file()).unwrap()
    }

    pub(crate) fn run(&self) -> Run {
        Run::read(self.text().as_bytes()).unwrap()
    }

    pub(crate) fn resume(&self, header: &Header) -> Result<Journal, gauge_sweep::Error> {
        Journal::resume(self.0.path(), header.clone(), Secrets::default())
    }

    pub(crate) async fn fill(&self, sweep: Sweep) -> Option<Stop> {
        self.fill_until(sweep, &|_: Event<'_>| {}, std::future::pending())
            .await
            .unwrap()
    }

    pub(crate) async fn fill_until(
        &self,
        sweep: Sweep,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Option<Stop>, Error> {
        sweep
            .out(self.0.path(), Existing::Continue)
            .start()?
            .run(observer, interrupt)
            .await
    }
}
