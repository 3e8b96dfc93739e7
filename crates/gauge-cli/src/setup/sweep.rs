//! The sweep that the options describe, its folder, and the one way in which commands run it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use gauge_judge::Request;
use gauge_report::{PlanSize, Report, SuiteCheck};
use gauge_sweep::agent::CommandAgent;
use gauge_sweep::page::Reset;
use gauge_sweep::sweep::{Existing, Recording};
use gauge_sweep::{Suite, Sweep, files};
use gauge_taxonomy::run::{Run, Selection};

use crate::args::{AgentArgs, CallArgs, FormatArgs, JudgeArgs, PageArgs, PlanArgs, TrialArgs};
use crate::context::{Context, Exit};
use crate::progress::Progress;
use crate::publish::write_report;

const ARTIFACTS: &str = "artifacts";

pub(crate) fn latest(kind: &str) -> Option<PathBuf> {
    files::latest_folder(Path::new(ARTIFACTS), kind)
}

/// `--out`; or under `artifacts/`, the latest folder of this kind to resume, or else a new one.
pub(crate) fn choose_folder(kind: &str, out: Option<&Path>, resume: bool) -> Result<PathBuf> {
    match out {
        Some(out) => Ok(out.to_owned()),
        None if resume => latest(kind).context(format!(
            "{ARTIFACTS}/ holds no {kind} to resume; name its folder with --out"
        )),
        None => Ok(files::new_folder(Path::new(ARTIFACTS), kind)?),
    }
}

/// How one command's sweep differs from another's.
#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    /// With the name of its folder under `artifacts/`.
    Plain(&'a str),
    /// With that name, and the title of the curve that its arms are shown as.
    Curve(&'a str, &'a str),
    /// One session of a run.
    Session(u32),
}

impl PlanArgs {
    pub(crate) fn apply_to(&self, sweep: Sweep) -> Sweep {
        let mut selection = Selection::default();
        selection.tools = Vec::from_iter(self.tools.iter().map(|tool| tool.trim().to_owned()));
        (selection.skipped, selection.no_controls) = (self.skip_case.clone(), self.no_controls);
        let sweep = sweep
            .select(selection)
            .sessions(self.sessions)
            .repeats(self.repeats);
        sweep.shard(self.shard).configure(|settings| {
            settings.concurrency = self.concurrency.unwrap_or_default();
            settings.gap_seconds = self.gap.unwrap_or_default().as_secs_f64();
        })
    }

    pub(crate) fn existing(&self) -> Existing {
        match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        }
    }

    pub(crate) fn folder(&self, kind: &str) -> Result<PathBuf> {
        choose_folder(kind, self.out.as_deref(), self.resume)
    }
}

impl Context {
    pub(crate) fn suites(&self, paths: &[PathBuf]) -> Result<Option<Suite>> {
        let warn = |place: &str, warning: &_| self.note(&SuiteCheck::line(place, warning));
        Ok(files::read_suites(paths, warn)?)
    }

    pub(crate) fn reset(&self, args: &CallArgs) -> Result<Option<Reset>> {
        if !self.settings.is_dry_run {
            self.check_program("reset")?;
        }
        let reset = args.reset.as_ref().map(Reset::new);
        Ok(reset.map(|reset| reset.in_folder(self.settings.folder_of("reset"))))
    }

    /// With no judge yet.
    pub(crate) fn sweep(&self, page: &PageArgs, trial: &TrialArgs) -> Result<Sweep> {
        if !self.settings.is_dry_run {
            self.check_program("agent-cmd")?;
            self.check_consent()?;
        }
        let none =
            "no suite is named; pass --suite FILE, or draft one with `webmcp-gauge init URL`";
        let suite = self.suites(&trial.suite)?.context(none)?;
        let page = self.page(page, Some(&suite))?;
        let sweep = Sweep::new(page.reset(self.reset(&trial.calls)?), suite);
        Ok(sweep
            .secrets(&self.console.secrets)
            .configure(|settings| trial.apply_to(settings)))
    }

