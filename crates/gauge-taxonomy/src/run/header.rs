//! What a run is: its suite, page, judge and plan.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::page::{has_local_host, split_address};
use crate::run::Plan;
use crate::run::model_name::same_model;
use crate::run::plan::repeated;
use crate::site::Site;
use crate::suite::Suite;
use crate::{Error, ErrorKind};

pub(crate) const JOURNAL_FORMAT: &str = "webmcp-gauge/journal/1";

/// Goes up when the same evidence would get another outcome.
const CLASSIFIER_VERSION: u32 = 3;

/// The page under test.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Subject {
    /// Its name in reports.
    pub name: String,
    /// Its address; a path and query when it is served from a folder; a file name when it is a manifest.
    pub url: String,
    /// The name of that folder.
    pub served_from: Option<String>,
    /// The manifest's digest, when there is no browser.
    pub manifest_digest: Option<String>,
}

/// What chooses the calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JudgeKind {
    /// A language model.
    #[default]
    Model,
    /// The embedded judge, which only selects.
    Embedded,
    /// Nothing: each case's expected calls are made.
    Smoke,
    /// A real agent.
    Agent,
}

/// The judge, and everything about it that can move a rate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct JudgeStamp {
    /// What sort of judge it is.
    pub kind: JudgeKind,
    /// The model as it was asked for, or a label for an agent.
    pub model: String,
    /// The endpoint, without credentials or a query.
    pub base_url: Option<String>,
    /// `openai`, `responses`, `anthropic` or `ollama`.
    pub shape: Option<String>,
    /// `tools` or `json`.
    pub mode: Option<String>,
    /// The version of the prompt.
    pub prompt: Option<String>,
    /// Sampling settings and extra fields that were sent.
    pub sampling: Value,
    /// A short digest of what else may pick the model behind its name, such as a gateway's header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
}

impl JudgeStamp {
    /// A judge of this sort and name.
    pub fn new(kind: JudgeKind, model: impl Into<String>) -> Self {
        Self {
            kind,
            model: model.into(),
            ..Self::default()
        }
    }

    /// Sets [`JudgeStamp::route`] from these names and values, which are not stored.
    pub fn set_route(&mut self, mut settings: Vec<(String, String)>) {
        settings.sort();
        self.route = (!settings.is_empty()).then(|| crate::digest::of(&settings)[..8].to_owned());
    }

    /// Whether both would give the same answers. A local server may have moved to another port.
    pub fn is_same(&self, other: &Self) -> bool {
        let portless = |stamp: &Self| {
            let base_url = stamp
                .base_url
                .as_deref()
                .map(|url| match split_address(url) {
                    Some((_, path)) if has_local_host(url) => path.to_owned(),
                    _ => url.to_owned(),
                });
            Self {
                base_url,
                ..stamp.clone()
            }
        };
        portless(self) == portless(other)
    }
}

/// Which tools really run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Execute {
    /// All in frames on loopback and from files; elsewhere only the read-only ones.
    #[default]
    ByOrigin,
    /// All.
    All,
    /// Those marked `readOnlyHint`.
    ReadOnly,
    /// None.
    None,
}

/// Thresholds on the point rates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Gates {
    /// The lowest rate that any tool may have.
    pub fail_under: Option<f64>,
    /// The highest rate of false positives over the controls.
    pub max_false_positive_rate: Option<f64>,
    /// Whether the embedded judge was asked for by name. Otherwise its figure cannot pass a gate.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub accepts_baseline: bool,
}

