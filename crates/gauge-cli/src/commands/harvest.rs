//! `census harvest`.

use std::path::PathBuf;

use gauge_sweep::{Harvest, Harvested, Stop};

use super::census::CrawlArgs;
use crate::failure::{NO_ANSWER, Result};
use crate::{console, files, resolve, signals};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The gallery's first page
    #[arg(value_name = "URL")]
    gallery: String,
    /// The link of each item
    #[arg(long, value_name = "CSS")]
    item: String,
    /// On an item's own page, the link to its site [default: the item's link is the site]
    #[arg(long, value_name = "CSS")]
    detail: Option<String>,
    /// The link to the gallery's next page
    #[arg(long, value_name = "CSS")]
    next: Option<String>,
    /// The most pages of the gallery to read
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    max_pages: u32,
    /// The list to write. It is never overwritten
    #[arg(long, value_name = "FILE", default_value = "targets.json")]
    out: PathBuf,
    #[command(flatten)]
    manners: CrawlArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    files::check_unused(&args.out)?;
    let harvest = Harvest::new(
        args.manners.crawler()?,
        resolve::page::address(&args.gallery)?,
        args.item,
    )
    .max_pages(args.max_pages);
    let harvest = args.detail.into_iter().fold(harvest, Harvest::detail);
    let harvest = args.next.into_iter().fold(harvest, Harvest::next_page);
    let progress = |found: &Harvested| {
        console::note(&format!(
            "pages {}, sites {}",
            found.pages,
            found.sites.len()
        ))
    };
    let found = harvest.run(progress, signals::interrupt()).await?;
    if !found.sites.is_empty() {
        files::write_new(&args.out, &gauge_report::pretty_json(&found.to_json()))?;
        let totals = format!(
            "Wrote {}: sites {}, items skipped {}, pages {}.\n",
            args.out.display(),
            found.sites.len(),
            found.skipped.len(),
            found.pages
        );
        console::print(&console::shown(&totals))?;
    }
    if let Some(page) = &found.unread {
        console::note(&format!("The gallery goes on at {page}"));
    }
    match found.stop {
        Some(Stop::Failed(failure)) => Err(failure.cause.into()),
        Some(_) => Ok(NO_ANSWER),
        None if found.sites.is_empty() => {
            Err("no item led to a site; check --item and --detail".into())
        }
        None => Ok(0),
    }
}
