//! Inputs, and a trial with a scripted judge and page.

use gauge_taxonomy::page::{Capture, Manifest, Tool};
use gauge_taxonomy::run::{Header, JudgeKind, JudgeStamp, Plan, Selection, Settings, Subject};
use gauge_taxonomy::suite::{Case, Suite, SuiteFile, ToolCall};
use gauge_taxonomy::trial::{Change, Execution, Outcome, Referee, Reply, Verdict};
use serde_json::{Value, json};

pub(crate) fn file(text: &str) -> SuiteFile {
    SuiteFile::parse(text.as_bytes()).unwrap()
}

pub(crate) fn suite(text: &str) -> Suite {
    file(text).into_suite().unwrap()
}

pub(crate) fn refusal(bytes: impl AsRef<[u8]>) -> gauge_taxonomy::Error {
    match SuiteFile::parse(bytes.as_ref()).and_then(SuiteFile::into_suite) {
        Ok(suite) => panic!("read as {} cases", suite.cases.len()),
        Err(error) => error,
    }
}

pub(crate) fn ids(suite: &Suite) -> Vec<&str> {
    suite.cases.iter().map(|case| case.id.as_str()).collect()
}

#[track_caller]
pub(crate) fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

/// An utterance for `brew`, with these further fields.
pub(crate) fn utterance(mut fields: Value) -> Case {
    fields["text"] = "Some tea, please.".into();
    let file = json!({"tools": [{"name": "brew", "utterances": [fields]}]});
    suite(&file.to_string()).cases.remove(0)
}

pub(crate) fn evals(expected: &Value) -> String {
    json!([{"messages": [{"role": "user", "type": "message", "content": "Go."}], "expectedCall": expected}])
        .to_string()
}

pub(crate) fn sequence(expected: Value) -> Case {
    suite(&evals(&expected)).cases.remove(0)
}

pub(crate) fn call(tool: &str) -> ToolCall {
    ToolCall::new(tool, Value::Null)
}

pub(crate) fn reply(tools: &[&str]) -> Reply {
    Reply::calling(tools.iter().map(|tool| call(tool)).collect())
}

/// `menu` only reads. `brew`, `pour` and `pay` act.
pub(crate) fn tea_room() -> Capture {
    let schema = json!({"type": "object", "properties": {"tea": {"type": "string"}, "cups": {"type": "integer"}}});
    Capture::of(Manifest::new(vec![
        Tool::new("brew", "Brews tea.").with_schema(schema.clone()),
        Tool::new("menu", "Lists teas.")
            .with_schema(schema)
            .with_hint("readOnlyHint"),
        Tool::new("pay", "Pays the bill."),
        Tool::new("pour", "Pours a cup."),
    ]))
}

pub(crate) fn changing(mut execution: Execution) -> Execution {
    execution.changes.push(Change::new("dom", "a row"));
    execution
}

pub(crate) fn works(_: &ToolCall) -> Option<Execution> {
    Some(changing(Execution::returned(json!("done"))))
}

/// The judge falls silent after its last reply.
pub(crate) fn play(
    case: &Case,
    page: &Capture,
    max_steps: Option<u32>,
    replies: &[Reply],
    run: impl Fn(&ToolCall) -> Option<Execution>,
) -> Verdict {
    let (mut referee, tools) = (Referee::new(case, max_steps), &page.manifest);
    for reply in replies.iter().chain([&Reply::default()]) {
        if let Some(ending) = referee.check_page(page, &Default::default(), tools) {
            return ending.unwrap();
        }
        if let Some(ending) = referee.screen(reply, tools) {
            return ending.unwrap();
        }
        for call in &reply.calls {
            let execution = match referee.take(call, tools) {
                Ok(next) => next.skip.is_none().then(|| run(call)).flatten(),
                Err(ending) => return ending.unwrap(),
            };
            if let Some(ending) = referee.observe(call, tools, execution.as_ref()) {
                return ending.unwrap();
            }
        }
    }
    panic!("silence did not end the trial")
}

/// In the tea room, where every call works. Each turn is a list of tool names.
pub(crate) fn outcome(case: &Case, turns: &[&[&str]]) -> Outcome {
    let replies: Vec<_> = turns.iter().map(|tools| reply(tools)).collect();
    play(case, &tea_room(), None, &replies, works).outcome
}

pub(crate) const SMALL_SUITE: &str =
    "text,tool\nTea.,brew\nMore tea.,brew\nThe bill.,pay\nHello.,\n";

/// Two sessions of [`SMALL_SUITE`]: eight trials.
pub(crate) fn header() -> Header {
    let suite = suite(SMALL_SUITE);
    let plan = Plan::new(&suite, Selection::default(), 2, 1).unwrap();
    let judge = JudgeStamp::new(JudgeKind::Model, "judge-x");
    Header::new(Subject::default(), judge, Settings::default(), plan, suite).unwrap()
}
