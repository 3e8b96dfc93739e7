//! One page in a real browser, as a trial handles it.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use gauge_cdp::{Follow, Page, is_local};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{BrowserStamp, Cause, Execution, Load, Unmeasured};
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use crate::chrome::locked;
use crate::target::Handle;
use crate::{Secrets, secrets};

pub(crate) struct OpenPage {
    pub(crate) page: Page,
    pub(crate) capture: Arc<Capture>,
    /// The run's page, which a suite's addresses are relative to.
    pub(crate) home: String,
    pub(crate) left_at: Arc<Mutex<Option<String>>>,
    pub(crate) follow: Follow,
    pub(crate) secrets: Secrets,
    pub(crate) is_signed_in: bool,
    pub(crate) _slot: Option<OwnedSemaphorePermit>,
}

impl OpenPage {
    /// How many of its requests were held back. A view may wait for one that our click was not allowed to send.
    pub(crate) fn held_requests(&self) -> usize {
        let requests = self.page.load().activity.requests;
        requests
            .iter()
            .filter(|request| request.held_back && !request.is_in_passing())
            .count()
    }
}

impl Handle for OpenPage {
    fn capture(&self) -> &Arc<Capture> {
        &self.capture
    }

    fn browser(&self) -> Option<&BrowserStamp> {
        Some(self.page.browser().stamp())
    }

    fn load(&self) -> Load {
        self.page.load()
    }

    fn is_local(&self, address: &str) -> bool {
        is_local(address)
    }

    fn drain(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.page.drain())
    }

    fn invoke<'a>(
        &'a mut self,
        call: &'a ToolCall,
        effect: Option<&'a Effect>,
        _mock: Value,
    ) -> BoxFuture<'a, Result<Execution, Unmeasured>> {
        Box::pin(async move { Ok(self.page.invoke(call, effect).await?) })
    }

    fn invoke_as_detour<'a>(
        &'a mut self,
        call: &'a ToolCall,
    ) -> BoxFuture<'a, Result<Option<Execution>, Unmeasured>> {
        Box::pin(async move { Ok(Some(self.page.invoke_as_detour(call).await?)) })
    }

    fn settle_again<'a>(
        &'a mut self,
        wanted: &'a [String],
    ) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(async move {
            self.capture = self.page.settle_again(wanted).await?;
            Ok(())
        })
    }

    fn follow<'a>(&'a mut self, url: &'a str) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(async move {
            let whole = url::Url::parse(&self.home).and_then(|home| home.join(url));
            let wrong = |why| {
                Unmeasured::new(
                    Cause::BadCase,
                    format!("a call's `url` is no address: {why}"),
                )
            };
            Ok(self
                .page
                .follow_link(whole.map_err(wrong)?.as_str(), self.follow)
                .await?)
        })
    }

    fn open_view<'a>(&'a mut self, selector: &'a str) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(async move { Ok(self.page.open_view(selector).await?) })
    }

    fn page(&mut self) -> Option<&mut Page> {
        Some(&mut self.page)
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            *locked(&self.left_at) = Some(self.page.url());
            let handled = self.page.handled_values().await;
            self.secrets
                .extend(secrets::in_handled(&handled, self.is_signed_in));
            let Self { page, _slot, .. } = *self;
            page.close().await;
        })
    }
}
