//! Reads the calls of a model that was asked to answer in JSON.

use gauge_taxonomy::suite::ToolCall;
use serde_json::{Deserializer, Value};

use super::prompt::Offer;
use crate::prose::json_values;

/// What models write for `null`.
const NOTHING: [&str; 3] = ["", "none", "null"];

/// `None` when the text holds no answer.
pub(super) fn calls(text: &str, offer: &Offer) -> Option<Vec<ToolCall>> {
    let broken = broken_call(text);
    let its_arguments = broken.as_ref().and_then(|call| {
        let mut values = Deserializer::from_str(call.arguments.as_str()?).into_iter::<Value>();
        values.next()?.ok()
    });
    let is_answer =
        |value: &Value| Some(value) != its_arguments.as_ref() && !choices(value).is_empty();
    let Some(answer) = json_values(text).filter(is_answer).last() else {
        return broken.map(|call| vec![call]);
    };
    let is_nothing =
        |name: &str| NOTHING.contains(&name.trim().to_lowercase().as_str()) && !offer.offers(name);
    let mut calls = Vec::new();
    for choice in choices(&answer) {
        match (
            choice.get("tool").unwrap_or(&choice["name"]),
            &choice["arguments"],
        ) {
            (Value::Null, _) => {}
            (Value::String(name), _) if is_nothing(name) => {}
            (Value::String(name), Value::String(arguments)) => {
                calls.push(ToolCall::from_text(name, arguments))
            }
            (Value::String(name), arguments) => calls.push(ToolCall::new(name, arguments.clone())),
            _ => return None,
        }
    }
    Some(calls)
}

/// The objects that name a tool or none: the value itself, those in a list, or those in a wrapper.
fn choices(value: &Value) -> Vec<&Value> {
    match value {
        _ if value.get("tool").is_some()
            || value["name"].is_string() && value.get("arguments").is_some() =>
        {
            vec![value]
        }
        Value::Array(items) => items.iter().flat_map(choices).collect(),
        Value::Object(fields) => fields
            .values()
            .map(choices)
            .find(|found| !found.is_empty())
            .unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// An answer that names its tool and then is not JSON. To leave it unmeasured would raise the rate.
fn broken_call(text: &str) -> Option<ToolCall> {
    fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
        Some(
            text.split_once(key)?
                .1
                .trim_start()
                .strip_prefix(':')?
                .trim_start(),
        )
    }
    let (name, rest) = after(text, "\"tool\"")?
        .strip_prefix('"')?
        .split_once('"')?;
    let mut call = ToolCall::new(name, after(rest, "\"arguments\"")?.into());
    call.unparsed = true;
    Some(call)
}
