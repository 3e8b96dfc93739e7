//! The sweep that the options describe, its folder, and the one way in which commands run it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_judge::Request;
use gauge_report::{PlanSize, Report, SuiteCheck};
use gauge_sweep::agent::CommandAgent;
use gauge_sweep::page::Reset;
use gauge_sweep::schedule::Stop;
use gauge_sweep::sweep::{Existing, Recording};
use gauge_sweep::{Suite, Sweep, files};
use gauge_taxonomy::run::Selection;
use gauge_taxonomy::suite::Case;

use crate::args::{AgentArgs, CallArgs, Format, JudgeArgs, PageArgs, PlanArgs, TrialArgs};
use crate::context::{Context, Exit};
use crate::hints::with_flags;
use crate::progress::Progress;
use crate::publish;

const ARTIFACTS: &str = "artifacts";
const MAX_WARNINGS: usize = 5;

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
#[derive(Default)]
pub(crate) struct Job<'a> {
    /// It names the folder under `artifacts/`.
    pub(crate) kind: &'a str,
    /// The title, if the arms are to be shown as a curve.
    pub(crate) curve: Option<&'a str>,
    pub(crate) only_session: Option<u32>,
}

impl<'a> Job<'a> {
    pub(crate) fn named(kind: &'a str) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}

impl PlanArgs {
    pub(crate) fn apply_to(&self, sweep: Sweep) -> Sweep {
        let mut selection = Selection::default();
        selection.tools = self
            .tools
            .iter()
            .map(|tool| tool.trim().to_owned())
            .collect();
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
        let named = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().display().to_string();
            Ok((name, self.suite(path)?))
        };
        let parts = paths.iter().map(named).collect::<Result<Vec<_>>>()?;
        Ok((!parts.is_empty())
            .then(|| Suite::join(parts))
            .transpose()?)
    }

    pub(crate) fn reset(&self, args: &CallArgs) -> Result<Option<Reset>> {
        if !self.settings.is_dry_run {
            self.check_program("reset")?;
        }
        let reset = args.reset.as_ref().map(Reset::new);
        Ok(reset.map(|reset| reset.in_folder(self.settings.folder_of("reset"))))
    }

    pub(crate) fn suite(&self, path: &Path) -> Result<Suite> {
        let (file, place) = (files::read_suite(path)?, path.display().to_string());
        let warnings = file.problems().iter().filter(|problem| !problem.is_error);
        for warning in warnings.take(MAX_WARNINGS) {
            self.note(&SuiteCheck::line(&place, warning));
        }
        file.into_suite().context(place)
    }

    /// With no judge yet.
    pub(crate) fn sweep(&self, page: &PageArgs, trial: &TrialArgs) -> Result<Sweep> {
        if !self.settings.is_dry_run {
            self.check_program("agent-cmd")?;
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

    pub(crate) async fn with_one_judge(&self, sweep: Sweep, args: &JudgeArgs) -> Result<Sweep> {
        if args.judge.len() > 1 {
            bail!("only `run` takes --judge more than once");
        }
        self.with_judges(sweep, args).await
    }

    /// `is_plain_run` is whether several judges may be named.
    pub(crate) async fn with_agent_or_judge(
        &self,
        sweep: Sweep,
        agent: &AgentArgs,
        judge: &JudgeArgs,
        is_plain_run: bool,
    ) -> Result<Sweep> {
        match &agent.agent_cmd {
            Some(command) => {
                let agent = CommandAgent::new(command, judge.judge_timeout);
                Ok(sweep.agent(agent.in_folder(self.settings.folder_of("agent-cmd"))))
            }
            None if is_plain_run => self.with_judges(sweep, judge).await,
            None => self.with_one_judge(sweep, judge).await,
        }
    }

    /// Plans, measures and publishes.
    pub(crate) async fn run_sweep(
        &self,
        sweep: Sweep,
        job: Job<'_>,
        args: &PlanArgs,
        format: Format,
    ) -> Result<Exit> {
        let mut sweep = args.apply_to(sweep).only_session(job.only_session);
        if args.resume {
            sweep = sweep.out(args.folder(job.kind)?, Existing::Resume);
        }
        if args.dry_run {
            return self.dry_run(&sweep, format).await;
        } else if !args.resume {
            // A sweep that cannot start leaves no folder behind.
            sweep.preview()?;
        }
        let folder = args.folder(job.kind)?;
        let sweep = sweep.out(&folder, args.existing());
        let recording = self
            .record(&sweep, &folder, args.overwrite, job.kind == "watch")
            .await?;
        match (&recording.runs()?[..], job.only_session) {
            ([run], None) => self.publish_run(run, job.curve, &folder, format),
            ([run], Some(session)) => {
                self.publish_run(run, None, &folder, format)?;
                Ok(Report::new(run).session_exit_code(session).into())
            }
            (runs, _) => self.publish_judges(runs, &sweep.folders_in(&folder), &folder, format),
        }
    }

    /// Makes the trials. `folder` is the sweep's, and stays locked while the result lasts.
    pub(crate) async fn record<'a>(
        &self,
        sweep: &'a Sweep,
        folder: &Path,
        overwrites: bool,
        has_prompts: bool,
    ) -> Result<Recording<'a>> {
        let mut folders = sweep.folders_in(folder);
        let has_several = folders.len() > 1;
        folders.push(folder.to_owned());
        folders
            .iter()
            .try_for_each(|folder| publish::check_replaceable(folder, &Report::file_names()))?;
        let mut recording = sweep.start()?;
        for outdated in folders
            .iter()
            .filter(|own| overwrites || has_several && *own == folder)
        {
            publish::remove_report(outdated)?;
        }
        let mut progress = Progress::new(&self.console, "trials", has_prompts);
        progress.hides_results = recording.header().settings.hides_results();
        let stop = recording.run(&progress, self.interrupt.wait()).await?;
        drop(progress);
        self.note_stop(stop);
        Ok(recording)
    }

    pub(crate) fn note_stop(&self, stop: Option<Stop>) {
        match stop {
            Some(Stop::Failed(why)) => self
                .console
                .error(&format!("stopped: {}", why.explain(with_flags))),
            Some(_) => self.note("Interrupted. Add --resume to go on."),
            None => {}
        }
    }

    pub(crate) async fn dry_run(&self, sweep: &Sweep, format: Format) -> Result<Exit> {
        let parts = sweep.preview()?;
        for part in &parts {
            if parts.len() > 1 {
                self.note(&format!("The plan for {}:", part.header.judge.model));
            }
            let mut size = PlanSize::new(&part.header, part.earlier.as_ref(), part.only_session);
            if let Some(model) = &part.model {
                let (page, urls) = (sweep.page(), sweep.suite().urls());
                let others = page.captures_at(&urls).await?;
                let is_needed = sweep.suite().cases.iter().any(|case| case.url.is_none());
                let home = if is_needed {
                    page.tools().await?
                } else {
                    Default::default()
                };
                let page_of = |case: &Case| {
                    let index = urls
                        .iter()
                        .position(|url| Some(*url) == case.url.as_deref());
                    index.map_or(&home, |index| &others[index].manifest)
                };
                size = size.with_requests(
                    page_of,
                    |tools, case| model.estimate_tokens(Request::new(tools, &case.messages, &[])),
                    |key, case, tools| part.reuses(key, case, tools),
                );
            }
            self.publish(&size, None, format)?;
        }
        Ok(Exit::Pass)
    }
}
