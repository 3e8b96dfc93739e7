//! Where a model is, and how to ask it.

use std::time::Duration;

use serde_json::{Map, Value, json};
use url::Url;

use super::{CostLimit, ModelChoice, Shape, credentials};
use crate::{Error, ErrorKind, Provider};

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

/// The settings of a [`crate::Remote`]. Its `Debug` form leaves out the key, the headers and the address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// The model's name.
    pub model: String,
    /// Such as `https://api.openai.com/v1`.
    pub base_url: String,
    /// A local endpoint needs none.
    pub key: Option<String>,
    /// More headers, by name and value. They replace ours, and their values are secret.
    pub headers: Vec<(String, String)>,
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
    pub cost_limit: CostLimit,
    /// Set when the model was named by its provider.
    pub(super) provider: Option<Provider>,
    /// The variable that the key came from, or should have.
    pub(super) key_variable: &'static str,
    pub(super) address_variables: Vec<&'static str>,
}

impl Endpoint {
    /// An OpenAI-compatible endpoint with no key, 120 s for a request, and 4 retries.
    pub fn new(model: impl Into<String>, base_url: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            base_url: base_url.into(),
            key: None,
            headers: Vec::new(),
            shape: Shape::default(),
            mode: Mode::default(),
            temperature: None,
            max_tokens: None,
            extra: Map::new(),
            timeout: Duration::from_secs(120),
            retries: 4,
            today: None,
            cost_limit: CostLimit::default(),
            provider: None,
            key_variable: ModelChoice::JUDGE_KEY,
            address_variables: Vec::new(),
        }
    }

    /// The variable that a [`ModelChoice`] took the key from, if it has one.
    pub fn key_variable(&self) -> Option<&'static str> {
        self.key.is_some().then_some(self.key_variable)
    }

    /// The providers' variables that, if set, decided the address or let the key go there.
    /// Whoever can set one can take the key.
    pub fn address_variables(&self) -> &[&'static str] {
        &self.address_variables
    }

    /// What no output may show: the key, a password in the address, and the headers' values.
    pub fn secrets(&self) -> Vec<String> {
        let url = Url::parse(&self.base_url).ok();
        let password = url.and_then(|url| url.password().map(str::to_owned));
        let values = self.headers.iter().map(|(_, value)| value.as_str());
        let values = values.flat_map(credentials::with_and_without_scheme);
        self.key
            .clone()
            .into_iter()
            .chain(password)
            .chain(values)
            .collect()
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
        let base = self.shape.base(url.path());
        url.set_path(&format!("{base}{}", self.shape.path()));
        Ok(url)
    }

    pub(super) fn is_azure(&self, url: &Url) -> bool {
        self.provider == Some(Provider::Azure)
            || url
                .host_str()
                .is_some_and(|host| host.ends_with(".azure.com"))
            || url.path().contains("/openai/deployments/")
    }

    /// The fields of every request besides the model, the messages and the tools.
    pub(super) fn sampling(&self, url: &Url) -> Map<String, Value> {
        const ANTHROPIC_MAX_TOKENS: u64 = 4096;
        let is_openai = self.provider == Some(Provider::OpenAi)
            || url.host_str() == Some("api.openai.com")
            || self.is_azure(url);
        let (limit_field, limit) = match self.shape {
            Shape::OpenAi if is_openai => ("max_completion_tokens", self.max_tokens),
            Shape::OpenAi => ("max_tokens", self.max_tokens),
            Shape::Responses => ("max_output_tokens", self.max_tokens),
            Shape::Anthropic => ("max_tokens", self.max_tokens.or(Some(ANTHROPIC_MAX_TOKENS))),
            Shape::Ollama => ("num_predict", self.max_tokens),
        };
        let mut fields = Map::new();
        fields.insert("temperature".to_owned(), json!(self.temperature));
        fields.insert(limit_field.to_owned(), json!(limit));
        let mut extra = self.extra.clone();
        if self.shape == Shape::Ollama {
            let mut options = std::mem::take(&mut fields);
            if let Some(Value::Object(given)) = extra.remove("options") {
                options.extend(given);
            }
            options.retain(|_, value| !value.is_null());
            if !options.is_empty() {
                fields.insert("options".to_owned(), options.into());
            }
        }
        fields.extend(extra);
        fields.retain(|_, value| !value.is_null());
        fields
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let fault = if self.model.trim().is_empty() {
            "the judge has no model; name one as PROVIDER/MODEL".to_owned()
        } else if self
            .temperature
            .is_some_and(|value| !value.is_finite() || value < 0.0)
        {
            "the temperature must be a number from 0 up".to_owned()
        } else if self
            .key
            .as_ref()
            .is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            "the API key holds a space, a line break or a character outside ASCII; copy it again"
                .to_owned()
        } else if let Some(field) = ["model", "messages", "input", "tools", "stream", "n"]
            .iter()
            .find(|field| self.extra.contains_key(**field))
        {
            format!("the judge's extra fields may not set `{field}`")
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
