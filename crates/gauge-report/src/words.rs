//! Figures and foreign text as people read them.

use std::fmt::Write;

/// Text that is safe for a terminal and for a CI log. Each character that would steer a terminal or
/// hide text is spelled out, as `U+001B`, and what a CI runner would take as a command is broken.
pub fn printable(text: &str) -> String {
    let spelled = spelled_out(text);
    Vec::from_iter(spelled.split('\n').map(|line| defused(line.to_owned()))).join("\n")
}

/// A CI runner takes a line that begins with `::` as a command.
pub(crate) fn defused(line: String) -> String {
    if line.trim_start().starts_with("::") {
        format!("\\{line}")
    } else {
        line
    }
}

/// Spells out, as `U+001B`, each character that would steer a terminal or hide text.
/// Line breaks and tabs stay. Some runners find `##[` anywhere in a line.
fn spelled_out(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text
        .replace("\r\n", "\n")
        .replace("##[", "## [")
        .replace("##vso[", "##vso [")
        .chars()
    {
        if is_unprintable(character) {
            let _ = write!(shown, "U+{:04X}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_unprintable(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{200B}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}' => true,
        '\u{FFFE}' | '\u{FFFF}' | '\u{E0000}'..='\u{E007F}' => true,
        _ => character.is_control(),
    }
}

pub(crate) fn one_line(text: &str) -> String {
    spelled_out(text).replace(['\n', '\t'], " ")
}

/// Never rounds to 0% or 100%, which would claim that nothing or everything passed.
pub(crate) fn percent(rate: f64) -> String {
    let rounded = (rate * 100.0).round();
    match rounded {
        0.0 if rate > 1e-9 => "<1%".to_owned(),
        100.0 if rate < 1.0 - 1e-9 => ">99%".to_owned(),
        _ => format!("{rounded:.0}%"),
    }
}

/// A percentage with a decimal where it has one, for a figure beside a threshold.
pub(crate) fn exact_percent(rate: f64) -> String {
    format!("{}%", (rate * 10_000.0).round() / 100.0)
}

/// Rounded outwards, so that the interval shown holds the true one.
pub(crate) fn interval(low: f64, high: f64) -> String {
    format!(
        "{:.0}–{:.0}%",
        (low * 100.0 + 1e-9).floor(),
        (high * 100.0 - 1e-9).ceil().abs()
    )
}

pub(crate) fn points(difference: f64) -> String {
    match (difference * 1000.0).round() / 10.0 {
        0.0 => "0.0".to_owned(),
        points => format!("{points:+.1}"),
    }
}

/// A number with its noun, such as `2 tools`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// The first few names, and how many more there are.
pub(crate) fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_at_checked(5) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// The value that comes most often, with its count. Of equals, the first in order.
pub(crate) fn commonest<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    counts.into_iter().rev().max_by_key(|(_, count)| *count)
}

/// Indented JSON and a line break, with every character that could steer a terminal escaped.
///
/// # Panics
/// When `value` has a map whose keys are not text.
pub fn pretty_json(value: &impl serde::Serialize) -> String {
    printable_json(&serde_json::to_string_pretty(value).expect("reports have only text keys"))
        + "\n"
}

pub(crate) fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if is_unprintable(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}
