//! The tab of a Playwright test, in which we call tools as the test has left it.

use gauge_cdp::PageOptions;
use gauge_taxonomy::page::{Capture, Manifest};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Call, Ending, Execution, Thrown, review};

use super::{BrowserSource, Page};
use crate::{Check, Error};

/// A tab that a test has open. Attach before the test loads its page, so that every registration is seen.
#[derive(Debug)]
pub struct LentTab {
    page: gauge_cdp::Page,
    browser: BrowserSource,
    target: String,
    options: PageOptions,
}

/// One call in a [`LentTab`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LentCall {
    /// Its evidence.
    pub execution: Execution,
    /// Its verdict.
    pub ending: Ending,
    /// The exception that explains its failure, with the user's file for its place.
    pub exception: Option<Thrown>,
}

impl LentTab {
    /// Attaches to the tab with this DevTools target id.
    ///
    /// # Errors
    /// When there is no such browser or tab.
    pub async fn attach(
        browser: BrowserSource,
        target: &str,
        options: PageOptions,
    ) -> Result<Self, Error> {
        let mut own = options.clone();
        own.instruments = true;
        own.locates_errors = true;
        Ok(Self {
            page: browser.connect().await?.borrow(target, &own).await?,
            browser,
            target: target.to_owned(),
            options,
        })
    }

    /// The tools that are on offer at this moment.
    ///
    /// # Errors
    /// When the browser has no WebMCP.
    pub async fn tools(&self) -> Result<Manifest, Error> {
        Ok(self.page.tools_now().await?)
    }

    /// Calls a tool once, and judges the call.
    ///
    /// # Errors
    /// When the call could not be made. A tool that fails gives a [`LentCall`].
    pub async fn call(&mut self, call: &ToolCall) -> Result<LentCall, Error> {
        self.page.read_schemas().await?;
        let tools = self.tools().await?;
        let execution = self.page.invoke(call, None).await?;
        let judged = Call::new(call, tools.tool(&call.tool), &execution);
        let ending = review::must_have_ended(judged.ending());
        let mut exception = judged.exception().cloned();
        if let Some(Thrown {
            place: Some(place),
            code: Some(code),
            ..
        }) = &mut exception
        {
            // The file is only a guess, as a test's mock may have served the script.
            let file = self.page()?.file_of(&place.url);
            if std::fs::read_to_string(&file).is_ok_and(|text| text.contains(code.trim())) {
                place.url = file;
            }
        }
        Ok(LentCall {
            execution,
            ending,
            exception,
        })
    }

    /// What lint needs, once the tools have stopped changing.
    ///
    /// # Errors
    /// When they never do, or the browser has no WebMCP.
    pub async fn capture(&mut self) -> Result<Capture, Error> {
        self.tools().await?;
        Ok(Capture::clone(self.page.settle(&[]).await?.capture()))
    }

    /// The page at the tab's present address.
    ///
    /// # Errors
    /// When the test has loaded no page.
    pub fn page(&self) -> Result<Page, Error> {
        let url = self.page.url();
        if gauge_cdp::origin_of(&url).is_none() {
            return Err(Error::invalid(format!(
                "the page is at {url}; call `page.goto()` first"
            )));
        }
        let page = Page::url(&url)?.browser(self.browser.clone());
        Ok(page.options(self.options.clone()).in_lent_tab(&self.target))
    }

    /// A check of the tools that are there now. It makes its calls in this tab, one at a time, and follows no link.
    ///
    /// # Errors
    /// As [`LentTab::page`] and [`LentTab::tools`].
    pub async fn check(&self) -> Result<Check, Error> {
        self.tools().await?;
        Ok(Check::new(self.page()?).max_pages(1).configure(|settings| {
            settings.concurrency = 1;
            settings.execute = gauge_taxonomy::run::Execute::All;
        }))
    }
}
