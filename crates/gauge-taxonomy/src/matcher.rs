//! Matches a value against a pattern, as `webmcp-evals` does.

use serde_json::Value;

use crate::pattern::Pattern;

/// Whether `actual` fits `expected`.
///
/// Scalars are compared strictly, arrays item by item, and objects as subsets. An object whose keys
/// all start with `$` is a constraint: `$pattern`, `$contains`, `$gt`, `$gte`, `$lt`, `$lte`,
/// `$type` and `$any`. An unknown operator never holds.
pub fn value_matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(operators), _) if is_constraint(expected) => operators
            .iter()
            .all(|(operator, operand)| holds(operator, operand, actual)),
        (Value::Object(wanted), Value::Object(given)) => wanted.iter().all(|(key, wanted)| {
            given
                .get(key)
                .is_some_and(|given| value_matches(wanted, given))
        }),
        (Value::Array(wanted), Value::Array(given)) => {
            wanted.len() == given.len()
                && wanted
                    .iter()
                    .zip(given)
                    .all(|(wanted, given)| value_matches(wanted, given))
        }
        (Value::Number(wanted), Value::Number(given)) => wanted.as_f64() == given.as_f64(),
        _ => expected == actual,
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

fn holds(operator: &str, operand: &Value, actual: &Value) -> bool {
    let texts = operand.as_str().zip(actual.as_str());
    let compares = |test: fn(&f64, &f64) -> bool| {
        actual
            .as_f64()
            .zip(bound(operand))
            .is_some_and(|(value, bound)| test(&value, &bound))
    };
    match operator {
        "$pattern" => texts.is_some_and(|(source, text)| {
            Pattern::new(source).is_ok_and(|pattern| pattern.first_match(text).is_some())
        }),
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
    }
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
