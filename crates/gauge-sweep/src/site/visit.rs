//! Looks at one page: its tools, its links and the values that it shows.

use gauge_cdp::{ErrorKind, Page, Surroundings};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::site::{Harm, PageView};
use gauge_taxonomy::trial::{Cause, Load, Request, RequestKind, TrialRecord, Unmeasured};

use super::frontier::Stop;
use crate::chrome::{Chrome, OpenPage};
use crate::target::Handle;

pub(crate) struct Visit {
    pub(super) capture: Capture,
    pub(super) surroundings: Surroundings,
    pub(super) load: Load,
    /// The page that it was reached through, where the server does not know its route.
    pub(super) through: Option<String>,
    /// Known only where something failed as it loaded.
    uses_webmcp: bool,
}

/// Why a page was not seen.
pub(super) enum Miss {
    /// There is no page, so nothing is lost.
    NoPage(String),
    Failed(Unmeasured),
}

impl From<gauge_cdp::Error> for Miss {
    fn from(error: gauge_cdp::Error) -> Self {
        match error.status() {
            Some(status @ (400 | 403..=407 | 410)) => {
                Self::NoPage(format!("it answered HTTP {status}"))
            }
            _ if error.is_no_page()
                || error.kind() == ErrorKind::Page
                    && error.to_string().ends_with("never finished navigating") =>
            {
                Self::NoPage(
                    error
                        .to_string()
                        .rsplit("did not load: ")
                        .next()
                        .unwrap_or_default()
                        .to_owned(),
                )
            }
            _ => Self::Failed(error.into()),
        }
    }
}

impl Visit {
    pub(super) fn view(&self) -> PageView<'_> {
        PageView::new(&self.capture.manifest, &self.surroundings.values)
    }

    async fn of(page: &Page, capture: Capture) -> Result<Self, gauge_cdp::Error> {
        let load = page.load();
        let has_failed = load.activity.uncaught().is_some() || load.excuse(false).is_some();
        Ok(Self {
            surroundings: page.surroundings().await?,
            uses_webmcp: has_failed && page.uses_webmcp().await?,
            capture,
            load,
            through: None,
        })
    }

    /// The page as a trial's last call left it, unless that call changed nothing.
    pub(crate) async fn after(handle: &mut dyn Handle, record: &TrialRecord) -> Option<Self> {
        let made = record.made().next_back()?;
        let is_read_only = handle
            .capture()
            .manifest
            .tool(&made.call.tool)?
            .is_read_only();
        if is_read_only && made.execution.as_ref()?.changes.is_empty() {
            return None;
        }
        let earlier = handle.capture().clone();
        handle.settle_again(&[]).await.ok()?;
        let mut capture = Capture::clone(handle.capture());
        let page = handle.page()?;
        if capture
            .manifest
            .tools
            .iter()
            .any(|tool| earlier.manifest.tool(&tool.name).is_none())
        {
            page.locate_sources(&mut capture).await;
        }
        capture.url = page.url();
        Self::of(page, capture).await.ok()
    }

    /// `url` is `None` for the run's own page. With `clicks`, the buttons of its navigation are tried too.
    pub(super) async fn at(
        chrome: &Chrome,
        url: Option<&str>,
        stop: Option<&Stop>,
        clicks: bool,
    ) -> Result<Self, Miss> {
        let (mut open, route) = match (chrome.open_at(url).await.map_err(Miss::Failed)?, stop) {
            (Err(error), Some(stop)) if error.status() == Some(404) => (
                chrome
                    .open_at(Some(&stop.from))
                    .await
                    .map_err(Miss::Failed)??,
                Some((stop, error)),
            ),
            (Err(error), None) => return Err(Miss::Failed(error.into())),
            (open, _) => (open?, None),
        };
        let visit = Self::on(&mut open, route, clicks).await;
        Box::new(open).close().await;
        visit
    }

    async fn on(
        open: &mut OpenPage,
        route: Option<(&Stop, gauge_cdp::Error)>,
        clicks: bool,
    ) -> Result<Self, Miss> {
        let through = route.as_ref().map(|(stop, _)| stop.from.clone());
        if let Some((stop, not_found)) = route {
            let before = open.page.evaluate("document.body?.innerText").await?;
            open.page.follow_link(stop.url.as_str()).await?;
            let earlier = std::mem::replace(
                &mut open.capture,
                open.page.settle(&[]).await?.capture().clone(),
            );
            if earlier.manifest == open.capture.manifest
                && open.page.evaluate("document.body?.innerText").await? == before
            {
                return Err(not_found.into());
            }
        }
        let mut capture = Capture::clone(&open.capture);
        capture.url = open.page.url();
        let mut visit = Self {
            through,
            ..Self::of(&open.page, capture).await?
        };
        let buttons = &mut visit.surroundings.buttons;
        buttons.retain(|label| clicks && !label.is_empty() && Harm::of_label(label) == Harm::None);
        if !buttons.is_empty() {
            // A button that breaks the page has only led nowhere.
            let routes = open
                .page
                .routes_of_buttons(buttons)
                .await
                .unwrap_or_default();
            visit.surroundings.links.extend(routes);
        }
        Ok(visit)
    }

    /// Why it may lack tools that it is meant to have.
    pub(super) fn doubt(&self) -> Option<Unmeasured> {
        let (mut load, has_tools) = (self.load.clone(), !self.capture.manifest.tools.is_empty());
        // That is just the sign-in page.
        load.password_form = false;
        if has_tools || !self.uses_webmcp {
            load.activity
                .requests
                .retain(|request| !request.third_party);
        }
        let doubt = load.excuse(has_tools);
        doubt.filter(|doubt| {
            doubt.kind != Cause::SignedOut || load.redirected_to.is_some() || !has_tools
        })
    }

    /// Its own scripts that are not on the server.
    pub(super) fn absent_scripts(&self) -> impl Iterator<Item = &Request> {
        self.load.activity.requests.iter().filter(|request| {
            matches!(request.kind, RequestKind::Script | RequestKind::Import)
                && !request.third_party
                && request.status == Some(404)
        })
    }

    /// Whether it uses WebMCP, and threw as it loaded for no lack of another site's script.
    pub(super) fn throws_at_load(&self) -> bool {
        let mut load = self.load.clone();
        load.password_form = false;
        self.uses_webmcp && load.activity.uncaught().is_some() && load.excuse(true).is_none()
    }
}
