//! Follows the calls that another client makes in an open tab.

use std::time::{Duration, Instant};

use gauge_cdp::{ErrorKind, PageOptions, origin_of};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::Execution;

use super::BrowserSource;
use crate::Error;

const POLL: Duration = Duration::from_millis(250);

/// Listens to one tab of a running browser.
#[derive(Debug)]
pub struct Watcher {
    page: gauge_cdp::Page,
    home: Option<String>,
}

impl Watcher {
    /// Joins the tab that is open at `url`.
    ///
    /// # Errors
    /// When there is no such browser or tab.
    pub async fn join(
        browser: &BrowserSource,
        url: &str,
        options: &PageOptions,
    ) -> Result<Self, Error> {
        let mut options = options.clone();
        options.only_looks = true;
        let mut page = browser.connect().await?.join(url, &options).await?;
        page.listen().await?;
        Ok(Self {
            home: origin_of(&page.url()),
            page,
        })
    }

    /// The tab's address now.
    pub fn url(&self) -> String {
        self.page.url()
    }

    /// The next call, and what came of it; `None` once `deadline` has passed. `on_skipped` is told why a call is not given.
    ///
    /// # Errors
    /// When the tab or the browser is gone.
    pub async fn next_call(
        &mut self,
        deadline: Option<Instant>,
        on_skipped: impl Fn(&str),
    ) -> Result<Option<(ToolCall, Execution)>, Error> {
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            if let Some(call) = self.poll(&on_skipped).await? {
                return Ok(Some(call));
            }
        }
        Ok(None)
    }

    async fn poll(
        &mut self,
        on_skipped: impl Fn(&str),
    ) -> Result<Option<(ToolCall, Execution)>, Error> {
        let Some(observed) = self.page.next_call(POLL).await? else {
            return Ok(None);
        };
        if origin_of(&self.url()) != self.home {
            on_skipped("A call is not shown, as the tab is on another origin.");
            return Ok(None);
        }
        match self.page.follow(&observed, None).await {
            Err(error) if error.kind() == ErrorKind::Canceled => {
                on_skipped(&format!("{}: {error}", observed.call.tool));
                Ok(None)
            }
            followed => Ok(Some((observed.call, followed?))),
        }
    }

    /// Leaves the tab as it is.
    pub async fn close(self) {
        self.page.close().await;
    }
}
