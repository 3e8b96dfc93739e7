//! The judge and the author, from their options.

use std::sync::Arc;

use gauge_judge::{
    Budget, Embedded, Endpoint, Judge, Mode, ModelChoice, ModelFiles, Remote, ollama_models,
};
use gauge_sweep::Setting;

use crate::args::{AuthorArgs, JudgeArgs, ModelArgs, Shape};
use crate::environment::{setting, variable};
use crate::failure::Result;
use crate::progress::Progress;
use crate::{console, defaults, trust};

pub(crate) const EMBEDDED: &str = "embedded";
const HUB: &str = "https://huggingface.co";

impl From<Shape> for gauge_judge::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Openai => Self::OpenAi,
            Shape::Responses => Self::Responses,
            Shape::Anthropic => Self::Anthropic,
            Shape::Ollama => Self::Ollama,
        }
    }
}

/// An option's value, with the file that it is from.
fn option(name: &str, value: Option<&String>) -> Option<Setting> {
    let typed = Setting::new(name, value?);
    Some(defaults::source_of(name).cloned().unwrap_or(typed))
}

/// The one place where an endpoint's secrets are let go. `base_urls` are the options that led to
/// it. A dry run asks no model, and keeps no secret to send.
fn connect(role: &str, mut endpoint: Endpoint, base_urls: Vec<Setting>) -> Result<Remote> {
    console::keep_secret(endpoint.secrets());
    if defaults::is_dry_run() {
        (endpoint.key, endpoint.headers) = (None, Vec::new());
        return Ok(Remote::new(endpoint)?);
    }
    let key = endpoint.key_variable().and_then(setting);
    let headers = option(
        "judge-header",
        endpoint.headers.first().map(|(name, _)| name),
    );
    let variables = endpoint.address_variables().iter().copied();
    let routes = base_urls.into_iter().chain(variables.filter_map(setting));
    for route in routes.chain(headers.clone()) {
        for secret in key.iter().chain(&headers) {
            trust::check_address(&route, secret)?;
        }
    }
    let remote = Remote::new(endpoint)?;
    let stamp = remote.stamp();
    console::note(&format!(
        "The {role} is {} at {}, with {}.",
        stamp.model,
        stamp.base_url.unwrap_or_default(),
        key.as_ref().map_or("no key".to_owned(), trust::key_name)
    ));
    Ok(remote)
}

/// How to use the Ollama that answers, if one does.
pub(crate) async fn ollama_hint() -> Option<String> {
    let advice = match ollama_models(&variable).await?.first() {
        Some(model) => format!("pass --judge ollama/{model}"),
        None => "`ollama pull` a model with tool calling, and pass --judge ollama/MODEL".to_owned(),
    };
    Some(format!(
        "Ollama is running. To measure with a real model and no key, {advice}"
    ))
}

impl JudgeArgs {
    pub(crate) fn asks_for_embedded(&self) -> bool {
        self.judge.iter().any(|name| name == EMBEDDED)
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.max_requests, self.max_tokens_total)
    }

    /// Without the embedded judge.
    pub(crate) fn model_names(&self) -> impl Iterator<Item = &str> {
        self.judge
            .iter()
            .map(String::as_str)
            .filter(|name| *name != EMBEDDED)
    }

    /// `None` for the embedded judge.
    pub(crate) fn remote(&self, name: &str, budget: &Budget) -> Result<Option<Arc<Remote>>> {
        if name == EMBEDDED {
            return Ok(None);
        }
        let endpoint = self.choice(name)?.judge(&variable)?;
        Ok(Some(Arc::new(self.connect(endpoint, budget)?)))
    }

    /// A model by this name, with the options that say where and how to ask it.
    pub(crate) fn choice(&self, name: &str) -> Result<ModelChoice> {
        let mut choice = ModelChoice::new(name);
        choice.base_url = self.base_url.clone();
        choice.shape = self.judge_shape.map(Into::into);
        for header in &self.judge_header {
            let (name, value) = header
                .split_once(':')
                .ok_or("--judge-header has no colon; write it in quotes, as 'Name: value'")?;
            choice.headers.push((name.to_owned(), value.to_owned()));
        }
        Ok(choice)
    }

    pub(crate) fn connect(&self, mut endpoint: Endpoint, budget: &Budget) -> Result<Remote> {
        if self.answers_in_text() {
            endpoint.mode = Mode::Json;
        }
        self.set_sampling(&mut endpoint);
        self.set_limits(&mut endpoint, budget);
        connect("judge", endpoint, Vec::from_iter(self.base_url_option()))
    }

    fn base_url_option(&self) -> Option<Setting> {
        option("base-url", self.base_url.as_ref())
    }

    fn set_sampling(&self, endpoint: &mut Endpoint) {
        endpoint.temperature = self.temperature;
        endpoint.max_tokens = self.max_tokens;
        endpoint.extra = self.judge_extra.clone().unwrap_or_default();
    }

    fn set_limits(&self, endpoint: &mut Endpoint, budget: &Budget) {
        endpoint.timeout = self.judge_timeout;
        endpoint.retries = self.retries;
        endpoint.budget = budget.clone();
    }
}

impl AuthorArgs {
    /// `samples_as_told` passes on the sampling options, where they are not meant for a judge.
    pub(crate) fn remote(
        &self,
        judge: &JudgeArgs,
        budget: &Budget,
        samples_as_told: bool,
    ) -> Result<Option<Remote>> {
        let Some(name) = &self.author else {
            return Ok(None);
        };
        let mut choice = ModelChoice::new(name);
        choice.base_url = self.author_base_url.clone();
        choice.shape = self.author_shape.map(Into::into);
        let judges = judge.choice(judge.model_names().next().unwrap_or_default())?;
        let mut endpoint = choice.author(&judges, &variable)?;
        judge.set_limits(&mut endpoint, budget);
        if samples_as_told {
            judge.set_sampling(&mut endpoint);
        }
        let mut base_urls = Vec::from_iter(option("author-base-url", choice.base_url.as_ref()));
        let has_judges_secret =
            endpoint.key_variable() == Some(ModelChoice::JUDGE_KEY) || !endpoint.headers.is_empty();
        if base_urls.is_empty() || has_judges_secret {
            base_urls.extend(judge.base_url_option());
        }
        Ok(Some(connect("author", endpoint, base_urls)?))
    }
}

impl ModelArgs {
    pub(crate) fn files(&self) -> ModelFiles {
        self.model_dir
            .as_ref()
            .map_or_else(ModelFiles::cached, ModelFiles::at)
    }

    pub(crate) async fn fetch(&self) -> Result<ModelFiles> {
        let files = match variable("HF_TOKEN") {
            Some(token) => self.files().with_token(&token),
            None => self.files(),
        };
        if files.missing_bytes() > 0 {
            console::note(&format!(
                "Fetching the embedded judge's model, once, into {}",
                files.folder().display()
            ));
            let progress = Progress::new("bytes");
            progress.start(files.missing_bytes());
            let hub = variable("HF_ENDPOINT").unwrap_or(HUB.to_owned());
            files.fetch(&hub, |bytes| progress.advance(bytes)).await?;
        }
        Ok(files)
    }

    /// A folder that the user names is only read.
    pub(crate) async fn embedded(&self) -> Result<Arc<Embedded>> {
        let files = if self.model_dir.is_some() {
            self.files()
        } else {
            self.fetch().await?
        };
        Ok(Arc::new(Embedded::load(&files)?))
    }
}
