//! What a finding's card shows of the call that it is about.

use gauge_lint::{Finding, Severity};
use gauge_taxonomy::trial::TrialRecord;

use crate::run::Report;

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
    record
        .made()
        .flat_map(|made| crate::trial::evidence_lines(&made.call, made.execution.as_ref()))
        .collect()
}