/// How a run is carried out and reported.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Settings {
    /// Which tools really run.
    pub execute: Execute,
    /// Judge turns in a trial. By default, [`crate::suite::Case::turns`].
    pub max_steps: Option<u32>,
    /// Trials in flight.
    pub concurrency: u32,
    /// The pause between sessions.
    pub gap_seconds: f64,
    /// The thresholds.
    pub gates: Gates,
    /// The left half of the badge.
    pub badge_label: Option<String>,
    /// Hosts that are not local, and that a call may write to.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub allowed_hosts: Vec<String>,
    /// Whether a check's calls may write to servers on this machine. Those of a suite always may.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub allow_writes: bool,
    /// Paths or addresses whose POSTs only read, where a `*` stands for any text.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub reads: Vec<String>,
    /// Paths or addresses whose requests decide nothing, where a `*` stands for any text.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub ignored_requests: Vec<String>,
    /// A pattern for the results by which the app says that a call has failed.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub failure: Option<serde_json::Value>,
    /// Whether the page was opened as a signed-in user, whose data its results may hold.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub signed_in: bool,
    /// Whether reports quote the results of such a page.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub show_results: bool,
    /// Whether the run stops once no remaining trial could save a gate from failing.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub fail_fast: bool,
    /// The earlier run that replies are taken from, as it was named.
    #[serde(skip_serializing_if = "crate::json::is_default")]
    pub reuses: Option<String>,
}

/// The first line of a journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Header {
    pub(crate) format: String,
    /// The release that wrote it.
    pub written_by: String,
    classifier: u32,
    /// The page.
    pub subject: Subject,
    /// The judge.
    pub judge: JudgeStamp,
    /// How it is carried out.
    pub settings: Settings,
    /// The trials.
    pub plan: Plan,
    /// The cases, so that a journal can be read on its own.
    pub suite: Suite,
    /// The site, when the run is a check of one, and its cases were found there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<Site>,
}

impl Header {
    /// The header of a new run.
    ///
    /// # Errors
    /// When the judge is the model that wrote the suite, a gate is no rate, or the plan does not fit the suite.
    pub fn new(
        subject: Subject,
        judge: JudgeStamp,
        settings: Settings,
        plan: Plan,
        suite: Suite,
    ) -> Result<Self, Error> {
        if let Some(author) = suite
            .author
            .as_deref()
            .filter(|author| judge.kind == JudgeKind::Model && same_model(author, &judge.model))
        {
            return Err(Error::invalid(format!(
                "the judge `{}` is the model that wrote the suite (`{author}`), so it would be marking its own work",
                judge.model
            )).with_hint(crate::Hint::ChooseJudge));
        }
        let (format, written_by) = (
            JOURNAL_FORMAT.to_owned(),
            env!("CARGO_PKG_VERSION").to_owned(),
        );
        let header = Self {
            format,
            written_by,
            classifier: CLASSIFIER_VERSION,
            subject,
            judge,
            settings,
            plan,
            suite,
            site: None,
        };
        header.check().map(|()| header)
    }

    /// The header of a check: one trial of each case that was found, of which there may be none.
    pub fn of_site(subject: Subject, settings: Settings, suite: Suite, site: Site) -> Self {
        Self {
            format: JOURNAL_FORMAT.to_owned(),
            written_by: env!("CARGO_PKG_VERSION").to_owned(),
            classifier: CLASSIFIER_VERSION,
            subject,
            judge: JudgeStamp::new(JudgeKind::Smoke, "none"),
            settings,
            plan: Plan::once(&suite),
            suite,
            site: Some(site),
        }
    }

