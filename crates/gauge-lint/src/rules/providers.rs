//! Valid schemas that a major provider refuses, with every other tool in the request.

use serde_json::Value;

use super::schemas::{add_places, has_type, located, why_not_an_object};
use crate::rule::{Check, Part, listed, quoted};
use crate::walk::{Place, places, properties};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &ROOT_TYPE,
    &ROOT_KEYWORD,
    &NO_PROPERTIES,
    &ARRAY_WITHOUT_ITEMS,
    &TUPLE,
    &PROPERTY_NAME,
    &LOOKAROUND,
    &ENUM_VALUE,
];

static ROOT_TYPE: RuleInfo = RuleInfo {
    id: "schema/root-type",
    severity: Severity::Warning,
    summary: "The root of the schema has no `type`, or a list of types.",
    evidence: "OpenAI and Anthropic answer 400 unless the root says `\"type\": \"object\"`.",
    fix: r#"write {"type": "object", "properties": {...}}, or leave the schema out"#,
    check: Check::EachTool(|tool, findings| {
        if tool
            .input_schema
            .as_ref()
            .is_some_and(|schema| schema["type"] != "object")
            && why_not_an_object(tool).is_none()
        {
            findings.add(tool, Part::Schema("/type"), format!("the schema of {} does not say `\"type\": \"object\"`, which OpenAI and Anthropic require", quoted(&tool.name)));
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

static TUPLE: RuleInfo = RuleInfo {
    id: "schema/tuple",
    severity: Severity::Warning,
    summary: "An array is a tuple: its `items` are a list, or it has only `prefixItems`.",
    evidence: "Gemini answers 400 to both (zavora-ai/adk-rust#330, diegosouzapw/OmniRoute#13499), and a list is not valid in JSON Schema 2020-12.",
    fix: "use an object with a property for each place, or one schema in `items` with `minItems` and `maxItems`",
    check: Check::EachTool(|tool, findings| {
        let is_tuple = |place: &Place| {
            let items = &place.schema["items"];
            items.is_array() || place.schema.get("prefixItems").is_some() && !items.is_object()
        };
        add_places(
            tool,
            findings,
            places(tool).into_iter().filter(is_tuple).map(located),
            |name, paths| format!("in {name}, {paths} is a tuple, which Gemini refuses"),
        );
    }),
};

fn has_lookaround(pattern: &str) -> bool {
    let (mut letters, mut is_in_class) = (pattern.char_indices(), false);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '[' | ']' => is_in_class = letter == '[',
            '(' if !is_in_class
                && ["(?=", "(?!", "(?<=", "(?<!"]
                    .iter()
                    .any(|opening| pattern[at..].starts_with(opening)) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

static LOOKAROUND: RuleInfo = RuleInfo {
    id: "schema/lookaround",
    severity: Severity::Warning,
    summary: "A `pattern` looks ahead or behind, as the one from Zod's `z.email()` does.",
    evidence: "OpenAI answers 400: `regex lookaround is not supported` (vercel/ai#21037).",
    fix: "use a `format` or a simpler pattern, and check the rest in the tool",
    check: Check::EachTool(|tool, findings| {
        let looks_around =
            |place: &Place| place.schema["pattern"].as_str().is_some_and(has_lookaround);
        add_places(
            tool,
            findings,
            places(tool).into_iter().filter(looks_around).map(located),
            |name, paths| {
                format!("in {name}, the pattern of {paths} has a lookaround, which OpenAI refuses")
            },
        );
    }),
};

static ENUM_VALUE: RuleInfo = RuleInfo {
    id: "schema/enum-value",
    severity: Severity::Warning,
    summary: "An `enum` holds the empty string, as the placeholder of a `<select>` makes it do. A number or a boolean there is a note.",
    evidence: "Gemini answers 400: `enum[0]: cannot be empty`. Its `parameters` field has also refused numbers (microsoft/vscode#328147). A model may also pick the placeholder.",
    fix: "give each choice some text; in a `<select>`, remove the option with no value, or give it one such as `any`",
    check: Check::EachTool(|tool, findings| {
        let places = places(tool);
        let holding = |is_odd: fn(&Value) -> bool| {
            places.iter().filter(move |place| {
                place.schema["enum"]
                    .as_array()
                    .is_some_and(|choices| choices.iter().any(is_odd))
            })
        };
        let empty =
            holding(|choice| choice == "").map(|place| (place.pointer.clone(), place.path.clone()));
        add_places(tool, findings, empty, |name, paths| {
            format!("in {name}, a choice of {paths} is the empty string, which Gemini refuses")
        });
        let not_text = Vec::from_iter(holding(|choice| choice.is_number() || choice.is_boolean()));
        if let Some(first) = not_text.first() {
            let paths = listed(not_text.iter().map(|place| &place.path));
            let detail = format!(
                "in {}, the choices of {paths} are not text, which Gemini may refuse",
                quoted(&tool.name)
            );
            findings.add_as(
                Severity::Note,
                &[tool],
                Part::Schema(&first.pointer),
                detail,
            );
        }
    }),
};
