//! `doctor`.

use anyhow::Result;
use gauge_report::Checkup;
use gauge_sweep::doctor::{check_browser, check_judge};

use crate::args::{BrowserArgs, FormatArgs, JudgeArgs};
use crate::context::{Context, Exit};
use crate::hints::{explain, with_flags};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    browser: BrowserArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let (browser, judge) = (cx.browser(&args.browser)?, &args.judge);
    let mut checks = check_browser(&browser, &args.browser.deadlines.options(), with_flags).await;
    for name in judge.model_names() {
        checks.extend(match judge.choice(name)?.judge(&|name| cx.variable(name)) {
            Ok(endpoint) => check_judge(Ok(&cx.judge(endpoint, judge)?), with_flags).await,
            Err(missing) => check_judge(Err(explain(&missing.into())), with_flags).await,
        });
    }
    let mut notes = Vec::new();
    if judge.model_names().next().is_none() {
        match judge.model.files().missing_bytes() {
            0 => checks.extend(check_judge(Ok(&*cx.embedded(&judge.model).await?), with_flags).await),
            _ => notes.push("No judge was checked: none is set, and the embedded one is not fetched yet. `webmcp-gauge model` fetches it.".to_owned()),
        }
    }
    if judge.judge.is_empty() {
        notes.extend(cx.ollama_hint().await);
    }
    cx.publisher(&args.format)
        .result(&Checkup::new(checks, notes), None)
}
