//! The wire format of Ollama's own API, which unlike its `/v1` can set the context.

use gauge_taxonomy::trial::Usage;
use serde_json::{Value, json};

use super::conversation::{Entry, entries};
use super::prompt::Offer;
use super::reading::{Ended, ParsedReply};
use super::{Endpoint, openai};
use crate::Request;

pub(super) fn body(request: &Request, offer: &Offer, endpoint: &Endpoint) -> Value {
    let system = offer.system(endpoint.today.as_deref());
    let mut messages =
        Vec::from_iter(system.map(|text| json!({ "role": "system", "content": text })));
    for entry in entries(request, offer, openai::call_ids) {
        match entry {
            Entry::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Entry::Assistant(text) => {
                messages.push(json!({ "role": "assistant", "content": text }))
            }
            Entry::Replay(message) => messages.push(message.clone()),
            Entry::Calls(calls) => {
                let calls = calls.into_iter().map(|call| {
                    json!({ "id": call.id, "function": { "name": call.name, "arguments": as_object(call.arguments) } })
                });
                messages.push(json!({ "role": "assistant", "content": "", "tool_calls": Value::from_iter(calls) }));
            }
            Entry::Results(results) => messages.extend(results.into_iter().map(|result| {
                json!({ "role": "tool", "tool_call_id": result.id, "tool_name": result.name, "content": result.output })
            })),
        }
    }
    // Left to itself, Ollama drops what does not fit, and answers as if it had read it all.
    let mut body =
        json!({ "messages": messages, "stream": false, "truncate": false, "shift": false });
    if offer.is_native() {
        body["tools"] = offer.functions("parameters").map(openai::tool).collect();
    }
    body
}

/// Ollama refuses arguments of any other type.
fn as_object(arguments: &Value) -> Value {
    arguments.as_object().cloned().unwrap_or_default().into()
}

pub(super) fn usage(body: &Value) -> Option<Usage> {
    let (input, output) = (
        body["prompt_eval_count"].as_u64(),
        body["eval_count"].as_u64(),
    );
    input
        .or(output)
        .map(|_| Usage::new(input.unwrap_or(0), output.unwrap_or(0)))
}

pub(super) fn read(body: &Value, offer: &Offer, turn: usize) -> ParsedReply {
    let ended = match body["done"].as_bool() {
        Some(false) => Ended::Broken("the reply is not finished".to_owned()),
        _ => Ended::of(body["done_reason"].as_str().unwrap_or_default()),
    };
    let mut said = openai::read_message(&body["message"], ended, offer, turn);
    let replayed = said
        .replay
        .get_mut("tool_calls")
        .and_then(Value::as_array_mut);
    for (replayed, call) in replayed.into_iter().flatten().zip(&said.calls) {
        replayed["function"]["arguments"] = as_object(&call.arguments);
    }
    said
}
