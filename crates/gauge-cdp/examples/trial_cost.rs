//! Times a trial on the twin page against a bare DevTools loop, in turns, in one browser.
//!
//! Arguments: the number of rounds (40), then switches for the browser.

mod bare;

use std::path::Path;
use std::time::Instant;

use bare::{Bare, Result};
use gauge_cdp::{Browser, Launch, PageOptions, Server};
use gauge_taxonomy::suite::ToolCall;
use serde_json::json;

const TWIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/twin");
const TOOL: &str = "top_expenses";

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
    let mut bare = Bare::connect(&browser).await?;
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
        bare.trial(&url, known.capture().manifest.tools.len(), &call)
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
