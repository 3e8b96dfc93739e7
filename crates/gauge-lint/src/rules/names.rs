//! A tool's own keys, and its name.

use std::collections::BTreeMap;

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::text::abbreviate;

use super::{code_point, is_no_tool, length};
use crate::config::Threshold;
use crate::rule::{Check, Findings, Part, names, quoted};
use crate::words::is_among;
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &MALFORMED,
    &IGNORED_KEY,
    &INVALID_CHARACTERS,
    &TOO_LONG,
    &DUPLICATE,
    &NOT_PORTABLE,
    &MIXED_STYLE,
];

static MALFORMED: RuleInfo = RuleInfo {
    id: "tool/malformed",
    severity: Severity::Error,
    summary: "An entry of a manifest file is not an object, or its `annotations` are not.",
    evidence: "`registerTool` throws a TypeError on it (measured on Chromium 156).",
    fix: "write the tool as {name, description, inputSchema, annotations}",
    check: Check::AllTools(|tools, findings| {
        for (tool, declared) in tools
            .iter()
            .filter_map(|tool| Some((tool, tool.declaration.as_ref()?)))
        {
            let annotations = &declared.written["annotations"];
            if is_no_tool(tool) {
                findings.add(
                    tool,
                    Part::Whole,
                    format!(
                        "{} is not a tool",
                        abbreviate(&declared.written.to_string(), 60)
                    ),
                );
            } else if !annotations.is_null() && !annotations.is_object() {
                findings.add(
                    tool,
                    Part::Annotations,
                    format!(
                        "the `annotations` of {} are not an object",
                        quoted(&tool.name)
                    ),
                );
            }
        }
    }),
};

static IGNORED_KEY: RuleInfo = RuleInfo {
    id: "tool/ignored-key",
    severity: Severity::Error,
    summary: "A registered tool has its schema under another key than `inputSchema`, such as `parameters`. A hint outside `annotations` is a warning.",
    evidence: "The browser passes over a key that it does not know, so agents see a tool with no parameters, or with no hint.",
    fix: "put the schema in `inputSchema`, and hints in `annotations`",
    check: Check::EachTool(|tool, findings| {
        const SCHEMA_KEYS: &str = "parameters params inputschema schema input inputs arguments args argsschema paramsschema parametersschema jsonschema properties";
        let name = quoted(&tool.name);
        let among = |keys| {
            tool.dropped_keys
                .iter()
                .find(|key| is_among(&key.to_lowercase().replace('_', ""), keys))
        };
        if let Some(key) = among(SCHEMA_KEYS)
            && tool.input_schema.is_none()
        {
            findings.add(
                tool,
                Part::Schema(""),
                format!(
                    "{name} has lost its parameters: the browser reads `inputSchema`, not {}",
                    quoted(key)
                ),
            );
        }
        let hint = among("readonlyhint consequentialhint untrustedcontenthint annotation hints");
        if let Some(key) = hint
            && tool.annotations.is_empty()
        {
            let detail = format!(
                "the browser ignores {} on {name}, as it reads hints only in `annotations`",
                quoted(key)
            );
            findings.add_as(Severity::Warning, &[tool], Part::Annotations, detail);
        }
    }),
};

fn is_allowed(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.-".contains(letter)
}

pub(super) static INVALID_CHARACTERS: RuleInfo = RuleInfo {
    id: "name/invalid-characters",
    severity: Severity::Error,
    summary: "The name is missing or empty, or has a character outside `A-Z a-z 0-9 _ . -`.",
    evidence: "The browser refuses to register it: `InvalidStateError: Invalid tool name` (measured on Chromium 156).",
    fix: "use only ASCII letters, digits, `_` and `-`",
    check: Check::EachTool(|tool, findings| {
        match tool.name.chars().find(|letter| !is_allowed(*letter)) {
            Some(letter) => {
                let shown = if letter == ' ' {
                    "a space".to_owned()
                } else {
                    format!("`{letter}`")
                };
                let shown = if super::safety::is_invisible(letter) {
                    "an invisible character".to_owned()
                } else {
                    shown
                };
                findings.add(
                    tool,
                    Part::Name,
                    format!(
                        "the name {} has {shown} ({}), which the browser refuses",
                        quoted(&tool.name),
                        code_point(letter)
                    ),
                );
            }
            None if tool.name.is_empty() => findings.add(
                tool,
                Part::Name,
                "the tool's name is missing, empty or not text".to_owned(),
            ),
            None => {}
        }
    }),
};

