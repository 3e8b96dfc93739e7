//! One trial or one call, outside any run.

use gauge_taxonomy::run::{Header, JudgeStamp};
use gauge_taxonomy::suite::{Case, ToolCall};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Execution, TrialRecord};

#[derive(serde::Serialize)]
#[serde(tag = "schema", rename = "webmcp-gauge/trial/1")]
struct Evidence<'a> {
    utterance: Option<&'a str>,
    judge: &'a JudgeStamp,
    #[serde(flatten)]
    record: &'a TrialRecord,
}

/// All the evidence of a trial.
pub fn trial_json(header: &Header, record: &TrialRecord) -> String {
    let case = header
        .suite
        .cases
        .iter()
        .find(|case| case.id == record.key.case);
    crate::pretty_json(&Evidence {
        utterance: case.map(Case::utterance),
        judge: &header.judge,
        record,
    })
}

/// A call and its result, on one line.
pub fn call_line(call: &ToolCall, execution: &Execution) -> String {
    let result = match (&execution.error, &execution.output) {
        (Some(error), _) => format!("failed: {error}"),
        (None, Some(output)) => output.to_string(),
        (None, None) => "nothing".to_owned(),
    };
    let (arguments, result) = (
        abbreviate(&call.arguments.to_string(), 400),
        abbreviate(&result, 400),
    );
    format!(
        "{}({arguments}) → {result} in {:.0} ms",
        call.tool, execution.elapsed_ms
    )
    .replace('\n', " ")
}
