//! `doctor`.

use gauge_cdp::probe::{self, Answer, Verdict};
use gauge_judge::Judge;
use gauge_report::{Checkup, Document};
use gauge_taxonomy::Cause;
use serde::Serialize;
use serde_json::json;

use crate::args::{BrowserArgs, FormatArgs, JudgeArgs};
use crate::environment::variable;
use crate::failure::Result;
use crate::resolve::judge::ollama_hint;
use crate::{console, publish};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    browser: BrowserArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Serialize)]
struct Check {
    id: &'static str,
    question: &'static str,
    /// Whether measuring needs a yes.
    required: bool,
    verdict: Verdict,
    detail: String,
    cure: Option<&'static str>,
}

impl Check {
    fn new(
        id: &'static str,
        question: &'static str,
        found: std::result::Result<String, String>,
        cure: &'static str,
    ) -> Self {
        let (verdict, cure) = if found.is_ok() {
            (Verdict::Yes, None)
        } else {
            (Verdict::No, Some(cure))
        };
        Self {
            id,
            question,
            required: true,
            verdict,
            detail: console::shown(&found.unwrap_or_else(|why| why)),
            cure,
        }
    }

    fn of(answer: Answer) -> Self {
        Self {
            id: answer.id,
            question: answer.question,
            required: answer.required,
            verdict: answer.verdict,
            detail: answer.detail,
            cure: answer.cure,
        }
    }
}

/// Each check is whether it is required, and its verdict.
pub(super) fn checkup(checks: impl Iterator<Item = (bool, Verdict)>) -> Checkup {
    Checkup::new(checks.map(|(required, verdict)| match verdict {
        Verdict::Yes => (required, Some(true)),
        Verdict::No => (required, Some(false)),
        _ => (required, None),
    }))
}

pub(super) async fn run(args: Args) -> Result<u8> {
    let browser = args.browser.source()?.connect().await;
    let found = browser
        .as_ref()
        .map(|browser| browser.stamp().build.clone())
        .map_err(ToString::to_string);
    let mut checks = vec![Check::new(
        "browser/found",
        "Is there a browser?",
        found,
        "install Chrome or Chromium, or name one with --browser",
    )];
    if let Ok(browser) = browser {
        checks.extend(
            probe::essentials(&browser, &args.browser.deadlines.options())
                .await
                .into_iter()
                .map(Check::of),
        );
        browser.close();
    }
    let mut notes = Vec::new();
    for name in args.judge.model_names() {
        checks.extend(match args.judge.choice(name)?.judge(&variable) {
            Ok(endpoint) => ask(&args.judge.connect(endpoint, &args.judge.budget())?).await,
            Err(missing) => unanswered(missing.to_string()),
        });
    }
    match args.judge.model_names().next() {
        Some(_) => {}
        None if args.judge.model.files().missing_bytes() == 0 => checks.extend(ask(args.judge.model.embedded().await?.as_ref()).await),
        None => notes.push("No judge was checked: none is set, and the embedded one is not fetched yet. `webmcp-gauge model` fetches it.".to_owned()),
    }
    if args.judge.judge.is_empty() {
        notes.extend(ollama_hint().await);
    }
    let failed = checks
        .iter()
        .filter(|check| check.required && check.verdict == Verdict::No);
    notes.extend(failed.filter_map(|check| {
        Some(format!(
            "{} No: {}. Cure: {}.",
            check.question, check.detail, check.cure?
        ))
    }));
    let code = checkup(checks.iter().map(|check| (check.required, check.verdict))).exit_code();
    if code == 0 {
        notes.push("Ready to measure. A no matters only where a yes is needed.".to_owned());
    }
    let row = |check: &Check| {
        let need = if check.required { "needed" } else { "" };
        vec![
            check.question.to_owned(),
            check.verdict.to_string(),
            need.to_owned(),
            check.detail.clone(),
        ]
    };
    let head = ["check", "answer", "", "detail"].map(str::to_owned);
    let document = Document::plain_table(
        "webmcp-gauge doctor",
        &head,
        checks.iter().map(row).collect(),
        notes,
    );
    publish::print(
        &json!({"schema": "webmcp-gauge/doctor/1", "checks": checks}),
        &document,
        args.format.get(),
    )?;
    Ok(code)
}

async fn ask(judge: &dyn Judge) -> [Check; 2] {
    let called = match judge.can_call_tools().await.reply {
        Ok(reply) => {
            let calls = reply.calls.iter().take(1);
            Ok(calls
                .map(|call| format!("{}({})", call.tool, call.arguments))
                .collect())
        }
        Err(failure) if failure.kind == Cause::JudgeCannotCall => Err(failure.cause),
        Err(failure) => return unanswered(failure.cause),
    };
    [answers(Ok(judge.stamp().model)), calls(called)]
}

fn unanswered(why: String) -> [Check; 2] {
    let mut calls = calls(Err("it did not answer".to_owned()));
    (calls.verdict, calls.cure) = (Verdict::CouldNotMeasure, None);
    [answers(Err(why)), calls]
}

fn answers(found: std::result::Result<String, String>) -> Check {
    let help = "check --judge, and its provider's key and address (docs/judges.md lists them)";
    Check::new("judge/answers", "Does the judge answer?", found, help)
}

fn calls(found: std::result::Result<String, String>) -> Check {
    let help = "choose a model with tool calling, or pass --judge-mode json";
    Check::new("judge/calls", "Does it call a tool?", found, help)
}
