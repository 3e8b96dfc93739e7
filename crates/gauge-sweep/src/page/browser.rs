//! The browser that a page is opened in.

use std::time::Duration;

use gauge_cdp::{Browser, Launch};

/// Where a browser comes from. Its `Debug` form shows no address, as one may hold a token.
#[derive(Clone)]
#[non_exhaustive]
pub enum BrowserSource {
    /// A new process.
    Launch(Launch),
    /// A running one, at this address.
    Attach(String),
}

impl std::fmt::Debug for BrowserSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Launch(launch) => f.debug_tuple("Launch").field(launch).finish(),
            Self::Attach(_) => f.debug_tuple("Attach").finish_non_exhaustive(),
        }
    }
}

impl Default for BrowserSource {
    fn default() -> Self {
        Self::Launch(Launch::default())
    }
}

impl BrowserSource {
    /// The browser whose DevTools listen on this local port.
    pub fn at_port(port: u16) -> Self {
        Self::Attach(format!("http://127.0.0.1:{port}"))
    }

    /// The token in a hosted browser's address.
    pub fn secrets(&self) -> Vec<String> {
        let Self::Attach(address) = self else {
            return Vec::new();
        };
        let tokens = |url: url::Url| {
            url.query()
                .into_iter()
                .chain(url.password())
                .map(str::to_owned)
                .collect()
        };
        url::Url::parse(address).map(tokens).unwrap_or_default()
    }

    /// Starts the browser, or attaches to it.
    ///
    /// # Errors
    /// When that fails.
    pub async fn connect(&self) -> Result<Browser, gauge_cdp::Error> {
        match self {
            Self::Launch(launch) => Browser::launch(launch).await,
            Self::Attach(address) => Browser::attach(address, Duration::from_secs(30)).await,
        }
    }
}
