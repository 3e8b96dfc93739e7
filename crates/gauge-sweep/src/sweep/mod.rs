//! The front door. A [`Sweep`] says what to measure; [`Sweep::run`] does it, and [`Sweep::start`] does it in steps.

mod headers;
mod recording;
mod reuse;

use std::path::PathBuf;
use std::sync::Arc;

use gauge_judge::Judge;
use gauge_taxonomy::run::{Arm, Execute, Plan, Selection, Settings, Shard, folder_name};
use gauge_taxonomy::suite::Suite;

pub use self::headers::Preview;
pub use self::recording::Recording;
use crate::chooser::Chooser;
use crate::{Page, Secrets};

/// A suite on a page, under one or more judges.
///
/// With no judge it is a smoke run: each case's expected calls are made. By default only read-only
/// tools run on a page that is not on this machine, and a local page cannot write to a remote host.
#[derive(Clone)]
#[must_use]
pub struct Sweep {
    page: Page,
    suite: Suite,
    /// Each with the folder that it has in a run of several.
    choosers: Vec<(String, Chooser)>,
    is_judge_a_default: bool,
    settings: Settings,
    selection: Selection,
    sessions: Option<u32>,
    repeats: Option<u32>,
    only_session: Option<u32>,
    shard: Option<Shard>,
    arms: Option<Vec<Arm>>,
    plan: Option<Plan>,
    out: Option<PathBuf>,
    existing: Existing,
    report_names: Vec<&'static str>,
    reused: Option<PathBuf>,
    secrets: Secrets,
}

/// What to do with a run that the folder holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// Leave it, and fail.
    #[default]
    Refuse,
    /// Go on with it, unless it is complete and reported. Sizes and gates that are left open are that run's.
    Resume,
    /// The same, as one stage of several, which may well be complete.
    Continue,
    /// Replace it.
    Overwrite,
}

impl Sweep {
    /// Every case of `suite` on `page`.
    pub fn new(page: Page, suite: Suite) -> Self {
        Self {
            page: page.or_as_in(&suite),
            suite,
            choosers: Vec::new(),
            is_judge_a_default: false,
            settings: Settings::default(),
            selection: Selection::default(),
            sessions: None,
            repeats: None,
            only_session: None,
            shard: None,
            arms: None,
            plan: None,
            out: None,
            existing: Existing::Refuse,
            report_names: Vec::new(),
            reused: None,
            secrets: Secrets::default(),
        }
    }

    /// Adds a judge. Several take turns, each with a journal in a folder of its own.
    pub fn judge(self, judge: impl Judge + 'static) -> Self {
        self.named_judge(&judge.stamp().model, Arc::new(judge))
    }

    /// Adds a judge, whose folder is to have this name.
    pub fn named_judge(mut self, name: &str, judge: Arc<dyn Judge>) -> Self {
        self.choosers
            .push((folder_name(name), Chooser::Judge(judge)));
        self
    }

    /// Adds the embedded judge for a user who named none. Its baseline then passes no gate.
    pub fn default_judge(mut self, judge: Arc<dyn Judge>) -> Self {
        self.is_judge_a_default = true;
        self.named_judge("embedded", judge)
    }

    /// A real agent in the place of a judge. Its calls cannot be held back, so the page must be
    /// local, or [`Execute::All`] be set.
    pub fn agent(mut self, agent: impl crate::agent::Agent + 'static) -> Self {
        self.choosers = vec![(String::new(), Chooser::Agent(Arc::new(agent)))];
        self
    }

    /// Which tools really run.
    pub fn execute(mut self, which: Execute) -> Self {
        self.settings.execute = which;
        self
    }

    /// The lowest rate that any tool may have.
    pub fn fail_under(mut self, rate: f64) -> Self {
        self.settings.gates.fail_under = Some(rate);
        self
    }

    /// Changes any setting. A `concurrency` of 0 is the default: 32, or 16 in a run that fails fast.
    pub fn configure(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// Browser processes, one after another. By default 3, or 1 with no model.
    pub fn sessions(mut self, sessions: impl Into<Option<u32>>) -> Self {
        self.sessions = sessions.into();
        self
    }

    /// Trials of each case in a session. By default 1.
    pub fn repeats(mut self, repeats: impl Into<Option<u32>>) -> Self {
        self.repeats = repeats.into();
        self
    }

    /// Makes the trials of this session alone, counted from 1.
    pub fn only_session(mut self, session: impl Into<Option<u32>>) -> Self {
        self.only_session = session.into();
        self
    }

    /// Takes a part of the suite. Cases that the judge cannot attempt are left out in any event.
    pub fn select(mut self, selection: Selection) -> Self {
        self.selection = selection;
        self
    }

    /// Makes one machine's share of the trials.
    pub fn shard(mut self, shard: impl Into<Option<Shard>>) -> Self {
        self.shard = shard.into();
        self
    }

    /// Shows the judge several versions of the tools, interleaved.
    pub fn arms(mut self, arms: Vec<Arm>) -> Self {
        self.arms = Some(arms);
        self
    }

    /// Makes exactly these trials, whatever the sizes and the selection say.
    pub fn plan(mut self, plan: Plan) -> Self {
        self.plan = Some(plan);
        self
    }

    /// Keeps the journal in this folder. By default it is temporary.
    pub fn out(mut self, folder: impl Into<PathBuf>, existing: Existing) -> Self {
        (self.out, self.existing) = (Some(folder.into()), existing);
        self
    }

    /// The files that are to be made from the journal, such as `gauge_report::Report::file_names()`. The sweep does
    /// not start over somebody else's file of such a name, and removes those of a run that it replaces, with an experiment's.
    pub fn report_names(mut self, names: Vec<&'static str>) -> Self {
        self.report_names = names;
        self
    }

    /// Takes a reply from the run in this folder wherever the request would be the same. The call still runs on today's page.
    pub fn reuse(mut self, run: impl Into<Option<PathBuf>>) -> Self {
        self.reused = run.into();
        self
    }

    /// Stops once no remaining trial could save a gate from failing. A run that is resumed after that is completed.
    pub fn fail_fast(mut self, stops: bool) -> Self {
        self.settings.fail_fast = stops;
        self
    }

    /// More values to mask. The page's and the judges' own are added to this set.
    pub fn secrets(mut self, secrets: &Secrets) -> Self {
        self.secrets = secrets.clone();
        self
    }

    /// The page.
    pub fn page(&self) -> &Page {
        &self.page
    }

    /// The suite.
    pub fn suite(&self) -> &Suite {
        &self.suite
    }

    fn choosers(&self) -> Vec<&Chooser> {
        match self.choosers.is_empty() {
            true => vec![&Chooser::Smoke],
            false => self.choosers.iter().map(|(_, chooser)| chooser).collect(),
        }
    }
}

impl std::fmt::Debug for Sweep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep")
            .field("page", &self.page)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
