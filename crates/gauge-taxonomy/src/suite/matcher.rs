//! Matches a value against a pattern, as `webmcp-evals` does.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::page::schema::applicable;
use crate::suite::pattern::Pattern;
use crate::trial::{Cause, Unmeasured};

/// Whether `actual` fits `expected`.
///
/// Scalars are compared strictly, arrays item by item, and objects as subsets. An object whose keys
/// all start with `$` is a constraint: `$pattern`, `$contains`, `$gt`, `$gte`, `$lt`, `$lte`,
/// `$type` and `$any`, and our own `$oneOf`, `$set`, `$exact` and `$notEmpty`. On a list, `$contains` takes a pattern for one item.
/// An unknown operator never holds, nor does a `$pattern` that takes over 2 s.
pub fn value_matches(expected: &Value, actual: &Value) -> bool {
    try_match(expected, actual).unwrap_or(false)
}

/// A `$pattern` that gave no answer in time.
pub(crate) struct SlowPattern(pub(crate) String);

impl std::fmt::Display for SlowPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pattern = crate::text::abbreviate(&self.0, 100);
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

/// What a match may overlook.
#[derive(Clone)]
pub(crate) enum Leeway<'a> {
    None,
    Case,
    CaseAndOrder,
    /// Letter case, where the schemas that speak of the value leave its text free. The first is their root.
    FreeText(&'a Value, Vec<&'a Value>),
}

impl<'a> Leeway<'a> {
    /// For a field, or with no key for an item.
    pub(crate) fn below(&self, key: Option<&str>) -> Self {
        let Self::FreeText(root, schemas) = self else {
            return self.clone();
        };
        let parts = |schema: &'a Map<String, Value>| -> Vec<&'a Value> {
            let Some(key) = key else {
                let items = ["items", "prefixItems"]
                    .into_iter()
                    .filter_map(|keyword| schema.get(keyword));
                return items
                    .flat_map(|items| {
                        items
                            .as_array()
                            .map_or(std::slice::from_ref(items), Vec::as_slice)
                    })
                    .collect();
            };
            match schema.get("properties").and_then(|named| named.get(key)) {
                Some(named) => vec![named],
                None => {
                    let by_pattern = schema.get("patternProperties").and_then(Value::as_object);
                    by_pattern
                        .into_iter()
                        .flat_map(Map::values)
                        .chain(schema.get("additionalProperties"))
                        .collect()
                }
            }
        };
        Self::FreeText(
            root,
            applicable(root, schemas)
                .into_iter()
                .flatten()
                .flat_map(parts)
                .collect(),
        )
    }

    fn fold<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let ignores_case = match self {
            Self::None => false,
            Self::Case | Self::CaseAndOrder => true,
            Self::FreeText(root, schemas) => applicable(root, schemas).is_some_and(|schemas| {
                !schemas.iter().any(|schema| {
                    ["enum", "const", "pattern"]
                        .iter()
                        .any(|keyword| schema.contains_key(*keyword))
                })
            }),
        };
        if ignores_case {
            text.to_lowercase().into()
        } else {
            text.into()
        }
    }
}

pub(crate) fn try_match(expected: &Value, actual: &Value) -> Result<bool, SlowPattern> {
    try_match_with(expected, actual, &Leeway::None)
}

pub(crate) fn try_match_with(
    expected: &Value,
    actual: &Value,
    leeway: &Leeway,
) -> Result<bool, SlowPattern> {
    match (expected, actual) {
        (Value::Object(operators), _) if is_constraint(expected) => all(operators
            .iter()
            .map(|(operator, operand)| holds(operator, operand, actual, leeway))),
        (Value::Object(wanted), Value::Object(given)) => all(wanted.iter().map(|(key, wanted)| {
            given.get(key).map_or(Ok(false), |given| {
                try_match_with(wanted, given, &leeway.below(Some(key)))
            })
        })),
        (Value::Array(wanted), Value::Array(given)) if matches!(leeway, Leeway::CaseAndOrder) => {
            in_any_order(wanted, given, leeway)
        }
        (Value::Array(wanted), Value::Array(given)) if wanted.len() == given.len() => {
            let leeway = leeway.below(None);
            all(wanted
                .iter()
                .zip(given)
                .map(|(wanted, given)| try_match_with(wanted, given, &leeway)))
        }
        (Value::Number(wanted), Value::Number(given)) => Ok(wanted.as_f64() == given.as_f64()),
        (Value::String(wanted), Value::String(given)) => {
            Ok(wanted == given || leeway.fold(wanted) == leeway.fold(given))
        }
        _ => Ok(expected == actual),
    }
}

