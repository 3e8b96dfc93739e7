//! Makes the baseline of a check.

use gauge_taxonomy::page::{Tool, without_ids};
use gauge_taxonomy::site::{Baseline, BaselineCall, ToolBaseline};
use gauge_taxonomy::suite::arguments::{Slot, any};
use serde_json::Value;

use super::{CheckedSite, CheckedTool, Finding, ToolResult};
use crate::Severity;

const MOST_PAGES: usize = 8;
const WORDS_FOR_PEOPLE: [&str; 4] = ["description", "title", "examples", "default"];

/// A finding as a baseline lists it, such as `error call/exec-error`.
pub(super) fn entry_of(finding: &Finding) -> String {
    format!("{} {}", finding.severity, finding.rule)
}

/// The key of a tool in a baseline.
pub(super) fn key_of(checked: &CheckedTool) -> String {
    match checked.namesakes {
        0 => checked.tool.name.clone(),
        earlier => format!("{} ({})", checked.tool.name, earlier + 1),
    }
}

/// The tools that the check has left out keep their entries in its earlier baseline.
pub(super) fn take(
    check: &CheckedSite,
    tools: &[CheckedTool],
    results: &[ToolResult],
    findings: &[Finding],
) -> Baseline {
    let options = &check.site.options;
    let mut baseline = options.baseline.clone().unwrap_or_default();
    baseline
        .tools
        .retain(|key, entry| !check.includes(Baseline::name_in(key), entry));
    if options.tools.is_empty() {
        baseline.pages.clear();
    }
    let kept = Vec::from_iter(baseline.tools.keys().cloned());
    for (checked, result) in tools.iter().zip(results) {
        baseline
            .tools
            .insert(key_of(checked), entry(checked, result));
    }
    // A note fails no check by default, and one on a call's speed would come and go.
    let is_kept = |finding: &&Finding| match finding.severity {
        Severity::Note => {
            options.fail_on == gauge_taxonomy::site::FailOn::Note && finding.rule != "call/slow"
        }
        _ => finding.rule != "call/slow",
    };
    for finding in findings.iter().filter(is_kept) {
        let named = Vec::from_iter(
            finding
                .tools
                .iter()
                .filter(|tool| baseline.tools.contains_key(*tool)),
        );
        if named.is_empty() {
            baseline
                .pages
                .entry(without_ids(&finding.page))
                .or_default()
                .insert(entry_of(finding));
        }
        for tool in named.into_iter().filter(|tool| !kept.contains(tool)) {
            baseline.tools.entry(tool.clone()).and_modify(|entry| {
                entry.findings.insert(entry_of(finding));
            });
        }
    }
    baseline
}

fn entry(checked: &CheckedTool, result: &ToolResult) -> ToolBaseline {
    let site = checked.check.site;
    let mut entry = ToolBaseline::new(result.status);
    let pages = site
        .pages
        .iter()
        .filter(|page| page.capture.manifest.tool(&checked.tool.name).is_some());
    entry.pages = pages
        .take(MOST_PAGES)
        .map(|page| without_ids(&page.url))
        .collect();
    entry.schema = bare_schema(&without_records(checked.tool));
    if let Some(case) = checked.case() {
        let definitions = site.tools().0;
        for call in case.calls() {
            let mut stored = BaselineCall::default();
            let start = if entry.calls.is_empty() {
                case.url.as_ref()
            } else {
                None
            };
            let definition = definitions
                .tool(&call.tool)
                .map(|tool| serde_json::json!([tool.description, without_records(tool)]));
            stored.tool = call.tool.clone();
            stored.url = call.url.as_ref().or(start).map(|url| without_ids(url));
            stored.arguments = by_source(
                &call.example_arguments.clone().unwrap_or_default(),
                &definition.unwrap_or_default().to_string(),
            );
            entry.calls.push(stored);
        }
    }
    if checked.record.passes()
        && let Some(proof) = checked.proof()
    {
        entry.behaviour = proof.behaviour.clone();
    }
    entry
}

/// Its schema without a form's options for an id, which are the site's data.
fn without_records(tool: &Tool) -> Value {
    let mut schema = tool.input_schema.clone().unwrap_or_default();
    for slot in Slot::all_of(tool).iter().filter(|slot| slot.offers_records) {
        let pointer = format!("/properties{}", slot.pointer());
        if let Some(Value::Object(rules)) = schema.pointer_mut(&pointer) {
            rules.retain(|keyword, _| keyword == "type");
        }
    }
    schema
}

/// Keeps references such as `$from`, and the texts that the tool's own `definition` gives. Any other value may be the site's data.
fn by_source(arguments: &Value, definition: &str) -> Value {
    match arguments {
        Value::Object(fields) if fields.keys().any(|key| key.starts_with('$')) => arguments.clone(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key, by_source(value, definition)))
            .collect(),
        Value::Array(items) => items
            .iter()
            .map(|item| by_source(item, definition))
            .collect(),
        Value::String(_) if definition.contains(&arguments.to_string()) => arguments.clone(),
        Value::String(_) | Value::Number(_) => any(),
        other => other.clone(),
    }
}

/// With its keys sorted, and no keyword that only explains.
fn bare_schema(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else {
        return schema.as_array().map_or_else(
            || schema.clone(),
            |items| items.iter().map(bare_schema).collect(),
        );
    };
    let mut bare = serde_json::Map::new();
    for (keyword, value) in keywords
        .iter()
        .filter(|(keyword, _)| !WORDS_FOR_PEOPLE.contains(&keyword.as_str()))
    {
        let value = match value.as_object() {
            Some(named) if ["properties", "$defs", "definitions"].contains(&keyword.as_str()) => {
                named
                    .iter()
                    .map(|(name, inner)| (name, bare_schema(inner)))
                    .collect()
            }
            _ => bare_schema(value),
        };
        bare.insert(keyword.clone(), value);
    }
    let mut bare = Value::Object(bare);
    bare.sort_all_objects();
    bare
}
