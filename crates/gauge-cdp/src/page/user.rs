//! Does what a page's user would: opens a view, submits a tool's form, or accepts its modal.

use gauge_taxonomy::trial::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Page;
use super::exchange::Exchange;
use super::repeat::Action;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::{Click, Consent, Stage};

const SCRIPT: &str = include_str!("scripts/user.js");

/// A tab, a menu or a disclosure that is closed, or the end of a page that can be scrolled.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ViewControl {
    /// What [`Page::open_view`] takes.
    pub selector: String,
    /// What a visitor reads on it. Empty for scrolling.
    pub label: String,
    /// Whether it lies in the site's navigation, header or footer.
    pub is_on_every_page: bool,
    /// True for a button with no role, or a link of the navigation with no address, which may as well act or lead to another address.
    pub is_a_plain_button: bool,
    /// The selector of what holds it and its siblings, such as a list of tabs.
    pub group: String,
}

impl Page {
    async fn as_user<T: DeserializeOwned>(&self, call: String) -> Result<T> {
        self.run_script(SCRIPT, call).await
    }

    /// The controls that would show more of the page. Plain buttons are among them only where we play the user.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn view_controls(&self) -> Result<Vec<ViewControl>> {
        let with_plain_buttons = self.clicks_plain_buttons();
        self.as_user(format!("viewControls({with_plain_buttons})"))
            .await
    }

    /// The labelled buttons outside its navigation. There are none unless we play the user.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn content_buttons(&self) -> Result<Vec<ViewControl>> {
        if !self.clicks_plain_buttons() {
            return Ok(Vec::new());
        }
        self.as_user("contentButtons()".to_owned()).await
    }

    /// A page that may write anywhere has channels that no hold can filter.
    fn clicks_plain_buttons(&self) -> bool {
        self.tab.options.plays_user && self.tab.options.consent != Consent::AnyHost
    }

    /// Opens the view of a control as [`Page::open_view`] does, except that the click of a plain button sends nothing.
    ///
    /// # Errors
    /// When the control is gone, or the page does not respond.
    pub async fn try_control(&mut self, control: &ViewControl) -> Result<()> {
        if control.is_a_plain_button {
            self.click_in(Stage::Click(Click::Silent), &control.selector)
                .await
        } else {
            self.open_view(&control.selector).await
        }
    }

    /// A request that was held back, other than analytics and a read that the page has made before. A page may poll whether or not it is clicked.
    pub fn new_held_request(&self) -> Option<Request> {
        let state = self.tab.state();
        let exchanges = &state.network.exchanges;
        let reads_again = |held: &Exchange| {
            !held.request.is_write()
                && !held.query.ends_with('…')
                && exchanges.iter().any(|sent| {
                    !sent.request.held_back
                        && sent.request.url == held.request.url
                        && sent.query == held.query
                })
        };
        let is_new = |exchange: &&Exchange| {
            let request = &exchange.request;
            request.held_back && !request.is_in_passing() && !reads_again(exchange)
        };
        Some(exchanges.iter().find(is_new)?.request.clone())
    }

    /// Opens a view. The click may read from the page's origin, and writes nothing. Settle the page afterwards.
    ///
    /// # Errors
    /// When no element matches `selector`, or the page does not respond.
    pub async fn open_view(&mut self, selector: &str) -> Result<()> {
        self.click_in(self.reading_click(), selector).await
    }

    /// Scrolls to its end, as [`Page::open_view`] does. False if all of it is in view already.
    ///
    /// # Errors
    /// When the page does not respond.
    pub async fn scroll_to_end(&mut self) -> Result<bool> {
        let scrolls = self.as_user("canScroll()".to_owned()).await?;
        if scrolls {
            self.open_view(":root").await?;
        }
        Ok(scrolls)
    }

    async fn click_in(&mut self, stage: Stage, selector: &str) -> Result<()> {
        self.history.push(Action::View(selector.to_owned()));
        self.enter(stage).await?;
        if self
            .as_user(format!("openView({})", json!(selector)))
            .await?
        {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Invalid,
            format!("`{selector}`, which a call's `open` names, is not on the page; fix the case"),
        ))
    }

    /// True if we answer in the user's place during the call in progress.
    pub(super) fn plays_user(&self) -> bool {
        self.tab.options.plays_user
            && (self.tab.is_lent || matches!(self.stage(), Stage::Call | Stage::Query))
    }

    /// Gives what the browser says against the form, if it is invalid.
    pub(super) async fn submit_form(&self, tool: &str) -> Result<Option<String>> {
        self.as_user(format!("submitForm({})", json!(tool))).await
    }

    /// False if the modal has no button that may accept it.
    pub(super) async fn accept_modal(&self) -> bool {
        self.as_user("acceptModal()".to_owned())
            .await
            .unwrap_or(false)
    }
}
