//! The APIs that a model can be asked in, and which module speaks each.

use gauge_taxonomy::trial::Usage;
use serde_json::Value;

use super::prompt::Offer;
use super::reading::ParsedReply;
use super::{Endpoint, anthropic, ollama, openai, responses};
use crate::Request;

/// Relays pass on their providers' own fields, in any wire format.
const CACHED: [&str; 5] = [
    "/usage/prompt_tokens_details/cached_tokens",
    "/usage/input_tokens_details/cached_tokens",
    "/usage/cache_read_input_tokens",
    "/usage/prompt_cache_hit_tokens",
    "/prompt_eval_cached_count",
];
const REASONING: [&str; 3] = [
    "/usage/completion_tokens_details/reasoning_tokens",
    "/usage/output_tokens_details/reasoning_tokens",
    "/usage/output_tokens_details/thinking_tokens",
];

/// The wire format of an endpoint.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// `POST {base}/chat/completions`.
    #[default]
    OpenAi,
    /// `POST {base}/responses`.
    Responses,
    /// `POST {base}/v1/messages`.
    Anthropic,
    /// `POST {base}/api/chat`.
    Ollama,
}

impl Shape {
    /// The names that it is parsed from.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    pub(super) fn name(self) -> &'static str {
        self.into()
    }

    /// What follows the base URL.
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::OpenAi => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic => "/v1/messages",
            Self::Ollama => "/api/chat",
        }
    }

    /// The path of a base URL, without any part of [`Shape::path`] that the user wrote too.
    pub(super) fn base(self, path: &str) -> &str {
        let endings: &[_] = match self {
            Self::OpenAi | Self::Responses => &["/chat/completions", "/responses"],
            Self::Anthropic => &["/messages", "/v1"],
            Self::Ollama => &["/chat", "/api", "/v1"],
        };
        endings
            .iter()
            .fold(path.trim_end_matches('/'), |path, ending| {
                path.trim_end_matches(ending)
            })
    }

    /// A request without its model and its sampling.
    pub(super) fn body(self, request: &Request, offer: &Offer, endpoint: &Endpoint) -> Value {
        match self {
            Self::OpenAi => openai::body(request, offer, endpoint),
            Self::Responses => responses::body(request, offer, endpoint),
            Self::Anthropic => anthropic::body(request, offer, endpoint),
            Self::Ollama => ollama::body(request, offer, endpoint),
        }
    }

    pub(super) fn usage(self, body: &Value) -> Option<Usage> {
        let mut usage = match self {
            Self::OpenAi => openai::usage(body, "prompt_tokens", "completion_tokens"),
            Self::Responses => openai::usage(body, "input_tokens", "output_tokens"),
            Self::Anthropic => anthropic::usage(body),
            Self::Ollama => ollama::usage(body),
        }?;
        let count = |places: &[&str]| {
            places
                .iter()
                .find_map(|place| body.pointer(place)?.as_u64())
        };
        usage.cached = count(&CACHED).map(|cached| cached.min(usage.input));
        // What is in the total and in neither part is thinking.
        let uncounted = count(&["/usage/completion_tokens"])
            .map(|written| usage.output.saturating_sub(written));
        let reasoning = count(&REASONING).or(uncounted.filter(|tokens| *tokens > 0));
        usage.reasoning = reasoning.map(|reasoning| reasoning.min(usage.output));
        Some(usage)
    }

    /// `turn` makes invented call ids unique in their conversation.
    pub(super) fn read(self, body: &Value, offer: &Offer, turn: usize) -> ParsedReply {
        match self {
            Self::OpenAi => openai::read(body, offer, turn),
            Self::Responses => responses::read(body, offer, turn),
            Self::Anthropic => anthropic::read(body, offer),
            Self::Ollama => ollama::read(body, offer, turn),
        }
    }
}
