//! `run`, `session` and `smoke`.

use gauge_report::Report;

use crate::args::{AgentArgs, GateArgs, JudgeArgs, SweepArgs};
use crate::failure::Result;
use crate::resolve::sweep::{Setup, Who};
use crate::{folder, publish};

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
}

pub(super) async fn run(mut args: Args, only_session: Option<u32>) -> Result<u8> {
    let budget = args.judge.budget();
    let who = match &args.agent.agent_cmd {
        Some(command) => Who::Agent(command, &args.judge),
        None => Who::Judge(&args.judge, &budget),
    };
    let mut setup = Setup::resolve(&args.sweep.page, &args.sweep.trial, who).await?;
    args.gates.apply_to(&mut setup.settings);
    setup.only_session = only_session;
    let plan = &mut args.sweep.plan;
    plan.resume |= only_session.is_some_and(|session| {
        plan.out.is_some() || (session > 1 && folder::newest("run").is_some())
    });
    sweep(setup, &args.sweep, "run").await
}

pub(super) async fn smoke(args: SmokeArgs) -> Result<u8> {
    let mut setup = Setup::resolve(&args.sweep.page, &args.sweep.trial, Who::Smoke).await?;
    setup.settings.badge_label = args.badge_label;
    sweep(setup, &args.sweep, "smoke").await
}

async fn sweep(mut setup: Setup, args: &SweepArgs, kind: &str) -> Result<u8> {
    let resumed = args.plan.resumed(kind)?;
    let plan = setup.plan(&args.plan, resumed.as_deref())?;
    let header = setup.header(plan)?;
    if args.plan.dry_run {
        return super::dry_run::print(&setup, &header, resumed.as_deref(), args.format.get()).await;
    }
    let folder = args.plan.folder(kind)?;
    let measured = setup.measure(header, &folder, args.plan.resume).await?;
    let report = Report::new(&measured.run);
    publish::report(&report, &folder, args.format.get())?;
    Ok(setup.only_session.map_or(report.exit_code(), |session| {
        report.session_exit_code(session)
    }))
}
