//! A page, a suite and a chooser, put together for a sweep.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gauge_judge::{Budget, Remote};
use gauge_report::Report;
use gauge_sweep::{Chooser, CommandAgent, Journal, Reset, Stop, Sweep};
use gauge_taxonomy::{
    Entry, Execute, Header, JudgeKind, Lines, Plan, Run, Selection, Settings, Suite,
};

use super::page::{Page, Source};
use crate::args::{AgentArgs, JudgeArgs, PageArgs, PlanArgs, TrialArgs};
use crate::failure::Result;
use crate::progress::Progress;
use crate::{console, defaults, files, folder, publish, signals};

const CONCURRENCY: u32 = 16;
const SESSIONS: u32 = 3;

/// Who makes the calls.
pub(crate) enum Who<'a> {
    Smoke,
    /// The only judge that is named.
    Judge(&'a JudgeArgs, &'a Budget),
    /// The first of several.
    FirstJudge(&'a JudgeArgs, &'a Budget),
    Agent(&'a str, &'a JudgeArgs),
}

impl AgentArgs {
    pub(crate) fn or_judge<'a>(&'a self, judge: &'a JudgeArgs, budget: &'a Budget) -> Who<'a> {
        match &self.agent_cmd {
            Some(command) => Who::Agent(command, judge),
            None => Who::Judge(judge, budget),
        }
    }
}

/// What to do with a run that the folder holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Existing {
    Refuse,
    /// Go on with it, unless it is complete and reported.
    Resume,
    /// Go on with it, as one stage of several.
    Continue,
    Overwrite,
}

impl Existing {
    pub(crate) fn open(self, folder: &Path, header: Header) -> Result<Journal> {
        publish::check_replaceable(folder, &Report::FILES)?;
        let open = match self {
            Self::Refuse => Journal::create,
            Self::Resume | Self::Continue => Journal::resume,
            Self::Overwrite => Journal::overwrite,
        };
        let journal = open(folder, header, console::secrets())?;
        if self == Self::Overwrite {
            publish::remove_report(folder)?;
        }
        files::check_writable(folder).map(|()| journal)
    }
}

pub(crate) struct Setup {
    pub(crate) page: Page,
    pub(crate) suite: Suite,
    pub(crate) chooser: Chooser,
    /// The judge again, when it costs requests.
    pub(crate) remote: Option<Arc<Remote>>,
    pub(crate) settings: Settings,
    pub(crate) only_session: Option<u32>,
    /// Whether prompts take the place of a progress bar.
    pub(crate) asks_a_person: bool,
}

impl Setup {
    pub(crate) fn new(page: Page, suite: Suite, chooser: Chooser, mut settings: Settings) -> Self {
        settings.signed_in = page.is_signed_in;
        Self {
            page,
            suite,
            chooser,
            remote: None,
            settings,
            only_session: None,
            asks_a_person: false,
        }
    }

    pub(crate) async fn resolve(page: &PageArgs, trial: &TrialArgs, who: Who<'_>) -> Result<Self> {
        let suite = trial.read_suite()?;
        let mut setup = Self::new(
            page.resolve(Some(&suite)).await?,
            suite,
            Chooser::Smoke,
            trial.settings(),
        );
        if let (Some(action), Source::Live(page, _)) = (&trial.reset, &mut setup.page.source) {
            console::with_secrets(|secrets| secrets.add_address(action));
            console::keep_secret(CommandAgent::new(action, Duration::ZERO).secrets());
            page.reset = Some(
                defaults::folder_of("reset")
                    .into_iter()
                    .fold(Reset::new(action), Reset::in_folder),
            );
        }
        match (who, &setup.page.source) {
            (Who::Smoke | Who::Agent(..), Source::File(..)) => {
                return Err("this runs the tools, which a manifest file cannot; name the page with --url or --serve".into());
            }
            (Who::Smoke, _) => {}
            (Who::Agent(command, judge), Source::Live(page, _)) => {
                let is_allowed = match setup.settings.execute {
                    Execute::ByOrigin => page.is_local(&setup.suite.cases),
                    execute => execute == Execute::All,
                };
                if !is_allowed {
                    return Err("an agent's calls cannot be held back, so they all run on this page; pass --execute all to allow that".into());
                }
                let agent = CommandAgent::new(command, judge.judge_timeout);
                let agent = defaults::folder_of("agent-cmd")
                    .into_iter()
                    .fold(agent, CommandAgent::in_folder);
                console::keep_secret(agent.secrets());
                setup.chooser = Chooser::Agent(Arc::new(agent));
            }
            (Who::Judge(judge, _), _) if judge.judge.len() > 1 => {
                return Err("only `run` takes --judge more than once".into());
            }
            (Who::Judge(judge, budget) | Who::FirstJudge(judge, budget), _) => {
                setup.settings.gates.accepts_baseline = judge.asks_for_embedded();
                if judge.judge.is_empty() {
                    console::note(
                        "No judge is set, so the embedded one gives a baseline. For an invocation rate, pass --judge MODEL.",
                    );
                    if let Some(hint) = super::judge::ollama_hint().await {
                        console::note(&hint);
                    }
                }
                let name = judge
                    .judge
                    .first()
                    .map_or(super::judge::EMBEDDED, String::as_str);
                setup.take_judge(judge, name, budget).await?;
            }
        }
        Ok(setup)
    }

