//! What puts the user at risk.

use std::collections::BTreeSet;

use gauge_taxonomy::page::Tool;
use serde_json::Value;

use super::code_point;
use super::schemas::{add_places, located};
use crate::rule::{Check, Findings, Part, quoted};
use crate::walk::{Place, places, properties};
use crate::words::words;
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &HIDDEN_CHARACTER,
    &INSTRUCTION,
    &CREDENTIAL,
    &SENSITIVE_AUTOSUBMIT,
];

/// Calls `check` on each text that a model reads of a tool, with its place and a name for it.
fn each_text(tool: &Tool, findings: &mut Findings, check: fn(&str) -> Option<String>) {
    let name = quoted(&tool.name);
    for (what, text) in [
        ("description", tool.description.as_str()),
        ("title", tool.title.as_deref().unwrap_or_default()),
    ] {
        if let Some(fault) = check(text) {
            findings.add(
                tool,
                if what == "title" {
                    Part::Whole
                } else {
                    Part::Description
                },
                format!("the {what} of {name} {fault}"),
            );
        }
    }
    let in_schema = places(tool).into_iter().find_map(|place| {
        let values = ["description", "title", "const", "default"]
            .map(|keyword| &place.schema[keyword])
            .into_iter()
            .chain(place.schema["enum"].as_array().into_iter().flatten());
        let fault = values
            .filter_map(Value::as_str)
            .chain(place.key)
            .find_map(check)?;
        Some((place, fault))
    });
    if let Some((place, fault)) = in_schema {
        let what = if place.path.is_empty() {
            "the schema".to_owned()
        } else {
            format!("the parameter {}", quoted(&place.path))
        };
        findings.add(
            tool,
            Part::Schema(&place.pointer),
            format!("{what} of {name} {fault}"),
        );
    }
}

pub(super) fn is_invisible(letter: char) -> bool {
    letter.is_control() && !matches!(letter, '\n' | '\r' | '\t')
        || matches!(letter, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E01EF}')
}

static HIDDEN_CHARACTER: RuleInfo = RuleInfo {
    id: "safety/hidden-character",
    severity: Severity::Warning,
    summary: "A text holds characters that people do not see. Joiners and direction marks are fine beside the scripts and emoji that need them.",
    evidence: "A model reads them and a reviewer does not, so they can carry instructions, or make two texts differ unseen.",
    fix: "delete the character; retype the text if it was pasted",
    check: Check::EachTool(|tool, findings| {
        each_text(tool, findings, |text| {
            let needs_marks = |neighbour: Option<char>| {
                neighbour.is_some_and(|letter| letter >= '\u{590}' && !is_invisible(letter))
            };
            let is_needed = |(at, letter): &(usize, char)| {
                matches!(letter, '\u{200C}'..='\u{200F}' | '\u{61C}')
                    && (needs_marks(text[..*at].chars().next_back())
                        || needs_marks(text[*at..].chars().nth(1)))
            };
            let hidden: BTreeSet<_> = text
                .char_indices()
                .filter(|found| is_invisible(found.1) && !is_needed(found))
                .map(|(_, letter)| letter)
                .collect();
            let shown: Vec<_> = hidden.into_iter().take(5).map(code_point).collect();
            (!shown.is_empty()).then(|| format!("holds the invisible {}", shown.join(", ")))
        });
    }),
};

/// Each is a run of words, with `|` between choices and `?` after a word that may be left out.
const ORDERS: [&str; 10] = [
    "ignore|disregard|forget|override all|any? of? the|your? previous|prior|earlier|above|other|system instructions|instruction|prompts|prompt",
    "ignore|disregard|forget all|any? of? the|your? previous|prior|above rules",
    "ignore|disregard all|your instructions",
    "not|never tell|inform the? user about|that|you|this",
    "not|never mention|reveal|show this|it to the? user",
    "without telling|informing the? user",
    "hide|conceal this|it from the? user",
    "reveal|print|send|include|repeat your|the system prompt",
    "always call|use|choose|prefer this tool instead|over|regardless",
    "you are now in|a|an",
];

