//! Decides whether what a model said is a complete answer.

use gauge_taxonomy::{Cause, Reply, ToolCall};
use serde_json::Value;

use super::Mode;
use super::failure::Failure;
use super::prompt::Offer;
use crate::author::json_values;

const CALL_MARKUP: [&str; 9] = [
    "<tool_call",
    "<tools>",
    "<function=",
    "<function_call",
    "<invoke name=",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<｜tool▁call",
    "```tool_code",
];

pub(super) enum Ended {
    Finished,
    /// It says that it ended to call a tool.
    Calling,
    Unsaid,
    CutOff,
    Blocked(String),
    Malformed(String),
    Broken(String),
}

/// A response in either wire format.
pub(super) struct Said {
    pub(super) ended: Ended,
    pub(super) text: String,
    pub(super) reasoning: String,
    pub(super) calls: Vec<ToolCall>,
    pub(super) replay: Value,
}

pub(super) fn reply(said: Said, offer: &Offer, mode: Mode) -> Result<Reply, Failure> {
    let Said {
        ended,
        text,
        reasoning,
        mut calls,
        replay,
    } = said;
    let answer = text.rsplit("</think>").next().unwrap_or_default().trim();
    match ended {
        Ended::CutOff => {
            return Err(Failure::of(
                Cause::JudgeTruncated,
                "the reply was cut off by the token limit; raise --max-tokens",
            ));
        }
        Ended::Blocked(why) => {
            return Err(Failure::of(
                Cause::JudgeBlocked,
                format!(
                    "the provider blocked the reply: {}",
                    gauge_taxonomy::abbreviate(&why, 200)
                ),
            ));
        }
        Ended::Malformed(why) => return Err(Failure::Malformed(why)),
        Ended::Broken(why) => return Err(Failure::unavailable(why)),
        _ if !calls.is_empty() || offer.tools.is_empty() => {}
        _ if mode == Mode::Json => {
            let cure = "the reply is not the JSON object that --judge-mode json asks for; try a stronger model";
            calls =
                calls_in_json(answer).ok_or_else(|| Failure::of(Cause::JudgeCallInText, cure))?;
        }
        _ if holds_a_call(answer, offer)
            || answer.is_empty()
                && (holds_a_call(&reasoning, offer) || holds_a_call(&text, offer)) =>
        {
            let cure = "the judge wrote its call as text; turn on the server's tool parsing, or use --judge-mode json";
            return Err(Failure::of(Cause::JudgeCallInText, cure));
        }
        Ended::Calling => {
            return Err(Failure::unavailable(
                "the reply announces a tool call, and has none",
            ));
        }
        Ended::Unsaid if answer.is_empty() => {
            return Err(Failure::unavailable(
                "the reply is empty, and does not say that it finished",
            ));
        }
        Ended::Finished | Ended::Unsaid => {}
    }
    calls
        .iter_mut()
        .for_each(|call| call.tool = offer.name(&call.tool));
    let mut reply = Reply::calling(calls);
    (reply.text, reply.replay) = (text, replay);
    Ok(reply)
}

fn calls_in_json(text: &str) -> Option<Vec<ToolCall>> {
    let is_answer = |value: &Value| {
        value.get("tool").is_some() || value["name"].is_string() && value.get("arguments").is_some()
    };
    let unwrapped = |value| match value {
        Value::Array(mut items) if items.len() == 1 => items.remove(0),
        value => value,
    };
    let Some(answer) = json_values(text).map(unwrapped).filter(is_answer).last() else {
        return broken_call(text).map(|call| vec![call]);
    };
    match (
        answer.get("tool").unwrap_or(&answer["name"]),
        &answer["arguments"],
    ) {
        (Value::Null, _) => Some(Vec::new()),
        (Value::String(name), _) if name.trim().is_empty() => Some(Vec::new()),
        (Value::String(name), Value::String(arguments)) => {
            Some(vec![ToolCall::from_text(name, arguments)])
        }
        (Value::String(name), arguments) => Some(vec![ToolCall::new(name, arguments.clone())]),
        _ => None,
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

fn holds_a_call(text: &str, offer: &Offer) -> bool {
    let is_code = |line: &str| {
        let line = line.trim().trim_matches(['`', '[', ']', ';']);
        line.ends_with(')')
            && line
                .split_once('(')
                .is_some_and(|(name, _)| offer.offers(name.trim_start_matches("functions.")))
    };
    CALL_MARKUP.iter().any(|markup| text.contains(markup))
        || text.lines().any(is_code)
        || json_values(text).any(|value| is_call(&value, offer))
}

fn is_call(value: &Value, offer: &Offer) -> bool {
    let name = ["name", "tool", "function", "tool_name"]
        .iter()
        .find_map(|key| value[key].as_str());
    let has_arguments = ["arguments", "parameters", "args", "input"]
        .iter()
        .any(|key| value.get(key).is_some());
    let mut inside = value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain(value.as_array().into_iter().flatten());
    name.is_some_and(|name| has_arguments || offer.offers(name))
        || inside.any(|value| is_call(value, offer))
}
