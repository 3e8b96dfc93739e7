//! Decides whether what a model said is a complete answer.

use gauge_taxonomy::{Cause, Reply, ToolCall, abbreviate};
use serde_json::Value;

use super::failure::Failure;
use super::prompt::Offer;
use super::{Mode, json_mode};
use crate::prose::{after_thinking, json_values};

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
const CUT_OFF: [&str; 5] = [
    "length",
    "max_tokens",
    "max_output",
    "context_window",
    "pause_turn",
];
const BLOCKED: [&str; 9] = [
    "content_filter",
    "refusal",
    "safety",
    "recitation",
    "prohibited",
    "blocklist",
    "spii",
    "guardrail",
    "sensitive",
];
const BROKEN: [&str; 5] = ["error", "abort", "cancel", "timeout", "insufficient"];

pub(super) enum Ended {
    Finished,
    /// It says that it ended to call a tool.
    Calling,
    /// It gives no reason, or one that is not known.
    Unsaid,
    CutOff,
    Blocked(String),
    Malformed(String),
    Broken(String),
}

impl Ended {
    /// Relays pass on their providers' own words, in either wire format.
    pub(super) fn of(reason: &str) -> Self {
        let lower = reason.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        match lower.as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete" => {
                Self::Finished
            }
            "tool_calls" | "function_call" | "tool_use" => Self::Calling,
            _ if mentions(&["malformed"]) => Self::Malformed(lower),
            _ if mentions(&CUT_OFF) => Self::CutOff,
            _ if mentions(&BLOCKED) => Self::Blocked(reason.to_owned()),
            _ if mentions(&BROKEN) => {
                Self::Broken(format!("the reply ended with `{}`", abbreviate(reason, 80)))
            }
            _ => Self::Unsaid,
        }
    }

    /// Whether nothing is known to have gone wrong.
    pub(super) fn is_orderly(&self) -> bool {
        matches!(self, Self::Finished | Self::Calling | Self::Unsaid)
    }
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
    let answer = after_thinking(&text);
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
                format!("the provider blocked the reply: {}", abbreviate(&why, 200)),
            ));
        }
        Ended::Malformed(why) => return Err(Failure::Malformed(why)),
        Ended::Broken(why) => return Err(Failure::unavailable(why)),
        _ if !calls.is_empty() || offer.tools.is_empty() => {}
        _ if mode == Mode::Json => {
            let cure = "the reply is not the JSON object that --judge-mode json asks for; try a stronger model";
            calls = json_mode::calls(answer, offer)
                .ok_or_else(|| Failure::of(Cause::JudgeCallInText, cure))?;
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
