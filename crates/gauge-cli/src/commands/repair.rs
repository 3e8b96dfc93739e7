//! `repair`, which relays the needs of [`Repair`].

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use gauge_bench::repair::{Drafts, Need, Repair, RepairResult};
use gauge_judge::Author;
use gauge_report::ManifestFile;
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Page, files};
use gauge_taxonomy::page::Manifest;

use super::ablate::ExperimentArgs;
use crate::args::{AuthorArgs, PageArgs};
use crate::context::{Context, Exit};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many rewrites to ask the author for. The best on half of the suite is tested on the other half
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=20))]
    candidates: u32,
    #[command(flatten)]
    author: AuthorArgs,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let (options, judge) = (&args.experiment.sweep, &args.experiment.judge);
    let (plan, format) = (&options.plan, &options.format);
    if plan.shard.is_some() {
        bail!("each stage of a repair needs the whole of the one before; leave out --shard");
    }
    let model = cx.author(&args.author, judge, false)?;
    let model = model.context("repair needs a model to write with; pass --author MODEL")?;
    let author = Author::new(&model, args.author.about.as_deref());
    let sweep = plan.apply_to(cx.sweep(&options.page, &options.trial)?);
    let sweep = cx.with_judges(sweep, judge.only_one()?).await?;
    let existing = match plan.resume {
        true => Existing::Continue,
        false => plan.existing(),
    };
    let mut first = sweep.clone();
    if plan.resume {
        let folder = plan.folder("repair")?;
        first = first.out(folder.join(Repair::SHOWN), existing);
    }
    let mut repair = Repair::new(sweep.suite(), first.headers()?.remove(0).plan)?;
    if plan.dry_run {
        let count = args.candidates;
        cx.note(&format!(
            "A repair takes at most this, and {count} requests to the author."
        ));
        let largest = sweep.plan(repair.largest_plan(count)?);
        return cx.dry_run(&largest, format).await;
    }
    let folder = plan.folder("repair")?;
    loop {
        match repair.need().clone() {
            Need::Measure { stage, plan, .. } => {
                cx.note(&format!("Measuring the stage `{stage}`."));
                let (sweep, out) = (sweep.clone().plan(plan), folder.join(stage));
                repair.measured(&cx.run_stage(sweep, &out, existing).await?)?;
            }
            Need::Propose {
                manifest, misses, ..
            } => {
                let path = folder.join("drafts.json");
                let drafts = drafts(&author, (&manifest, &misses), args, &path, cx).await?;
                repair.proposed(&drafts.candidates)?;
            }
            Need::Done(mut result) => {
                if result.proven {
                    place_in_source(&mut result, sweep.page(), &options.page).await;
                }
                return cx.publisher(format).result(&*result, Some(&folder));
            }
            _ => return Ok(Exit::NoAnswer),
        }
    }
}

async fn drafts(
    author: &Author<'_>,
    (tools, misses): (&Manifest, &[String]),
    args: &Args,
    path: &Path,
    cx: &Context,
) -> Result<Drafts> {
    let mut drafts = match args.experiment.sweep.plan.resume && path.exists() {
        true => Drafts::from_json(&files::read_text(path)?).context(path.display().to_string())?,
        false => Drafts::default(),
    };
    for number in drafts.candidates.len() + 1..=args.candidates as usize {
        cx.note(&format!("Asking the author for candidate {number}."));
        let candidate = author.rewrite(tools, misses).await;
        let candidate = candidate.context("add --resume to go on after this")?;
        let candidate = cx.console.secrets.redacted(&candidate)?;
        drafts.candidates.push(candidate);
        files::write(path, &gauge_report::pretty_json(&drafts))?;
    }
    if drafts.candidates.iter().all(|texts| texts.is_empty()) {
        std::fs::remove_file(path)?;
        bail!(
            "the author's replies held no description that could be read; add --resume to ask again, or choose another --author"
        );
    }
    Ok(drafts)
}

/// The journal may be from an earlier server, so the places come from a new look at the page.
async fn place_in_source(result: &mut RepairResult, page: &Page, args: &PageArgs) {
    let Ok(tools) = page.tools_to_store().await else {
        return;
    };
    let file = args.manifest.as_ref().and_then(|path| {
        let text = files::read_text(path).ok()?;
        Some(ManifestFile::new(path.display().to_string(), text))
    });
    result.place(&tools, |pointer| file.as_ref()?.locate(pointer));
}
