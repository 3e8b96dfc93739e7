//! The wire format of Anthropic's messages.

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Usage;
use serde_json::{Value, json};

use super::Endpoint;
use super::conversation::{Call, CallResult, Entry, entries};
use super::prompt::Offer;
use super::reading::{Ended, ParsedReply, of_type};
use crate::Request;

pub(super) fn body(request: &Request, offer: &Offer, endpoint: &Endpoint) -> Value {
    let tool_use = |call: Call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments });
    let tool_result = |result: CallResult| json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.output });
    let message = |entry| {
        let (role, content) = match entry {
            Entry::User(text) => ("user", text.into()),
            Entry::Assistant(text) => ("assistant", text.into()),
            Entry::Replay(blocks) => ("assistant", Value::clone(blocks)),
            Entry::Calls(calls) => ("assistant", calls.into_iter().map(tool_use).collect()),
            Entry::Results(results) => ("user", results.into_iter().map(tool_result).collect()),
        };
        json!({ "role": role, "content": content })
    };
    let messages = entries(request, offer, call_ids).into_iter().map(message);
    let mut body = json!({ "messages": Value::from_iter(messages) });
    if let Some(system) = offer.system(endpoint.today.as_deref()) {
        body["system"] = cached(system);
    }
    if offer.is_native() {
        body["tools"] = offer.functions("input_schema").collect();
    }
    body
}

/// Claude caches only up to a mark. Tools come before the system prompt, so this one covers both.
pub(super) fn cached(system: String) -> Value {
    json!([{ "type": "text", "text": system, "cache_control": { "type": "ephemeral" } }])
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

pub(super) fn read(body: &Value, offer: &Offer) -> ParsedReply {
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
        let name = offer.without_tokens(block["name"].as_str().unwrap_or_default());
        block["input"].as_str().map_or_else(
            || ToolCall::new(name, block["input"].clone()),
            |text| ToolCall::from_text(name, text),
        )
    };
    ParsedReply {
        ended,
        text: of_type(blocks, "text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
        reasoning: String::new(),
        calls: of_type(blocks, "tool_use").map(call).collect(),
        replay: blocks.clone(),
    }
}
