//! Where a model is, and how to ask it.

use std::time::Duration;

use serde_json::{Map, Value, json};
use url::Url;

use super::Budget;
use crate::{Error, ErrorKind};

/// The wire format of an endpoint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// `POST {base}/chat/completions`.
    #[default]
    OpenAi,
    /// `POST {base}/v1/messages`.
    Anthropic,
}

/// How a model is to give its call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// By the endpoint's own tool calling.
    #[default]
    Tools,
    /// As a JSON object in its text.
    Json,
}

/// The settings of a [`crate::Remote`]. Its `Debug` form leaves out the key and the address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// The model's name.
    pub model: String,
    /// Such as `https://api.openai.com/v1`.
    pub base_url: String,
    /// A local endpoint needs none.
    pub key: Option<String>,
    /// The wire format.
    pub shape: Shape,
    /// How the model gives its call.
    pub mode: Mode,
    /// Not sent unless set.
    pub temperature: Option<f64>,
    /// Not sent unless set, except to Anthropic's shape, which requires one.
    pub max_tokens: Option<u64>,
    /// More fields of the request. `null` removes one of ours.
    pub extra: Map<String, Value>,
    /// For one whole request.
    pub timeout: Duration,
    /// After a first attempt.
    pub retries: u32,
    /// The date that the model is told, as `YYYY-MM-DD`.
    pub today: Option<String>,
    /// The cost ceilings, which several endpoints may share.
    pub budget: Budget,
}

impl Endpoint {
    /// An OpenAI-compatible endpoint with no key, 120 s for a request, and 4 retries.
    pub fn new(model: impl Into<String>, base_url: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            base_url: base_url.into(),
            key: None,
            shape: Shape::default(),
            mode: Mode::default(),
            temperature: None,
            max_tokens: None,
            extra: Map::new(),
            timeout: Duration::from_secs(120),
            retries: 4,
            today: None,
            budget: Budget::default(),
        }
    }

    /// The address to post to. A base that already ends in the path is taken as it is.
    pub(super) fn url(&self) -> Result<Url, Error> {
        let url = Url::parse(self.base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| {
            Error::new(
                ErrorKind::Invalid,
                "the base URL must start with http:// or https://, as in http://localhost:11434/v1",
            )
        })?;
        let base = url.path().trim_end_matches('/');
        url.set_path(&match self.shape {
            Shape::OpenAi => format!(
                "{}/chat/completions",
                base.trim_end_matches("/chat/completions")
            ),
            Shape::Anthropic => format!(
                "{}/v1/messages",
                base.trim_end_matches("/messages").trim_end_matches("/v1")
            ),
        });
        Ok(url)
    }

    /// The fields of every request besides the model, the messages and the tools.
    pub(super) fn sampling(&self, url: &Url) -> Map<String, Value> {
        const ANTHROPIC_MAX_TOKENS: u64 = 4096;
        let host = url.host_str().unwrap_or_default();
        let is_openai = self.shape == Shape::OpenAi
            && (host == "api.openai.com" || host.ends_with(".azure.com"));
        let mut fields = Map::new();
        fields.extend(
            self.temperature
                .map(|temperature| ("temperature".to_owned(), json!(temperature))),
        );
        let limit = self
            .max_tokens
            .or((self.shape == Shape::Anthropic).then_some(ANTHROPIC_MAX_TOKENS));
        fields.extend(limit.map(|limit| {
            (
                if is_openai {
                    "max_completion_tokens"
                } else {
                    "max_tokens"
                }
                .to_owned(),
                json!(limit),
            )
        }));
        fields.extend(self.extra.clone());
        fields.retain(|_, value| !value.is_null());
        fields
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let fault = if self.model.trim().is_empty() {
            "the judge has no model; name one with --judge".to_owned()
        } else if self
            .temperature
            .is_some_and(|value| !value.is_finite() || value < 0.0)
        {
            "--temperature must be a number from 0 up".to_owned()
        } else if self
            .key
            .as_ref()
            .is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            "the API key holds a space, a line break or a character outside ASCII; copy it again"
                .to_owned()
        } else if let Some(field) = ["model", "messages", "tools", "stream", "n"]
            .iter()
            .find(|field| self.extra.contains_key(**field))
        {
            format!("--judge-extra may not set `{field}`")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, fault))
    }
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Endpoint")
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
