//! The wire format of chat completions, as servers really speak it.

use gauge_taxonomy::{ToolCall, Usage};
use serde_json::{Value, json};

use super::Mode;
use super::conversation::{Entry, entries};
use super::prompt::{Offer, description, no_parameters, parameters};
use super::reading::{Ended, Said};
use crate::Request;

pub(super) fn body(request: &Request, offer: &Offer, mode: Mode, system: Option<String>) -> Value {
    let mut messages: Vec<_> = system
        .map(|text| json!({ "role": "system", "content": text }))
        .into_iter()
        .collect();
    for entry in entries(request, offer, mode, call_ids) {
        match entry {
            Entry::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Entry::Assistant(text) => {
                messages.push(json!({ "role": "assistant", "content": text }))
            }
            Entry::Replay(message) => messages.push(message.clone()),
            Entry::Calls(calls) => {
                let call = |(id, name, arguments): (_, _, &Value)| json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments.to_string() } });
                messages.push(json!({ "role": "assistant", "content": null, "tool_calls": Value::from_iter(calls.into_iter().map(call)) }));
            }
            Entry::Results(results) => messages.extend(results.into_iter().map(
                |(id, output)| json!({ "role": "tool", "tool_call_id": id, "content": output }),
            )),
        }
    }
    let mut body = json!({ "messages": messages });
    if mode == Mode::Tools && !offer.tools.is_empty() {
        let definition = |(name, tool): &(String, &_)| {
            let function = json!({ "name": name, "description": description(tool), "parameters": parameters(tool) });
            json!({ "type": "function", "function": function })
        };
        body["tools"] = offer.tools.iter().map(definition).collect();
    }
    body
}

/// Gemini refuses an object with no properties.
pub(super) fn omit_empty_parameters(body: &mut Value) {
    let tools = body.get_mut("tools").and_then(Value::as_array_mut);
    for function in tools
        .into_iter()
        .flatten()
        .filter_map(|tool| tool.get_mut("function")?.as_object_mut())
    {
        function.retain(|_, value| *value != no_parameters());
    }
}

fn call_ids(message: &Value) -> Vec<String> {
    message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|call| call["id"].as_str().unwrap_or_default().to_owned())
        .collect()
}

pub(super) fn usage(body: &Value) -> Option<Usage> {
    let (input, output) = (
        body["usage"]["prompt_tokens"].as_u64(),
        body["usage"]["completion_tokens"].as_u64(),
    );
    input
        .or(output)
        .map(|_| Usage::new(input.unwrap_or(0), output.unwrap_or(0)))
}

/// `turn` makes invented call ids unique in their conversation.
pub(super) fn read(body: &Value, turn: usize) -> Said {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let native = format!(
        "{reason} {}",
        choice["native_finish_reason"].as_str().unwrap_or_default()
    )
    .to_lowercase();
    let refusal = message["refusal"].as_str().filter(|text| !text.is_empty());
    let ended = match (Ended::of(reason), refusal) {
        _ if native.contains("malformed") => Ended::Malformed(native.trim().to_owned()),
        (ended, _) if !ended.is_orderly() => ended,
        (_, Some(refusal)) => Ended::Blocked(refusal.to_owned()),
        _ if !message.is_object() => Ended::Broken("the reply has no message".to_owned()),
        (ended, None) => ended,
    };
    let text = match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let reasoning = ["reasoning_content", "reasoning"]
        .iter()
        .find_map(|key| message[key].as_str())
        .unwrap_or_default()
        .to_owned();
    let mut made: Vec<_> = message["tool_calls"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    if made.is_empty() && message["function_call"].is_object() {
        made.push(json!({ "function": message["function_call"] }));
    }
    let mut said = Said {
        ended,
        text,
        reasoning,
        calls: Vec::new(),
        replay: Value::Null,
    };
    for (index, call) in made.iter_mut().enumerate() {
        let Some(name) = call["function"]["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
        else {
            if said.ended.is_orderly() {
                said.ended = Ended::Broken("a tool call has no name".to_owned());
            }
            return said;
        };
        let parsed = match &call["function"]["arguments"] {
            Value::String(text) => ToolCall::from_text(name, text),
            arguments => ToolCall::new(name, arguments.clone()),
        };
        if parsed.unparsed
            || call["function"]["arguments"]
                .as_str()
                .is_none_or(|text| text.trim().is_empty())
        {
            call["function"]["arguments"] = if parsed.unparsed {
                "{}".to_owned()
            } else {
                parsed.arguments.to_string()
            }
            .into();
        }
        if call["id"].as_str().is_none_or(str::is_empty) {
            call["id"] = format!("t{turn:04}{index:04}").into();
        }
        call["type"] = "function".into();
        said.calls.push(parsed);
    }
    if let (Some(fields), false) = (message.as_object(), made.is_empty()) {
        let mut fields = fields.clone();
        fields.remove("function_call");
        fields.extend([
            ("role".to_owned(), "assistant".into()),
            ("tool_calls".to_owned(), made.into()),
        ]);
        said.replay = fields.into();
    }
    said
}
