//! Where a page leads, and going there.

use gauge_taxonomy::site::ShownValue;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Page;
use super::intercept::Hold;
use crate::error::{Error, ErrorKind, Result};

const SCRIPT: &str = include_str!("scripts/links.js");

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
    async fn run_script<T: DeserializeOwned>(&self, call: String) -> Result<T> {
        let value = self
            .evaluate(&format!("(() => {{ {SCRIPT}; return {call} }})()"))
            .await?;
        serde_json::from_value(value).map_err(|error| {
            Error::new(ErrorKind::Unsettled, "the page's links cannot be read").caused_by(error)
        })
    }

    /// Its links and the values that it shows.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn surroundings(&self) -> Result<Surroundings> {
        self.run_script("surroundings()".to_owned()).await
    }

    /// Where the buttons with these labels lead. They are clicked with every request held back, and the page is of no use afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn routes_of_buttons(&self, labels: &[String]) -> Result<Vec<Link>> {
        self.tab.hold(Hold::All).await?;
        let session = self.tab.state().session.clone();
        let block =
            self.tab
                .wire
                .call(&session, "Network.setBlockedURLs", json!({ "urls": ["*"] }));
        block.await?;
        self.run_script(format!("routesOfButtons({})", json!(labels)))
            .await
    }

    /// Whether one of its own scripts names WebMCP.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn uses_webmcp(&self) -> Result<bool> {
        self.run_script("usesWebMcp()".to_owned()).await
    }

    /// Sets out for an address as a visitor would, so that an app keeps its state. Settle the page afterwards.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn follow_link(&self, url: &str) -> Result<()> {
        self.run_script(format!("follow({})", json!(url))).await
    }
}