pub(super) static TOO_LONG: RuleInfo = RuleInfo {
    id: "name/too-long",
    severity: Severity::Warning,
    summary: "The name has over 64 characters. Over 128 it is an error; over `max-name` (30) a note.",
    evidence: "Chromium refuses 129 characters, OpenAI's API refuses 65, and Chrome's guidance advises at most 30.",
    fix: "shorten the name, and move the detail to the description",
    check: Check::EachTool(|tool, findings| {
        let limits = [
            (128.0, Severity::Error, "the browser's limit"),
            (64.0, Severity::Warning, "OpenAI's limit"),
            (
                findings.limit(Threshold::MaxName),
                Severity::Note,
                "the advised length",
            ),
        ];
        if let Some((limit, severity, whose)) = limits
            .into_iter()
            .find(|(limit, ..)| length(&tool.name) > *limit)
        {
            findings.add_as(
                severity,
                &[tool],
                Part::Name,
                format!(
                    "the name {} has {} characters; {whose} is {limit}",
                    quoted(&tool.name),
                    length(&tool.name)
                ),
            );
        }
    }),
};

pub(super) static DUPLICATE: RuleInfo = RuleInfo {
    id: "name/duplicate",
    severity: Severity::Error,
    summary: "Several tools have one name.",
    evidence: "In one frame the browser refuses all but the first: `Duplicate tool name`. Across frames, a model's call cannot say which it means.",
    fix: "give each tool a name of its own",
    check: Check::AllTools(|tools, findings| {
        let mut by_name: BTreeMap<&str, Vec<&Tool>> = BTreeMap::new();
        tools
            .iter()
            .filter(|tool| !tool.name.is_empty())
            .for_each(|tool| by_name.entry(&tool.name).or_default().push(tool));
        for (name, group) in by_name.into_iter().filter(|(_, group)| group.len() > 1) {
            findings.add(
                group[1],
                Part::Name,
                format!("{} tools are named {}", group.len(), quoted(name)),
            );
        }
    }),
};

static NOT_PORTABLE: RuleInfo = RuleInfo {
    id: "name/not-portable",
    severity: Severity::Warning,
    summary: "The name has a dot, or starts with a digit or `-`.",
    evidence: "The browser accepts it, but OpenAI and Anthropic answer 400 to a dot, and Gemini to a name that starts otherwise than with a letter or `_`. An agent has to rename the tool, or drop it.",
    fix: "start with a letter, and use `_` in the place of a dot",
    check: Check::AllTools(portability),
};

fn portability(tools: &[Tool], findings: &mut Findings) {
    let valid = tools
        .iter()
        .filter(|tool| findings.is_on_for(tool) && tool.name.chars().all(is_allowed));
    let (dotted, others): (Vec<_>, Vec<_>) = valid.partition(|tool| tool.name.contains('.'));
    let is_led_badly = |tool: &&Tool| {
        tool.name
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
    };
    for (group, fault) in [
        (dotted, "OpenAI and Anthropic refuse the dot in"),
        (
            others.into_iter().filter(is_led_badly).collect(),
            "Gemini refuses the first character of",
        ),
    ] {
        if !group.is_empty() {
            findings.add_group(&group, Part::Name, format!("{fault} {}", names(&group)));
        }
    }
}

static MIXED_STYLE: RuleInfo = RuleInfo {
    id: "name/mixed-style",
    severity: Severity::Note,
    summary: "The page's names mix snake_case, kebab-case and camelCase.",
    evidence: "A matter of style, which playwright-webmcp also checks. No cost has been measured.",
    fix: "write every name in one style",
    check: Check::AllTools(|tools, findings| {
        type IsWrittenSo = fn(&str) -> bool;
        let styles: [(&str, IsWrittenSo); 3] = [
            ("snake_case", |name| name.contains('_')),
            ("kebab-case", |name| name.contains('-')),
            ("camelCase", |name| {
                name.contains(char::is_uppercase) && name.contains(char::is_lowercase)
            }),
        ];
        let styled: Vec<_> = tools
            .iter()
            .filter(|tool| !tool.embedded)
            .filter_map(|tool| Some((tool, styles.iter().find(|(_, fits)| fits(&tool.name))?.0)))
            .collect();
        let count = |style: &&str| styled.iter().filter(|(_, own)| own == style).count();
        let usual = styles
            .iter()
            .rev()
            .map(|(style, _)| *style)
            .max_by_key(count)
            .unwrap_or_default();
        let odd: Vec<_> = styled
            .iter()
            .filter(|(tool, style)| *style != usual && findings.is_on_for(tool))
            .map(|(tool, _)| *tool)
            .collect();
        if !odd.is_empty() {
            findings.add_group(
                &odd,
                Part::Name,
                format!("most names are in {usual}, but not {}", names(&odd)),
            );
        }
    }),
};
