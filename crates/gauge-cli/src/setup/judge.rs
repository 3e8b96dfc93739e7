//! The judge and the author.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use gauge_judge::{
    CostLimit, Embedded, Endpoint, Judge, ModelChoice, ModelFiles, Remote, ollama_models,
};
use gauge_sweep::Sweep;

use crate::args::{AuthorArgs, JudgeArgs, ModelArgs};
use crate::context::Context;
use crate::progress::Progress;

const EMBEDDED: &str = "embedded";

impl JudgeArgs {
    /// Without the embedded judge.
    pub(crate) fn model_names(&self) -> impl Iterator<Item = &String> {
        self.judge.iter().filter(|name| *name != EMBEDDED)
    }

    pub(crate) fn only_one(&self) -> Result<&Self> {
        let wrong = "only `run` takes --judge more than once";
        (self.judge.len() <= 1).then_some(self).context(wrong)
    }

    /// A model by this name, with the options that say where and how to ask it.
    pub(crate) fn choice(&self, name: &str) -> Result<ModelChoice> {
        let mut choice = ModelChoice::new(name);
        (choice.base_url, choice.shape) = (self.base_url.clone(), self.judge_shape);
        for header in &self.judge_header {
            let wrong = "--judge-header has no colon; write it in quotes, as 'Name: value'";
            let (name, value) = header.split_once(':').context(wrong)?;
            choice.headers.push((name.to_owned(), value.to_owned()));
        }
        Ok(choice)
    }

    fn apply_to(&self, endpoint: &mut Endpoint, with_sampling: bool, cx: &Context) {
        let limit = || CostLimit::new(self.max_requests, self.max_tokens_total);
        (endpoint.timeout, endpoint.retries) = (self.judge_timeout, self.retries);
        endpoint.cost_limit = cx.cost_limit.get_or_init(limit).clone();
        if with_sampling {
            (endpoint.temperature, endpoint.max_tokens) = (self.temperature, self.max_tokens);
            endpoint.extra = self.judge_extra.clone().unwrap_or_default();
        }
    }
}

impl ModelArgs {
    pub(crate) fn files(&self) -> ModelFiles {
        let folder = self.model_dir.as_ref();
        folder.map_or_else(ModelFiles::cached, ModelFiles::at)
    }
}

impl Context {
    /// Adds each judge that is named, or else the embedded one.
    pub(crate) async fn with_judges(&self, mut sweep: Sweep, args: &JudgeArgs) -> Result<Sweep> {
        if args.judge.is_empty() {
            self.note("No judge is set, so the embedded one gives a baseline. For an invocation rate, pass --judge MODEL.");
            self.ollama_hint().await.inspect(|hint| self.note(hint));
            return Ok(sweep.default_judge(self.embedded(&args.model).await?));
        }
        for name in &args.judge {
            let judge = if name == EMBEDDED {
                self.embedded(&args.model).await?
            } else {
                let endpoint = args.choice(name)?.judge(&|name| self.variable(name))?;
                Arc::new(self.judge(endpoint, args)?)
            };
            sweep = sweep.named_judge(name, judge);
        }
        Ok(sweep)
    }

    pub(crate) fn judge(&self, mut endpoint: Endpoint, args: &JudgeArgs) -> Result<Remote> {
        endpoint.mode = args.judge_mode;
        args.apply_to(&mut endpoint, true, self);
        self.connect("judge", endpoint, false)
    }

    /// `with_sampling` passes on the sampling options, where they are not meant for a judge.
    pub(crate) fn author(
        &self,
        args: &AuthorArgs,
        judge: &JudgeArgs,
        with_sampling: bool,
    ) -> Result<Option<Remote>> {
        let Some(name) = &args.author else {
            return Ok(None);
        };
        let mut choice = ModelChoice::new(name);
        (choice.base_url, choice.shape) = (args.author_base_url.clone(), args.author_shape);
        let judges = judge.choice(judge.model_names().next().map_or("", String::as_str))?;
        let mut endpoint = choice.author(&judges, &|name| self.variable(name))?;
        judge.apply_to(&mut endpoint, with_sampling, self);
        self.connect("author", endpoint, choice.base_url.is_some())
            .map(Some)
    }

    /// The one place where an endpoint's secrets are let go. A dry run can send none.
    fn connect(&self, role: &str, mut endpoint: Endpoint, is_authors_own: bool) -> Result<Remote> {
        self.console.secrets.extend(endpoint.secrets());
        if self.settings.is_dry_run {
            (endpoint.key, endpoint.cost_limit) = (None, CostLimit::new(Some(0), None));
            return Ok(Remote::new(endpoint)?);
        }
        let environment = &self.settings.environment;
        self.check_trust(|guard| guard.endpoint(&endpoint, is_authors_own, environment))?;
        let key = endpoint
            .key_variable()
            .and_then(|name| environment.setting(name));
        let key = key.map_or("no key".to_owned(), |key| key.name_and_source());
        let remote = Remote::new(endpoint)?;
        let stamp = remote.stamp();
        let (model, address) = (stamp.model, stamp.base_url.unwrap_or_default());
        self.note(&format!("The {role} is {model} at {address}, with {key}."));
        Ok(remote)
    }

    /// How to use the Ollama that answers, if one does.
    pub(crate) async fn ollama_hint(&self) -> Option<String> {
        let models = ollama_models(&|name| self.variable(name)).await?;
        let pull = "`ollama pull` a model with tool calling, and ";
        let (first, model) = models.first().map_or((pull, "MODEL"), |model| ("", model));
        Some(format!(
            "Ollama is running. To measure with a real model and no key, {first}pass --judge ollama/{model}"
        ))
    }

    pub(crate) async fn fetch_model(&self, args: &ModelArgs) -> Result<ModelFiles> {
        let files = args
            .files()
            .with_token(self.variable("HF_TOKEN").as_deref());
        if files.missing_bytes() > 0 {
            let folder = files.folder().display();
            self.note(&format!(
                "Fetching the embedded judge's model, once, into {folder}"
            ));
            let progress = Progress::new(&self.console, "bytes", false);
            progress.start(files.missing_bytes());
            let hub = self.variable("HF_ENDPOINT");
            let hub = hub.as_deref().unwrap_or("https://huggingface.co");
            files.fetch(hub, |bytes| progress.advance(bytes)).await?;
        }
        Ok(files)
    }

    /// A folder that the user names is only read.
    pub(crate) async fn embedded(&self, args: &ModelArgs) -> Result<Arc<dyn Judge>> {
        let files = match args.model_dir {
            Some(_) => args.files(),
            None => self.fetch_model(args).await?,
        };
        Ok(Arc::new(Embedded::load(&files)?))
    }
}
