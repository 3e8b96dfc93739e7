//! The judge, the author, and which key goes where.

use std::sync::Arc;

use gauge_judge::{Budget, Embedded, Endpoint, Judge, Mode, ModelFiles, Remote};
use gauge_sweep::Setting;
use url::Url;

use crate::args::{AuthorArgs, JudgeArgs, ModelArgs, Shape};
use crate::environment::{setting, variable};
use crate::failure::Result;
use crate::progress::Progress;
use crate::{console, defaults, trust};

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
    fn key_for(&self, base_url: &str) -> Option<Key> {
        let meant_for = [Setting::new(self.base_url, self.home)]
            .into_iter()
            .chain(setting(self.base_url))
            .find(|own| is_same_origin(own.value(), base_url))?;
        Key::read(self.key, Some(meant_for))
    }
}

struct Key {
    secret: Setting,
    /// The address whose origin the key is sent to, where that is another setting than the endpoint's.
    meant_for: Option<Setting>,
}

impl Key {
    fn read(name: &str, meant_for: Option<Setting>) -> Option<Self> {
        setting(name).map(|secret| Self { secret, meant_for })
    }
}

/// An option's value, with the file that it is from.
fn address(option: &str, value: Option<&String>) -> Option<Setting> {
    let typed = Setting::new(option, value?);
    Some(defaults::source_of(option).cloned().unwrap_or(typed))
}

/// The one place where an endpoint gets its key. A dry run asks no model, and gets none.
fn connect(role: &str, target: Target) -> Result<Remote> {
    let Target {
        mut endpoint,
        address,
        key,
    } = target;
    if defaults::is_dry_run() {
        return Ok(Remote::new(endpoint)?);
    }
    let mut with = "no key".to_owned();
    if let Some(Key { secret, meant_for }) = key {
        for address in [address].iter().chain(&meant_for) {
            trust::check_address(address, &secret)?;
        }
        endpoint.key = Some(secret.value().to_owned());
        with = trust::key_name(&secret);
    }
    let remote = Remote::new(endpoint)?;
    let stamp = remote.stamp();
    console::note(&format!(
        "The {role} is {} at {}, with {with}.",
        stamp.model,
        stamp.base_url.unwrap_or_default()
    ));
    Ok(remote)
}

/// An endpoint that has no key yet, and the settings that it came from.
struct Target {
    endpoint: Endpoint,
    address: Setting,
    key: Option<Key>,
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
        let mut target = self.target(
            model,
            address("base-url", self.base_url.as_ref()),
            self.judge_shape,
            Key::read(JUDGE_KEY, None),
            budget,
        )?;
        let endpoint = &mut target.endpoint;
        endpoint.mode = if self.answers_in_text() {
            Mode::Json
        } else {
            Mode::Tools
        };
        endpoint.temperature = self.temperature;
        endpoint.max_tokens = self.max_tokens;
        endpoint.extra = self.judge_extra.clone().unwrap_or_default();
        endpoint.today = Some(jiff::Timestamp::now().strftime("%F").to_string());
        Ok(Some(Arc::new(connect("judge", target)?)))
    }

    fn target(
        &self,
        model: &str,
        address: Option<Setting>,
        shape: Shape,
        key: Option<Key>,
        budget: &Budget,
    ) -> Result<Target> {
        let (provider, shape) = match shape {
            Shape::Openai => (OPENAI, gauge_judge::Shape::OpenAi),
            Shape::Anthropic => (ANTHROPIC, gauge_judge::Shape::Anthropic),
        };
        // Only a provider's own key says that its own address is meant.
        let home = || {
            variable(provider.key)
                .filter(|_| key.is_none())
                .map(|_| Setting::new(provider.base_url, provider.home))
        };
        let address = address.or_else(|| setting(provider.base_url)).or_else(home).ok_or_else(|| {
            format!("the model `{model}` has no endpoint; pass --base-url URL, or set WEBMCP_GAUGE_JUDGE_BASE_URL or {}", provider.key)
        })?;
        let base_url = address.value();
        let mut endpoint = Endpoint::new(model, base_url);
        let key = key.or_else(|| {
            [OPENAI, ANTHROPIC]
                .iter()
                .find_map(|provider| provider.key_for(base_url))
        });
        let password = Url::parse(base_url)
            .ok()
            .and_then(|url| url.password().map(str::to_owned));
        let secret = key.iter().map(|key| key.secret.value().to_owned());
        console::keep_secret(secret.chain(password));
        endpoint.shape = shape;
        endpoint.timeout = self.judge_timeout;
        endpoint.retries = self.retries;
        endpoint.budget = budget.clone();
        Ok(Target {
            endpoint,
            address,
            key,
        })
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
        let judges = address("base-url", judge.base_url.as_ref());
        let key = Key::read("WEBMCP_GAUGE_AUTHOR_API_KEY", None)
            .or_else(|| Key::read(JUDGE_KEY, judges.clone()).filter(|_| is_judges_endpoint));
        let mut target = judge.target(
            model,
            address("author-base-url", self.author_base_url.as_ref()).or(judges),
            self.author_shape.unwrap_or(judge.judge_shape),
            key,
            budget,
        )?;
        if samples_as_told {
            let endpoint = &mut target.endpoint;
            endpoint.temperature = judge.temperature;
            endpoint.max_tokens = judge.max_tokens;
            endpoint.extra = judge.judge_extra.clone().unwrap_or_default();
        }
        Ok(Some(connect("author", target)?))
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
