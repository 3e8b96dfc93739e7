//! A case's history and a trial's turns, as one list that every wire format can write.

use gauge_taxonomy::suite::{Message, ToolCall};
use serde_json::{Value, json};

use super::Mode;
use super::prompt::{Offer, output_text};
use crate::Request;

pub(super) enum Entry<'a> {
    User(String),
    Assistant(String),
    /// Calls that have no form of the provider's own, such as those in a case's history.
    Calls(Vec<Call<'a>>),
    /// One of the model's own turns, to be sent back as it came.
    Replay(&'a Value),
    Results(Vec<CallResult>),
}

pub(super) struct Call<'a> {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: &'a Value,
}

pub(super) struct CallResult {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) output: String,
}

/// `call_ids` finds the ids in a replayed turn.
pub(super) fn entries<'a>(
    request: &Request<'a>,
    offer: &Offer,
    call_ids: fn(&Value) -> Vec<String>,
) -> Vec<Entry<'a>> {
    let mut entries = if offer.mode == Mode::Json {
        request.messages.iter().map(in_text).collect()
    } else {
        history(request.messages, offer)
    };
    for turn in request.turns {
        let reply = &turn.reply;
        let made = || reply.calls.iter().zip(&turn.outputs);
        if offer.mode == Mode::Json || reply.calls.is_empty() && reply.replay.is_null() {
            entries.push(Entry::Assistant(reply.text.clone()));
            let results: Vec<_> = made()
                .map(|(call, output)| result_text(&call.tool, output))
                .collect();
            if !results.is_empty() {
                entries.push(Entry::User(results.join("\n")));
            }
        } else if reply.replay.is_null() {
            let made = made().map(|(call, output)| (call, output_text(output)));
            push_exchange(&mut entries, made, offer);
        } else {
            entries.push(Entry::Replay(&reply.replay));
            let results: Vec<_> = call_ids(&reply.replay)
                .into_iter()
                .zip(made())
                .map(|(id, (call, output))| CallResult {
                    id,
                    name: offer.alias(&call.tool),
                    output: output_text(output),
                })
                .collect();
            if !results.is_empty() {
                entries.push(Entry::Results(results));
            }
        }
        entries.extend(turn.follow_up.clone().map(Entry::User));
    }
    entries
}

fn push_exchange<'a>(
    entries: &mut Vec<Entry<'a>>,
    made: impl Iterator<Item = (&'a ToolCall, String)>,
    offer: &Offer,
) {
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for (index, (call, output)) in made.enumerate() {
        // Some providers take only ids of nine letters and digits.
        let id = format!("h{:04}{index:04}", entries.len());
        let name = offer.alias(&call.tool);
        calls.push(Call {
            id: id.clone(),
            name: name.clone(),
            arguments: &call.arguments,
        });
        results.push(CallResult { id, name, output });
    }
    if !calls.is_empty() {
        entries.extend([Entry::Calls(calls), Entry::Results(results)]);
    }
}

fn in_text<'a>(message: &Message) -> Entry<'a> {
    match message {
        Message::Assistant(text) => Entry::Assistant(text.clone()),
        Message::Call(call) => {
            Entry::Assistant(json!({ "tool": call.tool, "arguments": call.arguments }).to_string())
        }
        Message::Result(result) => Entry::User(result_text(&result.tool, &result.output)),
        Message::User(text) => Entry::User(text.clone()),
        _ => Entry::User(String::new()),
    }
}

fn result_text(tool: &str, output: &Value) -> String {
    format!("The tool {tool} returned: {}", output_text(output))
}

/// Providers refuse a call without its result, and a result without its call.
fn history<'a>(messages: &'a [Message], offer: &Offer) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    let is_exchange = |a: &Message, b: &Message| {
        matches!(
            (a, b),
            (Message::Call(_), Message::Call(_))
                | (Message::Call(_) | Message::Result(_), Message::Result(_))
        )
    };
    for run in messages.chunk_by(is_exchange) {
        let calls: Vec<&ToolCall> = run
            .iter()
            .filter_map(|message| {
                if let Message::Call(call) = message {
                    Some(call)
                } else {
                    None
                }
            })
            .collect();
        let mut others: Vec<_> = run[calls.len()..].iter().collect();
        let made = calls.into_iter().map(|call| {
            let found = others.iter().position(
                |other| matches!(other, Message::Result(result) if result.tool == call.tool),
            );
            match found.map(|index| others.remove(index)) {
                Some(Message::Result(result)) => (call, output_text(&result.output)),
                _ => (call, "{}".to_owned()),
            }
        });
        push_exchange(&mut entries, made, offer);
        entries.extend(others.into_iter().map(in_text));
    }
    entries
}
