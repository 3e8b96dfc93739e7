//! What a finding's card shows of the call that it is about.

use gauge_lint::{Finding, Severity};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::TrialRecord;

use crate::run::Report;

const LONGEST: usize = 400;
const MOST_REQUESTS: usize = 3;

impl Report<'_> {
    /// The trial that a finding on a call comes from, unless its results are not to be shown.
    pub(super) fn trial_of(&self, finding: &Finding) -> Option<&TrialRecord> {
        let is_on_a_call = finding.rule.starts_with("call/") || finding.rule == "baseline/refuses";
        if !is_on_a_call
            || finding.severity < Severity::Warning
            || self.run.header().settings.hides_results()
        {
            return None;
        }
        let own = self
            .run
            .records()
            .filter(|record| record.expected_tool.as_ref() == finding.tools.first());
        own.min_by_key(|record| record.passes())
    }
}

/// Each call with its result, and each failed request with both bodies.
pub(super) fn lines(record: &TrialRecord) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    for made in record.made() {
        let arguments = abbreviate(&made.call.arguments.to_string(), LONGEST);
        lines.push(("Call", format!("{}({arguments})", made.call.tool)));
        let Some(execution) = &made.execution else {
            continue;
        };
        for request in execution.activity.failed_requests().take(MOST_REQUESTS) {
            lines.push(("Request", request.to_string()));
            for (name, body) in [("Sent", &request.sent), ("Received", &request.received)] {
                lines.extend(
                    body.iter()
                        .filter(|body| !body.is_empty())
                        .map(|body| (name, abbreviate(body, LONGEST))),
                );
            }
        }
        lines.push(match &execution.error {
            Some(error) => ("Error", abbreviate(error, LONGEST)),
            None => ("Result", execution.answer(LONGEST)),
        });
    }
    lines
}
