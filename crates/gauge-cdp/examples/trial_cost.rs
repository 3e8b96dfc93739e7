//! Times a trial on the twin page against a bare DevTools loop, in turns, in one browser.
//!
//! Arguments: the number of rounds (40), then switches for the browser.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use chromiumoxide::conn::Connection;
use chromiumoxide::types::{CdpJsonEventMessage, Message};
use futures_util::StreamExt;
use gauge_cdp::{Browser, Launch, PageOptions, Server};
use gauge_taxonomy::ToolCall;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TWIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/twin");
const TOOL: &str = "top_expenses";

struct Bare {
    connection: Connection<CdpJsonEventMessage>,
    events: Vec<String>,
}

impl Bare {
    async fn next(&mut self) -> Result<Option<chromiumoxide::types::Response>> {
        match self.connection.next().await.ok_or("the browser closed")?? {
            Message::Response(response) => return Ok(Some(response)),
            Message::Event(event) => self.events.push(event.method.into()),
        }
        Ok(None)
    }

    async fn call(
        &mut self,
        session: Option<&str>,
        method: &'static str,
        params: Value,
    ) -> Result<Value> {
        let id = self.connection.submit_command(
            method.into(),
            session.map(|id| id.to_owned().into()),
            params,
        )?;
        loop {
            if let Some(response) = self.next().await?.filter(|response| response.id == id) {
                return Ok(response.result.ok_or(method)?);
            }
        }
    }

    async fn wait(&mut self, event: &str, times: usize) -> Result<()> {
        while self.events.iter().filter(|seen| *seen == event).count() < times {
            self.next().await?;
        }
        Ok(())
    }

    async fn trial(&mut self, url: &str, tools: usize) -> Result<()> {
        self.events.clear();
        let context = self
            .call(None, "Target.createBrowserContext", json!({}))
            .await?;
        let place =
            json!({ "url": "about:blank", "browserContextId": context["browserContextId"] });
        let frame = self.call(None, "Target.createTarget", place).await?["targetId"].take();
        let attached = self
            .call(
                None,
                "Target.attachToTarget",
                json!({ "targetId": frame, "flatten": true }),
            )
            .await?;
        let session = attached["sessionId"].as_str();
        self.call(session, "WebMCP.enable", json!({})).await?;
        self.call(session, "Page.navigate", json!({ "url": url }))
            .await?;
        self.wait("WebMCP.toolsAdded", tools).await?;
        self.call(
            session,
            "WebMCP.invokeTool",
            json!({ "frameId": frame, "toolName": TOOL, "input": {} }),
        )
        .await?;
        self.wait("WebMCP.toolResponded", 1).await?;
        self.call(None, "Target.disposeBrowserContext", context)
            .await
            .map(drop)
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let rounds = arguments
        .next()
        .map_or(Ok(40), |rounds| rounds.parse::<usize>())?
        .max(1);
    let mut launch = Launch::default();
    launch.program = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    launch.arguments = arguments.collect();
    let (browser, server) = (
        Browser::launch(&launch).await?,
        Server::folder(Path::new(TWIN)).await?,
    );
    let mut bare = Bare {
        connection: Connection::connect(browser.websocket_url()).await?,
        events: Vec::new(),
    };
    let (url, call) = (server.url("index.html"), ToolCall::new(TOOL, json!({})));
    let mut options = PageOptions::default();
    let known = browser.open(&url, &options).await?.settle(&[]).await?;
    options.diagnose = false;

    let mut times = [
        "floor",
        "trial",
        "  open",
        "  settle_like",
        "  invoke",
        "  close",
    ]
    .map(|name| (name, Vec::new()));
    for _ in 0..rounds {
        let start = Instant::now();
        bare.trial(&url, known.capture().manifest.tools.len())
            .await?;
        let begun = Instant::now();
        let mut page = browser.open(&url, &options).await?;
        let opened = Instant::now();
        page.settle_like(&known).await?;
        let settled = Instant::now();
        let execution = page.invoke(&call, None).await?;
        let invoked = Instant::now();
        page.close().await;
        let spans = [
            begun - start,
            begun.elapsed(),
            opened - begun,
            settled - opened,
            invoked - settled,
            invoked.elapsed(),
        ];
        assert!(
            execution.failure().is_none() && !execution.changes.is_empty(),
            "{execution:?}"
        );
        times
            .iter_mut()
            .zip(spans)
            .for_each(|((_, all), span)| all.push(span));
    }
    println!(
        "{}, {rounds} rounds: median (quartiles)",
        browser.stamp().build
    );
    for (name, mut all) in times {
        all.sort();
        let [low, median, high] = [1, 2, 3].map(|quarter| all[quarter * rounds / 4].as_millis());
        println!("{name:14}{median:4} ms ({low} to {high})");
    }
    Ok(())
}
