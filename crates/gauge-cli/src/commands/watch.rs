//! `watch`.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use gauge_sweep::{Agent, BrowserSource, Chooser, Errand, LivePage};
use gauge_taxonomy::{Execute, Execution, Settings, Subject, ToolCall, abbreviate};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use tokio::sync::Mutex;
use url::Url;

use crate::args::{DeadlineArgs, Format, FormatArgs, GateArgs, PlanArgs, seconds};
use crate::console;
use crate::failure::Result;
use crate::resolve::page::{Page, Source};
use crate::resolve::sweep::Setup;
use crate::resolve::{self, browser};

const POLL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The page to listen to, which is open in the browser. No other tab is heard
    #[arg(long)]
    url: Option<String>,
    /// The page, as with --url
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

pub(super) async fn run(mut args: Args) -> Result<u8> {
    let source = args
        .cdp_url
        .as_deref()
        .map(browser::attached)
        .or(args.port.map(browser::at_port));
    let source =
        source.ok_or("watch attaches to a running browser; pass --port N or --cdp-url URL")?;
    let url = args
        .page
        .clone()
        .or(args.url.clone())
        .ok_or("name the page to listen to with --url")?;
    match args.suite.take() {
        Some(suite) => record(args, source, &url, &suite).await,
        None => show(&args, &source, &url).await,
    }
}

async fn show(args: &Args, source: &BrowserSource, url: &str) -> Result<u8> {
    let browser = source.connect().await?;
    let mut page = browser.join(url, &args.deadlines.options()).await?;
    page.listen().await?;
    console::note(&format!("Listening to {}. Ctrl-C stops.", page.url()));
    let origin =
        |address: String| Url::parse(&address).map(|url| url.origin().ascii_serialization());
    let home = origin(page.url());
    let (started, mut calls) = (std::time::Instant::now(), 0);
    while args.calls.is_none_or(|wanted| calls < wanted)
        && args.duration.is_none_or(|limit| started.elapsed() < limit)
    {
        let Some(heard) = page.next_call(POLL).await? else {
            continue;
        };
        if origin(page.url()) != home {
            console::note("A call is not shown, as the tab is on another origin.");
            continue;
        }
        let at = jiff::Timestamp::now();
        let execution = match page.follow(&heard, None).await {
            Err(error) if error.kind() == gauge_cdp::ErrorKind::Canceled => {
                console::note(&format!("{}: {error}", heard.call.tool));
                continue;
            }
            followed => followed?,
        };
        console::print(&match args.format.get() {
            Format::Json => {
                console::secrets()
                    .to_json(&json!({"at": at, "call": heard.call, "execution": execution}))
                    + "\n"
            }
            _ => {
                console::shown(&format!(
                    "{} {}",
                    at.strftime("%H:%M:%SZ"),
                    describe(&heard.call, &execution)
                )) + "\n"
            }
        })?;
        calls += 1;
    }
    page.close().await;
    Ok(0)
}

fn describe(call: &ToolCall, execution: &Execution) -> String {
    let result = match (&execution.error, &execution.output) {
        (Some(error), _) => format!("failed: {error}"),
        (None, Some(output)) => output.to_string(),
        (None, None) => "nothing".to_owned(),
    };
    let line = format!(
        "{}({}) → {} in {:.0} ms",
        call.tool,
        abbreviate(&call.arguments.to_string(), 400),
        abbreviate(&result, 400),
        execution.elapsed_ms
    );
    line.replace('\n', " ")
}

async fn record(mut args: Args, source: BrowserSource, url: &str, suite: &Path) -> Result<u8> {
    let suite = resolve::suite::read(suite)?;
    let mut subject = Subject::default();
    subject.url = resolve::page::address(url)?.into();
    subject.name = suite.name.clone().unwrap_or_else(|| subject.url.clone());
    let mut live = LivePage::new(source, &subject.url, args.deadlines.options());
    live.in_open_tab = true;
    let person = Person {
        assistant: args.agent_name,
        input: Mutex::new(BufReader::new(tokio::io::stdin()).lines()),
    };
    let mut settings = Settings::default();
    settings.execute = Execute::All;
    args.gates.apply_to(&mut settings);
    let mut setup = Setup::new(
        Page {
            subject,
            // It is the person's own browser.
            is_signed_in: true,
            source: Source::Live(Box::new(live), None),
        },
        suite,
        Chooser::Agent(Arc::new(person)),
        settings,
    );
    setup.asks_a_person = true;
    args.plan.sessions = args.plan.sessions.or((!args.plan.resume).then_some(1));
    super::sweep::run(setup, None, "watch", &args.plan, args.format.get()).await
}

/// Someone at the keyboard, who passes each utterance on to an assistant.
struct Person {
    assistant: String,
    input: Mutex<Lines<BufReader<Stdin>>>,
}

impl Agent for Person {
    fn name(&self) -> String {
        self.assistant.clone()
    }

    /// An Enter that came after the next prompt would end that trial.
    fn farewell(&self) -> Duration {
        Duration::MAX
    }

    fn act(
        &self,
        errand: Errand,
    ) -> Pin<Box<dyn Future<Output = std::result::Result<String, String>> + Send + '_>> {
        Box::pin(async move {
            console::note(&format!(
                "\nType this into a new conversation with your assistant:\n\n    {}\n\nPress Enter when it has finished, or type s and Enter to skip.",
                errand.utterance
            ));
            match self.input.lock().await.next_line().await {
                Ok(Some(answer)) if answer.trim().eq_ignore_ascii_case("s") => {
                    Err("it was skipped".to_owned())
                }
                Ok(Some(_)) => Ok(String::new()),
                _ => Err("the input ended".to_owned()),
            }
        })
    }
}
