//! The fourteen rules of webmcp-gauge 0.1, with exactly its triggers and severities.

use std::collections::HashSet;

use gauge_taxonomy::page::{SchemaWire, Tool};
use serde_json::{Map, Value};

use super::similarity::normalised;
use super::{budget, descriptions, names, parameters, schemas, similarity};
use crate::alike::Sets;
use crate::config::Threshold;
use crate::rule::{Check, Findings, Part, quoted};
use crate::walk::{required, step};
use crate::{RuleInfo, Severity};

/// Pairs grow with the square of the tools: 20,000 alike ones would fill any memory.
const MOST_PAIRS: usize = 100_000;

pub(crate) struct Classic {
    pub(crate) rule: &'static RuleInfo,
    pub(crate) severity: Severity,
    pub(crate) trigger: &'static str,
    pub(crate) check: Check,
}

const fn error(rule: &'static RuleInfo, trigger: &'static str, check: Check) -> Classic {
    Classic {
        rule,
        severity: Severity::Error,
        trigger,
        check,
    }
}

const fn warning(rule: &'static RuleInfo, trigger: &'static str, check: Check) -> Classic {
    Classic {
        rule,
        severity: Severity::Warning,
        trigger,
        check,
    }
}

pub(crate) static RULES: [Classic; 14] = [
    error(
        &names::INVALID_CHARACTERS,
        "empty, a leading `-`, or any character outside `A-Z a-z 0-9 _ -`",
        Check::EachTool(invalid_name),
    ),
    warning(
        &names::TOO_LONG,
        "over 64 characters",
        Check::EachTool(long_name),
    ),
    error(
        &names::DUPLICATE,
        "each repeat of an earlier name",
        Check::AllTools(repeated_names),
    ),
    error(
        &descriptions::MISSING,
        "blank or not text",
        Check::EachTool(no_description),
    ),
    warning(
        &descriptions::THIN,
        "under 60 characters",
        Check::EachTool(thin_description),
    ),
    error(
        &similarity::DUPLICATE,
        "each pair with the same description",
        Check::AllTools(|tools, findings| alike_descriptions(tools, findings, true)),
    ),
    warning(
        &similarity::NEAR_DUPLICATE,
        "each other pair at 0.7 or more, over ASCII words",
        Check::AllTools(|tools, findings| alike_descriptions(tools, findings, false)),
    ),
    warning(
        &similarity::INDISTINGUISHABLE,
        "each pair of names at 0.4 or more, where neither description has a word of its own name",
        Check::AllTools(unnamed_pairs),
    ),
    error(
        &schemas::NOT_OBJECT,
        "no schema, one held as text in a file, a `type` other than `object`, or bad `properties`",
        Check::EachTool(no_object),
    ),
    error(
        &parameters::REQUIRED_UNDOCUMENTED,
        "each required parameter that is undescribed or undeclared",
        Check::EachTool(undescribed_required),
    ),
    warning(
        &parameters::OVER_PARAMETERISED,
        "over 6 parameters",
        Check::EachTool(many_parameters),
    ),
    warning(
        &parameters::UNDOCUMENTED,
        "each optional top-level parameter with no description",
        Check::EachTool(undescribed_optional),
    ),
    warning(
        &parameters::MISSING_TYPE,
        "each top-level parameter whose `type` is not a string",
        Check::EachTool(untyped),
    ),
    warning(
        &budget::HEADROOM,
        "64 tools or more, with other wording from `budget-break` (296)",
        Check::AllTools(many_tools),
    ),
];

/// As JavaScript counts it.
fn length(text: &str) -> f64 {
    text.encode_utf16().count() as f64
}

fn tokens(text: &str) -> Vec<String> {
    text.to_lowercase()
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|token| !token.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_blank(text: &Value) -> bool {
    text.as_str().is_none_or(|text| text.trim().is_empty())
}

fn invalid_name(tool: &Tool, findings: &mut Findings) {
    if tool.name.is_empty()
        || tool.name.starts_with('-')
        || !tool
            .name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    {
        findings.add(
            tool,
            Part::Name,
            format!(
                "{} is not made of letters, digits, `_` and `-`, or starts with `-`",
                quoted(&tool.name)
            ),
        );
    }
}

fn long_name(tool: &Tool, findings: &mut Findings) {
    if length(&tool.name) > 64.0 {
        findings.add(
            tool,
            Part::Name,
            format!(
                "the name {} has {} characters; the limit is 64",
                quoted(&tool.name),
                length(&tool.name)
            ),
        );
    }
}

fn repeated_names(tools: &[Tool], findings: &mut Findings) {
    let mut seen = HashSet::new();
    for tool in tools.iter().filter(|tool| !seen.insert(&tool.name)) {
        findings.add(
            tool,
            Part::Name,
            format!("an earlier tool is also named {}", quoted(&tool.name)),
        );
    }
}

fn no_description(tool: &Tool, findings: &mut Findings) {
    if tool.description.trim().is_empty() {
        findings.add(
            tool,
            Part::Description,
            format!("{} has no description", quoted(&tool.name)),
        );
    }
}

fn thin_description(tool: &Tool, findings: &mut Findings) {
    let (characters, least) = (
        length(tool.description.trim()),
        findings.limit(Threshold::MinDescription),
    );
    if characters > 0.0 && characters < least {
        findings.add(
            tool,
            Part::Description,
            format!(
                "the description of {} has {characters} characters; the minimum is {least}",
                quoted(&tool.name)
            ),
        );
    }
}

fn described(tools: &[Tool]) -> Vec<&Tool> {
    tools
        .iter()
        .filter(|tool| !tool.description.trim().is_empty())
        .collect()
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |one| (one + 1..count).map(move |other| (one, other)))
}

