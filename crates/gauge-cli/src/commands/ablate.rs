//! `ablate`, and the sweep of several arms that `repair` and the probes share with it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_bench::ablate::Arms;
use gauge_sweep::page::is_same_origin;
use gauge_sweep::{Sweep, files};
use gauge_taxonomy::page::Manifest;

use crate::args::{JudgeArgs, SweepArgs};
use crate::context::{Context, Exit};
use crate::setup::Job;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Another version of the tools, as a manifest file or a page. Each difference becomes an arm
    #[arg(long, value_name = "FILE|URL", required_unless_present_any = ["arms", "against_variant"])]
    against: Option<String>,
    /// Which variant of that file, or of --manifest
    #[arg(long, value_name = "NAME")]
    against_variant: Option<String>,
    /// Arms of your own: {"arms": [{"name", "patches": [{"tool", "description", ...}]}]}
    #[arg(long, value_name = "FILE", conflicts_with_all = ["against", "against_variant"])]
    arms: Option<PathBuf>,
    /// Try each change alone, and no pairs of them
    #[arg(long)]
    no_pairs: bool,
    /// Try the arms of --arms in pairs too
    #[arg(long, requires = "arms", conflicts_with = "no_pairs")]
    pairs: bool,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

#[derive(clap::Args)]
pub(crate) struct ExperimentArgs {
    #[command(flatten)]
    pub(super) sweep: SweepArgs,
    #[command(flatten)]
    pub(super) judge: JudgeArgs,
}

impl ExperimentArgs {
    pub(super) async fn sweep(&self, cx: &Context) -> Result<Sweep> {
        let sweep = cx.sweep(&self.sweep.page, &self.sweep.trial)?;
        cx.with_judges(sweep, self.judge.only_one()?).await
    }

    pub(super) async fn run(&self, sweep: Sweep, job: Job<'_>, cx: &Context) -> Result<Exit> {
        cx.run_sweep(sweep, job, &self.sweep.plan, &self.sweep.format)
            .await
    }
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let sweep = args.experiment.sweep(cx).await?;
    let (arms, in_pairs) = if let Some(path) = &args.arms {
        let arms = Arms::from_json(&files::read_text(path)?, &sweep.page().tools().await?);
        (arms.context(path.display().to_string())?, args.pairs)
    } else {
        let other = other_tools(args, &sweep.page().subject()?.url, cx).await?;
        (
            Arms::between(&sweep.page().tools().await?, &other)?,
            !args.no_pairs,
        )
    };
    let arms = if in_pairs {
        arms.alone_and_in_pairs()?
    } else {
        arms.alone()
    };
    args.experiment
        .run(sweep.arms(arms), Job::Plain("ablate"), cx)
        .await
}

async fn other_tools(args: &Args, own_url: &str, cx: &Context) -> Result<Manifest> {
    let (page, variant) = (&args.experiment.sweep.page, args.against_variant.as_deref());
    match (&args.against, &page.manifest) {
        (Some(file), _) if file.ends_with(".json") || variant.is_some() => {
            Ok(files::read_manifest(Path::new(file), variant)?.0)
        }
        (Some(url), _)
            if !page.header.is_empty() && page.serve.is_none() && !is_same_origin(url, own_url) =>
        {
            bail!(
                "--header is for the page's origin, and --against is on another origin; save its tools with `manifest`, and name that file"
            )
        }
        (Some(url), _) => Ok(cx.live_page(page, Some(url))?.tools().await?),
        (None, Some(file)) => Ok(files::read_manifest(file, variant)?.0),
        (None, None) => bail!("--against-variant picks from a file; add --against FILE"),
    }
}
