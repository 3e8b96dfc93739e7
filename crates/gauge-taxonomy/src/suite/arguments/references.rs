//! Example arguments that are not known until the call: a value from an earlier result, a date, or a text that is unique.

use jiff::{Span, civil::Date};
use serde_json::{Value, json};

use crate::suite::ExpectedCall;
use crate::trial::CallRecord;
use crate::trial::values::value_at;

/// The value at `path` in the result of `tool`, as a value of the JSON type `kind` if one is given.
pub fn from_result(tool: &str, path: &str, kind: Option<&str>) -> Value {
    match kind {
        Some(kind) => json!({ "$from": tool, "$path": path, "$type": kind }),
        None => json!({ "$from": tool, "$path": path }),
    }
}

/// As [`from_result`], where the `*` of `path` is the item of a list that holds the trial's mark.
pub fn from_marked_item(tool: &str, path: &str, kind: Option<&str>) -> Value {
    let mut reference = from_result(tool, path, kind);
    reference["$where"] = unique("");
    reference
}

/// `text`, with the trial's mark in it.
pub(crate) fn unique(text: &str) -> Value {
    json!({ "$unique": text })
}

/// Stands in for a trial's mark where no trial is made. Every mark is as long, and has only such letters.
pub(crate) const SAMPLE_MARK: &str = "qwhzkv";

/// `text` with `mark` at its end, or before the `@` of an email address.
pub(crate) fn marked(text: &str, mark: &str) -> String {
    match text.split_once('@') {
        Some((user, domain)) => format!("{user}.{mark}@{domain}"),
        None => format!("{text} {mark}").trim_start().to_owned(),
    }
}

/// `arguments`, with `mark` in each `$unique`.
pub fn with_mark(arguments: &Value, mark: &str) -> Value {
    replaced(arguments, &mut |part| {
        Some(marked(part.get("$unique")?.as_str()?, mark).into())
    })
}

/// `arguments`, with each `$from` that names the tool of `made` filled in from that call.
pub fn with_result(arguments: &Value, made: &CallRecord) -> Value {
    replaced(arguments, &mut |part| {
        if part["$from"] != *made.call.tool {
            return None;
        }
        referred_to(part, made)
    })
}

fn referred_to(reference: &Value, made: &CallRecord) -> Option<Value> {
    let path = reference["$path"].as_str().unwrap_or_default();
    let value = value_at(made.execution.as_ref()?, path, reference["$where"].as_str())?;
    Some(as_type(
        &value,
        reference["$type"].as_str().unwrap_or_default(),
    ))
}

pub(crate) fn days_ahead(days: i64) -> Value {
    json!({ "$daysAhead": days })
}

/// Text as a number or a number as text, where that is the type that is wanted.
pub fn as_type(value: &Value, kind: &str) -> Value {
    match (value, kind) {
        (Value::Number(number), "string") => number.to_string().into(),
        (Value::String(text), "number" | "integer") => {
            text.parse().map_or_else(|_| value.clone(), Value::Number)
        }
        _ => value.clone(),
    }
}

/// `value`, with what `replace` gives in the place of each part for which it gives anything.
fn replaced(value: &Value, replace: &mut impl FnMut(&Value) -> Option<Value>) -> Value {
    replace(value).unwrap_or_else(|| match value {
        Value::Array(items) => items.iter().map(|item| replaced(item, replace)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), replaced(field, replace)))
            .collect(),
        other => other.clone(),
    })
}

pub(crate) fn with_dates(arguments: &Value, tomorrow: &str) -> Value {
    replaced(arguments, &mut |part| {
        let days = part.get("$daysAhead")?.as_i64()?.checked_sub(1)?;
        let day = tomorrow.parse::<Date>().ok()?;
        let day = day.checked_add(Span::new().try_days(days).ok()?).ok()?;
        Some(day.to_string().into())
    })
}

impl ExpectedCall {
    /// The tools from whose results its example arguments take values.
    pub fn sources(&self) -> Vec<String> {
        let mut sources = Vec::new();
        for arguments in self.example_arguments.iter() {
            replaced(arguments, &mut |part| {
                sources.push(part.get("$from")?.as_str().unwrap_or_default().to_owned());
                None
            });
        }
        sources
    }

    /// True if its example arguments hold a `$unique`.
    pub fn is_marked(&self) -> bool {
        self.example_arguments
            .as_ref()
            .is_some_and(|arguments| with_mark(arguments, "") != *arguments)
    }

    /// The call with each `$from` of its example arguments filled in from the calls that were made before it,
    /// and with `mark` in each `$unique`. A trial has one mark, which no other trial has.
    ///
    /// # Errors
    /// When no such result holds the value.
    pub fn with_results(&self, earlier: &[&CallRecord], mark: &str) -> Result<Self, crate::Error> {
        let mut missing = None;
        let mut fill = |part: &Value| {
            let tool = part.get("$from")?.as_str()?;
            let path = part["$path"].as_str().unwrap_or_default();
            let made = earlier.iter().rfind(|made| made.call.tool == tool);
            let value = made.and_then(|made| referred_to(part, made));
            if value.is_none() {
                missing = Some(match part.get("$where") {
                    Some(_) => format!(
                        "the result of `{tool}` has no item at `{path}` that holds the text which was looked for"
                    ),
                    None => format!("the result of `{tool}` has nothing at `{path}`"),
                });
            }
            value
        };
        let given = self.example_arguments.as_ref();
        let example_arguments =
            given.map(|arguments| replaced(&with_mark(arguments, mark), &mut fill));
        match missing {
            Some(why) => Err(crate::Error::invalid(why)),
            None => Ok(Self {
                example_arguments,
                ..self.clone()
            }),
        }
    }
}