    pub(crate) async fn with_agent_or_judges(
        &self,
        sweep: Sweep,
        agent: &AgentArgs,
        judge: &JudgeArgs,
    ) -> Result<Sweep> {
        let Some(command) = &agent.agent_cmd else {
            return self.with_judges(sweep, judge).await;
        };
        let agent = CommandAgent::new(command, judge.judge_timeout);
        Ok(sweep.agent(agent.in_folder(self.settings.folder_of("agent-cmd"))))
    }

    /// Plans, measures and publishes.
    pub(crate) async fn run_sweep(
        &self,
        sweep: Sweep,
        job: Job<'_>,
        args: &PlanArgs,
        format: &FormatArgs,
    ) -> Result<Exit> {
        let (kind, curve, only_session) = match job {
            Job::Plain(kind) => (kind, None, None),
            Job::Curve(kind, title) => (kind, Some(title), None),
            Job::Session(session) => ("run", None, Some(session)),
        };
        let mut sweep = args.apply_to(sweep).only_session(only_session);
        if args.resume {
            sweep = sweep.out(args.folder(kind)?, Existing::Resume);
        }
        if args.dry_run {
            return self.dry_run(&sweep, format).await;
        } else if !args.resume {
            // A sweep that cannot start leaves no folder behind.
            sweep.preview()?;
        }
        let sweep = self.with_consent(sweep).await?;
        let folder = args.folder(kind)?;
        let sweep = sweep
            .out(&folder, args.existing())
            .report_names(Report::file_names());
        let recording = self.record(&sweep, kind == "watch").await?;
        let publisher = self.publisher(format);
        match (&recording.runs()?[..], only_session) {
            ([run], None) => publisher.run(run, curve, &folder),
            ([run], Some(session)) => {
                publisher.run(run, None, &folder)?;
                Ok(Report::new(run).session_exit_code(session).into())
            }
            (runs, _) => publisher.judges(runs, &sweep.folders_in(&folder), &folder),
        }
    }

    /// Measures one of a command's several runs, and writes its report.
    pub(crate) async fn run_stage(
        &self,
        sweep: Sweep,
        folder: &Path,
        existing: Existing,
    ) -> Result<Run> {
        let sweep = self
            .with_consent(sweep)
            .await?
            .out(folder, existing)
            .report_names(Report::file_names());
        let recording = self.record(&sweep, false).await?;
        let run = recording.runs()?.remove(0);
        write_report(&run, folder)?;
        Ok(run)
    }

    /// Makes the trials. The sweep's folder stays locked while the result lasts.
    async fn record<'a>(&self, sweep: &'a Sweep, has_prompts: bool) -> Result<Recording<'a>> {
        let mut recording = sweep.start()?;
        for server in recording.other_servers() {
            self.note(&format!("The replies to reuse came from another server, {server}. Leave out --reuse unless it ran the same model."));
        }
        let progress = Progress::new(&self.console, "trials", has_prompts);
        progress.finish(recording.run(&progress, self.interrupt.wait()).await?);
        Ok(recording)
    }

    pub(crate) async fn dry_run(&self, sweep: &Sweep, format: &FormatArgs) -> Result<Exit> {
        let parts = sweep.preview()?;
        for part in &parts {
            if parts.len() > 1 {
                self.note(&format!("The plan for {}:", part.header.judge.model));
            }
            let mut size = PlanSize::new(&part.header, part.earlier.as_ref(), part.only_session);
            if let Some(model) = &part.model {
                let pages = sweep.page().tools_for(sweep.suite()).await?;
                size = size.with_requests(
                    |case| &pages[&case.url],
                    |tools, case| model.estimate_tokens(Request::new(tools, &case.messages, &[])),
                    |key, case, tools| part.reuses(key, case, tools),
                );
            }
            self.publisher(format).result(&size, None)?;
        }
        Ok(Exit::Pass)
    }
}
