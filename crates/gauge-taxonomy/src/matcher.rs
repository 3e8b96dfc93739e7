//! Matches a value against a pattern, as `webmcp-evals` does.

use serde_json::Value;

use crate::pattern::Pattern;
use crate::{Cause, Unmeasured};

/// Whether `actual` fits `expected`.
///
/// Scalars are compared strictly, arrays item by item, and objects as subsets. An object whose keys
/// all start with `$` is a constraint: `$pattern`, `$contains`, `$gt`, `$gte`, `$lt`, `$lte`,
/// `$type` and `$any`. An unknown operator never holds, nor does a `$pattern` that takes over 2 s.
pub fn value_matches(expected: &Value, actual: &Value) -> bool {
    try_match(expected, actual).unwrap_or(false)
}

/// A `$pattern` that gave no answer in time.
pub(crate) struct SlowPattern(pub(crate) String);

impl std::fmt::Display for SlowPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pattern = crate::abbreviate(&self.0, 100);
        write!(
            f,
            "the `$pattern` {pattern} takes too long to match; write it without a repeat inside a repeat"
        )
    }
}

impl From<SlowPattern> for Unmeasured {
    fn from(slow: SlowPattern) -> Self {
        Self::new(Cause::BadCase, slow.to_string())
    }
}

fn all(mut tests: impl Iterator<Item = Result<bool, SlowPattern>>) -> Result<bool, SlowPattern> {
    tests
        .find(|test| !matches!(test, Ok(true)))
        .unwrap_or(Ok(true))
}

pub(crate) fn try_match(expected: &Value, actual: &Value) -> Result<bool, SlowPattern> {
    match (expected, actual) {
        (Value::Object(operators), _) if is_constraint(expected) => all(operators
            .iter()
            .map(|(operator, operand)| holds(operator, operand, actual))),
        (Value::Object(wanted), Value::Object(given)) => all(wanted.iter().map(|(key, wanted)| {
            given
                .get(key)
                .map_or(Ok(false), |given| try_match(wanted, given))
        })),
        (Value::Array(wanted), Value::Array(given)) if wanted.len() == given.len() => all(wanted
            .iter()
            .zip(given)
            .map(|(wanted, given)| try_match(wanted, given))),
        (Value::Number(wanted), Value::Number(given)) => Ok(wanted.as_f64() == given.as_f64()),
        _ => Ok(expected == actual),
    }
}

pub(crate) fn is_constraint(pattern: &Value) -> bool {
    pattern
        .as_object()
        .is_some_and(|fields| !fields.is_empty() && fields.keys().all(|key| key.starts_with('$')))
}

pub(crate) fn bound(operand: &Value) -> Option<f64> {
    operand
        .as_f64()
        .or_else(|| operand.as_str()?.trim().parse().ok())
}

/// What `$contains` looks for.
pub(crate) fn part(operand: &Value) -> Option<String> {
    match operand {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn holds(operator: &str, operand: &Value, actual: &Value) -> Result<bool, SlowPattern> {
    let texts = operand.as_str().zip(actual.as_str());
    let compares = |test: fn(&f64, &f64) -> bool| {
        actual
            .as_f64()
            .zip(bound(operand))
            .is_some_and(|(value, bound)| test(&value, &bound))
    };
    Ok(match operator {
        "$pattern" => match texts.map(|(source, text)| (Pattern::new(source), text)) {
            Some((Ok(pattern), text)) => pattern.try_first_match(text)?.is_some(),
            _ => false,
        },
        "$contains" => actual
            .as_str()
            .zip(part(operand))
            .is_some_and(|(text, part)| text.contains(&part)),
        "$gt" => compares(f64::gt),
        "$gte" => compares(f64::ge),
        "$lt" => compares(f64::lt),
        "$lte" => compares(f64::le),
        "$type" => operand == type_name(actual),
        "$any" => true,
        _ => false,
    })
}

pub(crate) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
