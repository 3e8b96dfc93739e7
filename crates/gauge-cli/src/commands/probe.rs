//! `probe matrix`, `probe budget` and `probe annotations`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gauge_bench::ablate::Arms;
use gauge_report::{Matrix, ToolLimitReport};
use gauge_sweep::doctor;
use gauge_sweep::page::BrowserSource;

use super::ablate::ExperimentArgs;
use crate::args::{DeadlineArgs, FormatArgs, LaunchArgs, SweepArgs, example};
use crate::context::{Context, Exit};
use crate::hints::with_flags;
use crate::setup::Job;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Ask any number of browsers the same questions, as a compatibility table
    #[command(
        after_help = example("probe matrix --browser chromium --port 9222 --feature-off")
    )]
    Matrix(MatrixArgs),
    /// Find the tool count at which discovery breaks; with a suite, plot the rate against filler tools
    #[command(after_help = example("probe budget --max-tools 2048"))]
    Budget(BudgetArgs),
    /// Measure the rate with and without the tools' annotations
    #[command(
        after_help = example("probe annotations --suite suite.yaml --judge MODEL")
    )]
    Annotations(ExperimentArgs),
}

#[derive(clap::Args)]
pub(crate) struct BudgetArgs {
    /// The most tools to try on the probe's own page
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..=20_000))]
    max_tools: u16,
    /// With a suite: how many filler tools the judge is shown in each arm
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "8,32,120", value_parser = clap::value_parser!(u16).range(..=20_000))]
    fillers: Vec<u16>,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

#[derive(clap::Args)]
pub(crate) struct MatrixArgs {
    /// A browser to launch. Can be repeated [default: the first one found]
    #[arg(long, value_name = "PATH")]
    browser: Vec<PathBuf>,
    /// A local port to attach to. Can be repeated
    #[arg(long, value_name = "N")]
    port: Vec<u16>,
    /// An address to attach to. Can be repeated
    #[arg(long, value_name = "URL")]
    cdp_url: Vec<String>,
    /// Add the first launched browser again, with WebMCP left off
    #[arg(long)]
    feature_off: bool,
    /// Also write matrix.json, matrix.md and matrix.html here
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    deadlines: DeadlineArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) async fn run(command: &Command, cx: &Context) -> Result<Exit> {
    match command {
        Command::Matrix(args) => matrix(args, cx).await,
        Command::Budget(args) if args.experiment.sweep.trial.suite.is_empty() => {
            tool_limit(&args.experiment.sweep, args.max_tools, cx).await
        }
        Command::Budget(args) => {
            let counts = Vec::from_iter(args.fillers.iter().copied().map(usize::from));
            let sweep = args
                .experiment
                .sweep(cx)
                .await?
                .arms(Arms::with_fillers(&counts).alone());
            let job = Job::Curve("budget", "The rate against the number of filler tools");
            args.experiment.run(sweep, job, cx).await
        }
        Command::Annotations(args) => {
            let sweep = args.sweep(cx).await?;
            let arms = Arms::without_hints(&sweep.page().tools().await?)?;
            let job = Job::Curve("annotations", "The rate with and without annotations");
            args.run(sweep.arms(arms.alone()), job, cx).await
        }
    }
}

async fn matrix(args: &MatrixArgs, cx: &Context) -> Result<Exit> {
    let mut programs = Vec::from_iter(args.browser.iter().cloned().map(Some));
    if programs.is_empty() && (args.feature_off || args.port.is_empty() && args.cdp_url.is_empty())
    {
        programs.push(None);
    }
    let launches = programs
        .into_iter()
        .map(|program| cx.launch(&args.launch, program));
    let mut launches = launches.collect::<Result<Vec<_>>>()?;
    if let Some(mut off) = launches.first().filter(|_| args.feature_off).cloned() {
        off.webmcp = false;
        launches.push(off);
    }
    let mut sources = Vec::from_iter(launches.into_iter().map(BrowserSource::Launch));
    sources.extend(args.port.iter().copied().map(BrowserSource::at_port));
    sources.extend(args.cdp_url.iter().map(|address| cx.attach(address)));
    let matrix = Matrix::new(doctor::survey(&sources, &args.deadlines.options(), with_flags).await);
    cx.publisher(&args.format)
        .result(&matrix, args.out.as_deref())
}

async fn tool_limit(args: &SweepArgs, max_tools: u16, cx: &Context) -> Result<Exit> {
    if args.page.names_a_page() {
        bail!(
            "without a suite this tests the browser on a built-in page; add --suite FILE to see how your page's rate changes as filler tools are added"
        );
    }
    let (browser, options) = (
        cx.browser(&args.page.browser)?,
        args.page.browser.deadlines.options(),
    );
    let (build, limit) = doctor::tool_limit(&browser, &options, max_tools).await?;
    let report = ToolLimitReport::new(build, limit);
    cx.publisher(&args.format)
        .result(&report, args.plan.out.as_deref())
}
