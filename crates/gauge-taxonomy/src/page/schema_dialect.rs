//! Turns what pages write in a schema into what a validator checks.

use serde_json::{Map, Value, json};

const CHECKED_FORMATS: [&str; 5] = ["date", "time", "date-time", "email", "uri"];
/// Their values are data, not schemas.
const DATA: [&str; 4] = ["const", "default", "enum", "examples"];
/// Their keys are names, not keywords.
const NAMES: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];

/// Spells out OpenAPI's `nullable` and Chromium's patterns in `format`, and drops the formats that are not checked.
pub(crate) fn standardise(schema: &mut Value) {
    let fields = match schema {
        Value::Array(items) => return items.iter_mut().for_each(standardise),
        Value::Object(fields) => fields,
        _ => return,
    };
    for (keyword, value) in fields
        .iter_mut()
        .filter(|(keyword, _)| !DATA.contains(&keyword.as_str()))
    {
        match value
            .as_object_mut()
            .filter(|_| NAMES.contains(&keyword.as_str()))
        {
            Some(named) => named.values_mut().for_each(standardise),
            None => standardise(value),
        }
    }
    if let Some(Value::String(format)) = fields.remove("format") {
        if format.starts_with('^') && format.ends_with('$') {
            fields.entry("pattern").or_insert(format.into());
        } else if format == "url" {
            fields.insert("format".into(), "uri".into());
        } else if CHECKED_FORMATS.contains(&format.as_str()) {
            fields.insert("format".into(), format.into());
        }
    }
    if fields.get("nullable") == Some(&Value::Bool(true)) {
        allow_null(fields);
    }
}

fn allow_null(fields: &mut Map<String, Value>) {
    if ["$ref", "allOf", "anyOf", "oneOf", "const"]
        .iter()
        .any(|keyword| fields.contains_key(*keyword))
    {
        let rule = std::mem::take(fields);
        fields.insert("anyOf".into(), json!([rule, { "type": "null" }]));
        return;
    }
    for (keyword, added) in [("type", json!("null")), ("enum", Value::Null)] {
        match fields.get_mut(keyword) {
            Some(Value::Array(allowed)) if !allowed.contains(&added) => allowed.push(added),
            Some(name @ Value::String(_)) if *name != added => *name = json!([name, added]),
            _ => {}
        }
    }
}

fn is_number_under(digits: &str, width: usize, limit: u32) -> bool {
    digits.len() == width
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse().is_ok_and(|number: u32| number < limit)
}

/// RFC 3339 asks for seconds and an offset. Pages that say `time` seldom mean that, so both may be left out.
pub(crate) fn is_time(text: &str) -> bool {
    let is_clock = |text: &str| {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let parts: Vec<_> = whole.split(':').collect();
        (2..=3).contains(&parts.len())
            && parts
                .iter()
                .zip([24, 60, 61])
                .all(|(part, limit)| is_number_under(part, 2, limit))
            && fraction.parse::<u128>().is_ok()
    };
    match text.split_once(['+', '-']) {
        Some((clock, offset)) => is_clock(clock) && is_clock(offset),
        None => is_clock(text.strip_suffix(['Z', 'z']).unwrap_or(text)),
    }
}

pub(crate) fn is_date_time(text: &str) -> bool {
    static DATE: std::sync::LazyLock<Option<jsonschema::Validator>> =
        std::sync::LazyLock::new(|| crate::page::schema::validator(&json!({ "format": "date" })));
    text.split_once(['T', 't']).is_some_and(|(date, time)| {
        is_time(time)
            && DATE
                .as_ref()
                .is_some_and(|rule| rule.is_valid(&date.into()))
    })
}
