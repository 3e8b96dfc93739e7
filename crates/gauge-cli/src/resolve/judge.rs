//! The judge, the author, and which key goes where.

use std::sync::Arc;

use gauge_judge::{Budget, Embedded, Endpoint, Mode, ModelFiles, Remote};
use url::Url;

use crate::args::{AuthorArgs, JudgeArgs, ModelArgs, Shape};
use crate::console;
use crate::environment::variable;
use crate::failure::Result;
use crate::progress::Progress;

const EMBEDDED: &str = "embedded";
const HUB: &str = "https://huggingface.co";
const JUDGE_KEY: &str = "WEBMCP_GAUGE_JUDGE_API_KEY";

/// A provider's own variables and address. Its key goes to no other origin.
struct Provider {
    key: &'static str,
    base_url: &'static str,
    home: &'static str,
}

const OPENAI: Provider = Provider {
    key: "OPENAI_API_KEY",
    base_url: "OPENAI_BASE_URL",
    home: "https://api.openai.com/v1",
};
const ANTHROPIC: Provider = Provider {
    key: "ANTHROPIC_API_KEY",
    base_url: "ANTHROPIC_BASE_URL",
    home: "https://api.anthropic.com",
};

fn is_same_origin(one: &str, other: &str) -> bool {
    Url::parse(one)
        .ok()
        .zip(Url::parse(other).ok())
        .is_some_and(|(one, other)| one.origin() == other.origin())
}

impl Provider {
    fn key_for(&self, base_url: &str) -> Option<String> {
        let mut own = variable(self.base_url)
            .into_iter()
            .chain([self.home.to_owned()]);
        own.any(|own| is_same_origin(&own, base_url))
            .then(|| variable(self.key))?
    }
}

impl JudgeArgs {
    pub(crate) fn asks_for_embedded(&self) -> bool {
        self.judge.as_deref() == Some(EMBEDDED)
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget::new(self.max_requests, self.max_tokens_total)
    }

    /// `None` for the embedded judge.
    pub(crate) fn remote(&self, budget: &Budget) -> Result<Option<Arc<Remote>>> {
        let Some(model) = self.judge.as_deref().filter(|model| *model != EMBEDDED) else {
            return Ok(None);
        };
        let mut endpoint = self.endpoint(
            model,
            self.base_url.clone(),
            self.judge_shape,
            variable(JUDGE_KEY),
            budget,
        )?;
        endpoint.mode = if self.answers_in_text() {
            Mode::Json
        } else {
            Mode::Tools
        };
        endpoint.temperature = self.temperature;
        endpoint.max_tokens = self.max_tokens;
        endpoint.extra = self.judge_extra.clone().unwrap_or_default();
        endpoint.today = Some(jiff::Timestamp::now().strftime("%F").to_string());
        Ok(Some(Arc::new(Remote::new(endpoint)?)))
    }

    fn endpoint(
        &self,
        model: &str,
        base_url: Option<String>,
        shape: Shape,
        key: Option<String>,
        budget: &Budget,
    ) -> Result<Endpoint> {
        let (provider, shape) = match shape {
            Shape::Openai => (OPENAI, gauge_judge::Shape::OpenAi),
            Shape::Anthropic => (ANTHROPIC, gauge_judge::Shape::Anthropic),
        };
        // Only a provider's own key says that its own address is meant.
        let home = || {
            variable(provider.key)
                .filter(|_| key.is_none())
                .map(|_| provider.home.to_owned())
        };
        let base_url = base_url.or_else(|| variable(provider.base_url)).or_else(home).ok_or_else(|| {
            format!("the model `{model}` has no endpoint; pass --base-url URL, or set WEBMCP_GAUGE_JUDGE_BASE_URL or {}", provider.key)
        })?;
        let mut endpoint = Endpoint::new(model, &base_url);
        endpoint.key = key.or_else(|| {
            [OPENAI, ANTHROPIC]
                .iter()
                .find_map(|provider| provider.key_for(&base_url))
        });
        let password = Url::parse(&base_url)
            .ok()
            .and_then(|url| url.password().map(str::to_owned));
        console::keep_secret(endpoint.key.clone().into_iter().chain(password));
        endpoint.shape = shape;
        endpoint.timeout = self.judge_timeout;
        endpoint.retries = self.retries;
        endpoint.budget = budget.clone();
        Ok(endpoint)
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
        let Some(model) = &self.author else {
            return Ok(None);
        };
        let is_judges_endpoint = match (&self.author_base_url, &judge.base_url) {
            (Some(own), Some(judges)) => is_same_origin(own, judges),
            (Some(_), None) => false,
            (None, base_url) => {
                base_url.is_some()
                    || self
                        .author_shape
                        .is_none_or(|shape| shape == judge.judge_shape)
            }
        };
        let key = variable("WEBMCP_GAUGE_AUTHOR_API_KEY")
            .or_else(|| variable(JUDGE_KEY).filter(|_| is_judges_endpoint));
        let base_url = self.author_base_url.clone().or(judge.base_url.clone());
        let mut endpoint = judge.endpoint(
            model,
            base_url,
            self.author_shape.unwrap_or(judge.judge_shape),
            key,
            budget,
        )?;
        if samples_as_told {
            endpoint.temperature = judge.temperature;
            endpoint.max_tokens = judge.max_tokens;
            endpoint.extra = judge.judge_extra.clone().unwrap_or_default();
        }
        Ok(Some(Remote::new(endpoint)?))
    }
}

impl ModelArgs {
    pub(crate) fn files(&self) -> ModelFiles {
        self.model_dir
            .as_ref()
            .map_or_else(ModelFiles::cached, ModelFiles::at)
    }

    pub(crate) async fn fetch(&self) -> Result<ModelFiles> {
        let files = self.files();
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