fn alike_descriptions(tools: &[Tool], findings: &mut Findings, wants_equal: bool) {
    let tools = described(tools);
    let texts: Vec<_> = tools
        .iter()
        .map(|tool| normalised(&tool.description))
        .collect();
    let sets = Sets::new(texts.iter().map(|text| tokens(text)));
    let least = findings.limit(Threshold::NearDuplicate);
    let is_alike = |&(one, other): &(usize, usize)| match texts[one] == texts[other] {
        true => wants_equal,
        false => !wants_equal && sets.similarity(one, other) >= least,
    };
    for (one, other) in pairs(tools.len()).filter(is_alike).take(MOST_PAIRS) {
        let pair = [tools[one], tools[other]];
        let names = crate::rule::names(&pair);
        let detail = match wants_equal {
            true => format!("{names} have the same description"),
            false => format!(
                "the descriptions of {names} have a similarity of {:.3}",
                sets.similarity(one, other)
            ),
        };
        findings.add_group(&pair, Part::Description, detail);
    }
}

fn unnamed_pairs(tools: &[Tool], findings: &mut Findings) {
    let tools = described(tools);
    let named: Vec<_> = tools.iter().map(|tool| tokens(&tool.name)).collect();
    let said: Vec<_> = tools.iter().map(|tool| tokens(&tool.description)).collect();
    let sets = Sets::new(named.clone());
    let echoes = |own: usize, sibling: usize| {
        named[own].iter().any(|token| {
            (token.len() > 2 || !named[sibling].contains(token)) && said[own].contains(token)
        })
    };
    let least = findings.limit(Threshold::NameSimilarity);
    let is_unnamed = |&(one, other): &(usize, usize)| {
        sets.similarity(one, other) >= least && !echoes(one, other) && !echoes(other, one)
    };
    for (one, other) in pairs(tools.len()).filter(is_unnamed).take(MOST_PAIRS) {
        let pair = [tools[one], tools[other]];
        findings.add_group(
            &pair,
            Part::Description,
            format!(
                "{} have similar names, and neither description has a word of its own name",
                crate::rule::names(&pair)
            ),
        );
    }
}

fn object_schema(tool: &Tool) -> Option<&Value> {
    let is_text_in_a_file =
        tool.declaration.is_some() && tool.input_schema_wire == SchemaWire::String;
    tool.input_schema.as_ref().filter(|schema| {
        !is_text_in_a_file
            && schema["type"] == "object"
            && schema.get("properties").is_none_or(Value::is_object)
    })
}

fn declared(tool: &Tool) -> impl Iterator<Item = (&String, &Value)> {
    object_schema(tool)
        .and_then(|schema| schema["properties"].as_object())
        .into_iter()
        .flat_map(Map::iter)
}

fn add_property(tool: &Tool, findings: &mut Findings, key: &str, fault: &str) {
    findings.add(
        tool,
        Part::Schema(&format!("/properties/{}", step(key))),
        format!("in {}, {} {fault}", quoted(&tool.name), quoted(key)),
    );
}

fn no_object(tool: &Tool, findings: &mut Findings) {
    if object_schema(tool).is_none() {
        findings.add(
            tool,
            Part::Schema(""),
            format!("{} has no schema of the type `object`", quoted(&tool.name)),
        );
    }
}

fn undescribed_required(tool: &Tool, findings: &mut Findings) {
    let Some(schema) = object_schema(tool) else {
        return;
    };
    let mut seen = HashSet::new();
    for key in required(schema)
        .filter(|key| is_blank(&schema["properties"][*key]["description"]) && seen.insert(*key))
    {
        add_property(tool, findings, key, "is required, and has no description");
    }
}

fn many_parameters(tool: &Tool, findings: &mut Findings) {
    let (count, most) = (
        declared(tool).count(),
        findings.limit(Threshold::MaxProperties),
    );
    if count as f64 > most {
        findings.add(
            tool,
            Part::Schema("/properties"),
            format!(
                "{} has {count} parameters; the maximum is {most}",
                quoted(&tool.name)
            ),
        );
    }
}

fn undescribed_optional(tool: &Tool, findings: &mut Findings) {
    let needed: HashSet<_> = object_schema(tool).into_iter().flat_map(required).collect();
    for (key, _) in declared(tool).filter(|(key, property)| {
        is_blank(&property["description"]) && !needed.contains(key.as_str())
    }) {
        add_property(tool, findings, key, "has no description");
    }
}

fn untyped(tool: &Tool, findings: &mut Findings) {
    for (key, _) in
        declared(tool).filter(|(_, property)| property["type"].as_str().is_none_or(str::is_empty))
    {
        add_property(tool, findings, key, "has no `type` that is a string");
    }
}

fn many_tools(tools: &[Tool], findings: &mut Findings) {
    let count = tools.len() as f64;
    let budgets = [
        (
            Threshold::BudgetBreak,
            "where discovery was once reported to break",
        ),
        (Threshold::BudgetWarn, "the budget"),
    ];
    if let Some((threshold, what)) = budgets
        .into_iter()
        .find(|(threshold, _)| count >= findings.limit(*threshold))
    {
        findings.add_general(
            None,
            None,
            format!("{count} tools reach {}, {what}", findings.limit(threshold)),
        );
    }
}
