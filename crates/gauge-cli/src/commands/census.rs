//! `census`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gauge_lint::Linter;
use gauge_sweep::{Census, CensusEvent, Crawler, Snapshot};
use gauge_taxonomy::{Lines, Shard, Visit};

use crate::args::{BrowserArgs, Format, FormatArgs, RuleArgs};
use crate::defaults::Config;
use crate::failure::{At, NO_ANSWER, Result};
use crate::progress::Progress;
use crate::{console, files, folder, publish, signals};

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
    /// Visit only the sites that --out, or else the newest census, lacks or found unreachable
    #[arg(long, help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    manners: CrawlArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Walk a paged gallery by CSS selectors into a list of targets
    #[command(
        after_help = "Example:\n  webmcp-gauge census harvest https://example.com/gallery --item a.project --next a.next"
    )]
    Harvest(super::harvest::Args),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Manners")]
pub(super) struct CrawlArgs {
    /// Milliseconds between two visits to one host
    #[arg(long, value_name = "MS", default_value_t = 2000)]
    delay: u32,
    /// Where a site's owner can reach you. It goes into the user agent
    #[arg(long, value_name = "URL")]
    contact: Option<String>,
    #[command(flatten)]
    browser: BrowserArgs,
}

impl CrawlArgs {
    pub(super) fn crawler(&self) -> Result<Crawler> {
        let mut crawler = Crawler::new(self.browser.source()?, self.browser.deadlines.options());
        crawler.delay = Duration::from_millis(self.delay.into());
        crawler.contact = self.contact.clone();
        Ok(crawler)
    }
}

pub(super) async fn run(args: Args, config: &Config) -> Result<u8> {
    if let Some(Command::Harvest(args)) = args.command {
        return super::harvest::run(args).await;
    }
    let linter = args.rules.linter(config)?;
    let sites = match &args.targets {
        Some(path) => gauge_sweep::read_targets(&files::bytes(path)?).at(path.display())?,
        None => gauge_sweep::read_targets(&serde_json::to_vec(&args.url)?).at("--url")?,
    };
    let census = Census::new(args.manners.crawler()?).concurrency(args.concurrency.into());
    let census = args.shard.into_iter().fold(census, Census::shard);
    let folder = folder::choose("census", args.out.as_deref(), args.resume)?;
    let mut snapshot = if args.resume {
        Snapshot::resume(&folder, sites)
    } else {
        Snapshot::create(&folder, sites)
    }?;
    let progress = Progress::new("sites");
    let observer = |event: CensusEvent| match event {
        CensusEvent::Planned(sites) => progress.start(sites),
        CensusEvent::Site(record) => {
            if record.visit == Visit::NotMeasured {
                progress.not_measured(
                    &record.site.url,
                    record.error.as_deref().unwrap_or_default(),
                );
            }
            progress.advance(1);
        }
        _ => {}
    };
    let stop = census
        .run(&mut snapshot, observer, signals::interrupt())
        .await?;
    drop(progress);
    crate::resolve::sweep::note_stop(stop.as_ref());
    let missing = Some(census.missing(&snapshot));
    summarise(snapshot.path(), missing, &folder, linter, args.format.get())
}

/// Streams the captures into the files that are made from them. A shard answers for its own part
/// alone, which only the crawl knows; without that count, the whole list is expected.
pub(super) fn summarise(
    snapshot: &Path,
    missing_from_part: Option<u64>,
    folder: &Path,
    linter: Linter,
    format: Format,
) -> Result<u8> {
    let (scorecards, public) = (folder.join("scorecards"), folder.join("publishable.json"));
    files::make_folder(&scorecards)?;
    let cannot_write = format!("cannot write {}", public.display());
    let mut publishable = BufWriter::new(std::fs::File::create(&public).at(&cannot_write)?);
    write!(
        publishable,
        r#"{{"schema": "webmcp-gauge/census-publishable/1", "sites": ["#
    )
    .at(&cannot_write)?;
    let (mut census, mut lines, mut separator) = (
        gauge_report::Census::new(linter),
        Lines::new(files::open(snapshot)?),
        "",
    );
    while let Some(record) = lines.next_site().at(snapshot.display())? {
        let Some(site) = census.add(&record) else {
            continue;
        };
        write!(publishable, "{separator}\n{}", site.publishable()).at(&cannot_write)?;
        separator = ",";
        if let Some(scorecard) = site.scorecard() {
            files::write(
                &scorecards.join(site.file_stem() + ".md"),
                &scorecard.markdown(),
            )?;
        }
    }
    writeln!(publishable, "\n]}}")
        .and_then(|()| publishable.flush())
        .at(&cannot_write)?;
    let is_complete = match (separator.is_empty(), missing_from_part) {
        (true, Some(0)) => {
            console::note("No site falls to this shard.");
            true
        }
        (true, _) => return Err("no site was measured".into()),
        (false, missing) => {
            publish::write_and_print(
                &census.summary(),
                &census.document(),
                Some(folder),
                "summary",
                format,
            )?;
            missing.unwrap_or(census.missing()) == 0
        }
    };
    Ok(if is_complete { 0 } else { NO_ANSWER })
}