/// Whether each pattern can be given an item of its own. An item that an earlier pattern took may have to be won back.
fn in_any_order(wanted: &[Value], given: &[Value], leeway: &Leeway) -> Result<bool, SlowPattern> {
    fn place(
        pattern: usize,
        fits: &[Vec<bool>],
        owners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        (0..owners.len()).any(|item| {
            let is_placed = fits[pattern][item]
                && !std::mem::replace(&mut tried[item], true)
                && owners[item].is_none_or(|owner| place(owner, fits, owners, tried));
            if is_placed {
                owners[item] = Some(pattern);
            }
            is_placed
        })
    }
    if wanted.len() != given.len() {
        return Ok(false);
    }
    let leeway = leeway.below(None);
    let row = |wanted| {
        given
            .iter()
            .map(|given| try_match_with(wanted, given, &leeway))
            .collect()
    };
    let fits = wanted
        .iter()
        .map(row)
        .collect::<Result<Vec<Vec<bool>>, _>>()?;
    let mut owners = vec![None; given.len()];
    Ok((0..wanted.len())
        .all(|pattern| place(pattern, &fits, &mut owners, &mut vec![false; given.len()])))
}

/// With no further keys, and no operators.
fn is_exactly(wanted: &Value, given: &Value) -> bool {
    match (wanted, given) {
        (Value::Object(wanted), Value::Object(given)) => {
            wanted.len() == given.len()
                && wanted.iter().all(|(key, wanted)| {
                    given
                        .get(key)
                        .is_some_and(|given| is_exactly(wanted, given))
                })
        }
        (Value::Array(wanted), Value::Array(given)) => {
            wanted.len() == given.len() && wanted.iter().zip(given).all(|(a, b)| is_exactly(a, b))
        }
        (Value::Number(wanted), Value::Number(given)) => wanted.as_f64() == given.as_f64(),
        _ => wanted == given,
    }
}

/// The patterns that `$oneOf`, `$set` or `$exact` stands for, any of which gives a value that fits it.
pub(crate) fn alternatives(pattern: &Value) -> Option<&[Value]> {
    let single = pattern
        .get("$set")
        .or(pattern.get("$exact"))
        .map(std::slice::from_ref);
    single.or_else(|| Some(pattern.get("$oneOf")?.as_array()?.as_slice()))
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

fn holds(
    operator: &str,
    operand: &Value,
    actual: &Value,
    leeway: &Leeway,
) -> Result<bool, SlowPattern> {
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
        "$contains" if let Value::Array(items) = actual => {
            let leeway = leeway.below(None);
            let mut tests = items
                .iter()
                .map(|item| try_match_with(operand, item, &leeway));
            tests
                .find(|test| !matches!(test, Ok(false)))
                .unwrap_or(Ok(false))?
        }
        "$notEmpty" => *operand == has_content(actual),
        "$contains" => actual
            .as_str()
            .zip(part(operand))
            .is_some_and(|(text, part)| leeway.fold(text).contains(&*leeway.fold(&part))),
        "$oneOf" => {
            let mut tests = operand
                .as_array()
                .into_iter()
                .flatten()
                .map(|option| try_match_with(option, actual, leeway));
            tests
                .find(|test| !matches!(test, Ok(false)))
                .unwrap_or(Ok(false))?
        }
        "$set" => match (operand, actual) {
            (Value::Array(wanted), Value::Array(given)) => in_any_order(wanted, given, leeway)?,
            _ => false,
        },
        "$exact" => is_exactly(operand, actual),
        "$gt" => compares(f64::gt),
        "$gte" => compares(f64::ge),
        "$lt" => compares(f64::lt),
        "$lte" => compares(f64::le),
        "$type" => operand == type_name(actual),
        "$any" => true,
        _ => false,
    })
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => true,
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
