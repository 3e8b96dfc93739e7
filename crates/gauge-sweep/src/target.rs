//! The seam between a sweep and whatever offers the tools.

use std::sync::Arc;

use futures_util::future::{BoxFuture, ready};
use gauge_taxonomy::page::{Capture, Manifest};
use gauge_taxonomy::run::Settings;
use gauge_taxonomy::suite::{Case, Effect, ExpectedCall, ToolCall};
use gauge_taxonomy::trial::{BrowserStamp, Execution, Load, Status, Unmeasured};
use serde_json::Value;

/// Tools with no page behind them. A call's output is its mock.
pub(crate) fn of_manifest(manifest: Manifest) -> Box<dyn Target> {
    Box::new(Listing(Arc::new(Capture::of(manifest))))
}

/// What trials are made on: a page in a browser, or a manifest alone.
pub(crate) trait Target: Send + Sync {
    /// `cases` are those of the session, whose tools a page is given time to register.
    fn begin_session<'a>(
        &'a self,
        _cases: &'a [&'a Case],
        _settings: &'a Settings,
    ) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(ready(Ok(())))
    }

    fn end_session(&self) {}

    fn has_a_page(&self) -> bool {
        false
    }

    /// Whether the server's state is restored before each trial, so that trials must take turns.
    fn resets(&self) -> bool {
        false
    }

    fn reset(&self) -> BoxFuture<'_, Result<(), Unmeasured>> {
        Box::pin(ready(Ok(())))
    }

    /// What the case's page is known to offer. It resolves once any load of that page has settled.
    fn known<'a>(&'a self, case: &'a Case) -> BoxFuture<'a, Arc<Capture>>;

    /// A fresh, settled page.
    fn open<'a>(&'a self, case: &'a Case) -> BoxFuture<'a, Result<Box<dyn Handle>, Unmeasured>>;
}

pub(crate) trait Handle: Send + Sync {
    fn capture(&self) -> &Arc<Capture>;

    /// `None` when there is no page, and so nothing that a call could harm.
    fn browser(&self) -> Option<&BrowserStamp> {
        None
    }

    /// The requests and errors since the page was opened.
    fn load(&self) -> Load {
        Load::default()
    }

    /// Whether an address is on this machine.
    fn is_local(&self, _address: &str) -> bool {
        true
    }

    /// Waits for the server to finish what a call that timed out asked of it.
    fn drain(&self) -> BoxFuture<'_, ()> {
        Box::pin(ready(()))
    }

    fn invoke<'a>(
        &'a mut self,
        call: &'a ToolCall,
        effect: Option<&'a Effect>,
        mock: Value,
    ) -> BoxFuture<'a, Result<Execution, Unmeasured>>;

    /// Runs a call with all its writes held back. `None` where there is no page.
    fn invoke_as_detour<'a>(
        &'a mut self,
        _call: &'a ToolCall,
    ) -> BoxFuture<'a, Result<Option<Execution>, Unmeasured>> {
        Box::pin(ready(Ok(None)))
    }

    /// Brings [`Handle::capture`] up to date after a call.
    fn settle_again<'a>(
        &'a mut self,
        _wanted: &'a [String],
    ) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(ready(Ok(())))
    }

    /// Sets out for a `url` of the suite, as a visitor would.
    fn follow<'a>(&'a mut self, _url: &'a str) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(ready(Ok(())))
    }

    /// Opens a view that a call's `open` names.
    fn open_view<'a>(&'a mut self, _selector: &'a str) -> BoxFuture<'a, Result<(), Unmeasured>> {
        Box::pin(ready(Ok(())))
    }

    fn page(&mut self) -> Option<&mut gauge_cdp::Page> {
        None
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}

impl dyn Handle + '_ {
    /// Goes to the page that `call` names, and opens its views.
    pub(crate) async fn go_to_place_of(&mut self, call: &ExpectedCall) -> Result<(), Unmeasured> {
        if let Some(url) = &call.url {
            self.settle_again(&[]).await?;
            self.follow(url).await?;
        }
        for selector in &call.open {
            self.settle_again(&[]).await?;
            self.open_view(selector).await?;
        }
        Ok(())
    }
}

#[derive(Clone)]
struct Listing(Arc<Capture>);

impl Target for Listing {
    fn known<'a>(&'a self, _case: &'a Case) -> BoxFuture<'a, Arc<Capture>> {
        Box::pin(ready(self.0.clone()))
    }

    fn open<'a>(&'a self, _case: &'a Case) -> BoxFuture<'a, Result<Box<dyn Handle>, Unmeasured>> {
        Box::pin(ready(Ok(Box::new(self.clone()) as _)))
    }
}

impl Handle for Listing {
    fn capture(&self) -> &Arc<Capture> {
        &self.0
    }

    fn invoke<'a>(
        &'a mut self,
        _call: &'a ToolCall,
        _effect: Option<&'a Effect>,
        mock: Value,
    ) -> BoxFuture<'a, Result<Execution, Unmeasured>> {
        let mut execution = Execution::new(Status::Mocked);
        execution.output = Some(mock);
        Box::pin(ready(Ok(execution)))
    }
}
