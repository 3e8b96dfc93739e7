//! `lint` and `manifest`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use gauge_lint::{Linter, Severity};
use gauge_report::{LintReport, Terminal};
use gauge_sweep::{Check, Page, Suite};
use gauge_taxonomy::page::Capture;

use crate::args::{CrawlArgs, PageArgs, RuleArgs};
use crate::context::{Context, Exit};
use crate::progress::Progress;
use crate::setup::read_manifest;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warning,
    Note,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Say what a rule means and why it holds, and stop
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    /// Exit 1 on a finding at this level or above
    #[arg(long, value_name = "LEVEL", value_enum, default_value = "error")]
    fail_on: Level,
    /// Output format
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// Also write lint.txt, lint.json and lint.sarif here
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Also lint each page that this suite names. Can be repeated
    #[arg(
        long,
        visible_alias = "fixture",
        value_name = "FILE",
        help_heading = "Page"
    )]
    suite: Vec<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    crawl: CrawlArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let console = &cx.console;
    if let Some(id) = &args.explain {
        let Some(rule) = Linter::rules().find(|rule| rule.id() == id) else {
            let ids = Vec::from_iter(Linter::rules().map(|rule| rule.id())).join("\n  ");
            bail!("there is no rule `{id}`; the rules are:\n  {ids}");
        };
        return console.print(&rule.to_string()).map(|()| Exit::Pass);
    }
    let linter = cx.linter(&args.rules)?;
    let (file, subject, captures);
    let report = if let Some(path) = &args.page.manifest {
        file = read_manifest(path, args.page.variant.as_deref())?;
        let report = LintReport::of_file(&linter, &file.0, &file.1);
        args.page
            .subject
            .as_deref()
            .into_iter()
            .fold(report, LintReport::named)
    } else {
        let is_there = |path: &&PathBuf| path.exists() || !args.page.names_a_page();
        let (suites, absent): (Vec<_>, Vec<_>) = args.suite.iter().partition(is_there);
        for path in absent {
            cx.note(&format!(
                "There is no {}, so its pages are not linted.",
                path.display()
            ));
        }
        let suite = cx.suites(&Vec::from_iter(suites.into_iter().cloned()))?;
        let page = match (&suite, args.page.names_a_page()) {
            (Some(suite), false) => cx.page(&args.page, Some(suite))?,
            _ => cx.running_page(&args.page).await?,
        };
        (subject, captures) = (
            page.subject()?,
            pages(&page, suite.as_ref(), &args.crawl, cx).await?,
        );
        LintReport::of_pages(
            &linter,
            &subject.url,
            &captures,
            args.page.file_finder(&page),
        )
        .named(&subject.name)
    };
    let report = report.in_repository(cx.repository());
    let json = report.json(&jiff::Timestamp::now().to_string());
    if let Some(folder) = &args.out {
        let text = report.text(&Terminal::default());
        cx.write_files(
            folder,
            &[
                ("lint.json", json.clone()),
                ("lint.txt", text),
                ("lint.sarif", report.sarif()),
            ],
        )?;
    }
    let format = if args.json { Format::Json } else { args.format };
    console.print(&match format {
        Format::Text => report.text(&console.terminal()),
        Format::Json => json,
        Format::Sarif => report.sarif(),
        Format::Github => report.github(),
    })?;
    if let Some(why) = report.no_answer().filter(|_| format != Format::Text) {
        console.error(why);
    }
    let fail_on = match args.fail_on {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Note,
    };
    Ok(report.exit_code(fail_on).into())
}

async fn pages(
    page: &Page,
    suite: Option<&Suite>,
    args: &CrawlArgs,
    cx: &Context,
) -> Result<Vec<Capture>> {
    let mut captures = Vec::new();
    if args.crawl {
        let check = Check::new(page.clone()).max_pages(args.max_pages);
        let site = check
            .walk(&Progress::new(&cx.console, "pages", false))
            .await?;
        for left_out in &site.left_out {
            cx.note(&left_out.to_string());
        }
        if let Some(failure) = site
            .left_out
            .iter()
            .find(|left_out| left_out.failure.is_some())
        {
            bail!("{} could not be linted: {}", failure.url, failure.why);
        }
        captures.extend(site.pages.into_iter().map(|page| page.capture));
    } else {
        captures.push(page.capture().await?);
    }
    captures.extend(
        page.captures_at(&suite.map(Suite::urls).unwrap_or_default())
            .await?,
    );
    Ok(captures)
}

pub(super) async fn manifest(args: &PageArgs, cx: &Context) -> Result<Exit> {
    let page = cx.running_page(args).await?;
    let tools = page.tools_to_store(args.file_finder(&page)).await?;
    let tools = cx.console.secrets.redacted(&tools)?;
    cx.console.print_as_is(&gauge_report::pretty_json(&tools))?;
    Ok(Exit::Pass)
}
