//! `ablate`, and the sweep of several arms that the probes share with it.

use std::path::{Path, PathBuf};

use gauge_bench::{Ablation, Arms};
use gauge_report::Document;
use gauge_taxonomy::{Arm, Manifest};

use super::sweep::{self, Experiment};
use crate::args::{JudgeArgs, SweepArgs};
use crate::failure::{At, Result};
use crate::files;
use crate::resolve::page::{are_of_different_origins, read_manifest};
use crate::resolve::sweep::{Setup, Who};

#[derive(clap::Args)]
#[group(skip)]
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
    /// Try each change alone only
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

pub(super) async fn run(args: Args) -> Result<u8> {
    let setup = args.experiment.setup().await?;
    let other = match &args.arms {
        Some(_) => Manifest::default(),
        None => other_manifest(&args, &setup.page.subject.url).await?,
    };
    let page = setup.page.manifest().await?;
    let arms = match &args.arms {
        Some(path) => Arms::from_json(&files::text(path)?, &page).at(path.display())?,
        None => Arms::between(&page, &other)?,
    };
    let in_pairs = if args.arms.is_some() {
        args.pairs
    } else {
        !args.no_pairs
    };
    let arms = if in_pairs {
        arms.alone_and_in_pairs()?
    } else {
        arms.alone()
    };
    args.experiment
        .sweep(setup, arms, "ablate", Document::of_ablation)
        .await
}

async fn other_manifest(args: &Args, own_url: &str) -> Result<Manifest> {
    let (page, variant) = (&args.experiment.sweep.page, args.against_variant.as_deref());
    match (&args.against, &page.manifest) {
        (Some(file), _) if file.ends_with(".json") || variant.is_some() => {
            Ok(read_manifest(Path::new(file), variant)?.1)
        }
        (Some(url), _) if !page.header.is_empty() && page.serve.is_none() && are_of_different_origins(url, own_url) => {
            Err("--header is for the page's origin, and --against is on another origin; save its tools with `manifest`, and name that file".into())
        }
        (Some(url), _) => page.live(Some(url)).await?.manifest().await,
        (None, Some(file)) => Ok(read_manifest(file, variant)?.1),
        (None, None) => Err("--against-variant picks from a file; add --against FILE".into()),
    }
}

impl ExperimentArgs {
    pub(super) async fn setup(&self) -> Result<Setup> {
        Setup::resolve(
            &self.sweep.page,
            &self.sweep.trial,
            Who::Judge(&self.judge, &self.judge.budget()),
        )
        .await
    }

    pub(super) async fn sweep(
        &self,
        setup: Setup,
        arms: Vec<Arm>,
        kind: &str,
        describe: fn(&Ablation) -> Document,
    ) -> Result<u8> {
        let experiment = Some(Experiment { arms, describe });
        sweep::run(
            setup,
            experiment,
            kind,
            &self.sweep.plan,
            self.sweep.format.get(),
        )
        .await
    }
}
