//! A case's history and a trial's turns, as one list that either wire format can write.

use gauge_taxonomy::{Message, ToolCall};
use serde_json::{Value, json};

use super::Mode;
use super::prompt::{Offer, output_text};
use crate::Request;

pub(super) enum Entry<'a> {
    User(String),
    Assistant(String),
    /// Calls from a case's history: id, name and arguments.
    Calls(Vec<(String, String, &'a Value)>),
    /// One of the model's own turns, to be sent back as it came.
    Replay(&'a Value),
    /// The id of a call, and its output.
    Results(Vec<(String, String)>),
}

/// `call_ids` finds the ids in a replayed turn.
pub(super) fn entries<'a>(
    request: &Request<'a>,
    offer: &Offer,
    mode: Mode,
    call_ids: fn(&Value) -> Vec<String>,
) -> Vec<Entry<'a>> {
    let mut entries = if mode == Mode::Json {
        request.messages.iter().map(in_text).collect()
    } else {
        history(request.messages, offer)
    };
    for turn in request.turns {
        if mode == Mode::Json {
            entries.push(Entry::Assistant(turn.reply.text.clone()));
            let results: Vec<_> = turn
                .reply
                .calls
                .iter()
                .zip(&turn.outputs)
                .map(|(call, output)| result_text(&call.tool, output))
                .collect();
            entries.push(Entry::User(results.join("\n")));
        } else {
            entries.push(Entry::Replay(&turn.reply.replay));
            entries.push(Entry::Results(
                call_ids(&turn.reply.replay)
                    .into_iter()
                    .zip(turn.outputs.iter().map(output_text))
                    .collect(),
            ));
        }
    }
    entries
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
        if !calls.is_empty() {
            // Some providers take only ids of nine letters and digits.
            let ids: Vec<_> = (0..calls.len())
                .map(|index| format!("h{:04}{index:04}", entries.len()))
                .collect();
            let mut output = |call: &&ToolCall| {
                let found = others.iter().position(
                    |other| matches!(other, Message::Result(result) if result.tool == call.tool),
                );
                match found.map(|index| others.remove(index)) {
                    Some(Message::Result(result)) => output_text(&result.output),
                    _ => "{}".to_owned(),
                }
            };
            let results = ids
                .iter()
                .cloned()
                .zip(calls.iter().map(&mut output))
                .collect();
            entries.push(Entry::Calls(
                ids.into_iter()
                    .zip(calls)
                    .map(|(id, call)| (id, offer.alias(&call.tool), &call.arguments))
                    .collect(),
            ));
            entries.push(Entry::Results(results));
        }
        entries.extend(others.into_iter().map(in_text));
    }
    entries
}
