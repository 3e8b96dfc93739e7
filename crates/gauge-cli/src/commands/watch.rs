//! `watch`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use gauge_report::Format;
use gauge_sweep::agent::Person;
use gauge_sweep::page::{BrowserSource, Watcher};
use gauge_sweep::{Page, Sweep};
use gauge_taxonomy::run::Execute;

use crate::args::{DeadlineArgs, FormatArgs, GateArgs, PlanArgs, seconds};
use crate::console::Console;
use crate::context::{Context, Exit};
use crate::setup::Job;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page to listen to, which is open in the browser. Other tabs are ignored
    #[arg(long)]
    url: Option<String>,
    /// The page; short for --url
    #[arg(value_name = "URL", conflicts_with = "url")]
    page: Option<String>,
    /// The browser's debugging port [env: CDP_PORT]
    #[arg(long, value_name = "N", conflicts_with = "cdp_url")]
    port: Option<u16>,
    /// Or its ws:// or http:// address
    #[arg(long, value_name = "URL")]
    cdp_url: Option<String>,
    /// Stop after this many calls
    #[arg(long, value_name = "N", conflicts_with = "suite")]
    calls: Option<u64>,
    /// Stop after this many seconds
    #[arg(long, value_name = "S", value_parser = seconds, conflicts_with = "suite")]
    duration: Option<Duration>,
    /// Prompt you to type each utterance into your assistant, and record a run
    #[arg(long, visible_alias = "fixture", value_name = "FILE")]
    suite: Option<PathBuf>,
    /// The assistant's name in that run
    #[arg(long, value_name = "NAME", default_value = "assistant")]
    agent_name: String,
    #[command(flatten)]
    deadlines: DeadlineArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    gates: GateArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) async fn run(mut args: Args, cx: &Context) -> Result<Exit> {
    let browser = args.cdp_url.as_ref().map(|address| cx.attach(address));
    let browser = browser.or(args.port.map(BrowserSource::at_port));
    let browser =
        browser.context("watch attaches to a running browser; pass --port N or --cdp-url URL")?;
    let url = args
        .page
        .as_ref()
        .or(args.url.as_ref())
        .context("name the page to listen to with --url")?;
    let Some(suite) = cx.suites(args.suite.as_slice())? else {
        return show(&args, &browser, url, &cx.console).await;
    };
    let page = Page::url(url)?
        .browser(browser)
        .options(args.deadlines.options())
        .in_open_tab();
    let console = cx.console.clone();
    let person = Person::new(args.agent_name, move |text| console.note(text));
    let sweep = Sweep::new(page, suite).agent(person).execute(Execute::All);
    let sweep = sweep
        .secrets(&cx.console.secrets)
        .configure(|settings| args.gates.apply_to(settings));
    args.plan.sessions = args.plan.sessions.or((!args.plan.resume).then_some(1));
    cx.run_sweep(sweep, Job::Plain("watch"), &args.plan, &args.format)
        .await
}

async fn show(args: &Args, browser: &BrowserSource, url: &str, console: &Console) -> Result<Exit> {
    let mut watcher = Watcher::join(browser, url, &args.deadlines.options()).await?;
    console.note(&format!("Listening to {}. Ctrl-C stops.", watcher.url()));
    let deadline = args.duration.map(|duration| Instant::now() + duration);
    for _ in 0..args.calls.unwrap_or(u64::MAX) {
        let next = watcher.next_call(deadline, |why| console.note(why));
        let Some((call, execution)) = next.await? else {
            break;
        };
        let at = jiff::Timestamp::now();
        if let Format::Json = args.format.get() {
            let line = serde_json::json!({"at": at, "call": call, "execution": execution});
            console.print_as_is(&(console.secrets.to_json(&line) + "\n"))?;
        } else {
            let line = gauge_report::call_line(&call, &execution);
            console.say(&format!("{} {line}", at.strftime("%H:%M:%SZ")))?;
        }
    }
    watcher.close().await;
    Ok(Exit::Pass)
}
