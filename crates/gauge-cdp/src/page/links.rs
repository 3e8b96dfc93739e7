//! Where a page leads, and going there.

use gauge_taxonomy::trial::values::ShownValue;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Page;

use crate::error::{Error, ErrorKind, Result};
use crate::hold::{Click, Stage};
use crate::options::origin_of;

const SCRIPT: &str = include_str!("scripts/links.js");

/// What following a link may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Follow {
    /// The user's suite names the link, so its page may write wherever a call may.
    AsVisitor,
    /// We chose the link, so its click only reads.
    ReadOnly,
    /// The same, for a client-side route that no server is to be asked for.
    WithinDocument,
}

/// What a page holds besides its tools.
#[derive(Debug, Clone, Default, Deserialize)]
#[non_exhaustive]
pub struct Surroundings {
    /// Its links.
    pub links: Vec<Link>,
    /// The labels of the buttons in its navigation.
    pub buttons: Vec<String>,
    /// Values that its tools may take.
    pub values: Vec<ShownValue>,
}

/// A way to another address.
#[derive(Debug, Clone, Default, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// The whole address. It has a fragment only where that is a route.
    pub url: String,
    /// What a visitor reads or hears, each name on a line.
    pub text: String,
    /// Whether its markup says that it does more than lead there.
    pub acts: bool,
}

impl Page {
    /// The value of `call`, which is a call of one of the functions of `script`.
    pub(super) async fn run_script<T: DeserializeOwned>(
        &self,
        script: &str,
        call: String,
    ) -> Result<T> {
        let value = self
            .evaluate(&format!("(() => {{ {script}; return {call} }})()"))
            .await?;
        serde_json::from_value(value).map_err(|error| {
            Error::new(ErrorKind::Unsettled, "the page cannot be read").caused_by(error)
        })
    }

    /// Its links and the values that it shows.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn surroundings(&self) -> Result<Surroundings> {
        self.run_script(SCRIPT, "surroundings()".to_owned()).await
    }

    /// Where the buttons with these labels lead. Their clicks send nothing, and the page is of no use afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn routes_of_buttons(&self, labels: &[String]) -> Result<Vec<Link>> {
        self.enter(Stage::Click(Click::Silent)).await?;
        self.run_script(SCRIPT, format!("routesOfButtons({})", json!(labels)))
            .await
    }

    /// True if the page's link to `url` only shows another route of this document, and asks no server for that address.
    /// The click sends nothing, and the page is of no use afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn is_client_side_route(&self, url: &str) -> Result<bool> {
        self.enter(Stage::Click(Click::Silent)).await?;
        let stays: bool = self
            .run_script(SCRIPT, format!("staysInDocument({})", json!(url)))
            .await?;
        let state = self.tab.state();
        let mut requests = state
            .network
            .exchanges
            .iter()
            .map(|exchange| &exchange.request);
        let address = super::state::place(&url.into());
        Ok(stays && !requests.any(|request| request.held_back && request.url == address))
    }

    /// Whether one of its own scripts names WebMCP.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn uses_webmcp(&self) -> Result<bool> {
        self.run_script(SCRIPT, "usesWebMcp()".to_owned()).await
    }

    /// The stage of a click that may GET from the origins of the page's own site that it has read from before.
    pub(super) fn reading_click(&self) -> Stage {
        let state = self.tab.state();
        let own = state
            .network
            .exchanges
            .iter()
            .filter(|exchange| !exchange.request.third_party);
        let urls = own
            .map(|exchange| &exchange.request.url)
            .chain([&state.url]);
        Stage::Click(Click::Reads(
            urls.filter_map(|url| origin_of(url)).collect(),
        ))
    }

    /// Sets out for an address as a visitor would, so that an app keeps its state. Settle the page afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn follow_link(&mut self, url: &str, follow: Follow) -> Result<()> {
        self.history
            .push(super::repeat::Action::Link(url.to_owned(), follow));
        if follow == Follow::AsVisitor {
            self.enter(Stage::Call).await?;
        } else {
            self.enter(self.reading_click()).await?;
        }
        let may_load = follow != Follow::WithinDocument;
        self.run_script(SCRIPT, format!("follow({}, {may_load})", json!(url)))
            .await
    }
}
