//! The evidence of each trial, as the script of `report.html` reads it.

use gauge_taxonomy::page::Violation;
use gauge_taxonomy::suite::{Case, ExpectedCall, Message, ToolCall};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{CallRecord, TrialRecord};
use serde::Serialize;
use serde_json::{Map, Value, json};

use gauge_taxonomy::page::without_ids;

use super::{Report, judges_words, quotable};

const MAX_TRIALS: usize = 20_000;
const MAX_TEXT: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Evidence<'a> {
    cases: Vec<CaseView<'a>>,
    trials: Vec<TrialView<'a>>,
    left_out: usize,
}

#[derive(Serialize)]
struct CaseView<'a> {
    tool: Option<&'a str>,
    text: String,
    history: Vec<String>,
    expected: Vec<ToolCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<String>,
}

#[derive(Serialize)]
struct TrialView<'a> {
    case: usize,
    key: String,
    outcome: &'a str,
    reason: String,
    chosen: Option<&'a str>,
    violations: &'a [Violation],
    said: String,
    calls: Vec<&'a ToolCall>,
    runs: Vec<RunView<'a>>,
    load: Vec<String>,
    repeated: Option<String>,
}

#[derive(Serialize)]
struct RunView<'a> {
    tool: &'a str,
    result: String,
    changes: Vec<String>,
    activity: Vec<String>,
}

impl Report<'_> {
    pub(super) fn trials_json(&self) -> String {
        let cases = self.tally.cases.iter().enumerate();
        let attempts = cases
            .flat_map(|(index, tally)| tally.attempts.iter().map(move |record| (index, *record)));
        let stands = |record: &TrialRecord| {
            self.run
                .record(&record.key)
                .is_some_and(|standing| std::ptr::eq(standing, record))
        };
        let mut records: Vec<_> = attempts.filter(|(_, record)| stands(record)).collect();
        records.sort_by_key(|(index, record)| {
            (
                record.passes(),
                *index,
                record.key.session,
                record.key.repeat,
            )
        });
        let evidence = Evidence {
            cases: self
                .tally
                .cases
                .iter()
                .map(|tally| CaseView::of(tally.case))
                .collect(),
            left_out: records.len().saturating_sub(MAX_TRIALS),
            trials: records
                .into_iter()
                .take(MAX_TRIALS)
                .map(|(case, record)| TrialView::of(self, case, record))
                .collect(),
        };
        serde_json::to_string(&evidence).expect("the evidence has only text keys")
    }
}

impl<'a> CaseView<'a> {
    fn of(case: &'a Case) -> Self {
        let line = |message: &Message| match message {
            Message::User(text) => format!("user: {text}"),
            Message::Assistant(text) => format!("assistant: {text}"),
            Message::Call(call) => format!("call: {}({})", call.tool, call.arguments),
            Message::Result(result) => format!("result: {}", result.output),
            _ => String::new(),
        };
        let history = &case.messages[..case.messages.len().saturating_sub(1)];
        Self {
            tool: case.group(),
            goal: case.goal.as_ref().map(crate::pretty_json),
            text: abbreviate(case.utterance(), MAX_TEXT),
            history: history
                .iter()
                .map(|message| abbreviate(&line(message), MAX_TEXT))
                .collect(),
            expected: case.calls().into_iter().map(wanted).collect(),
        }
    }
}

/// Everything that the case asks of a call, laid out as its arguments.
fn wanted(call: &ExpectedCall) -> ToolCall {
    let mut arguments = Map::new();
    arguments.extend(
        call.required_keys
            .iter()
            .map(|key| (key.clone(), json!({"$any": true}))),
    );
    arguments.extend(
        call.forbidden_keys
            .iter()
            .map(|key| (key.clone(), json!("(left out)"))),
    );
    arguments.extend(call.constraints.clone());
    arguments.extend(
        call.arguments
            .as_ref()
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default(),
    );
    let names: Vec<_> = [&call.tool]
        .into_iter()
        .chain(&call.acceptable_tools)
        .map(String::as_str)
        .collect();
    let name = format!(
        "{}{}",
        if call.optional { "optionally " } else { "" },
        names.join(" or ")
    );
    let mut shown = ToolCall::new(name, Value::Null);
    shown.arguments = if arguments.is_empty() {
        Value::Null
    } else {
        arguments.into()
    };
    shown
}

impl<'a> TrialView<'a> {
    fn of(report: &Report, case: usize, record: &'a TrialRecord) -> Self {
        let run = report.run;
        let verdict = record.ending.as_ref().ok();
        let made = record.seed.iter().chain(record.made());
        let reason = match &record.ending {
            Ok(verdict) => quotable(run, verdict),
            Err(failure) => format!(
                "{}: {}",
                failure.kind,
                report.explained(failure, usize::MAX)
            ),
        };
        // With no model, the arguments of a later call are taken from results.
        let takes_results = run.header().judge.kind == gauge_taxonomy::run::JudgeKind::Smoke;
        let steps_shown = if takes_results && run.header().settings.hides_results() {
            1
        } else {
            usize::MAX
        };
        Self {
            case,
            key: record.key.to_string(),
            outcome: verdict.map_or("not measured", |verdict| verdict.outcome.name()),
            reason: abbreviate(&reason, MAX_TEXT),
            chosen: verdict.and_then(|verdict| verdict.chosen.as_deref()),
            violations: verdict.map_or(&[], |verdict| &verdict.violations),
            said: abbreviate(&judges_words(run, record), MAX_TEXT),
            calls: record
                .steps
                .iter()
                .take(steps_shown)
                .flat_map(|step| &step.reply.calls)
                .collect(),
            runs: made
                .filter_map(|made| RunView::of(made, run.header().settings.hides_results()))
                .collect(),
            load: if record.passes() {
                Vec::new()
            } else {
                shown_lines(
                    record.load.activity.lines(),
                    run.header().settings.hides_results(),
                )
            },
            repeated: record.repeated_after.as_ref().map(|first| {
                if run.header().settings.hides_results() {
                    "beside other trials".to_owned()
                } else {
                    first.clone()
                }
            }),
        }
    }
}

impl<'a> RunView<'a> {
    fn of(made: &'a CallRecord, hides_results: bool) -> Option<Self> {
        let execution = made.execution.as_ref()?;
        let result = match (&execution.error, &execution.output) {
            (None, Some(_)) if hides_results => "Not shown, as the page is signed in.".to_owned(),
            (Some(error), _) if hides_results => without_ids(error),
            (Some(text), _) | (None, Some(Value::String(text))) => text.clone(),
            (None, Some(output)) => output.to_string(),
            (None, None) => "nothing".to_owned(),
        };
        Some(Self {
            tool: &made.call.tool,
            result: abbreviate(&result, MAX_TEXT),
            activity: shown_lines(execution.activity.lines(), hides_results),
            changes: shown_lines(
                execution
                    .changes
                    .iter()
                    .map(|change| format!("{}: {}", change.kind, change.detail))
                    .collect(),
                hides_results,
            ),
        })
    }
}

fn shown_lines(lines: Vec<String>, hides_results: bool) -> Vec<String> {
    if hides_results {
        lines.iter().map(|line| without_ids(line)).collect()
    } else {
        lines
    }
}
