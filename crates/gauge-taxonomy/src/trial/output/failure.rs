//! The shapes in which a result says that the call failed.

use serde_json::Value;

use super::normalised;
use crate::text::words;

/// Keys that describe a failure, and so are no data beside `errors`.
const ABOUT_ERRORS: [&str; 10] = [
    "errors",
    "message",
    "code",
    "status",
    "statusCode",
    "extensions",
    "meta",
    "warnings",
    "requestId",
    "timestamp",
];
/// An object with nothing but one of these keys only wraps its value.
const WRAPPERS: [&str; 5] = ["result", "message", "text", "content", "output"];

/// Whatever the tool is for.
pub(crate) fn says_it_failed(output: &Value) -> bool {
    readings(output).iter().any(|reading| match reading {
        Value::String(text) => announces_an_error(&first_line(text)),
        _ => {
            reading["isError"] == true
                || is_truthy(&reading["error"])
                || reading["success"] == false
                || reading["ok"] == false
                || has_status(reading, &["error"])
                || has_only_errors(reading)
        }
    })
}

/// A failure from a tool that acts. From one that reads, it may be the state of what was read.
/// `has_acted` gives prose the benefit of the doubt.
pub(crate) fn is_refusal(output: &Value, has_acted: bool) -> bool {
    readings(output).iter().any(|reading| match reading {
        Value::String(text) => {
            ends_in_failed(&first_line(text)) || !has_acted && refuses_in_prose(text)
        }
        _ => {
            has_status(reading, &["failed", "failure", "fail"])
                || ["status", "statusCode"]
                    .iter()
                    .any(|key| (400..600).contains(&reading[key].as_u64().unwrap_or(0)))
        }
    })
}

/// Whether text that a case expects in a result speaks of a failure.
pub(crate) fn has_failure_word(text: &str) -> bool {
    const STEMS: &str = "error fail invalid unknown missing requir denied refus reject unavailable \
        expire ambiguous exceed forbid unauthori wrong sorry unable cannot insufficient";
    const WORDS: &str = "no not t out already must too";
    words(text).iter().any(|word| {
        STEMS.split_whitespace().any(|stem| word.contains(stem))
            || WORDS.split(' ').any(|whole| word == whole)
    })
}

/// The output, and what it wraps.
fn readings(output: &Value) -> Vec<Value> {
    let mut readings = vec![
        output.clone(),
        output["structuredContent"].clone(),
        normalised(output.clone()),
    ];
    let wrapped = |reading: &Value| {
        let fields = reading.as_object().filter(|fields| fields.len() == 1)?;
        WRAPPERS.iter().find_map(|key| fields.get(*key)).cloned()
    };
    readings.extend(Vec::from_iter(readings.iter().filter_map(wrapped)));
    readings
}

fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

fn has_status(reading: &Value, names: &[&str]) -> bool {
    let status = reading["status"].as_str().unwrap_or_default();
    names.iter().any(|name| status.eq_ignore_ascii_case(name))
}

fn has_only_errors(reading: &Value) -> bool {
    fn holds_something(value: &Value) -> bool {
        match value {
            Value::Null => false,
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => fields.values().any(holds_something),
            other => *other != "",
        }
    }
    let errors = &reading["errors"];
    let mut others = reading.as_object().into_iter().flatten();
    !errors.is_number()
        && is_truthy(errors)
        && holds_something(errors)
        && !others
            .any(|(key, value)| !ABOUT_ERRORS.contains(&key.as_str()) && holds_something(value))
}

/// In lower case, without the emoji or markup around its first word.
fn first_line(text: &str) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default();
    crate::text::abbreviate(line, 300)
        .trim_start_matches(|c: char| !c.is_alphanumeric() && !"\"'“‘{#".contains(c))
        .replace(['*', '_'], "")
        .replace('’', "'")
        .to_lowercase()
}

fn announces_an_error(line: &str) -> bool {
    const OPENINGS: [&str; 9] = [
        "failed to ",
        "unable to ",
        "could not ",
        "couldn't ",
        "an error occurred",
        "an unexpected error",
        "there was an error",
        "something went wrong",
        "internal server error",
    ];
    let line = line.trim_start_matches("sorry, ");
    let (label, rest) = line.split_once([':', ']', '!']).unwrap_or((line, ""));
    let words: Vec<_> = label.trim_end_matches('.').split_whitespace().collect();
    let has_label = label.len() < line.len();
    // As in "Failed: 0" and "3 failed: a, b, c".
    let is_count = |word: &str| word.len() < 3 && word.parse::<u8>().is_ok();
    let is_tally = rest
        .split([' ', ',', ';'])
        .find(|word| !word.is_empty())
        .is_some_and(is_count);
    let is_doing = |word: &str| word.ends_with("ing") && word != "handling";
    match words[..] {
        _ if OPENINGS.iter().any(|opening| line.starts_with(opening)) => !finds_nothing(line),
        ["error"] => rest.trim() != "0" && !["none", "null", "false"].contains(&rest.trim()),
        ["failed" | "failure" | "exception"] => !is_tally,
        ["error", "-" | "–" | "—" | "while" | "in" | "during", ..] => true,
        ["error", next, ..] if next.starts_with(['(', '[', '4', '5']) => has_label,
        ["error", next, _, ..] if is_doing(next) => has_label,
        // As in "TypeError:" and "Validation error:".
        [name] | ["uncaught", name] => has_label && name.ends_with("error") && name != "terror",
        [first, "error"] => {
            has_label
                && !["no", "last", "standard", "mean", "relative"].contains(&first)
                && !is_tally
        }
        _ => has_label && ends_in_failed(label) && !is_tally,
    }
}

/// An empty search is an answer.
fn finds_nothing(line: &str) -> bool {
    let mut words = line.split_whitespace().take(3);
    !line.starts_with("failed") && words.any(|word| ["find", "locate"].contains(&word))
}

/// As in "Payment failed", but not "2 of 9 failed" or "Payments that failed".
fn ends_in_failed(line: &str) -> bool {
    let words: Vec<_> = line
        .trim_end_matches(['.', '!'])
        .split_whitespace()
        .collect();
    let is_tally = |word: &&str| {
        word.parse::<u64>().is_ok()
            || ["that", "which", "who", "no", "none", "nothing"].contains(word)
    };
    words.last() == Some(&"failed")
        && words.len() <= 6
        && !words.iter().any(is_tally)
        && !line.contains(':')
}

fn refuses_in_prose(text: &str) -> bool {
    const OPENINGS: [&str; 3] = ["cannot ", "can't ", "invalid "];
    let line = first_line(text);
    text.trim_start().starts_with(['❌', '✗', '🚫', '⛔'])
        || OPENINGS.iter().any(|opening| line.starts_with(opening)) && !finds_nothing(&line)
}

/// Prose that knows nothing of what was asked for. It is a fair answer, and shows little of a tool.
pub(crate) fn knows_no_such_thing(output: &Value) -> bool {
    const OPENINGS: [&str; 5] = ["unknown ", "invalid ", "missing ", "no such ", "not found"];
    const ENDINGS: [&str; 4] = [
        " not found",
        " does not exist",
        " is required",
        " is not valid",
    ];
    readings(output)
        .iter()
        .filter_map(Value::as_str)
        .map(first_line)
        .any(|line| {
            let clause = line.split(['.', ':', '!']).next().unwrap_or_default();
            OPENINGS.iter().any(|opening| line.starts_with(opening))
                || clause.len() < 100 && ENDINGS.iter().any(|ending| clause.ends_with(ending))
        })
}
