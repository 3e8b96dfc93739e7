//! From what a sweep was told to what it will do: defaults, what a resumed run keeps, and what is refused.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gauge_judge::Judge;
use gauge_taxonomy::Hint;
use gauge_taxonomy::run::{
    BreachWatch, Header, JudgeKind, Plan, Replies, Run, Selection, Settings, TrialKey, fingerprint,
};
use gauge_taxonomy::suite::{Case, Message};

use super::{Existing, Sweep};
use crate::chooser::Chooser;
use crate::journal::last_header;
use crate::{Error, Journal, clock, files};

/// With 16, a judge that takes 2 s leaves two cores idle half the time. Requests and open pages have their own limits.
const CONCURRENCY: u32 = 32;
/// Trials in flight at a breach are still paid for.
const CONCURRENCY_FAILING_FAST: u32 = 16;
const SESSIONS: u32 = 3;

/// What one judge's part of a sweep would be.
#[non_exhaustive]
pub struct Preview {
    /// The run.
    pub header: Header,
    /// What is stored of it, if it is resumed.
    pub earlier: Option<Run>,
    /// The judge, if asking it costs requests.
    pub model: Option<Arc<dyn Judge>>,
    /// The one session that is to be made.
    pub only_session: Option<u32>,
    replies: Option<Replies>,
}

impl Preview {
    /// Whether a trial's first reply would be taken from an earlier run, when the judge is shown tools of this digest.
    pub fn reuses(&self, key: &TrialKey, case: &Case, tools: &str) -> bool {
        self.replies.as_ref().is_some_and(|replies| {
            let date = self.model.as_ref().and_then(|model| model.date());
            let request = fingerprint(tools, &case.messages, &[(); 0], date);
            replies.get(key, case, &request, &clock::today()).is_some()
        })
    }
}

impl Sweep {
    /// Each judge's folder: the sweep's own for one judge, and one inside it for each of several.
    pub fn folders_in(&self, folder: &Path) -> Vec<PathBuf> {
        match self.choosers.len() {
            0 | 1 => vec![folder.to_owned()],
            _ => self
                .choosers
                .iter()
                .map(|(name, _)| folder.join(name))
                .collect(),
        }
    }

    /// Checks the sweep, and says what it would do. It asks no judge and writes nothing.
    ///
    /// # Errors
    /// When it could not start.
    pub fn preview(&self) -> Result<Vec<Preview>, Error> {
        let mut previews = Vec::new();
        let parts = self
            .headers()?
            .into_iter()
            .zip(self.choosers())
            .zip(self.resumed());
        for (index, ((mut header, chooser), folder)) in parts.enumerate() {
            let journal = folder
                .map(|folder| folder.join(Journal::FILE))
                .filter(|journal| journal.is_file());
            let earlier = journal.as_deref().map(files::read_run).transpose()?;
            self.secrets.redact_header(&mut header);
            earlier
                .iter()
                .try_for_each(|run| run.header().check_resumed_by(&header))?;
            let model = match chooser {
                Chooser::Judge(judge) if header.judge.kind == JudgeKind::Model => {
                    Some(judge.clone())
                }
                _ => None,
            };
            previews.push(Preview {
                replies: self.replies_for(index, &header)?,
                header,
                earlier,
                model,
                only_session: self.only_session,
            });
        }
        Ok(previews)
    }

    /// True if a task is planned on a page of this machine, and the model's writes would be held for want of consent.
    pub fn lacks_consent(&self) -> bool {
        let Some(page) = self.page.live().filter(|page| page.is_local(&[])) else {
            return false;
        };
        let tasks = Vec::from_iter(self.suite.cases.iter().filter(|case| case.is_task()));
        let plans_a_task = |header: &Header| {
            tasks
                .iter()
                .any(|task| header.plan.cases.contains(&task.id))
        };
        page.consent(&self.settings) == gauge_cdp::Consent::None
            && !tasks.is_empty()
            && self
                .headers()
                .is_ok_and(|headers| headers.iter().any(plans_a_task))
    }

    /// For each judge, the folder of the run that is resumed.
    fn resumed(&self) -> Vec<Option<PathBuf>> {
        match (&self.out, self.existing) {
            (Some(folder), Existing::Resume | Existing::Continue) => {
                self.folders_in(folder).into_iter().map(Some).collect()
            }
            _ => vec![None; self.choosers().len()],
        }
    }

    /// What each judge's run would be. It also takes note of every secret.
    ///
    /// # Errors
    /// When the sweep is not sound.
    pub fn headers(&self) -> Result<Vec<Header>, Error> {
        if self.choosers.is_empty() && self.page.is_a_manifest() {
            return Err(Error::hinted(
                "a run with no judge only calls the tools, which a manifest file cannot",
                Hint::NameLivePage,
            ));
        }
        self.plan_headers()
    }

