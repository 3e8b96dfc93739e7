//! The front door for a whole site. A [`Check`] walks it and calls its tools, with no suite and no model.

mod draft;
mod edits;
mod expectations;
mod experiments;
mod frontier;
mod plan;
mod survey;
mod views;
mod visit;

use std::path::PathBuf;
use std::time::Duration;

use futures_util::FutureExt;
use gauge_taxonomy::Hint;
use gauge_taxonomy::trial::{Cause, Unmeasured};

use gauge_taxonomy::run::{Header, Run, Settings};
use gauge_taxonomy::site::{Baseline, Options, Site};
use gauge_taxonomy::suite::Suite;

use serde_json::Value;

pub use self::draft::SuiteDraft;
pub use self::edits::Edits;
use self::plan::ToolTrial;
pub(crate) use self::plan::find_held_records;
use self::survey::{Again, Goal, Survey};
pub(crate) use self::visit::Visit;
use crate::chrome::KeptBrowser;
use crate::schedule::{Event, Observer};
use crate::{Error, Existing, Journal, Occupant, Page, Secrets, files};

/// A site, from one of its pages on.
///
/// It stays on that page's origin, and follows no link that signs out or deletes. By default no write
/// reaches any server, and only read-only tools run on a page that is not on this machine.
#[derive(Debug, Clone)]
#[must_use]
pub struct Check {
    page: Page,
    more_pages: Vec<String>,
    max_pages: usize,
    max_time: Option<Duration>,
    settings: Settings,
    options: Options,
    map: Option<Baseline>,
    out: Option<(PathBuf, Existing)>,
    secrets: Secrets,
    kept_browser: Option<KeptBrowser>,
}

impl Check {
    /// Up to 100 pages, in up to 300 s.
    pub fn new(page: Page) -> Self {
        Self {
            page,
            more_pages: Vec::new(),
            max_pages: 100,
            max_time: None,
            settings: Settings::default(),
            options: Options::default(),
            map: None,
            out: None,
            secrets: Secrets::default(),
            kept_browser: None,
        }
    }

    /// How many pages it loads at most. With 1, it follows no link.
    pub fn max_pages(mut self, pages: usize) -> Self {
        self.max_pages = pages;
        self
    }

    /// How long it may take. It then ends with what it has, and no answer. The default is 300 s, or 900 s for the two looks of a new baseline.
    pub fn max_time(mut self, limit: Duration) -> Self {
        self.max_time = Some(limit);
        self
    }

    /// More pages of the same origin, which are checked whether or not a link leads to them. Each is an address or a path.
    pub fn also(mut self, pages: Vec<String>) -> Self {
        self.more_pages = pages;
        self
    }

    /// Lets the tools write to servers on this machine.
    pub fn allow_writes(mut self) -> Self {
        self.settings.allow_writes = true;
        self
    }

    /// Follows links although the page is signed in, and there is no consent to write.
    pub fn crawl(mut self) -> Self {
        self.options.crawl = true;
        self
    }

