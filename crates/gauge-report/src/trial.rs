//! One trial or one call, outside any run.

use gauge_taxonomy::run::{Header, JudgeStamp};
use gauge_taxonomy::suite::{Case, ToolCall};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Ending, Execution, Thrown, TrialRecord};
use serde_json::{Value, json};

const LONGEST: usize = 400;
const MOST_REQUESTS: usize = 3;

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

/// A call with its result, and each failed request with both bodies.
pub(crate) fn evidence_lines(
    call: &ToolCall,
    execution: Option<&Execution>,
) -> Vec<(&'static str, String)> {
    let arguments = abbreviate(&call.arguments.to_string(), LONGEST);
    let mut lines = vec![("Call", format!("{}({arguments})", call.tool))];
    let Some(execution) = execution else {
        return lines;
    };
    for request in execution.activity.failed_requests().take(MOST_REQUESTS) {
        lines.push(("Request", request.to_string()));
        for (name, body) in [("Sent", &request.sent), ("Received", &request.received)] {
            let bodies = body.iter().filter(|body| !body.is_empty());
            lines.extend(bodies.map(|body| (name, abbreviate(body, LONGEST))));
        }
    }
    lines.push(match &execution.error {
        Some(error) => ("Error", abbreviate(error, LONGEST)),
        None => ("Result", execution.answer(LONGEST)),
    });
    lines
}

/// One call with its verdict, as the Playwright fixture gives it to a test. Its `summary` is what a matcher prints.
pub fn call_json(
    call: &ToolCall,
    execution: &Execution,
    ending: &Ending,
    exception: Option<&Thrown>,
) -> Value {
    let mut lines = evidence_lines(call, Some(execution));
    if let Some(thrown) = exception {
        // Playwright takes a line that ends in a place for a frame of its own stack.
        let place = thrown.place.as_ref().map(|place| format!(", at {place}."));
        lines.push(("Thrown", format!("{thrown}{}", place.unwrap_or_default())));
        lines.extend(
            thrown
                .code
                .iter()
                .map(|code| ("Code", code.trim().to_owned())),
        );
    }
    let changes = Vec::from_iter(execution.changes.iter().map(|change| &*change.detail));
    if changes.is_empty() {
        lines.push(("Changed", "nothing".to_owned()));
    } else {
        lines.push(("Changed", abbreviate(&changes.join("; "), LONGEST)));
    }
    let (status, outcome, title, reason) = match ending {
        Ok(verdict) if verdict.outcome.passes() => (
            "worked",
            verdict.outcome.name(),
            format!("`{}` worked", call.tool),
            &verdict.reason,
        ),
        Ok(verdict) => {
            let advice = verdict.advice(&call.tool);
            // A test has no case whose `result` could expect a refusal.
            if verdict.rule != Some(gauge_taxonomy::trial::Reason::Refused) {
                lines.push(("Fix", advice.fix));
            }
            (
                "failed",
                verdict.outcome.name(),
                advice.title,
                &verdict.reason,
            )
        }
        Err(doubt) => (
            "not_measured",
            doubt.kind.name(),
            format!("`{}` was not measured", call.tool),
            &doubt.cause,
        ),
    };
    let mut summary = format!("{title}: {reason}\n");
    for (name, text) in lines {
        summary += &format!("\n{:<10}{text}", format!("{name}:"));
    }
    json!({
        "tool": call.tool,
        "input": call.arguments,
        "status": status,
        "outcome": outcome,
        "reason": reason,
        "result": execution.output.as_ref().map(|_| execution.normalised()),
        "error": execution.error,
        "requests": execution.activity.requests,
        "changes": execution.changes,
        "elapsedMs": execution.elapsed_ms,
        "summary": crate::printable(&summary),
    })
}
