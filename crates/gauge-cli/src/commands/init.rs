//! `init`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use gauge_judge::Author;
use gauge_sweep::clock::tomorrow;
use gauge_sweep::{Check, Page, Suite, files};
use gauge_taxonomy::page::Manifest;

use crate::args::{AuthorArgs, CallArgs, CrawlArgs, JudgeArgs, PageArgs};
use crate::context::{Context, Exit};
use crate::progress::Progress;

const AUTHORED: &str =
    "A model wrote and labelled it: read it, then run it with another model as the judge.";
const NEEDED_AGAIN: &str =
    "serve start manifest variant storage-state header execute allow-host reset";
const MADE_UP: &str = "Its `exampleArgs` are made up: put real values where a tool needs them.";
const STARTER: &str = "Its utterances only repeat the descriptions: rewrite them as your visitors talk, or draft them with --author MODEL.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write: YAML, or JSON if it ends in .json
    #[arg(
        long,
        visible_alias = "suite",
        value_name = "FILE",
        default_value = "suite.yaml"
    )]
    out: PathBuf,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    crawl: CrawlArgs,
    #[command(flatten)]
    calls: CallArgs,
    #[command(flatten)]
    author: AuthorArgs,
    #[command(flatten)]
    endpoint: JudgeArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    files::check_unused(&args.out)?;
    let console = &cx.console;
    let model = cx.author(&args.author, &args.endpoint, true)?;
    let page = cx.running_page(&args.page).await?;
    let check = Check::new(page.clone().reset(cx.reset(&args.calls)?)).secrets(&console.secrets);
    let check = check.max_pages(if args.crawl.crawl {
        args.crawl.max_pages
    } else {
        1
    });
    let (mut suite, failure, advice) = if let Some(model) = &model {
        let (manifest, urls) = tools_to_describe(&page, &check, args, cx).await?;
        let progress = Progress::new(console, "drafts", false);
        progress.start(manifest.tools.len() as u64 + 1);
        let author = Author::new(model, args.author.about.as_deref());
        let (mut suite, dropped, failure) =
            author.draft_suite(&manifest, || progress.advance(1)).await;
        drop(progress);
        if dropped > 0 {
            console.note(&format!("Dropped {dropped} utterances that were duplicates, gave away a tool's name or broke its schema."));
        }
        for case in &mut suite.cases {
            case.url = case.tool().and_then(|tool| urls.get(tool)).cloned();
        }
        (suite, failure, AUTHORED.to_owned())
    } else if args.page.manifest.is_some() {
        (
            Suite::starter(&page.tools().await?, &tomorrow()),
            None,
            format!("{MADE_UP}\n{STARTER}"),
        )
    } else {
        let check = check.configure(|settings| args.calls.apply_to(settings));
        let (suite, results) = check
            .starter(&Progress::new(console, "tools", false))
            .await?;
        let lacking = results.iter().filter(|result| !result.record.passes());
        let lacking = Vec::from_iter(lacking.filter_map(|result| result.case.tool())).join(", ");
        let advice = match lacking.is_empty() {
            true => "Each tool was called, and works with its `exampleArgs`.".to_owned(),
            false => format!(
                "No call was seen to work for {lacking}: `webmcp-gauge check` says why. Put real values in `exampleArgs` where a tool needs them."
            ),
        };
        (suite, None, format!("{advice}\n{STARTER}"))
    };
    // A suite is committed, so it holds no address with a token in it.
    let url = page.subject()?.url;
    let has_token = console.secrets.redact(&url) != url;
    suite.url = (args.page.manifest.is_none() && !has_token).then_some(url);
    suite.name = args.page.subject.clone();
    if !suite.cases.is_empty() {
        files::write_suite(&args.out, &suite, &console.secrets)?;
        let (cases, tools, out) = (suite.cases.len(), suite.tools().len(), args.out.display());
        let plural = if tools == 1 { "" } else { "s" };
        console.say(&format!(
            "Wrote {out}: {cases} cases for {tools} tool{plural}."
        ))?;
    }
    if let Some(failure) = failure {
        return Err(anyhow::Error::new(failure).context("the draft is not complete"));
    }
    let start = format!(
        "{} --suite {}",
        if args.page.manifest.is_some() {
            "run"
        } else {
            "smoke"
        },
        shlex::try_quote(&args.out.display().to_string())?
    );
    let next = cx.settings.command_line(&start, |name| {
        NEEDED_AGAIN.split(' ').any(|needed| needed == name)
    });
    let url = if has_token { " --url URL" } else { "" };
    console.say(&format!("{advice}\nNext:\n  {next}{url}"))?;
    Ok(Exit::Pass)
}

/// With the page of each tool that is not on the first.
async fn tools_to_describe(
    page: &Page,
    check: &Check,
    args: &Args,
    cx: &Context,
) -> Result<(Manifest, HashMap<String, String>)> {
    let (mut manifest, urls) = match args.crawl.crawl {
        true => check
            .walk(&Progress::new(&cx.console, "pages", false))
            .await?
            .tools(),
        false => (page.tools().await?, HashMap::new()),
    };
    manifest.tools.retain(|tool| !tool.is_for_debugging());
    anyhow::ensure!(
        !manifest.tools.is_empty(),
        "no page has tools for agents; `lint --crawl` says why"
    );
    Ok((manifest, urls))
}
