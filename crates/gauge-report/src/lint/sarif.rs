//! Findings as SARIF 2.1.0.

use gauge_lint::{Diagnostic, Linter, RuleInfo, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{LintReport, Place, Repository};
use crate::words::one_line;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Findings for code scanning, from any number of pages.
#[derive(Debug)]
pub struct Sarif<'a> {
    repository: &'a Repository,
    rules: Vec<Value>,
    results: Vec<Value>,
}

impl<'a> Sarif<'a> {
    /// With no findings yet. Its paths will start at the root of `repository`.
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            rules: Linter::all_rules().map(rule).collect(),
            results: Vec::new(),
        }
    }

    /// Adds a finding of the linter.
    pub fn add(&mut self, finding: &Diagnostic, place: &Place) {
        let (id, rule, level) = (finding.id(), finding.rule(), finding.severity());
        self.add_other(id, rule, level, &finding.message(), finding.fix(), place);
    }

    /// Adds a finding of any rule, with an id from [`gauge_lint::finding_id`].
    pub fn add_other(
        &mut self,
        id: &str,
        rule: &str,
        level: Severity,
        text: &str,
        fix: &str,
        place: &Place,
    ) {
        if self.rules.iter().all(|known| known["id"] != rule) {
            self.rules
                .push(json!({"id": rule, "shortDescription": {"text": rule}}));
        }
        let uri = utf8_percent_encode(&self.repository.path(&place.file), ESCAPED).to_string();
        self.results.push(json!({
            "ruleId": rule,
            "level": level_of(level),
            "message": message(&format!("{text} (fix: {fix})")),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": {"startLine": place.line.max(1), "startColumn": place.column.max(1)},
            }}],
            // GitHub reads only the second key.
        "partialFingerprints": {"webmcpGaugeId/v1": id, "primaryLocationLineHash": id},
        }));
    }

    /// Says whether the baseline has the finding that was added last. One that stood is a note, which fails no pull request.
    pub(crate) fn mark_last(&mut self, state: gauge_lint::BaselineState) {
        let Some(last) = self.results.last_mut() else {
            return;
        };
        if state == gauge_lint::BaselineState::Stood {
            last["baselineState"] = "unchanged".into();
            last["level"] = "note".into();
        } else {
            last["baselineState"] = "new".into();
        }
    }

    /// The JSON text. `no_answer` is why the findings are no verdict, if they are none.
    pub fn finish(self, no_answer: Option<&str>) -> String {
        let notification = no_answer.map(|why| json!({"level": "error", "message": message(why)}));
        crate::words::pretty_json(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "webmcp-gauge",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": self.rules,
                }},
                "columnKind": "unicodeCodePoints",
                "invocations": [{
                    "executionSuccessful": no_answer.is_none(),
                    "toolExecutionNotifications": notification.as_slice(),
                }],
                "results": self.results,
            }],
        }))
    }
}

impl LintReport<'_> {
    /// The findings as SARIF 2.1.0, for code scanning.
    pub fn sarif(&self) -> String {
        let mut sarif = Sarif::new(&self.repository);
        for finding in &self.findings {
            sarif.add(&finding.diagnostic, &finding.place);
        }
        sarif.finish(self.no_answer())
    }
}

fn rule(rule: &RuleInfo) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.evidence()},
        "help": {"text": rule.fix()},
        "defaultConfiguration": {"level": level_of(rule.severity())},
    })
}

/// In SARIF, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": one_line(text).replace("](", "] (")})
}

/// SARIF has no level for what was not measured.
fn level_of(severity: Severity) -> String {
    if severity == Severity::NotMeasured {
        Severity::Warning.to_string()
    } else {
        severity.to_string()
    }
}
