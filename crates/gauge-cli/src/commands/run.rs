//! `run`, `session`, `smoke` and `trial`.

use anyhow::{Result, bail};
use gauge_report::trial_json;

use crate::args::{AgentArgs, GateArgs, JudgeArgs, PageArgs, SweepArgs, TrialArgs};
use crate::context::{Context, Exit};
use crate::hints::with_flags;
use crate::setup::{Job, latest};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    sweep: SweepArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    gates: GateArgs,
    /// Take the judge's replies from this run wherever a request would be the same. The calls are still made
    #[arg(
        long,
        value_name = "RUN",
        conflicts_with = "agent_cmd",
        help_heading = "Judge"
    )]
    reuse: Option<std::path::PathBuf>,
    /// Stop, and exit 1, once a gate would fail even if all remaining trials passed
    #[arg(long, help_heading = "Gates")]
    fail_fast: bool,
}

#[derive(clap::Args)]
pub(crate) struct SessionArgs {
    /// Which session, counted from 1. It joins the journal in --out, and applies no gate
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) session: u32,
    #[command(flatten)]
    pub(crate) run: Args,
}

#[derive(clap::Args)]
pub(crate) struct SmokeArgs {
    #[command(flatten)]
    sweep: SweepArgs,
    /// The badge's left side
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    badge_label: Option<String>,
    /// Stop, and exit 1, once a call has failed for certain
    #[arg(long, help_heading = "Plan")]
    fail_fast: bool,
}

#[derive(clap::Args)]
pub(crate) struct OneTrialArgs {
    /// The case's id
    #[arg(long, value_name = "ID")]
    utterance: Option<String>,
    /// Take this tool's first case
    #[arg(long, value_name = "NAME", required_unless_present = "utterance")]
    tool: Option<String>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    trial: TrialArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub(super) async fn run(args: Args, only_session: Option<u32>, cx: &Context) -> Result<Exit> {
    let (mut plan, format) = (args.sweep.plan, args.sweep.format);
    let sweep = cx
        .sweep(&args.sweep.page, &args.sweep.trial)?
        .configure(|settings| args.gates.apply_to(settings))
        .reuse(args.reuse)
        .fail_fast(args.fail_fast);
    let judge = only_session.map_or(Ok(&args.judge), |_| args.judge.only_one())?;
    let sweep = cx.with_agent_or_judges(sweep, &args.agent, judge);
    let joins_a_run = |session| plan.out.is_some() || session > 1 && latest("run").is_some();
    plan.resume |= !plan.overwrite && only_session.is_some_and(joins_a_run);
    let job = only_session.map_or(Job::Plain("run"), Job::Session);
    cx.run_sweep(sweep.await?, job, &plan, &format).await
}

pub(super) async fn smoke(args: SmokeArgs, cx: &Context) -> Result<Exit> {
    let (page, format) = (&args.sweep.page, &args.sweep.format);
    let sweep = cx
        .sweep(page, &args.sweep.trial)?
        .fail_fast(args.fail_fast)
        .configure(|settings| settings.badge_label = args.badge_label);
    cx.run_sweep(sweep, Job::Plain("smoke"), &args.sweep.plan, format)
        .await
}

pub(super) async fn trial(args: &OneTrialArgs, cx: &Context) -> Result<Exit> {
    let sweep = cx.sweep(&args.page, &args.trial)?;
    let sweep = cx.with_agent_or_judges(sweep, &args.agent, args.judge.only_one()?);
    let (id, tool) = (args.utterance.as_deref(), args.tool.as_deref());
    let (header, record) = sweep.await?.trial(id, tool).await?;
    cx.console.print_as_is(&trial_json(&header, &record))?;
    match record.ending {
        Ok(verdict) if verdict.outcome.passes() => Ok(Exit::Pass),
        Ok(_) => Ok(Exit::Fail),
        Err(failure) => bail!("not measured: {}", failure.explain(with_flags)),
    }
}
