//! Findings as JSON.

use std::collections::BTreeSet;

use gauge_lint::Severity;
use serde_json::{Map, Value, json};

use super::{Finding, LintReport};

/// Thresholds whose names in JSON are older than their flags.
const FIELD_NAMES: [(&str, &str); 5] = [
    ("min-description", "minDescriptionChars"),
    ("budget-warn", "budgetWarnAt"),
    ("budget-break", "budgetBreakAt"),
    ("near-duplicate", "nearDuplicateThreshold"),
    ("name-similarity", "nameSimilarityThreshold"),
];

impl LintReport<'_> {
    /// The findings as JSON, stamped with a time in RFC 3339.
    pub fn json(&self, generated_at: &str) -> String {
        let thresholds: Map<_, _> = self
            .config
            .thresholds()
            .map(|(name, value)| (field_name(name), number(value)))
            .collect();
        let rules = self
            .findings
            .iter()
            .map(|finding| finding.diagnostic.rule());
        let families: BTreeSet<_> = rules.filter_map(|rule| rule.split('/').next()).collect();
        crate::words::pretty_json(&json!({
            "schema": "webmcp-gauge/lint/1",
            "subject": self.subject,
            "generatedAt": generated_at,
            "preset": self.config.preset_name(),
            "thresholds": thresholds,
            "manifest": {
                "present": self.captures.iter().all(|capture| capture.support.denial().is_none()),
                "settled": self.captures.iter().all(|capture| capture.settled),
                "settledAtMs": self.captures.iter().map(|capture| capture.settled_at_ms).max(),
                "toolCount": self.names.len(),
                "names": self.names,
            },
            "noAnswer": self.no_answer,
            "findings": self.findings.iter().map(finding).collect::<Vec<_>>(),
            "counts": {"error": self.count(Severity::Error), "warning": self.count(Severity::Warning)},
            "notes": self.count(Severity::Note),
            "families": families,
        }))
    }
}

fn finding(finding: &Finding) -> Value {
    let diagnostic = &finding.diagnostic;
    json!({
        "id": diagnostic.id(),
        "rule": diagnostic.rule(),
        "severity": diagnostic.severity().to_string(),
        "tool": (!diagnostic.tools().is_empty()).then(|| diagnostic.tools().join(" + ")),
        "tools": diagnostic.tools(),
        "detail": diagnostic.detail(),
        "fix": diagnostic.fix(),
        "evidence": diagnostic.evidence(),
        "pointer": diagnostic.pointer(),
        "place": finding.place,
    })
}

fn field_name(flag: &str) -> String {
    if let Some((_, name)) = FIELD_NAMES.iter().find(|(known, _)| *known == flag) {
        return (*name).to_owned();
    }
    let words = flag.split('-').enumerate();
    words
        .map(|(index, word)| {
            if index == 0 {
                word.to_owned()
            } else {
                word[..1].to_uppercase() + &word[1..]
            }
        })
        .collect()
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value < 1e15 {
        json!(value as u64)
    } else {
        json!(value)
    }
}