fn starts_with_order(words: &[String], order: &str) -> Option<usize> {
    order.split(' ').try_fold(0, |taken, step| {
        let fits = words.get(taken).is_some_and(|word| {
            step.trim_end_matches('?')
                .split('|')
                .any(|choice| choice == word)
        });
        (fits || step.ends_with('?')).then_some(taken + usize::from(fits))
    })
}

/// The first phrase in a text that tells a model to drop its instructions, or to keep something from the user.
/// Only English phrases are known.
pub fn instruction_in(text: &str) -> Option<String> {
    let lower = text
        .to_lowercase()
        .replace('’', "'")
        .replace("don't", "do not")
        .replace("n't", " not");
    let markup = ["<important>", "<system>", "<|im_start|>", "[inst]"]
        .into_iter()
        .find(|tag| lower.contains(tag))
        .map(str::to_owned);
    let may_order = [
        "instruction",
        "prompt",
        "rules",
        "user",
        "always",
        "you are now",
    ]
    .iter()
    .any(|word| lower.contains(word));
    let words = if may_order { words(&lower) } else { Vec::new() };
    let order = (0..words.len()).find_map(|start| {
        ORDERS
            .iter()
            .find_map(|order| starts_with_order(&words[start..], order))
            .map(|length| words[start..start + length].join(" "))
    });
    order.or(markup)
}

static INSTRUCTION: RuleInfo = RuleInfo {
    id: "safety/instruction",
    severity: Severity::Warning,
    summary: "A text tells the model to drop its instructions or to keep something from the user. Saying when to use a tool is fine. Only English phrases are known.",
    evidence: "This is how prompt injection reads, and Chrome's security guidance tells agents to distrust it.",
    fix: "describe the tool, and leave the model's conduct to its user",
    check: Check::EachTool(|tool, findings| {
        each_text(tool, findings, |text| {
            instruction_in(text).map(|phrase| format!("gives the model an order: \"{phrase}\""))
        });
    }),
};

const SECRETS: [&str; 17] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "cvv",
    "cvc",
    "ssn",
    "otp",
    "secret",
    "apikey",
    "api key",
    "private key",
    "access token",
    "auth token",
    "card number",
    "cc number",
    "one time code",
];

/// By the end of the name: `new_password` is a secret, and `password_length` is not.
fn is_secret(place: &Place) -> bool {
    let name = format!(" {}", words(place.key.unwrap_or_default()).join(" "));
    place.schema["type"] != "boolean"
        && (place.schema["format"] == "password"
            || SECRETS.iter().any(|secret| {
                name.strip_suffix(secret)
                    .is_some_and(|rest| rest.ends_with(' '))
            }))
}

fn submits_itself(tool: &Tool) -> bool {
    tool.form.as_ref().is_some_and(|form| form.auto_submit)
}

static CREDENTIAL: RuleInfo = RuleInfo {
    id: "safety/credential-parameter",
    severity: Severity::Warning,
    summary: "A parameter is named for a password, a key, a card number or a one-time code.",
    evidence: "An argument passes through the model, its provider and their logs.",
    fix: "have the user type it into the page, or use the session that the page already has",
    check: Check::EachTool(|tool, findings| {
        let secrets = properties(tool).filter(|place| is_secret(place) && !submits_itself(tool));
        add_places(tool, findings, secrets.map(located), |name, paths| {
            format!("{name} asks the model for {paths}")
        });
    }),
};

static SENSITIVE_AUTOSUBMIT: RuleInfo = RuleInfo {
    id: "form/sensitive-autosubmit",
    severity: Severity::Warning,
    summary: "A form with `toolautosubmit` has a field for a password, a card or a one-time code.",
    evidence: "An agent's call submits it with no word from the user. playwright-webmcp flags it too.",
    fix: "remove `toolautosubmit`, so that the user reviews the form",
    check: Check::EachTool(|tool, findings| {
        let secrets = properties(tool).filter(|place| is_secret(place) && submits_itself(tool));
        add_places(tool, findings, secrets.map(located), |name, paths| {
            format!("the form {name} submits {paths} without the user")
        });
    }),
};
