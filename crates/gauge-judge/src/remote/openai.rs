//! The wire format of chat completions, as servers really speak it.

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Usage;
use serde_json::{Map, Value, json};

use super::conversation::{Call, Entry, entries};
use super::prompt::{Offer, no_parameters};
use super::reading::{Ended, ParsedReply};
use super::{Endpoint, anthropic};
use crate::{Provider, Request};

pub(super) fn body(request: &Request, offer: &Offer, endpoint: &Endpoint) -> Value {
    let is_gemini = endpoint.provider == Some(Provider::Google)
        || endpoint.model.to_lowercase().contains("gemini");
    let is_relayed_claude =
        endpoint.provider == Some(Provider::OpenRouter) && endpoint.model.starts_with("anthropic/");
    let system = offer.system(endpoint.today.as_deref()).map(|text| {
        let content = if is_relayed_claude {
            anthropic::cached(text)
        } else {
            text.into()
        };
        json!({ "role": "system", "content": content })
    });
    let written = |call: Call| {
        let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
        let mut call = json!({ "id": call.id, "type": "function", "function": function });
        // Gemini refuses a call that it did not sign, unless it has this placeholder.
        if is_gemini {
            call["extra_content"] =
                json!({ "google": { "thought_signature": "skip_thought_signature_validator" } });
        }
        call
    };
    let mut messages = Vec::from_iter(system);
    for entry in entries(request, offer, call_ids) {
        match entry {
            Entry::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Entry::Assistant(text) => {
                messages.push(json!({ "role": "assistant", "content": text }))
            }
            Entry::Replay(message) => messages.push(message.clone()),
            Entry::Calls(calls) => {
                let calls = Value::from_iter(calls.into_iter().map(written));
                messages.push(json!({ "role": "assistant", "content": null, "tool_calls": calls }));
            }
            Entry::Results(results) => messages.extend(results.into_iter().map(|result| {
                json!({ "role": "tool", "tool_call_id": result.id, "content": result.output })
            })),
        }
    }
    let definition = |mut function: Value| {
        // Gemini refuses an object with no properties.
        if is_gemini && let Some(fields) = function.as_object_mut() {
            fields.retain(|_, value| *value != no_parameters());
        }
        tool(function)
    };
    let mut body = json!({ "messages": messages });
    if offer.is_native() {
        body["tools"] = offer.functions("parameters").map(definition).collect();
    }
    body
}

pub(super) fn tool(function: Value) -> Value {
    json!({ "type": "function", "function": function })
}

pub(super) fn call_ids(message: &Value) -> Vec<String> {
    message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|call| call["id"].as_str().unwrap_or_default().to_owned())
        .collect()
}

/// Gemini and xAI count thinking only in the total.
pub(super) fn usage(body: &Value, input: &str, output: &str) -> Option<Usage> {
    let count = |key: &str| body["usage"][key].as_u64();
    let (input, output) = (count(input), count(output));
    let after_the_prompt = count("total_tokens")
        .zip(input)
        .map(|(total, input)| total.saturating_sub(input));
    input.or(output).map(|_| {
        Usage::new(
            input.unwrap_or(0),
            output.max(after_the_prompt).unwrap_or(0),
        )
    })
}

pub(super) fn read(body: &Value, offer: &Offer, turn: usize) -> ParsedReply {
    let choices = body["choices"].as_array().map_or(&[][..], Vec::as_slice);
    let ended = choices
        .iter()
        .map(ending)
        .reduce(|first, next| match (first, next) {
            (first, _) if !first.is_orderly() => first,
            (first, Ended::Finished | Ended::Unsaid) => first,
            (_, next) => next,
        });
    read_message(
        &joined(choices),
        ended.unwrap_or(Ended::Unsaid),
        offer,
        turn,
    )
}

fn ending(choice: &Value) -> Ended {
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let native = choice["native_finish_reason"].as_str().unwrap_or_default();
    let refusal = choice["message"]["refusal"].as_str().unwrap_or_default();
    match (Ended::of(reason), Ended::of(native)) {
        (_, Ended::Malformed(_)) => {
            Ended::Malformed(format!("{reason} {native}").trim().to_lowercase())
        }
        (Ended::Malformed(why), _) => Ended::Malformed(why),
        // A relay may call a cut or a block `stop` or `error`, and give the true reason beside it.
        (_, native @ (Ended::CutOff | Ended::Blocked(_))) => native,
        (ended, _) if ended.is_orderly() && !refusal.is_empty() => {
            Ended::Blocked(refusal.to_owned())
        }
        (ended, _) => ended,
    }
}

/// One choice is asked for, so several are the parts of one reply: Copilot gives the text in one
/// and the call in the next.
fn joined(choices: &[Value]) -> Value {
    let join = |mut whole: Map<String, Value>, part: Map<String, Value>| {
        for (key, value) in part {
            let is_content = key == "content";
            match (whole.entry(key).or_insert(Value::Null), value) {
                (Value::Array(items), Value::Array(more)) => items.extend(more),
                (Value::String(text), Value::String(more)) if is_content => text.push_str(&more),
                (field @ Value::Null, value) => *field = value,
                _ => {}
            }
        }
        whole
    };
    let messages = choices
        .iter()
        .filter_map(|choice| choice["message"].as_object().cloned());
    messages.reduce(join).map(Value::Object).unwrap_or_default()
}

pub(super) fn read_message(
    message: &Value,
    ended: Ended,
    offer: &Offer,
    turn: usize,
) -> ParsedReply {
    let Some(mut fields) = message.as_object().cloned() else {
        return ParsedReply::new(ended, String::new()).broken("the reply has no message");
    };
    let text = match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let mut said = ParsedReply::new(ended, text);
    said.reasoning = ["reasoning_content", "reasoning", "thinking"]
        .iter()
        .find_map(|key| message[key].as_str())
        .unwrap_or_default()
        .to_owned();
    let mut made = message["tool_calls"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    if made.is_empty() && message["function_call"].is_object() {
        made.push(json!({ "function": message["function_call"] }));
    }
    for (index, call) in made.iter_mut().enumerate() {
        let function = call.get_mut("function");
        let Some(parsed) = function.and_then(|function| read_function(function, offer)) else {
            return said.with_a_nameless_call();
        };
        if call["id"].as_str().is_none_or(str::is_empty) {
            call["id"] = invented_id(turn, index).into();
        }
        call["type"] = "function".into();
        said.calls.push(parsed);
    }
    fields.retain(|key, _| key != "function_call" && key != "tool_calls");
    fields.insert("role".to_owned(), "assistant".into());
    if !made.is_empty() {
        fields.insert("tool_calls".to_owned(), made.into());
    }
    said.replay = fields.into();
    said
}

/// Reads a `name` and its `arguments`, and leaves both in a form that can be sent back.
pub(super) fn read_function(function: &mut Value, offer: &Offer) -> Option<ToolCall> {
    let name = function["name"].as_str().filter(|name| !name.is_empty())?;
    let name = offer.without_tokens(name);
    let call = match &function["arguments"] {
        Value::String(text) => ToolCall::from_text(name, text),
        arguments => ToolCall::new(name, arguments.clone()),
    };
    let text = function["arguments"].as_str().unwrap_or_default();
    if call.unparsed {
        function["arguments"] = "{}".into();
    } else if text.trim().is_empty() {
        function["arguments"] = call.arguments.to_string().into();
    }
    function["name"] = call.tool.as_str().into();
    Some(call)
}

pub(super) fn invented_id(turn: usize, index: usize) -> String {
    format!("t{turn:04}{index:04}")
}
