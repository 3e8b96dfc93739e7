//! `repair`, which relays the needs of [`Repair`].

use std::collections::BTreeMap;
use std::path::Path;

use gauge_bench::{Need, Repair, RepairResult};
use gauge_judge::Author;
use gauge_report::{Document, Report};
use gauge_taxonomy::Manifest;
use serde::{Deserialize, Serialize};

use super::ablate::ExperimentArgs;
use crate::args::AuthorArgs;
use crate::failure::{At, NO_ANSWER, Result};
use crate::resolve::page::{Page, Source};
use crate::resolve::sweep::{Existing, Setup, Who};
use crate::{console, files, publish};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// How many rewrites to ask the author for. The best on the shown half goes on to the proof
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=20))]
    candidates: u32,
    #[command(flatten)]
    author: AuthorArgs,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    let ExperimentArgs { sweep, judge } = &args.experiment;
    if sweep.plan.shard.is_some() {
        return Err(
            "each stage of a repair needs the whole of the one before; leave out --shard".into(),
        );
    }
    let budget = judge.budget();
    let model = args
        .author
        .remote(judge, &budget, false)?
        .ok_or("repair needs a model to write with; pass --author MODEL")?;
    let author = Author::new(&model, args.author.about.as_deref());
    let mut setup = Setup::resolve(&sweep.page, &sweep.trial, Who::Judge(judge, &budget)).await?;
    let first_stage = sweep
        .plan
        .resumed("repair")?
        .map(|folder| folder.join(Repair::SHOWN));
    let plan = setup.plan(&sweep.plan, first_stage.as_deref())?;
    let mut repair = Repair::new(&setup.suite, plan)?;
    if sweep.plan.dry_run {
        let header = setup.header(repair.largest_plan(args.candidates)?)?;
        console::note(&format!(
            "A repair takes at most this, and {} requests to the author.",
            args.candidates
        ));
        return super::sweep::dry_run(&setup, &header, None, sweep.format.get()).await;
    }
    let folder = sweep.plan.folder("repair")?;
    // A stage that is complete is no reason to refuse the rest.
    let existing = if sweep.plan.resume {
        Existing::Continue
    } else {
        sweep.plan.existing()
    };
    loop {
        match repair.need().clone() {
            Need::Measure { stage, plan, .. } => {
                console::note(&format!("Measuring the stage `{stage}`."));
                let measured = setup
                    .measure(setup.header(plan)?, &folder.join(stage), existing)
                    .await?;
                publish::write_report(&Report::new(&measured.run), &folder.join(stage))?;
                repair.measured(&measured.run)?;
            }
            Need::Propose {
                manifest, misses, ..
            } => {
                repair.proposed(&candidates(&author, &manifest, &misses, &args, &folder).await?)?;
            }
            Need::Done(mut result) => {
                place_in_source(&mut result, &setup.page).await;
                publish::write_and_print(
                    &result,
                    &Document::of_repair(&result),
                    Some(&folder),
                    "repair",
                    sweep.format.get(),
                )?;
                return Ok(0);
            }
            _ => return Ok(NO_ANSWER),
        }
    }
}

/// The author's candidates, stored as each arrives, so that a resumed repair pays for none twice.
#[derive(Serialize, Deserialize)]
struct Drafts {
    schema: String,
    candidates: Vec<BTreeMap<String, String>>,
}

async fn candidates(
    author: &Author<'_>,
    manifest: &Manifest,
    misses: &[String],
    args: &Args,
    folder: &Path,
) -> Result<Vec<BTreeMap<String, String>>> {
    const SCHEMA: &str = "webmcp-gauge/drafts/1";
    let path = folder.join("drafts.json");
    let mut drafts = Drafts {
        schema: SCHEMA.to_owned(),
        candidates: Vec::new(),
    };
    if args.experiment.sweep.plan.resume && path.exists() {
        drafts = serde_json::from_str(&files::text(&path)?).at(path.display())?;
    }
    if drafts.schema != SCHEMA {
        return Err(format!("this release reads {SCHEMA}; upgrade webmcp-gauge"))
            .at(path.display());
    }
    while drafts.candidates.len() < args.candidates as usize {
        console::note(&format!(
            "Asking the author for candidate {}.",
            drafts.candidates.len() + 1
        ));
        let candidate = author
            .rewrite(manifest, misses)
            .await
            .map_err(|failure| format!("{failure}; add --resume to go on"))?;
        drafts.candidates.push(console::redacted(&candidate)?);
        files::write(&path, &gauge_report::pretty_json(&drafts))?;
    }
    if drafts.candidates.iter().all(BTreeMap::is_empty) {
        std::fs::remove_file(&path).at(path.display())?;
        return Err("the author's replies held no description that could be read; add --resume to ask again, or choose another --author".into());
    }
    Ok(drafts.candidates)
}

/// The journal may be from an earlier server, so the places come from a new look at the page.
async fn place_in_source(result: &mut RepairResult, page: &Page) {
    let capture = if result.proven {
        page.capture().await.ok()
    } else {
        None
    };
    for rewrite in &mut result.patch {
        let tool = capture
            .as_ref()
            .and_then(|capture| capture.manifest.tool(&rewrite.tool));
        let place = tool.and_then(|tool| match &page.source {
            Source::File(file, _) => file.locate(&format!(
                "{}/description",
                tool.declaration.as_ref()?.pointer
            )),
            Source::Live(..) => tool.source.as_ref().map(|source| {
                format!(
                    "{}:{}:{}",
                    page.file_of(&source.url),
                    source.line,
                    source.column
                )
            }),
        });
        rewrite.source = place.or(rewrite.source.take());
    }
}