    pub(crate) async fn take_judge(
        &mut self,
        judge: &JudgeArgs,
        name: &str,
        budget: &Budget,
    ) -> Result<()> {
        self.remote = judge.remote(name, budget)?;
        self.chooser = match &self.remote {
            Some(remote) => Chooser::Judge(remote.clone()),
            None => Chooser::Judge(judge.model.embedded().await?),
        };
        Ok(())
    }

    /// Sizes and gates that `args` leaves open are those of the journal in `earlier`, if there is one.
    pub(crate) fn plan(&mut self, args: &PlanArgs, earlier: Option<&Path>) -> Result<Plan> {
        let kind = self.chooser.stamp().kind;
        let mut selection = Selection::within_reach_of(kind);
        selection.tools = args
            .tools
            .iter()
            .map(|tool| tool.trim().to_owned())
            .collect();
        selection.skipped = args.skip_case.clone();
        selection.no_controls |= args.no_controls;
        let earlier = earlier.and_then(last_header).map(|header| {
            self.settings.keep_gates_of(&header.settings);
            header.plan
        });
        let usual = if matches!(kind, JudgeKind::Embedded | JudgeKind::Smoke) {
            1
        } else {
            SESSIONS
        };
        let known = earlier
            .as_ref()
            .map_or(usual, |plan| plan.sessions)
            .max(self.only_session.unwrap_or(0));
        let sessions = args.sessions.unwrap_or(known);
        if let Some(session) = self.only_session.filter(|session| *session > sessions) {
            return Err(
                format!("there is no session {session} of {sessions}; raise --sessions").into(),
            );
        }
        let repeats = args
            .repeats
            .or(earlier.map(|plan| plan.repeats))
            .unwrap_or(1);
        let mut plan = Plan::new(&self.suite, selection, sessions, repeats)?;
        plan.shard = args.shard;
        let resets = matches!(&self.page.source, Source::Live(page, _) if page.reset.is_some());
        self.settings.concurrency = if kind == JudgeKind::Agent || resets {
            1
        } else {
            args.concurrency.unwrap_or(CONCURRENCY)
        };
        self.settings.gap_seconds = args.gap.unwrap_or_default().as_secs_f64();
        Ok(plan)
    }

    pub(crate) fn header(&self, plan: Plan) -> Result<Header> {
        Ok(Header::new(
            self.page.subject.clone(),
            self.chooser.stamp(),
            self.settings.clone(),
            plan,
            self.suite.clone(),
        )?)
    }

    pub(crate) fn sweep(&self) -> Sweep {
        let sweep = Sweep::new(self.page.target(), self.chooser.clone());
        match self.only_session {
            Some(session) => sweep.only_session(session),
            None => sweep,
        }
    }

    pub(crate) async fn fill(&self, sweep: &Sweep, journals: &mut [Journal]) -> Result<()> {
        let progress = Progress::new("trials").hiding_results(self.settings.hides_results());
        let progress = if self.asks_a_person {
            progress.in_lines()
        } else {
            progress
        };
        let stop = sweep
            .run_each(journals, &progress, signals::interrupt())
            .await?;
        drop(progress);
        note_stop(stop.as_ref());
        Ok(())
    }

    /// Fills the journal in `folder` as far as it can, and reads it back.
    pub(crate) async fn measure(
        &self,
        header: Header,
        folder: &Path,
        existing: Existing,
    ) -> Result<Measured> {
        let mut journal = [existing.open(folder, header)?];
        if existing == Existing::Resume {
            journal[0].check_unfinished()?;
        }
        self.fill(&self.sweep(), &mut journal).await?;
        let [journal] = journal;
        Ok(Measured {
            run: files::read_run(folder)?,
            _lock: journal,
        })
    }
}

/// A run, whose folder no other process can write while this lasts.
pub(crate) struct Measured {
    pub(crate) run: Run,
    _lock: Journal,
}

pub(crate) fn note_stop(stop: Option<&Stop>) {
    match stop {
        Some(Stop::Failed(failure)) => console::error(&format!("stopped: {}", failure.cause)),
        Some(_) => console::note("Interrupted. Add --resume to go on."),
        None => {}
    }
}

impl PlanArgs {
    /// The folder to go on in, which must be known before the plan is.
    pub(crate) fn resumed(&self, kind: &str) -> Result<Option<PathBuf>> {
        self.resume
            .then(|| folder::choose(kind, self.out.as_deref(), true))
            .transpose()
    }

    pub(crate) fn existing(&self) -> Existing {
        match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        }
    }

    pub(crate) fn folder(&self, kind: &str) -> Result<PathBuf> {
        folder::choose(kind, self.out.as_deref(), self.resume)
    }
}

/// Damage is left for the journal to report.
pub(crate) fn last_header(folder: &Path) -> Option<Header> {
    let mut lines = Lines::new(files::open(&folder.join(Journal::FILE)).ok()?);
    let entries = std::iter::from_fn(|| lines.next_entry().ok()?);
    entries
        .filter_map(|entry| {
            if let Entry::Header(header) = entry {
                Some(*header)
            } else {
                None
            }
        })
        .last()
}
