//! `init`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use gauge_judge::Author;
use gauge_report::counted;
use gauge_sweep::files;
use gauge_taxonomy::Hint;

use crate::args::{AuthorArgs, CallArgs, CrawlArgs, JudgeArgs, PageArgs};
use crate::context::{Context, Exit};
use crate::hints::with_flags;

use crate::settings::is_among;

const AUTHORED: &str =
    "A model wrote and labelled it: read it, then run it with another model as the judge.";
const NEEDED_AGAIN: &str =
    "serve start reuse-server manifest variant storage-state header execute allow-host reads reset";
const MADE_UP: &str = "Its `exampleArgs` are made up: put real values where a tool needs them.";
const PROVEN: &str = "Each tool was called, and works with its `exampleArgs`.";
const UNPROVEN: &str =
    "`webmcp-gauge check` says why. Put real values in `exampleArgs` where a tool needs them.";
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
    let (console, out) = (&cx.console, args.out.display().to_string());
    let model = cx.author(&args.author, &args.endpoint, true)?;
    let (check, page) = cx.check(&args.page, &args.calls).await?;
    let check = args.crawl.apply_to(check);
    let progress = cx.check_observer(&page, "drafts");
    let draft = match &model {
        Some(model) => {
            let author = Author::new(model, args.author.about.as_deref());
            check
                .authored(&author, &progress, cx.interrupt.wait())
                .await?
        }
        None => check.starter(&progress).await?,
    };
    drop(progress);
    let (suite, dropped) = (&draft.suite, draft.dropped);
    if dropped > 0 {
        console.note(&format!("Dropped {dropped} utterances that were duplicates, gave away a tool's name, broke its schema or had a goal that is not in the page's data."));
    }
    if !suite.cases.is_empty() {
        files::write_suite(&args.out, suite, &console.secrets)?;
        let (cases, tools) = (suite.cases.len(), counted(suite.tools().len(), "tool"));
        let tasks = match suite.cases.iter().filter(|case| case.is_task()).count() {
            0 => String::new(),
            tasks => format!(", with {}", counted(tasks, "task")),
        };
        console.say(&format!("Wrote {out}: {cases} cases for {tools}{tasks}."))?;
    }
    if let Some(failure) = draft.failure {
        return Err(failure).context("the draft is not complete");
    }
    let advice = match draft.unproven.map(|tools| tools.join(", ")) {
        _ if model.is_some() => AUTHORED.to_owned(),
        None => format!("{MADE_UP}\n{STARTER}"),
        Some(tools) if tools.is_empty() => format!("{PROVEN}\n{STARTER}"),
        Some(tools) => format!("No call was seen to work for {tools}: {UNPROVEN}\n{STARTER}"),
    };
    if !draft.held_back.is_empty() {
        let (tools, fix) = (draft.held_back.join(", "), with_flags(Hint::AllowWrites));
        console.say(&format!(
            "Held back the writes of {tools}; {fix}. `smoke` and `run` will make them."
        ))?;
    }
    if !draft.left_behind.is_empty() {
        console.say(&format!(
            "Left on the server: the writes of {}.",
            draft.left_behind.join(", ")
        ))?;
    }
    let (command, url) = match (&args.page.manifest, &suite.url) {
        (Some(_), _) => ("run", ""),
        (None, Some(_)) => ("smoke", ""),
        (None, None) => ("smoke", " --url URL"),
    };
    let start = format!("{command} --suite {}", shlex::try_quote(&out)?);
    let next = cx.command_line(&start, |name| is_among(name, NEEDED_AGAIN));
    console.say(&format!("{advice}\nNext:\n  {next}{url}"))?;
    Ok(Exit::Pass)
}
