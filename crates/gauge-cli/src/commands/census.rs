//! `census` and `census harvest`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use gauge_sweep::census::{Census, Crawler, Harvest, Harvested, Snapshot, read_targets};
use gauge_sweep::page::parse_address;
use gauge_sweep::schedule::Stop;
use gauge_sweep::{files, secrets};
use gauge_taxonomy::run::Shard;

use crate::args::{BrowserArgs, FormatArgs, RuleArgs, example};
use crate::context::{Context, Exit};
use crate::progress::Progress;
use crate::setup::choose_folder;

#[derive(clap::Args)]
#[group(skip)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The sites: a JSON list, a CSV, or a URL a line
    #[arg(long, value_name = "FILE", required_unless_present = "url")]
    targets: Option<PathBuf>,
    /// Or one site. Can be repeated
    #[arg(long, conflicts_with = "targets")]
    url: Vec<String>,
    /// Hosts visited at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// Visit part I of N, counted from 1, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The folder to write [default: a new one under artifacts/]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Resume the census in --out, and retry unreachable sites [default: the latest census]
    #[arg(long, help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    crawl: CrawlArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Walk a paged gallery by CSS selectors into a list of targets
    #[command(
        after_help = example("census harvest https://example.com/gallery --item a.project --next a.next")
    )]
    Harvest(HarvestArgs),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Crawling")]
struct CrawlArgs {
    /// Milliseconds between two visits to one host
    #[arg(long, value_name = "MS", default_value_t = 2000)]
    delay: u32,
    /// Where a site's owner can reach you. It goes into the user agent
    #[arg(long, value_name = "URL")]
    contact: Option<String>,
    #[command(flatten)]
    browser: BrowserArgs,
}

#[derive(clap::Args)]
struct HarvestArgs {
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
    crawl: CrawlArgs,
}

fn crawler(args: &CrawlArgs, cx: &Context) -> Result<Crawler> {
    let mut crawler = Crawler::new(cx.browser(&args.browser)?, args.browser.deadlines.options());
    crawler.delay = Duration::from_millis(args.delay.into());
    crawler.contact = args.contact.clone();
    Ok(crawler)
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<Exit> {
    if let Some(Command::Harvest(args)) = args.command {
        return harvest(args, cx).await;
    }
    let linter = cx.linter(&args.rules)?;
    let sites = match &args.targets {
        Some(path) => read_targets(&files::read(path)?).context(path.display().to_string())?,
        None => read_targets(&serde_json::to_vec(&args.url)?).context("--url")?,
    };
    let census = Census::new(crawler(&args.crawl, cx)?).concurrency(args.concurrency.into());
    let census = census.shard(args.shard);
    let folder = choose_folder("census", args.out.as_deref(), args.resume)?;
    files::check_replaceable(&folder, gauge_report::Census::FILE_NAMES)?;
    let mut snapshot = match args.resume {
        true => Snapshot::resume(&folder, sites)?,
        false => Snapshot::create(&folder, sites)?,
    };
    let progress = Progress::new(&cx.console, "sites", false);
    let visits = census.run(&mut snapshot, &progress, cx.interrupt.wait());
    progress.finish(visits.await?);
    let (missing, publisher) = (Some(census.missing(&snapshot)), cx.publisher(&args.format));
    publisher.census(snapshot.path(), missing, &folder, linter)
}

async fn harvest(args: HarvestArgs, cx: &Context) -> Result<Exit> {
    files::check_unused(&args.out)?;
    let (console, gallery) = (&cx.console, parse_address(&args.gallery)?);
    console.secrets.extend(secrets::in_address(&gallery));
    let harvest = Harvest::new(crawler(&args.crawl, cx)?, gallery, args.item);
    let harvest = harvest
        .detail(args.detail)
        .next_page(args.next)
        .max_pages(args.max_pages);
    let progress = |Harvested { pages, sites, .. }: &Harvested| {
        console.note(&format!("pages {pages}, sites {}", sites.len()));
    };
    let found = harvest.run(progress, cx.interrupt.wait()).await?;
    let (sites, skipped, pages) = (found.sites.len(), found.skipped.len(), found.pages);
    if sites > 0 {
        files::check_unused(&args.out)?;
        files::write(&args.out, &gauge_report::pretty_json(&found.to_json()))?;
        let out = args.out.display();
        console.say(&format!(
            "Wrote {out}: sites {sites}, items skipped {skipped}, pages {pages}."
        ))?;
    }
    if let Some(page) = &found.unread {
        console.note(&format!("The gallery goes on at {page}"));
    }
    match found.stop {
        Some(Stop::Failed(failure)) => Err(gauge_sweep::Error::Stopped(failure).into()),
        Some(_) => Ok(Exit::NoAnswer),
        None if sites == 0 => bail!("no item led to a site; check --item and --detail"),
        None => Ok(Exit::Pass),
    }
}
