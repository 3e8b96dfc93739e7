//! `run`, `session` and `smoke`.

use crate::args::{AgentArgs, GateArgs, JudgeArgs, SweepArgs};
use crate::failure::Result;
use crate::folder;
use crate::resolve::sweep::{Setup, Who};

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
    if args.judge.judge.len() > 1 && only_session.is_none() {
        return super::judges::run(&args.sweep, &args.judge, &args.gates).await;
    }
    let budget = args.judge.budget();
    let who = args.agent.or_judge(&args.judge, &budget);
    let mut setup = Setup::resolve(&args.sweep.page, &args.sweep.trial, who).await?;
    args.gates.apply_to(&mut setup.settings);
    setup.only_session = only_session;
    let plan = &mut args.sweep.plan;
    plan.resume |= !plan.overwrite
        && only_session.is_some_and(|session| {
            plan.out.is_some() || (session > 1 && folder::newest("run").is_some())
        });
    sweep(setup, &args.sweep, "run").await
}

pub(super) async fn smoke(args: SmokeArgs) -> Result<u8> {
    let mut setup = Setup::resolve(&args.sweep.page, &args.sweep.trial, Who::Smoke).await?;
    setup.settings.badge_label = args.badge_label;
    sweep(setup, &args.sweep, "smoke").await
}

async fn sweep(setup: Setup, args: &SweepArgs, kind: &str) -> Result<u8> {
    super::sweep::run(setup, None, kind, &args.plan, args.format.get()).await
}
