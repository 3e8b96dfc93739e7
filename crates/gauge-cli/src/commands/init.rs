//! `init`.

use std::path::PathBuf;

use anyhow::Result;
use gauge_judge::Author;
use gauge_sweep::clock::tomorrow;
use gauge_sweep::{Suite, files};

use crate::args::{AuthorArgs, JudgeArgs, PageArgs};
use crate::context::{Context, Exit};
use crate::progress::Progress;

const AUTHORED: &str =
    "A model wrote and labelled it: read it, then run it with another model as the judge.";
const MADE_UP: &str = "Its `exampleArgs` are made up: put real values where a tool needs them.\n\
    Its utterances only repeat the descriptions: rewrite them as your visitors talk, or draft them with --author MODEL.";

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
    author: AuthorArgs,
    #[command(flatten)]
    endpoint: JudgeArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    files::check_unused(&args.out)?;
    let console = &cx.console;
    let model = cx.author(&args.author, &args.endpoint, true)?;
    let page = cx.page(&args.page, None)?;
    let mut manifest = page.tools().await?;
    manifest.tools.retain(|tool| !tool.is_for_debugging());
    let (mut suite, failure, advice) = if let Some(model) = &model {
        let progress = Progress::new(console, "drafts", false);
        progress.start(manifest.tools.len() as u64 + 1);
        let author = Author::new(model, args.author.about.as_deref());
        let (suite, dropped, failure) = author.draft_suite(&manifest, || progress.advance(1)).await;
        drop(progress);
        if dropped > 0 {
            console.note(&format!("Dropped {dropped} utterances that were duplicates, gave away a tool's name or broke its schema."));
        }
        (suite, failure, AUTHORED)
    } else {
        (Suite::starter(&manifest, &tomorrow()), None, MADE_UP)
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
    let url = if has_token { " --url URL" } else { "" };
    console.say(&format!("{advice}\nNext:\n  {}{url}", next_command(args)?))?;
    Ok(Exit::Pass)
}

fn next_command(Args { page, out, .. }: &Args) -> Result<String> {
    let command = page.manifest.as_ref().map_or("smoke", |_| "run");
    let text = |path: Option<&PathBuf>| Some(path?.display().to_string());
    let mut options = vec![
        ("--suite", text(Some(out))),
        ("--serve", text(page.serve.as_ref())),
        ("--manifest", text(page.manifest.as_ref())),
        ("--storage-state", text(page.storage_state.as_ref())),
        ("--variant", page.variant.clone()),
    ];
    for (name, _) in page.header.iter().filter_map(|line| line.split_once(':')) {
        options.push(("--header", Some(format!("{name}: …"))));
    }
    let mut line = format!("webmcp-gauge {command}");
    for (flag, value) in options {
        if let Some(value) = value {
            line += &format!(" {flag} {}", shlex::try_quote(&value)?);
        }
    }
    Ok(line)
}