    /// Changes any setting, such as which tools execute.
    pub fn configure(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// Which tools count, and how the report lints and gates.
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Checks only these tools. `map` is the baseline of an earlier check, which says where they are.
    pub fn only(mut self, tools: Vec<String>, map: Baseline) -> Self {
        self.options.tools = tools;
        self.map = Some(map);
        self
    }

    /// Leaves the browser running for the next run of this check or of a clone. It ends with the last of them.
    pub fn keep_browser(mut self) -> Self {
        self.kept_browser = Some(KeptBrowser::default());
        self
    }

    /// Keeps the journal in this folder. By default it is temporary. A check cannot be resumed, so only [`Existing::Overwrite`] replaces a run there.
    pub fn out(mut self, folder: impl Into<PathBuf>, existing: Existing) -> Self {
        self.out = Some((folder.into(), existing));
        self
    }

    /// More values to mask. The page's own are added to this set.
    pub fn secrets(mut self, secrets: &Secrets) -> Self {
        self.secrets = secrets.clone();
        self
    }

    /// Surveys the site, and again for as long as a pass shows that another could measure more.
    async fn survey(
        &self,
        goal: Goal,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Survey, Error> {
        self.secrets.extend(self.page.secrets());
        let mut check = self.clone();
        let mut earlier_tools = Vec::new();
        let interrupt = interrupt.shared();
        loop {
            let mut survey = Survey::new(
                &check,
                self.page.served().await?,
                goal,
                earlier_tools.clone(),
            )?;
            let mut began = tokio::time::Instant::now();
            survey
                .run(observer, self.stop(goal, began, interrupt.clone()))
                .await;
            let is_last = match survey.again() {
                Some(Again::NamesAreSound(tools)) => {
                    earlier_tools = tools;
                    false
                }
                Some(Again::IfAllowed(question)) => {
                    let asked = tokio::time::Instant::now();
                    if observer.consents(&question) {
                        check = check.allow_writes();
                        survey.finish(observer, false).await;
                        continue;
                    }
                    began += asked.elapsed();
                    true
                }
                None => true,
            };
            if is_last {
                survey.check_names();
                survey
                    .experiment(observer, self.stop(goal, began, interrupt.clone()))
                    .await;
            }
            survey.finish(observer, interrupt.peek().is_some()).await;
            if is_last {
                return Ok(survey);
            }
        }
    }

    /// Resolves when a survey that `began` then has to end.
    async fn stop(
        &self,
        goal: Goal,
        began: tokio::time::Instant,
        interrupt: impl Future<Output = ()>,
    ) -> Unmeasured {
        let seconds = if self.options.updates_baseline {
            900
        } else {
            300
        };
        let limit = self.max_time.unwrap_or(Duration::from_secs(seconds));
        tokio::select! {
            () = interrupt => Unmeasured::new(Cause::BrowserLost, "the check was interrupted"),
            () = tokio::time::sleep(limit.saturating_sub(began.elapsed())), if goal == Goal::Verdict => {
                let why = format!("it reached its limit of {} s", limit.as_secs_f64());
                Unmeasured::new(Cause::CostCeiling, why).with_hint(Hint::RaiseMaxTime)
            }
        }
    }

    /// Walks the site, calls its tools, and gives the run. Give it to `gauge_report::Report` for the findings and the verdict.
    ///
    /// # Errors
    /// When it cannot start. A site that does not load gives a run with no answer.
    pub async fn run(&self) -> Result<Run, Error> {
        self.run_with(&|_: Event<'_>| {}, std::future::pending())
            .await
    }

    /// The same, until `interrupt` resolves.
    ///
    /// # Errors
    /// As [`Check::run`].
    pub async fn run_with(
        &self,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Run, Error> {
        let subject = self.page.subject()?;
        self.page.served().await?;
        let temporary = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let (folder, existing) = self
            .out
            .clone()
            .unwrap_or((temporary.path().to_owned(), Existing::Refuse));
        let claimed = Journal::claim(&folder, existing == Existing::Overwrite).map_err(
            |error| match error {
                // A check cannot be resumed.
                Error::Occupied {
                    path,
                    by: Occupant::UnfinishedRun,
                } => Error::occupied(&path, Occupant::FinishedRun),
                other => other,
            },
        )?;
        let survey = self.survey(Goal::Verdict, observer, interrupt).await?;
        let results = survey.explorer.results();
        let mut site = survey.site;

        if survey.settings.hides_results() {
            site.hide_personal_data();
        }
        let captures =
            serde_json::json!(Vec::from_iter(site.pages.iter().map(|page| &page.capture)));
        let executions = results
            .iter()
            .filter_map(|result| result.record.execution());
        let thrown = executions
            .flat_map(|execution| &execution.exceptions)
            .filter_map(|thrown| thrown.place.as_ref());
        let symptoms = site
            .symptoms
            .iter()
            .filter_map(|symptom| symptom.source.as_ref());
        for address in addresses_in(&captures)
            .into_iter()
            .chain(thrown.chain(symptoms).map(|place| place.url.as_str()))
        {
            site.files.insert(
                self.secrets.redact(address).into_owned(),
                self.page.file_of(address),
            );
        }
        let suite = Suite::new(results.iter().map(|result| result.case.clone()).collect());
        let masked = self.secrets.redacted(&(suite, site));
        let (suite, site) = masked.map_err(|error| Error::invalid(error.to_string()))?;
        let mut journal = Journal::begin(
            claimed,
            Header::of_site(subject, survey.settings, suite, site),
            self.secrets.clone(),
        )?;
        for ToolTrial { mut record, .. } in results {
            let manifest = record.manifest.take();
            journal.append(&mut record, manifest.as_ref())?;
        }
        journal.sync()?;
        files::read_run(&folder)
    }

    /// The site's pages, with no tool called.
    ///
    /// # Errors
    /// When one of them does not load.
    pub async fn walk(&self, observer: &dyn Observer) -> Result<Site, Error> {
        let site = self.finished(Goal::Pages, observer).await?.site;
        let failed = site.left_out.iter().filter(|page| page.failure.is_some());
        let failed = failed.map(|page| format!("{} could not be read: {}", page.url, page.why));
        match Vec::from_iter(failed).join("\n") {
            why if why.is_empty() => Ok(site),
            why => Err(Error::invalid(why)),
        }
    }

    async fn finished(&self, goal: Goal, observer: &dyn Observer) -> Result<Survey, Error> {
        let mut survey = self.survey(goal, observer, std::future::pending()).await?;
        match survey.site.stopped.take() {
            Some(why) => Err(Error::Invalid {
                why: why.cause,
                hint: why.hint,
            }),
            None => Ok(survey),
        }
    }
}

/// The page's own address, and those of its scripts.
fn addresses_in(capture: &Value) -> Vec<&str> {
    let fields = capture
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !key.ends_with("Schema"));
    let inner = fields
        .map(|(_, field)| field)
        .chain(capture.as_array().into_iter().flatten());
    capture["url"]
        .as_str()
        .into_iter()
        .chain(inner.flat_map(addresses_in))
        .collect()
}
