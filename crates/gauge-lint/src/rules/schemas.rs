//! Whether a schema is valid, and whether providers take it.

use gauge_taxonomy::page::{SchemaWire, Tool};
use gauge_taxonomy::text::abbreviate;
use serde_json::Value;

use crate::rule::{Check, Findings, Part, listed, quoted};
use crate::walk::{Place, places, properties, resolve};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &NOT_OBJECT,
    &INVALID,
    &ROOT_KEYWORD,
    &NO_PROPERTIES,
    &ARRAY_WITHOUT_ITEMS,
    &PROPERTY_NAME,
    &EXTERNAL_REF,
];

fn has_type(schema: &Value, name: &str) -> bool {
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
fn why_not_an_object(tool: &Tool) -> Option<(&'static str, String)> {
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
        #[cfg(feature = "jsonschema")]
        let faults = tool
            .input_schema
            .iter()
            .flat_map(gauge_taxonomy::page::schema_faults);
        #[cfg(not(feature = "jsonschema"))]
        let faults = Vec::new();
        for (pointer, why) in faults.into_iter().chain(dangling).take(5) {
            let why = why.replace(
                "is not valid under any of the schemas listed in the 'anyOf' keyword",
                "is not allowed there",
            );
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

static ROOT_KEYWORD: RuleInfo = RuleInfo {
    id: "schema/root-combinator",
    severity: Severity::Warning,
    summary: "The root of the schema has `anyOf`, `oneOf`, `allOf`, `enum` or `not`. Inside a property they are fine.",
    evidence: "OpenAI answers 400 to all five at the root, and Anthropic to the first three.",
    fix: "declare the properties side by side, and check their combination in the tool",
    check: Check::EachTool(|tool, findings| {
        let used = ["anyOf", "oneOf", "allOf", "enum", "not"]
            .into_iter()
            .filter(|keyword| {
                tool.input_schema
                    .as_ref()
                    .is_some_and(|schema| schema.get(keyword).is_some())
            });
        add_places(
            tool,
            findings,
            used.map(|keyword| (format!("/{keyword}"), keyword.to_owned())),
            |name, keywords| {
                format!("the schema of {name} has {keywords} at its root, which OpenAI refuses")
            },
        );
    }),
};

static NO_PROPERTIES: RuleInfo = RuleInfo {
    id: "schema/no-properties",
    severity: Severity::Warning,
    summary: "The schema is an object with no `properties` keyword.",
    evidence: "OpenAI answers 400: `object schema missing properties`.",
    fix: r#"add "properties": {}, or leave the schema out"#,
    check: Check::EachTool(|tool, findings| {
        let is_bare = |schema: &Value| {
            schema["type"] == "object"
                && ["properties", "anyOf", "oneOf", "allOf", "$ref"]
                    .iter()
                    .all(|keyword| schema.get(keyword).is_none())
        };
        if tool.input_schema.as_ref().is_some_and(is_bare) {
            findings.add(
                tool,
                Part::Schema(""),
                format!(
                    "the schema of {} has no `properties`, which OpenAI refuses",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

static ARRAY_WITHOUT_ITEMS: RuleInfo = RuleInfo {
    id: "schema/array-without-items",
    severity: Severity::Warning,
    summary: "An array, at any depth, has no `items`.",
    evidence: "OpenAI answers 400: `array schema missing items`.",
    fix: r#"say what the array holds, as in "items": {"type": "string"}"#,
    check: Check::EachTool(|tool, findings| {
        let is_bare = |place: &Place| {
            !place.path.is_empty()
                && has_type(place.schema, "array")
                && place.schema.get("items").is_none()
                && place.schema.get("prefixItems").is_none()
        };
        add_places(
            tool,
            findings,
            places(tool).into_iter().filter(is_bare).map(located),
            |name, paths| {
                format!("in {name}, the array {paths} has no `items`, which OpenAI refuses")
            },
        );
    }),
};

static PROPERTY_NAME: RuleInfo = RuleInfo {
    id: "schema/property-name",
    severity: Severity::Warning,
    summary: "A parameter's name is over 64 characters long, or has one outside `A-Z a-z 0-9 _ . -`.",
    evidence: "Anthropic answers 400 to such a key. A form field named `tags[]` is the usual cause.",
    fix: "rename the parameter",
    check: Check::EachTool(|tool, findings| {
        let is_fine = |key: &str| {
            (1..=64).contains(&key.len())
                && key
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter))
        };
        let odd =
            properties(tool).filter(|place| place.depth == 1 && !place.key.is_some_and(is_fine));
        add_places(tool, findings, odd.map(located), |name, paths| {
            format!("in {name}, Anthropic refuses the parameter name {paths}")
        });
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