    pub(super) fn plan_headers(&self) -> Result<Vec<Header>, Error> {
        self.secrets.extend(self.page.secrets());
        self.secrets
            .extend(self.choosers().into_iter().flat_map(Chooser::secrets));
        let names = Vec::from_iter(self.choosers.iter().map(|(name, _)| name));
        if let Some(index) = (1..names.len()).find(|index| names[..*index].contains(&names[*index]))
        {
            return Err(Error::invalid(format!(
                "the judge `{}` is named twice; name each judge once",
                names[index]
            )));
        }
        let header = |(chooser, folder): (&Chooser, Option<PathBuf>)| {
            let (judge, earlier) = (chooser.stamp(), folder.as_deref().and_then(last_header));
            let settings = self.settings_for(judge.kind, earlier.as_ref())?;
            let plan = self.plan_for(judge.kind, earlier.map(|header| header.plan))?;
            let header = Header::new(
                self.page.subject()?,
                judge,
                settings,
                plan,
                self.suite.clone(),
            )?;
            header.check_gates()?;
            let is_a_part = self.shard.is_some() || self.only_session.is_some();
            if header.settings.fail_fast && !is_a_part && !BreachWatch::new(&header).has_a_gate() {
                return Err(Error::hinted(
                    "the run has no gate whose breach could stop it early",
                    Hint::SetGate,
                ));
            }
            Ok(header)
        };
        self.choosers()
            .into_iter()
            .zip(self.resumed())
            .map(header)
            .collect()
    }

    fn settings_for(&self, kind: JudgeKind, earlier: Option<&Header>) -> Result<Settings, Error> {
        let mut settings = self.settings.clone();
        settings.gates.accepts_baseline |= kind == JudgeKind::Embedded && !self.is_judge_a_default;
        settings.reuses = self.reused.as_ref().map(|run| run.display().to_string());
        settings.fail_fast &= self.only_session.is_none();
        if settings.concurrency == 0 {
            settings.concurrency = if settings.fail_fast {
                CONCURRENCY_FAILING_FAST
            } else {
                CONCURRENCY
            };
        }
        self.fit_to_page(kind, &mut settings)?;
        earlier
            .iter()
            .for_each(|earlier| settings.keep_gates_of(&earlier.settings));
        Ok(settings)
    }

    fn fit_to_page(&self, kind: JudgeKind, settings: &mut Settings) -> Result<(), Error> {
        use gauge_taxonomy::run::Execute;

        let Some(page) = self.page.live() else {
            return match kind {
                JudgeKind::Agent => Err(Error::hinted(
                    "an agent runs the tools, which a manifest file cannot",
                    Hint::NameLivePage,
                )),
                _ => Ok(()),
            };
        };
        settings.signed_in |= page.is_signed_in();
        if kind == JudgeKind::Agent || page.reset.is_some() {
            settings.concurrency = 1;
        }
        let runs_all = settings.execute == Execute::All
            || settings.execute == Execute::ByOrigin && page.is_local(&self.suite.cases);
        if kind == JudgeKind::Agent && !runs_all {
            return Err(Error::hinted(
                "an agent's calls cannot be held back, so they all run on this page",
                Hint::ExecuteAll,
            ));
        }
        Ok(())
    }

    fn plan_for(&self, kind: JudgeKind, earlier: Option<Plan>) -> Result<Plan, Error> {
        if let Some(plan) = &self.plan {
            return Ok(plan.clone());
        }
        let (mut selection, reach) = (self.selection.clone(), Selection::within_reach_of(kind));
        selection.no_controls |= reach.no_controls;
        selection.no_sequences |= reach.no_sequences;
        let can_do_tasks =
            matches!(kind, JudgeKind::Model | JudgeKind::Agent) && !self.page.is_a_manifest();
        selection.no_tasks |= !can_do_tasks && self.suite.cases.iter().any(Case::is_task);
        let usual = if matches!(kind, JudgeKind::Embedded | JudgeKind::Smoke) {
            1
        } else {
            SESSIONS
        };
        let only = self.only_session.unwrap_or(0);
        let sessions = self.sessions.unwrap_or(
            earlier
                .as_ref()
                .map_or(usual, |plan| plan.sessions)
                .max(only),
        );
        if only > sessions {
            return Err(Error::hinted(
                format!("there is no session {only} of {sessions}"),
                Hint::MoreSessions,
            ));
        }
        let repeats = self
            .repeats
            .or(earlier.map(|plan| plan.repeats))
            .unwrap_or(1);
        let mut plan = Plan::new(&self.suite, selection, sessions, repeats)?;
        let mut silent = self
            .suite
            .cases
            .iter()
            .filter(|case| case.messages == [Message::User(String::new())]);
        if kind != JudgeKind::Smoke
            && let Some(case) = silent.find(|case| plan.cases.contains(&case.id))
        {
            let why = format!(
                "the case `{}` has no `text`, which only `smoke` can do without; say there what a visitor would",
                case.id
            );
            return Err(Error::hinted(why, Hint::SkipCase));
        }
        plan.shard = self.shard;
        match &self.arms {
            Some(arms) => Ok(plan.with_arms(arms.clone())?),
            None => Ok(plan),
        }
    }
}
