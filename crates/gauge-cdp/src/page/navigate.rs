//! Loads an address, and says why one did not load.

use std::time::{Duration, Instant};

use gauge_taxonomy::Hint;
use serde_json::json;

use super::Page;
use super::state::State;
use crate::error::{Error, ErrorKind, Result};

impl Page {
    /// Loads an address afresh in this page, even one that differs only in its fragment.
    ///
    /// # Errors
    /// As [`crate::Browser::open`].
    pub async fn go_to(&self, url: &str) -> Result<()> {
        self.navigate("about:blank").await?;
        self.navigate(url).await
    }

    /// Returns once the document is parsed.
    pub(super) async fn navigate(&self, url: &str) -> Result<()> {
        let timeout = self.tab.options.load_timeout;
        let deadline = Instant::now() + timeout;
        let too_slow = || {
            Error::new(
                ErrorKind::Page,
                format!("{url} did not load in {timeout:.0?}"),
            )
            .with_hint(Hint::RaiseLoadTimeout)
        };
        let (session, documents) = {
            let state = self.tab.state();
            (state.session.clone(), state.documents)
        };
        let started = tokio::time::timeout(
            timeout,
            self.tab
                .wire
                .call(&session, "Page.navigate", json!({ "url": url })),
        )
        .await;
        let started = started
            .map_err(|_| too_slow())?
            .map_err(|error| match error.kind() {
                ErrorKind::Refused => {
                    Error::new(ErrorKind::Page, format!("{url} did not load: {error}"))
                }
                _ => error,
            })?;
        if let Some(why) = started["errorText"].as_str().filter(|why| !why.is_empty()) {
            if why.contains("HTTP_RESPONSE_CODE") || why.contains("AUTH") {
                self.tab
                    .until(Instant::now() + Duration::from_secs(1), |state| {
                        state.status
                    })
                    .await?;
            }
            // The browser's error page may already be showing, and says less than `why` does.
            if self.tab.state().status >= Some(400) {
                self.check_status()?;
            }
            let host = url::Url::parse(url)
                .ok()
                .and_then(|url| url.host_str().map(str::to_owned));
            let hold = self.tab.hold.as_ref();
            let at_the_proxy = hold
                .zip(host)
                .and_then(|(hold, host)| hold.failure_of(&host));
            let why = at_the_proxy.as_deref().unwrap_or(why);
            let is_no_page = started["isDownload"] == true
                || [
                    "TOO_MANY_REDIRECTS",
                    "FILE_NOT_FOUND",
                    "ABORTED",
                    "UNSAFE_REDIRECT",
                ]
                .iter()
                .any(|name| why.contains(name));
            let (why, hint) = if started["isDownload"] == true {
                ("it is a download, not a page".to_owned(), None)
            } else if why.contains("TOO_MANY_REDIRECTS") {
                ("it redirects in a loop".to_owned(), None)
            } else if why.contains("ERR_CERT_") {
                (why.to_owned(), Some(Hint::TrustCertificate))
            } else {
                (
                    format!("{why}; check the address, and that its server runs"),
                    None,
                )
            };
            let mut error = Error::new(ErrorKind::Page, format!("{url} did not load: {why}"));
            error.why_no_page = is_no_page.then_some(why);
            return Err(error.with_hint(hint));
        }
        let is_parsed = |state: &mut State| {
            (state.documents > documents && (state.parsed.is_some() || state.status >= Some(400)))
                .then_some(())
        };
        self.tab
            .until(deadline, is_parsed)
            .await?
            .ok_or_else(too_slow)?;
        self.check_status()
    }

    pub(super) fn check_status(&self) -> Result<()> {
        let state = self.tab.state();
        let url = if state.url.is_empty() {
            &self.start_url
        } else {
            &state.url
        };
        let why = match state.status {
            Some(status @ (401 | 403)) => format!("{url} answered HTTP {status}"),
            Some(status @ 400..) => format!("{url} answered HTTP {status}; check the address"),
            _ if state.unreachable => format!("the page went on to {url}, which did not load"),
            _ => return Ok(()),
        };
        let hint = matches!(state.status, Some(401 | 403)).then_some(Hint::SignIn);
        let mut error = Error::new(ErrorKind::Page, why).with_hint(hint);
        error.status = state.status.filter(|status| *status >= 400);
        drop(state);
        Err(self.explained(error))
    }
}