    /// Refuses what would count a trial twice, drop one, or make a gate pass whatever the rates.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.site.is_none() || !self.plan.cases.is_empty() {
            self.plan.check()?;
        }
        let ids = self.suite.cases.iter().map(|case| &case.id);
        if let Some(id) = repeated(ids.clone()) {
            return Err(Error::invalid(format!(
                "two cases have the id `{id}`; give each its own"
            )));
        }
        let ids: HashSet<_> = ids.collect();
        if let Some(id) = self.plan.cases.iter().find(|id| !ids.contains(id)) {
            return Err(Error::invalid(format!(
                "the plan has the case `{id}`, which the suite lacks"
            )));
        }
        let gates = &self.settings.gates;
        for (name, gate) in [
            ("failUnder", gates.fail_under),
            ("maxFalsePositiveRate", gates.max_false_positive_rate),
        ] {
            if let Some(rate) = gate.filter(|rate| !(0.0..=1.0).contains(rate)) {
                return Err(Error::invalid(format!(
                    "`{name}` is {rate}; a rate is between 0 and 1"
                )));
            }
        }
        Ok(())
    }

    /// Checks that a run with the header `later` may add to this one's journal. Its plan may grow.
    ///
    /// # Errors
    /// With what differs.
    pub fn check_resumed_by(&self, later: &Self) -> Result<(), Error> {
        self.check_same_experiment(later)?;
        self.plan
            .shrinks_to(&later.plan)
            .map_or(Ok(()), |why| Err(Error::new(ErrorKind::Mismatch, why)))
    }

    /// Whether the same evidence gets the same outcome in both runs. `Less` when this one's rules are the older.
    pub fn cmp_classifier(&self, other: &Self) -> std::cmp::Ordering {
        self.classifier.cmp(&other.classifier)
    }

    /// Whether this release would classify as the one that wrote it did, and so may add to it.
    pub(crate) fn is_resumable(&self) -> bool {
        self.classifier == CLASSIFIER_VERSION
    }

    /// Whether its records hold requests and errors, and its slips stand.
    pub(crate) fn is_since_version_2(&self) -> bool {
        self.classifier >= 2
    }

    /// Whether its verdicts name the rule that decided them.
    pub(crate) fn stores_rules(&self) -> bool {
        self.classifier >= 3
    }

    /// Refuses a gate on an experiment of several arms, which has no one rate to hold to it.
    ///
    /// # Errors
    /// When it has both.
    pub fn check_gates(&self) -> Result<(), Error> {
        let gates = &self.settings.gates;
        if self.plan.arms.len() > 1 && gates.fail_under.or(gates.max_false_positive_rate).is_some()
        {
            return Err(Error::invalid(
                "an experiment of several arms takes no gate; gate a plain run",
            ));
        }
        Ok(())
    }

    pub(crate) fn check_same_experiment(&self, other: &Self) -> Result<(), Error> {
        let page = |subject: &Subject| {
            subject
                .manifest_digest
                .clone()
                .ok_or((subject.url.clone(), subject.served_from.clone()))
        };
        let why = if self.classifier != other.classifier {
            let (own, theirs) = (self.classifier, other.classifier);
            let which = if own < theirs { "it" } else { "the other" };
            let why = format!(
                "its outcomes are by version {own} of the classifier, not {theirs}, so {which} must be run again from the start with this release"
            );
            return Err(Error::new(ErrorKind::Version, why));
        } else if self.suite.cases != other.suite.cases {
            "it was made with another suite".to_owned()
        } else if page(&self.subject) != page(&other.subject) {
            let folder = self
                .subject
                .served_from
                .as_ref()
                .map(|folder| format!(" in {folder}"))
                .unwrap_or_default();
            format!(
                "it was made on another page or manifest ({}{folder})",
                self.subject.url
            )
        } else if self.judge.model != other.judge.model || self.judge.kind != other.judge.kind {
            format!("it was made with another judge ({})", self.judge.model)
        } else if !self.judge.is_same(&other.judge) {
            "it was made with another endpoint, header, prompt, mode or sampling of the judge"
                .to_owned()
        } else if self.settings.max_steps != other.settings.max_steps {
            "it was made with another limit on steps".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Mismatch, why))
    }
}

impl Settings {
    /// Whether reports must not quote what tools returned.
    pub fn hides_results(&self) -> bool {
        self.signed_in && !self.show_results
    }

    /// Takes the gates, the label and the run to reuse that these leave open from the run that they resume.
    pub fn keep_gates_of(&mut self, earlier: &Self) {
        let (gates, theirs) = (&mut self.gates, &earlier.gates);
        gates.fail_under = gates.fail_under.or(theirs.fail_under);
        gates.max_false_positive_rate = gates
            .max_false_positive_rate
            .or(theirs.max_false_positive_rate);
        gates.accepts_baseline |= theirs.accepts_baseline;
        self.signed_in |= earlier.signed_in;
        self.reuses = self.reuses.take().or(earlier.reuses.clone());
        self.badge_label = self.badge_label.take().or(earlier.badge_label.clone());
    }
}
