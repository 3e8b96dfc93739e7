//! The wire format of OpenAI's Responses API.

use serde_json::{Value, json};

use super::Endpoint;
use super::conversation::{Entry, entries};
use super::openai::{invented_id, read_function};
use super::prompt::Offer;
use super::reading::{Ended, ParsedReply, of_type};
use crate::Request;

pub(super) fn body(request: &Request, offer: &Offer, endpoint: &Endpoint) -> Value {
    let mut input = Vec::new();
    for entry in entries(request, offer, call_ids) {
        match entry {
            Entry::User(text) => input.push(json!({ "role": "user", "content": text })),
            Entry::Assistant(text) => input.push(json!({ "role": "assistant", "content": text })),
            Entry::Replay(items) => input.extend(items.as_array().into_iter().flatten().cloned()),
            Entry::Calls(calls) => input.extend(calls.into_iter().map(|call| {
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments.to_string() })
            })),
            Entry::Results(results) => input.extend(results.into_iter().map(|result| {
                json!({ "type": "function_call_output", "call_id": result.id, "output": result.output })
            })),
        }
    }
    // Nothing is stored, so reasoning can go back only in its encrypted form.
    let mut body =
        json!({ "input": input, "store": false, "include": ["reasoning.encrypted_content"] });
    if let Some(system) = offer.system(endpoint.today.as_deref()) {
        body["instructions"] = system.into();
    }
    // Strict is this API's default, and would make every optional parameter a required one.
    let definition = |mut function: Value| {
        (function["type"], function["strict"]) = ("function".into(), false.into());
        function
    };
    if offer.is_native() {
        body["tools"] = offer.functions("parameters").map(definition).collect();
    }
    body
}

fn call_ids(items: &Value) -> Vec<String> {
    of_type(items, "function_call")
        .map(|item| item["call_id"].as_str().unwrap_or_default().to_owned())
        .collect()
}

pub(super) fn read(body: &Value, offer: &Offer, turn: usize) -> ParsedReply {
    let output = &body["output"];
    let parts = |item: &str, kind: &str, key: &str| -> String {
        of_type(output, item)
            .flat_map(|item| of_type(&item["content"], kind))
            .filter_map(|part| part[key].as_str())
            .collect()
    };
    let refusal = parts("message", "refusal", "refusal");
    let mut items = output.as_array().cloned().unwrap_or_default();
    let reason = body["incomplete_details"]["reason"].as_str();
    let ended = match body["status"].as_str().unwrap_or_default() {
        "incomplete" => match Ended::of(reason.unwrap_or_default()) {
            blocked @ Ended::Blocked(_) => blocked,
            _ => Ended::CutOff,
        },
        status @ ("failed" | "cancelled" | "queued" | "in_progress") => {
            Ended::Broken(format!("the reply's status is `{status}`"))
        }
        _ if !output.is_array() => Ended::Broken("the reply has no output".to_owned()),
        _ if items.iter().any(|item| item["status"] == "incomplete") => Ended::CutOff,
        _ if !refusal.is_empty() => Ended::Blocked(refusal),
        "completed" => Ended::Finished,
        _ => Ended::Unsaid,
    };
    let mut said = ParsedReply::new(ended, parts("message", "output_text", "text"));
    said.reasoning = parts("reasoning", "reasoning_text", "text");
    for item in &mut items {
        if item["type"] != "function_call" {
            continue;
        }
        let Some(call) = read_function(item, offer) else {
            return said.with_a_nameless_call();
        };
        if item["call_id"].as_str().is_none_or(str::is_empty) {
            item["call_id"] = invented_id(turn, said.calls.len()).into();
        }
        said.calls.push(call);
    }
    said.replay = items.into();
    said
}
