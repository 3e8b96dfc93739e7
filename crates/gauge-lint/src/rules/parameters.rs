//! Whether a model can tell what to pass.

use gauge_taxonomy::page::Tool;
use serde_json::Value;

use super::length;
use super::schemas::{add_places, located};
use crate::config::Threshold;
use crate::rule::{Check, Part, quoted};
use crate::walk::{Place, places, properties, required, resolve};
use crate::words::{is_among, stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &REQUIRED_UNDOCUMENTED,
    &UNDOCUMENTED,
    &MISSING_TYPE,
    &OVER_PARAMETERISED,
    &LONG_DESCRIPTION,
    &TOO_DEEP,
    &CONTRADICTION,
];

/// The schemas that one is made of.
fn parts<'a>(tool: &'a Tool, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    let branches = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten()
        .take(20);
    let target = schema["$ref"]
        .as_str()
        .and_then(|reference| resolve(tool, reference));
    branches.chain(target).chain(schema.get("items"))
}

/// Whether the schema, or one that it is made of, has a description.
fn is_described(tool: &Tool, schema: &Value, steps: u8) -> bool {
    schema["description"]
        .as_str()
        .is_some_and(|text| !text.trim().is_empty())
        || steps > 0 && parts(tool, schema).any(|part| is_described(tool, part, steps - 1))
}

fn is_undescribed(tool: &Tool, place: &Place) -> bool {
    !is_described(tool, place.schema, 2)
}

/// Choices, a format, a bound or an example say what to pass, and so does an object's own list of properties.
fn explains_itself(tool: &Tool, schema: &Value, steps: u8) -> bool {
    [
        "enum",
        "const",
        "format",
        "pattern",
        "examples",
        "default",
        "maximum",
        "properties",
    ]
    .iter()
    .any(|keyword| schema.get(keyword).is_some())
        || steps > 0 && parts(tool, schema).any(|part| explains_itself(tool, part, steps - 1))
}

/// A field inside a described object is taken to be covered by that description.
fn is_a_riddle(tool: &Tool, place: &Place) -> bool {
    place.is_required
        && is_undescribed(tool, place)
        && !explains_itself(tool, place.schema, 2)
        && !is_inside_a_described_one(tool, place)
        && place.schema["type"] != "boolean"
        && place
            .key
            .is_some_and(|key| is_opaque(key) && !is_explained(key, &tool.description))
}

/// Last words of a name that leave open which values there are, or in which unit or form they are written.
const OPAQUE_ENDINGS: &str = "id uuid guid key ref reference code token slug handle index idx selector cursor \
type kind mode status state unit category level action op operation method format option variant role priority scope field \
data input payload param parameter arg argument config setting obj object \
amount duration weight height width length distance size temperature timeout delay interval tip date time timestamp";

/// `query`, `phone` and `heightCm` say what to pass. `resourceId`, `unit` and `p2` do not.
fn is_opaque(key: &str) -> bool {
    let words = words(key);
    let last = words
        .last()
        .map_or("", |word| word.trim_end_matches(char::is_numeric));
    let is_cryptic =
        key.is_ascii() && words.len() < 2 && last.len() < 3 && !is_among(last, "q to x y z a b");
    is_cryptic
        || [Some(last), last.strip_suffix('s')]
            .into_iter()
            .flatten()
            .any(|word| is_among(word, OPAQUE_ENDINGS))
}

/// Whether a sentence of the tool's description names the parameter, and soon after it gives a source, a unit or an example.
fn is_explained(key: &str, description: &str) -> bool {
    const LEADS: &str = "from returned listed in such like example eg or";
    const WORDS_AFTER: usize = 4;
    let last = words(key).pop().map(|word| stem(&word));
    description
        .replace("e.g.", "eg")
        .replace(['(', ':'], " like ")
        .split(['.', '\n'])
        .any(|sentence| {
            let mut after = words(sentence)
                .into_iter()
                .skip_while(|word| Some(stem(word)) != last)
                .skip(1)
                .take(WORDS_AFTER);
            after.any(|word| is_among(&word, LEADS))
        })
}

fn is_inside_a_described_one(tool: &Tool, place: &Place) -> bool {
    let mut around = place
        .pointer
        .rmatch_indices("/properties/")
        .map(|(end, _)| &place.pointer[..end])
        .filter(|pointer| !pointer.is_empty());
    around.any(|pointer| {
        resolve(tool, &format!("#{}", pointer.trim_end_matches("/items")))
            .is_some_and(|schema| is_described(tool, schema, 1))
    })
}

pub(super) static REQUIRED_UNDOCUMENTED: RuleInfo = RuleInfo {
    id: "schema/required-without-description",
    severity: Severity::Warning,
    summary: "A required parameter is not declared, or nothing says what to pass: not its schema, its name or the tool's description. `query` and `heightCm` speak for themselves, and `resourceId` and `unit` do not.",
    evidence: "Three undocumented required parameters took a tool from 60 to 29 of 60 trials in webmcp-gauge 0.1's ablation.",
    fix: "describe the parameter and where its value comes from, or make it optional",
    check: Check::EachTool(|tool, findings| {
        add_places(
            tool,
            findings,
            properties(tool)
                .filter(|place| is_a_riddle(tool, place))
                .map(located),
            |name, paths| format!("{name} requires {paths} without saying what to pass"),
        );
        let stands_alone = |place: &Place| {
            !place.is_condition
                && !place.pointer.contains("Of/")
                && ["allOf", "anyOf", "oneOf", "$ref"]
                    .iter()
                    .all(|keyword| place.schema.get(keyword).is_none())
        };
        let undeclared = places(tool)
            .into_iter()
            .filter(stands_alone)
            .flat_map(|place| {
                let keys = required(place.schema)
                    .filter(|key| place.schema["properties"].get(key).is_none());
                keys.map(|key| (format!("{}/required", place.pointer), key.to_owned()))
                    .collect::<Vec<_>>()
            });
        add_places(tool, findings, undeclared, |name, keys| {
            format!("{name} requires {keys}, which its `properties` do not declare")
        });
    }),
};

