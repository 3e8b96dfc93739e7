//! A browser and a site for each test.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gauge_cdp::{Browser, Launch, Page, PageOptions, Settled};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Execution;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::site::Site;

/// A name for loopback that is not a secure context.
pub(crate) const INSECURE_HOST: &str = "insecure.test";
/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn launch() -> Launch {
    let mut launch = Launch::default();
    launch.program = std::env::var_os("WEBMCP_GAUGE_CHROME").map(Into::into);
    launch.timeout = 2 * PATIENCE;
    launch.arguments = vec![
        "--no-proxy-server".to_owned(),
        format!(
            "--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        ),
    ];
    launch
}

pub(crate) async fn browser() -> Browser {
    Browser::launch(&launch()).await.unwrap()
}

pub(crate) async fn browser_without_webmcp() -> Browser {
    let mut launch = launch();
    launch.webmcp = false;
    Browser::launch(&launch).await.unwrap()
}

pub(crate) struct Rig {
    pub(crate) browser: Browser,
    pub(crate) site: Site,
    pub(crate) options: PageOptions,
    settled: OnceCell<Settled>,
}

impl Rig {
    pub(crate) async fn new(home: &str) -> Self {
        Self::with(&[("", home)]).await
    }

    pub(crate) async fn with(pages: &[(&str, &str)]) -> Self {
        Self::in_browser(browser().await, pages).await
    }

    pub(crate) async fn in_browser(browser: Browser, pages: &[(&str, &str)]) -> Self {
        Self {
            browser,
            site: Site::new(pages).await,
            options: PageOptions::default(),
            settled: OnceCell::new(),
        }
    }

    pub(crate) async fn open(&self, path: &str) -> Page {
        self.browser
            .open(&self.site.url(path), &self.options)
            .await
            .unwrap()
    }

    pub(crate) async fn capture(&self, path: &str) -> Arc<Capture> {
        self.open(path)
            .await
            .settle(&[])
            .await
            .unwrap()
            .capture()
            .clone()
    }

    /// The home page in a new context, settled as a sweep settles it.
    pub(crate) async fn page(&self) -> Page {
        let mut page = self.open("").await;
        match self.settled.get() {
            Some(known) => drop(page.settle_like(known).await.unwrap()),
            None => drop(self.settled.set(page.settle(&[]).await.unwrap())),
        }
        page
    }

    pub(crate) async fn trial(&self, tool: &str) -> Execution {
        call(&mut self.page().await, tool).await
    }
}

pub(crate) async fn call(page: &mut Page, tool: &str) -> Execution {
    call_with(page, tool, json!({})).await
}

pub(crate) async fn call_with(page: &mut Page, tool: &str, arguments: Value) -> Execution {
    let execution = page.invoke(&ToolCall::new(tool, arguments), None).await;
    execution.unwrap_or_else(|error| panic!("{tool}: {error}"))
}

pub(crate) fn names(capture: &Capture) -> Vec<&str> {
    capture
        .manifest
        .tools
        .iter()
        .map(|tool| tool.name.as_str())
        .collect()
}

pub(crate) fn kinds(execution: &Execution) -> Vec<&str> {
    let mut kinds: Vec<_> = execution
        .changes
        .iter()
        .map(|change| change.kind.as_ref())
        .collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

pub(crate) async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(
            Instant::now() < deadline,
            "it never came to hold that {what}"
        );
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
