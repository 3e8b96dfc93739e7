//! Whether a check has shown that a tool does its job.

use gauge_taxonomy::site::ToolStatus;
use gauge_taxonomy::trial::Outcome;
use serde::Serialize;

use super::{CheckedTool, Finding};
use crate::Severity;
use crate::rules::calls::rule_of;

/// One tool of a check.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// Its name.
    pub name: String,
    /// The id of its case.
    pub case: String,
    /// The address of the page that it was found on.
    pub page: String,
    /// What was shown.
    pub status: ToolStatus,
    /// Why: what proved it, what was tried, or what went wrong.
    pub evidence: Vec<String>,
}

impl ToolResult {
    pub(super) fn of(checked: &CheckedTool, findings: &[Finding]) -> Self {
        let (status, evidence) = status_of(checked, findings);
        Self {
            name: checked.tool.name.clone(),
            case: checked.record.key.case.clone(),
            page: checked.page.url.clone(),
            status,
            evidence,
        }
    }
}

fn status_of(checked: &CheckedTool, findings: &[Finding]) -> (ToolStatus, Vec<String>) {
    let (check, name) = (checked.check, &checked.tool.name);
    if let Some(verdict) = checked
        .record
        .verdict()
        .filter(|verdict| !verdict.outcome.passes())
    {
        return (ToolStatus::Fault, vec![check.reason(verdict)]);
    }
    // A symptom whose rule is off counts for nothing.
    let is_found = |kind| {
        findings.iter().any(|finding| {
            finding.tools.contains(name)
                && rule_of(kind).is_some_and(|rule| rule.id == finding.rule)
        })
    };
    let symptoms = Vec::from_iter(
        check
            .site
            .symptoms
            .iter()
            .filter(|symptom| symptom.tools.contains(name)),
    );
    let errors = symptoms.iter().filter(|symptom| {
        is_found(symptom.kind)
            && rule_of(symptom.kind).is_some_and(|rule| rule.severity == Severity::Error)
    });
    let errors = Vec::from_iter(errors.map(|symptom| symptom.message.clone()));
    if !errors.is_empty() {
        return (ToolStatus::Fault, errors);
    }
    let verdict = match &checked.record.ending {
        Ok(verdict) => verdict,
        Err(failure) => return (ToolStatus::NotMeasured, vec![check.cause(failure)]),
    };
    let doubts = symptoms
        .iter()
        .filter(|symptom| symptom.kind.voids_a_proof() && is_found(symptom.kind));
    let doubts = Vec::from_iter(doubts.map(|symptom| symptom.message.clone()));
    if !doubts.is_empty() {
        return (ToolStatus::Unproven, doubts);
    }
    match checked.proof() {
        _ if verdict.outcome == Outcome::AwaitingUser => (
            ToolStatus::Unproven,
            vec![format!(
                "It was followed only until {}.",
                check.reason(verdict)
            )],
        ),
        Some(proof) if !proof.evidence.is_empty() => (ToolStatus::Proven, proof.evidence.clone()),
        Some(proof) if !proof.tried.is_empty() => (
            ToolStatus::Unproven,
            vec![format!("Tried: {}.", proof.tried.join("; "))],
        ),
        _ => (
            ToolStatus::Unproven,
            vec!["It was called once, and no experiment was made.".to_owned()],
        ),
    }
}
