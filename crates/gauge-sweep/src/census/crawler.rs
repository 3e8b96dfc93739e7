//! Opens other people's pages politely, in a browser that is replaced when it dies.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gauge_cdp::{Browser, ErrorKind, Page, PageOptions};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::Unmeasured;
use tokio::sync::{Mutex, RwLock};
use url::{Origin, Url};

use super::robots::{PRODUCT, Robots, Rules};
use crate::page::BrowserSource;

/// A browser's memory grows with every context that it has had.
const PAGES_OF_ONE_BROWSER: u32 = 200;

/// How a census or a harvest visits sites.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Crawler {
    /// The browser.
    pub browser: BrowserSource,
    /// Deadlines. Its sign-in is never sent, and its user agent is ours to set.
    pub options: PageOptions,
    /// From the end of one visit to a host to the start of the next.
    pub delay: Duration,
    /// Where a site's owner can reach whoever runs this. It is part of the user agent.
    pub contact: Option<String>,
}

impl Crawler {
    /// A crawler with a delay of two seconds.
    pub fn new(browser: BrowserSource, options: PageOptions) -> Self {
        Self {
            browser,
            options,
            delay: Duration::from_secs(2),
            contact: None,
        }
    }

    fn user_agent(&self) -> String {
        let contact = self.contact.as_ref().map(|contact| {
            format!(
                " (+{})",
                contact.replace(|c: char| !c.is_ascii_graphic(), "")
            )
        });
        format!(
            "{PRODUCT}/{}{}",
            env!("CARGO_PKG_VERSION"),
            contact.unwrap_or_default()
        )
    }
}

/// What is remembered of a host between visits.
#[derive(Default)]
pub(super) struct Manners {
    pub(super) not_before: Option<Instant>,
    rules: HashMap<Origin, Rules>,
}

impl Manners {
    async fn wait(&self) {
        if let Some(due) = self.not_before {
            tokio::time::sleep_until(due.into()).await;
        }
    }

    fn rest(&mut self, delay: Duration) {
        self.not_before = Instant::now().checked_add(delay);
    }
}

/// Why a visit gave nothing.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Miss {
    Disallowed(String),
    Unreachable(String),
    /// The browser failed under this page.
    Lost(String),
    /// No visit can work.
    Fatal(Unmeasured),
}

pub(super) struct Pages<'a> {
    crawler: &'a Crawler,
    options: PageOptions,
    robots: Robots,
    /// With the number of pages that it has opened.
    browser: Mutex<Option<(Browser, u32)>>,
    overlap: RwLock<()>,
}

impl<'a> Pages<'a> {
    pub(super) fn new(crawler: &'a Crawler) -> Self {
        let mut options = crawler.options.clone();
        (options.sign_in, options.user_agent_suffix) = (Arc::default(), Some(crawler.user_agent()));
        options.investigate = false;
        options.only_looks = true;
        let robots = Robots::new(crawler.user_agent(), options.load_timeout);
        Self {
            crawler,
            options,
            robots,
            browser: Mutex::new(None),
            overlap: RwLock::new(()),
        }
    }

    /// Has `read` look at the page, once `robots.txt` and the delay allow it.
    pub(super) async fn visit<T>(
        &self,
        address: &str,
        manners: &mut Manners,
        read: impl AsyncFn(&mut Page) -> Result<T, gauge_cdp::Error>,
    ) -> Result<T, Miss> {
        let url = web_address(address)
            .ok_or_else(|| Miss::Unreachable("it is not an http or https address".to_owned()))?;
        if !manners.rules.contains_key(&url.origin()) {
            manners.wait().await;
        }
        self.permit(&url, manners).await?;
        manners.wait().await;
        let mut seen = {
            let _with_others = self.overlap.read().await;
            self.attempt(address, &read).await
        };
        // One page may have taken the browser down for all. Alone, only that one fails again.
        if let Err(Miss::Lost(_)) = seen {
            tokio::time::sleep(self.crawler.delay).await;
            let _alone = self.overlap.write().await;
            seen = self.attempt(address, &read).await;
        }
        manners.rest(self.crawler.delay);
        let (seen, last_address) = seen?;
        // The browser follows redirects unasked, so all that is left is to keep nothing.
        if let Some(last) = web_address(&last_address) {
            let moved = |why| format!("it leads to {}, and {why}", abbreviate(&last_address, 200));
            self.permit(&last, manners)
                .await
                .map_err(|miss| match miss {
                    Miss::Disallowed(why) => Miss::Disallowed(moved(why)),
                    Miss::Unreachable(why) => Miss::Unreachable(moved(why)),
                    other => other,
                })?;
        }
        Ok(seen)
    }

    async fn permit(&self, url: &Url, manners: &mut Manners) -> Result<(), Miss> {
        if !manners.rules.contains_key(&url.origin()) {
            let rules = self.robots.fetch(url).await;
            // A failure is not kept: the host may be back for its next site.
            let rules = rules.inspect_err(|_| manners.rest(self.crawler.delay))?;
            manners.rules.insert(url.origin(), rules);
        }
        manners.rules[&url.origin()].permit(url)
    }

    /// Gives what was read, and the address at which the page ended up.
    async fn attempt<T>(
        &self,
        address: &str,
        read: &impl AsyncFn(&mut Page) -> Result<T, gauge_cdp::Error>,
    ) -> Result<(T, String), Miss> {
        let browser = self
            .browser()
            .await
            .map_err(|error| Miss::Fatal(error.into()))?;
        let seen = async {
            let mut page = browser.open(address, &self.options).await?;
            let seen = read(&mut page).await.map(|seen| (seen, page.url()));
            page.close().await;
            seen
        };
        seen.await.map_err(|error| match error.kind() {
            kind if kind == ErrorKind::Lost || !browser.is_alive() => {
                browser.close();
                Miss::Lost(error.to_string())
            }
            ErrorKind::NoWebmcp => Miss::Fatal(error.into()),
            ErrorKind::Page | ErrorKind::Unsettled | ErrorKind::Invalid => {
                Miss::Unreachable(error.to_string())
            }
            _ => Miss::Lost(error.to_string()),
        })
    }

    /// One that is replaced ends with the last page that is open in it.
    async fn browser(&self) -> Result<Browser, gauge_cdp::Error> {
        let mut current = self.browser.lock().await;
        let (browser, pages) = match current
            .take()
            .filter(|(browser, pages)| browser.is_alive() && *pages < PAGES_OF_ONE_BROWSER)
        {
            Some(kept) => kept,
            None => (self.crawler.browser.connect().await?, 0),
        };
        *current = Some((browser.clone(), pages + 1));
        Ok(browser)
    }
}

fn web_address(address: &str) -> Option<Url> {
    Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}
