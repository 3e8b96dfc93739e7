//! Clicks the buttons of a page on which a tool has refused every call, as a game may wait for its player to start a round.

use futures_util::future::join_all;
use gauge_cdp::ViewControl;
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::words::{Harm, stems};

use super::{Goal, Survey};
use crate::check::visit::{Miss, Visit, close, for_clicks, open};
use crate::chrome::Limits;
use crate::open_page::OpenPage;

const MOST_BUTTONS: usize = 4;

impl Survey {
    /// Offers the refused tools of one more page the views behind its buttons. False if no such page is left.
    pub(super) async fn try_buttons(&mut self) -> bool {
        let may_click = self.goal == Goal::Verdict
            && self.walk.clicks_buttons
            && !self.settings.signed_in
            && !self.chrome.has_a_lent_tab();
        if !may_click {
            return false;
        }
        let Some((url, complaints)) = self.explorer.next_page_to_click() else {
            return false;
        };
        // A page that no longer loads has only led nowhere.
        let mut buttons = self.buttons_of(&url).await.unwrap_or_default();
        buttons.retain(|button| Harm::of_label(&button.label) == Harm::None);
        let said = stems(&complaints);
        buttons.sort_by_key(|button| !stems(&button.label).iter().any(|word| said.contains(word)));
        buttons.truncate(MOST_BUTTONS);
        let visits = join_all(
            buttons
                .iter()
                .map(|button| self.after_a_click(&url, button)),
        )
        .await;
        for (button, visit) in buttons.into_iter().zip(visits) {
            if let Ok(Some(visit)) = visit {
                self.explorer.add_click(&url, button.selector, visit.view());
            }
        }
        true
    }

    async fn open_for_clicks(&self, url: &str) -> Result<OpenPage, Miss> {
        let limits = Limits {
            instruments: true,
            ..for_clicks(self.walk.limits)
        };
        open(&self.chrome, Some(url), limits).await
    }

    async fn buttons_of(&self, url: &str) -> Result<Vec<ViewControl>, Miss> {
        let open = self.open_for_clicks(url).await?;
        let buttons = open.page.content_buttons().await;
        Ok(close(open, buttons).await?)
    }

    async fn after_a_click(&self, url: &str, button: &ViewControl) -> Result<Option<Visit>, Miss> {
        let mut open = self.open_for_clicks(url).await?;
        let visit = click(&mut open, button).await;
        Ok(close(open, visit).await?)
    }
}

/// `None` if the click shows nothing, or tries to send something. A call in its view would click it again, and let that request through.
async fn click(
    open: &mut OpenPage,
    button: &ViewControl,
) -> Result<Option<Visit>, gauge_cdp::Error> {
    let before = open.page.snapshot(None).await?;
    open.page.try_control(button).await?;
    open.page.wait_for_timers().await?;
    let capture = Capture::clone(open.page.settle_again(&[]).await?.as_ref());
    let sent = open.page.new_held_request();
    tracing::debug!("a click on {} tried to send {sent:?}", button.selector);
    if sent.is_some() || open.page.snapshot(None).await?.markup == before.markup {
        return Ok(None);
    }
    Ok(Some(Visit::of(&open.page, capture).await?))
}