pub(super) static UNDOCUMENTED: RuleInfo = RuleInfo {
    id: "schema/undocumented-property",
    severity: Severity::Note,
    summary: "A parameter, at any depth, has no description.",
    evidence: "A model has to guess from the name. No cost has been measured for an optional parameter.",
    fix: "describe it; on a form field, with `toolparamdescription`",
    check: Check::EachTool(|tool, findings| {
        let bare = properties(tool)
            .filter(|place| is_undescribed(tool, place) && !is_a_riddle(tool, place));
        add_places(tool, findings, bare.map(located), |name, paths| {
            format!("{name} does not describe {paths}")
        });
    }),
};

pub(super) static MISSING_TYPE: RuleInfo = RuleInfo {
    id: "schema/missing-type",
    severity: Severity::Note,
    summary: "Nothing says what sort of value a parameter takes: no `type`, `enum`, `const`, `$ref` or combinator.",
    evidence: "A model may pass `\"4\"` where `4` is meant, and the browser checks no arguments. Gemini refused such a property in 2025.",
    fix: "give it a `type`",
    check: Check::EachTool(|tool, findings| {
        let is_untyped = |place: &Place| {
            ["type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"]
                .iter()
                .all(|keyword| place.schema.get(keyword).is_none())
        };
        add_places(
            tool,
            findings,
            properties(tool).filter(is_untyped).map(located),
            |name, paths| format!("{name} gives no type for {paths}"),
        );
    }),
};

pub(super) static OVER_PARAMETERISED: RuleInfo = RuleInfo {
    id: "schema/over-parameterised",
    severity: Severity::Note,
    summary: "The tool has over `max-properties` (6) parameters.",
    evidence: "Each is a chance to go wrong. No cost has been measured for the count alone.",
    fix: "drop those that the page can work out, or split the tool",
    check: Check::EachTool(|tool, findings| {
        let count = tool
            .input_schema
            .as_ref()
            .and_then(|schema| schema["properties"].as_object())
            .map_or(0, |declared| declared.len());
        let most = findings.limit(Threshold::MaxProperties);
        if count as f64 > most {
            findings.add(
                tool,
                Part::Schema("/properties"),
                format!(
                    "{} has {count} parameters; {most} is the advised maximum",
                    quoted(&tool.name)
                ),
            );
        }
    }),
};

static LONG_DESCRIPTION: RuleInfo = RuleInfo {
    id: "schema/long-description",
    severity: Severity::Note,
    summary: "A parameter's description has over `max-property-description` (150) characters.",
    evidence: "Chrome's guidance advises at most 150.",
    fix: "shorten it; put choices in `enum`, and bounds in `minimum` and `maximum`",
    check: Check::EachTool(|tool, findings| {
        let most = findings.limit(Threshold::MaxPropertyDescription);
        let long = properties(tool).filter(|place| {
            length(place.schema["description"].as_str().unwrap_or_default()) > most
        });
        add_places(tool, findings, long.map(located), |name, paths| {
            format!("{name} takes over {most} characters to describe {paths}")
        });
    }),
};

static TOO_DEEP: RuleInfo = RuleInfo {
    id: "schema/too-deep",
    severity: Severity::Note,
    summary: "Parameters are nested over `max-depth` (4) levels deep.",
    evidence: "Advice that playwright-webmcp also gives. At 150 levels Chromium 156 crashes.",
    fix: "flatten the arguments",
    check: Check::EachTool(|tool, findings| {
        let most = findings.limit(Threshold::MaxDepth);
        let deep = properties(tool).find(|place| place.depth as f64 > most);
        add_places(
            tool,
            findings,
            deep.into_iter().map(located),
            |name, path| format!("in {name}, {path} is over {most} levels deep"),
        );
    }),
};

static CONTRADICTION: RuleInfo = RuleInfo {
    id: "schema/contradiction",
    severity: Severity::Note,
    summary: "A parameter's `enum` is empty or lacks its default, or a lower bound is above the upper one.",
    evidence: "A model that follows one half of the schema breaks the other.",
    fix: "make the keywords agree",
    check: Check::EachTool(|tool, findings| {
        let disagrees = |place: &Place| {
            let schema = place.schema;
            let crosses = |(low, high): (&str, &str)| {
                schema[low]
                    .as_f64()
                    .zip(schema[high].as_f64())
                    .is_some_and(|(low, high)| low > high)
            };
            schema["enum"].as_array().is_some_and(|choices| {
                choices.is_empty()
                    || !schema["default"].is_null() && !choices.contains(&schema["default"])
            }) || [
                ("minimum", "maximum"),
                ("minLength", "maxLength"),
                ("minItems", "maxItems"),
            ]
            .into_iter()
            .any(crosses)
        };
        add_places(
            tool,
            findings,
            properties(tool).filter(disagrees).map(located),
            |name, paths| format!("in {name}, the keywords of {paths} contradict each other"),
        );
    }),
};
