//! A tab that a test has open, and lends to us for calls.
//!
//! It has no hold: a second client's `Fetch` gets a request before the test's mocks do, and would starve them.

use std::time::Duration;

use gauge_taxonomy::page::Manifest;
use serde_json::json;

use super::Page;
use super::tab::Tab;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::{Outgoing, Reply, Stage};
use crate::site::Site;
use crate::wire::Event;
use crate::{Browser, PageOptions};

/// How long a test has to submit a tool's form, or to answer its modal.
const TESTS_TURN: Duration = Duration::from_secs(5);

impl Browser {
    /// Attaches to the tab with this target id, to make calls in it as it stands. None of its writes is held.
    ///
    /// # Errors
    /// When there is no such tab.
    pub async fn borrow(&self, target: &str, options: &PageOptions) -> Result<Page> {
        let options = PageOptions {
            only_looks: true,
            ..options.clone()
        };
        let mut tab = Page::tab(self, "", &options).await?;
        tab.is_lent = true;
        Page::join_as(self, target, tab).await
    }
}

impl Page {
    /// True if it is a test's tab, whose state no other load has.
    pub fn is_lent(&self) -> bool {
        self.tab.is_lent
    }

    /// The tools that the browser has reported so far, with no wait.
    ///
    /// # Errors
    /// When the browser has no WebMCP.
    pub async fn tools_now(&self) -> Result<Manifest> {
        let tools = self.tab.state().manifest();
        if tools.tools.is_empty() && !(self.has_domain && self.browser.has_webmcp().await?) {
            let why = format!("the browser ({}) has no WebMCP", self.browser.stamp().build);
            return Err(Error::new(ErrorKind::NoWebmcp, why));
        }
        Ok(tools)
    }

    /// Reads what only the page shows of its tools, such as `outputSchema`.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn read_schemas(&self) -> Result<()> {
        self.complete_schemas().await
    }

    /// How long the user has to act on a call, where that is `usual` unless a test plays the user.
    pub(super) fn patience_with_user(&self, usual: Duration) -> Duration {
        if self.tab.is_lent && !self.tab.options.plays_user {
            TESTS_TURN
        } else {
            usual
        }
    }

    pub(super) async fn enter_lent_tab(&self, stage: Stage) -> Result<()> {
        if !matches!(stage, Stage::Call | Stage::Query) {
            let why = "nothing is clicked in a test's page; let the test go there first";
            return Err(Error::new(ErrorKind::Unsettled, why));
        }
        let session = {
            let mut state = self.tab.state();
            // The test may have gone to another site since the last call.
            state.network.site = Site::of(&state.url, &self.tab.options.allowed_hosts);
            match &mut state.stand_in {
                Some(policy) => policy.stage = stage,
                None => return Ok(()),
            }
            state.session.clone()
        };
        self.tab
            .wire
            .call(&session, "Fetch.enable", json!({}))
            .await
            .map(drop)
    }
}

impl Tab {
    /// Answers a write of an experiment. Every other request goes on to the test's mocks.
    pub(super) fn answer_in_lent_tab(&self, event: &Event) {
        let (id, request) = (&event.params["requestId"], Outgoing::of(&event.params));
        let send = |method, params| self.wire.send(&event.session, method, params);
        let reply = self
            .state()
            .stand_in
            .as_mut()
            .map(|policy| policy.reply_to(&request));
        match reply {
            Some(Reply::With(status, body)) => {
                send("Fetch.fulfillRequest", request.answered(id, status, &body))
            }
            _ if request.announced().is_some() => {
                send("Fetch.fulfillRequest", request.allowed_preflight(id))
            }
            _ => send("Fetch.continueRequest", json!({ "requestId": id })),
        }
    }
}
