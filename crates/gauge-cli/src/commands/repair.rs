//! `repair`, which relays the needs of [`Repair`].

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_bench::repair::{Drafts, Need, Repair, RepairResult};
use gauge_judge::Author;
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Page, files};
use gauge_taxonomy::page::{Manifest, Tool};

use super::ablate::ExperimentArgs;
use crate::args::{AuthorArgs, PageArgs};
use crate::context::{Context, Exit};
use crate::publish::write_report;
use crate::setup::read_manifest;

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
    let (plan, format) = (&options.plan, options.format.get());
    if plan.shard.is_some() {
        bail!("each stage of a repair needs the whole of the one before; leave out --shard");
    }
    let model = cx.author(&args.author, judge, false)?;
    let model = model.context("repair needs a model to write with; pass --author MODEL")?;
    let author = Author::new(&model, args.author.about.as_deref());
    let sweep = plan.apply_to(cx.sweep(&options.page, &options.trial)?);
    let sweep = cx.with_one_judge(sweep, judge).await?;
    let mut first = sweep.clone();
    if plan.resume {
        first = first.out(
            plan.folder("repair")?.join(Repair::SHOWN),
            Existing::Continue,
        );
    }
    let mut repair = Repair::new(sweep.suite(), first.headers()?.remove(0).plan)?;
    if plan.dry_run {
        let count = args.candidates;
        cx.note(&format!(
            "A repair takes at most this, and {count} requests to the author."
        ));
        return cx
            .dry_run(&sweep.plan(repair.largest_plan(count)?), format)
            .await;
    }
    let folder = plan.folder("repair")?;
    let existing = if plan.resume {
        Existing::Continue
    } else {
        plan.existing()
    };
    loop {
        match repair.need().clone() {
            Need::Measure {
                stage,
                plan: trials,
                ..
            } => {
                cx.note(&format!("Measuring the stage `{stage}`."));
                let out = folder.join(stage);
                let sweep = sweep.clone().plan(trials).out(&out, existing);
                let recording = cx.record(&sweep, &out, plan.overwrite, false).await?;
                let run = recording.runs()?.remove(0);
                write_report(&run, &out)?;
                repair.measured(&run)?;
            }
            Need::Propose {
                manifest, misses, ..
            } => {
                let path = folder.join("drafts.json");
                repair.proposed(
                    &drafts(&author, (&manifest, &misses), args, &path, cx)
                        .await?
                        .candidates,
                )?;
            }
            Need::Done(mut result) => {
                if result.proven {
                    place_in_source(&mut result, sweep.page(), &options.page).await;
                }
                return cx.publish(&*result, Some(&folder), format);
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
    let Ok(tools) = page.tools_to_store(args.file_finder(page)).await else {
        return;
    };
    let read = |path: &PathBuf| read_manifest(path, args.variant.as_deref()).ok();
    let file = args.manifest.as_ref().and_then(read);
    let pointer = |tool: &Tool| Some(tool.declaration.as_ref()?.pointer.clone() + "/description");
    let place = |tool: &Tool| match &file {
        Some((file, _)) => file.locate(&pointer(tool)?),
        None => tool.source.as_ref().map(ToString::to_string),
    };
    for rewrite in &mut result.patch {
        let found = tools.tool(&rewrite.tool).and_then(place);
        rewrite.source = found.or(rewrite.source.take());
    }
}
