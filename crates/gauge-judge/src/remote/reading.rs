//! Decides whether what a model said is a complete answer.

use gauge_taxonomy::Hint;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Cause, Reply};
use serde_json::Value;

use super::call_in_text::holds_a_call;
use super::failure::Failure;
use super::prompt::Offer;
use super::{Mode, json_mode};
use crate::prose::after_thinking;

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
    /// Relays pass on their providers' own words, in any wire format.
    pub(super) fn of(reason: &str) -> Self {
        let lower = reason.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        match lower.as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete" => {
                Self::Finished
            }
            "tool_calls" | "function_call" | "tool_use" => Self::Calling,
            "other" | "language" => Self::Blocked(reason.to_owned()),
            "continuation" => Self::CutOff,
            _ if mentions(&["malformed", "unexpected_tool_call", "too_many_tool_calls"]) => {
                Self::Malformed(lower)
            }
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

/// A response in any wire format.
pub(super) struct ParsedReply {
    pub(super) ended: Ended,
    pub(super) text: String,
    pub(super) reasoning: String,
    pub(super) calls: Vec<ToolCall>,
    pub(super) replay: Value,
}

impl ParsedReply {
    pub(super) fn new(ended: Ended, text: String) -> Self {
        Self {
            ended,
            text,
            reasoning: String::new(),
            calls: Vec::new(),
            replay: Value::Null,
        }
    }

    /// A reason that the server gave stands.
    pub(super) fn broken(mut self, why: &str) -> Self {
        if self.ended.is_orderly() {
            self.ended = Ended::Broken(why.to_owned());
        }
        self
    }

    pub(super) fn with_a_nameless_call(self) -> Self {
        self.broken("a tool call has no name")
    }

    /// Some servers say `stop` of a reply that they cut. Others leave thinking out of the limit,
    /// so a whole call in a longer reply stands.
    fn was_cut(&self, tokens: Tokens) -> bool {
        let has_whole_calls =
            !self.calls.is_empty() && !self.calls.iter().any(|call| call.unparsed);
        let is_still_thinking =
            self.text.trim_start().starts_with("<think>") && !self.text.contains("</think>");
        let met_the_limit = match (tokens.used, tokens.limit) {
            (Some(used), Some(limit)) => used == limit || used > limit && !has_whole_calls,
            _ => false,
        };
        met_the_limit || is_still_thinking && self.calls.is_empty()
    }
}

/// The tokens of a reply, and the most that were allowed.
#[derive(Clone, Copy)]
pub(super) struct Tokens {
    pub(super) used: Option<u64>,
    pub(super) limit: Option<u64>,
}

/// The items of a list that have this `type`.
pub(super) fn of_type<'a>(items: &'a Value, kind: &str) -> impl Iterator<Item = &'a Value> {
    let items = items.as_array().into_iter().flatten();
    items.filter(move |item| item["type"] == kind)
}

pub(super) fn reply(
    mut said: ParsedReply,
    offer: &Offer,
    tokens: Tokens,
) -> Result<Reply, Failure> {
    let cut_off = || {
        Failure::hinted(
            Cause::JudgeTruncated,
            "the reply was cut off by the token limit",
            Hint::RaiseMaxTokens,
        )
    };
    match &said.ended {
        Ended::Blocked(why) => {
            return Err(Failure::of(
                Cause::JudgeBlocked,
                format!("the provider blocked the reply: {}", abbreviate(why, 200)),
            ));
        }
        Ended::CutOff => return Err(cut_off()),
        _ if said.was_cut(tokens) => return Err(cut_off()),
        Ended::Malformed(why) => return Err(Failure::Malformed(why.clone())),
        Ended::Broken(why) => return Err(Failure::unavailable(why)),
        Ended::Finished | Ended::Calling | Ended::Unsaid => {}
    }
    // An author is offered no tools, and reads the text itself.
    if said.calls.is_empty() && !offer.tools.is_empty() {
        said.calls = calls_of_a_text(&said, offer, tokens)?;
    }
    for call in &mut said.calls {
        call.tool = offer.name(&call.tool);
    }
    let mut reply = Reply::calling(said.calls);
    (reply.text, reply.replay) = (said.text, said.replay);
    Ok(reply)
}

/// None, if the text is a true answer in words. In JSON mode, those that it lists.
fn calls_of_a_text(
    said: &ParsedReply,
    offer: &Offer,
    tokens: Tokens,
) -> Result<Vec<ToolCall>, Failure> {
    let answer = after_thinking(&said.text);
    let left_in_text = if answer.is_empty() {
        holds_a_call(&said.reasoning, offer) || holds_a_call(&said.text, offer)
    } else {
        offer.mode == Mode::Tools && holds_a_call(answer, offer)
    };
    let wrote_nothing =
        said.text.trim().is_empty() && said.reasoning.is_empty() && tokens.used.unwrap_or(0) == 0;
    let slip = |kind, why| Err(Failure::of(kind, why));
    match said.ended {
        _ if left_in_text => Err(Failure::hinted(
            Cause::JudgeCallInText,
            "the judge wrote its call as text, which the server did not parse",
            Hint::UseJsonMode,
        )),
        Ended::Unsaid if wrote_nothing => Err(Failure::unavailable(
            "the reply is empty, and does not say that it finished",
        )),
        _ if answer.is_empty() => slip(
            Cause::JudgeEmpty,
            "the reply has no text and no call; the server may have dropped a call that it could not parse",
        ),
        _ if offer.mode == Mode::Json => match json_mode::calls(answer, offer) {
            Some(calls) => Ok(calls),
            None => slip(
                Cause::JudgeCallInText,
                "the reply is not the JSON object that was asked for; try a stronger model",
            ),
        },
        Ended::Calling => slip(
            Cause::JudgeEmpty,
            "the reply announces a tool call, and has none; the server may have dropped a call that it could not parse",
        ),
        _ => Ok(Vec::new()),
    }
}
