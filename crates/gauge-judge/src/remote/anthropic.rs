//! The wire format of Anthropic's messages.

use gauge_taxonomy::{ToolCall, Usage};
use serde_json::{Value, json};

use super::Mode;
use super::conversation::{Entry, entries};
use super::prompt::{Offer, description, parameters};
use super::reading::{Ended, Said};
use crate::Request;

pub(super) fn body(request: &Request, offer: &Offer, mode: Mode, system: Option<String>) -> Value {
    let message = |entry| {
        let (role, content) = match entry {
            Entry::User(text) => ("user", text.into()),
            Entry::Assistant(text) => ("assistant", text.into()),
            Entry::Replay(blocks) => ("assistant", Value::clone(blocks)),
            Entry::Calls(calls) => {
                ("assistant", calls.into_iter().map(|(id, name, input)| json!({ "type": "tool_use", "id": id, "name": name, "input": input })).collect())
            }
            Entry::Results(results) => {
                ("user", results.into_iter().map(|(id, output)| json!({ "type": "tool_result", "tool_use_id": id, "content": output })).collect())
            }
        };
        json!({ "role": role, "content": content })
    };
    let mut body = json!({ "messages": Value::from_iter(entries(request, offer, mode, call_ids).into_iter().map(message)) });
    system
        .into_iter()
        .for_each(|text| body["system"] = text.into());
    if mode == Mode::Tools && !offer.tools.is_empty() {
        let definition = |(name, tool): &(String, &_)| json!({ "name": name, "description": description(tool), "input_schema": parameters(tool) });
        body["tools"] = offer.tools.iter().map(definition).collect();
    }
    body
}

fn of_type<'a>(blocks: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    blocks
        .as_array()
        .into_iter()
        .flatten()
        .filter(move |block| block["type"] == kind)
}

fn call_ids(blocks: &Value) -> Vec<String> {
    of_type(blocks, "tool_use")
        .map(|block| block["id"].as_str().unwrap_or_default().to_owned())
        .collect()
}

pub(super) fn usage(body: &Value) -> Option<Usage> {
    let count = |key: &str| body["usage"][key].as_u64();
    let input = [
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ]
    .into_iter()
    .filter_map(count)
    .fold(0, u64::saturating_add);
    count("input_tokens")
        .or(count("output_tokens"))
        .map(|_| Usage::new(input, count("output_tokens").unwrap_or(0)))
}

pub(super) fn read(body: &Value) -> Said {
    let blocks = &body["content"];
    let ended = match Ended::of(body["stop_reason"].as_str().unwrap_or_default()) {
        ended if !ended.is_orderly() => ended,
        _ if !blocks.is_array() => Ended::Broken("the reply has no content".to_owned()),
        _ if of_type(blocks, "tool_use").any(|block| !block["name"].is_string()) => {
            Ended::Broken("a tool call has no name".to_owned())
        }
        ended => ended,
    };
    let call = |block: &Value| {
        let name = block["name"].as_str().unwrap_or_default();
        block["input"].as_str().map_or_else(
            || ToolCall::new(name, block["input"].clone()),
            |text| ToolCall::from_text(name, text),
        )
    };
    Said {
        ended,
        text: of_type(blocks, "text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
        reasoning: String::new(),
        calls: of_type(blocks, "tool_use").map(call).collect(),
        replay: blocks.clone(),
    }
}
