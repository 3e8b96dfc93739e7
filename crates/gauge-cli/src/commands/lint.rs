//! `lint` and `manifest`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gauge_lint::{Linter, Severity};
use gauge_report::{LintFormat, LintReport, ManifestFile};
use gauge_sweep::{Page, Suite, files};
use gauge_taxonomy::page::Capture;

use crate::args::{CrawlArgs, PageArgs, RuleArgs, one_of};
use crate::context::{Context, Exit};
use crate::progress::Progress;
use crate::publish::repository;

const LEVELS: &[(&str, Severity)] = &[
    ("error", Severity::Error),
    ("warning", Severity::Warning),
    ("note", Severity::Note),
];
const FORMATS: &[(&str, LintFormat)] = &[
    ("text", LintFormat::Text),
    ("json", LintFormat::Json),
    ("sarif", LintFormat::Sarif),
    ("github", LintFormat::Github),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Say what a rule means and why it holds, and stop
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    /// Exit 1 on a finding at this level or above
    #[arg(long, value_name = "LEVEL", value_parser = one_of(LEVELS), default_value = "error")]
    fail_on: Severity,
    /// Output format
    #[arg(long, value_parser = one_of(FORMATS), default_value = "text", help_heading = "Output")]
    format: LintFormat,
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
        let Some(rule) = Linter::all_rules().find(|rule| rule.id() == id) else {
            let ids = Vec::from_iter(Linter::all_rules().map(|rule| rule.id())).join("\n  ");
            bail!("there is no rule `{id}`; the rules are:\n  {ids}");
        };
        return console.print(&rule.to_string()).map(|()| Exit::Pass);
    }
    let linter = cx.linter(&args.rules)?;
    let Some(path) = &args.page.manifest else {
        let (page, captures) = pages(args, cx).await?;
        let subject = page.subject()?;
        let report =
            LintReport::of_pages(&linter, &subject.url, &captures, |url| page.file_of(url));
        return publish(report.named(&subject.name), args, cx);
    };
    let (manifest, text) = files::read_manifest(path, args.page.variant.as_deref())?;
    let place = path.display().to_string();
    let file = ManifestFile::new(&place, text);
    let report = LintReport::of_file(&linter, &file, &manifest);
    let name = args.page.subject.as_ref().unwrap_or(&place);
    publish(report.named(name), args, cx)
}

fn publish(report: LintReport, args: &Args, cx: &Context) -> Result<Exit> {
    let (console, now) = (&cx.console, jiff::Timestamp::now().to_string());
    let report = report.in_repository(repository());
    if let Some(folder) = &args.out {
        files::write_all(folder, &report.files(&now), &console.secrets)?;
    }
    let format = match args.json {
        true => LintFormat::Json,
        false => args.format,
    };
    console.print(&report.show(format, &console.terminal(), &now))?;
    if format != LintFormat::Text {
        report.no_answer().inspect(|why| console.error(why));
    }
    Ok(report.exit_code(args.fail_on).into())
}

async fn pages(args: &Args, cx: &Context) -> Result<(Page, Vec<Capture>)> {
    let is_there = |path: &PathBuf| path.exists() || !args.page.names_a_page();
    let (suites, absent): (Vec<_>, Vec<_>) = args.suite.iter().cloned().partition(is_there);
    for path in absent.iter().map(|path| path.display()) {
        cx.note(&format!("There is no {path}, so its pages are not linted."));
    }
    let suite = cx.suites(&suites)?;
    let page = match (&suite, args.page.names_a_page()) {
        (Some(suite), false) => cx.page(&args.page, Some(suite))?,
        _ => cx.running_page(&args.page).await?,
    };
    let mut captures = if args.crawl.crawl {
        let check = args.crawl.apply_to(cx.walk(&page)?);
        let progress = Progress::new(&cx.console, "pages", false);
        let site = check.walk(&progress).await?;
        drop(progress);
        site.left_out.iter().for_each(|it| cx.note(&it.to_string()));
        Vec::from_iter(site.pages.into_iter().map(|page| page.capture))
    } else {
        vec![page.capture().await?]
    };
    let urls = suite.as_ref().map(Suite::urls).unwrap_or_default();
    captures.extend(page.captures_at(&urls).await?);
    Ok((page, captures))
}

pub(super) async fn manifest(args: &PageArgs, cx: &Context) -> Result<Exit> {
    let tools = cx.running_page(args).await?.tools_to_store().await?;
    let tools = cx.console.secrets.redacted(&tools)?;
    cx.console.print_as_is(&gauge_report::pretty_json(&tools))?;
    Ok(Exit::Pass)
}
