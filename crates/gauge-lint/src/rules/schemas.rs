//! Whether a schema is valid, and whether it reaches a model whole.

use gauge_taxonomy::page::{SchemaWire, Tool};
use gauge_taxonomy::text::abbreviate;
use serde_json::Value;

use super::code_point;
use crate::rule::{Check, Findings, Part, listed, quoted};
use crate::walk::{Place, places, resolve};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &NOT_OBJECT,
    &INVALID,
    &INVALID_OUTPUT,
    &EXTERNAL_REF,
    &DROPPED,
];

pub(super) fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name
        || schema["type"]
            .as_array()
            .is_some_and(|types| types.iter().any(|kind| kind == name))
}

/// One finding for all the places, pointing at the first.
pub(super) fn add_places(
    tool: &Tool,
    findings: &mut Findings,
    at_fault: impl Iterator<Item = (String, String)>,
    detail: impl Fn(&str, String) -> String,
) {
    let (pointers, paths): (Vec<_>, Vec<_>) = at_fault.unzip();
    if let Some(pointer) = pointers.first() {
        findings.add(
            tool,
            Part::Schema(pointer),
            detail(&quoted(&tool.name), listed(paths)),
        );
    }
}

pub(super) fn located(place: Place) -> (String, String) {
    (place.pointer, place.path)
}

/// The place, and what is wrong there.
pub(super) fn why_not_an_object(tool: &Tool) -> Option<(&'static str, String)> {
    let schema = tool.input_schema.as_ref()?;
    if tool.input_schema_wire == SchemaWire::UnparseableString {
        Some(("", "is text that is not JSON".to_owned()))
    } else if !schema.is_object() {
        Some((
            "",
            format!("is {}, not an object", abbreviate(&schema.to_string(), 40)),
        ))
    } else if schema.get("type").is_some() && !has_type(schema, "object") {
        Some((
            "/type",
            format!(
                "has the type {}, but arguments are always an object",
                abbreviate(&schema["type"].to_string(), 40)
            ),
        ))
    } else {
        schema
            .get("properties")
            .filter(|declared| !declared.is_object())
            .map(|_| {
                (
                    "/properties",
                    "has `properties` that are not an object".to_owned(),
                )
            })
    }
}

pub(super) static NOT_OBJECT: RuleInfo = RuleInfo {
    id: "schema/not-object",
    severity: Severity::Error,
    summary: "The schema is there, and does not describe an object. Having no schema is fine.",
    evidence: "The browser passes only an object to a tool, and OpenAI and Anthropic answer 400 to any other root type.",
    fix: r#"write {"type": "object", "properties": {...}}"#,
    check: Check::EachTool(|tool, findings| {
        if let Some((pointer, why)) = why_not_an_object(tool) {
            findings.add(
                tool,
                Part::Schema(pointer),
                format!("the schema of {} {why}", quoted(&tool.name)),
            );
        }
    }),
};

/// Each place where a schema breaks the meta-schema, and how.
#[cfg(feature = "jsonschema")]
fn faults(schema: &Value) -> Vec<(String, String)> {
    const WORDY: &str = "is not valid under any of the schemas listed in the 'anyOf' keyword";
    let faults = gauge_taxonomy::page::schema_faults(schema).into_iter();
    faults
        .map(|(pointer, why)| (pointer, why.replace(WORDY, "is not allowed there")))
        .collect()
}

#[cfg(not(feature = "jsonschema"))]
fn faults(_: &Value) -> Vec<(String, String)> {
    Vec::new()
}

static INVALID: RuleInfo = RuleInfo {
    id: "schema/invalid",
    severity: Severity::Error,
    summary: "The schema is not valid JSON Schema, or has a `$ref` that points at nothing.",
    evidence: "The browser registers it unchecked. Providers that check schemas refuse the whole request, with every other tool in it.",
    fix: "correct the keyword; `required` is a list of names beside `properties`",
    check: Check::EachTool(|tool, findings| {
        if why_not_an_object(tool).is_some() {
            return;
        }
        let dangling = places(tool).into_iter().filter_map(|place| {
            let reference = place.schema["$ref"]
                .as_str()
                .filter(|reference| reference.starts_with("#/") && !reference.contains('%'))?;
            resolve(tool, reference).is_none().then(|| {
                (
                    format!("{}/$ref", place.pointer),
                    format!("{reference:?} points at nothing"),
                )
            })
        });
        let faults = tool.input_schema.iter().flat_map(faults);
        for (pointer, why) in faults.chain(dangling).take(5) {
            findings.add(
                tool,
                Part::Schema(&pointer),
                format!(
                    "the schema of {} is invalid at {pointer}: {why}",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

static INVALID_OUTPUT: RuleInfo = RuleInfo {
    id: "schema/invalid-output",
    severity: Severity::Warning,
    summary: "The `outputSchema` is not valid JSON Schema.",
    evidence: "The browser registers it unchecked, and the specification lets an agent reject a result that does not validate.",
    fix: "correct the keyword",
    check: Check::EachTool(|tool, findings| {
        if let Some((pointer, why)) = tool
            .output_schema
            .iter()
            .filter(|schema| !schema.is_null())
            .flat_map(faults)
            .next()
        {
            findings.add(
                tool,
                Part::Whole,
                format!(
                    "the `outputSchema` of {} is invalid at {pointer}: {why}",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

static EXTERNAL_REF: RuleInfo = RuleInfo {
    id: "schema/external-ref",
    severity: Severity::Warning,
    summary: "A `$ref` points outside the schema. One that starts with `#` is fine.",
    evidence: "Neither the browser nor a provider fetches it, so the model never learns what the argument is.",
    fix: "copy the definition into `$defs`, and point at `#/$defs/NAME`",
    check: Check::EachTool(|tool, findings| {
        let outside = places(tool).into_iter().filter_map(|place| {
            Some((
                format!("{}/$ref", place.pointer),
                place.schema["$ref"]
                    .as_str()
                    .filter(|reference| !reference.starts_with('#'))?
                    .to_owned(),
            ))
        });
        add_places(tool, findings, outside, |name, references| {
            format!("the schema of {name} refers to {references}, which no model sees")
        });
    }),
};

static DROPPED: RuleInfo = RuleInfo {
    id: "schema/dropped-by-devtools",
    severity: Severity::Warning,
    summary: "The page's `getTools()` has the schema, and the browser's DevTools protocol does not.",
    evidence: "Agents that use DevTools, such as `chrome-devtools-mcp`, see a tool with no parameters. Chromium 156 drops a schema that has a character from U+0080 to U+00FF and none above (measured).",
    fix: "this is a fault of the browser, not of your text; to get round it, add one character above U+00FF, such as `’` or `…`, to any description in the schema",
    check: Check::EachTool(|tool, findings| {
        if let Some(schema) = tool.input_schema.as_ref()
            && tool.schema_from_page
        {
            let odd = schema.to_string().chars().find(|letter| !letter.is_ascii());
            let why =
                odd.map(|letter| format!(", as it holds `{letter}` ({})", code_point(letter)));
            findings.add(
                tool,
                Part::Schema(""),
                format!(
                    "DevTools drops the schema of {}{}",
                    quoted(&tool.name),
                    why.unwrap_or_default()
                ),
            );
        }
    }),
};
