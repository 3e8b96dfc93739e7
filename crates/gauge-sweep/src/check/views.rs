//! Opens the tabs, menus and disclosures of a page, and scrolls it, to find the tools and the links that they hold.

use gauge_cdp::{Link, ViewControl};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::words::Harm;

use super::visit::Visit;
use crate::open_page::OpenPage;

const MOST_CLICKS: usize = 24;
const DEEPEST: usize = 2;

/// A view that has tools which the page had not shown before.
pub(super) struct View {
    /// The selectors of the controls that lead to it.
    pub(super) open: Vec<String>,
    /// What the last of them says. Empty for scrolling.
    pub(super) label: String,
    pub(super) visit: Visit,
}

/// The views behind the `controls` of a page that had the tools of `first`, and the links that opening them has shown.
/// A control that breaks the page ends the search.
pub(super) async fn open_all(
    page: &mut OpenPage,
    first: &Capture,
    controls: Vec<ViewControl>,
) -> (Vec<View>, Vec<Link>) {
    let mut views = Vec::new();
    let mut links = Vec::new();
    let mut known_tools = first.manifest.tools.clone();
    let mut known_controls = page.page.view_controls().await.unwrap_or_default();
    // A stack, so that what lies inside a view is opened while that view is.
    let mut waiting = Vec::from_iter(
        controls
            .into_iter()
            .rev()
            .map(|control| (Vec::new(), control)),
    );
    for _ in 0..MOST_CLICKS {
        let Some((mut open, control)) = waiting.pop() else {
            break;
        };
        let held_before = page.held_requests();
        if Harm::of_label(&control.label) != Harm::None
            || page.page.try_control(&control).await.is_err()
        {
            continue;
        }
        open.push(control.selector);
        let Ok(capture) = page.page.settle_again(&[]).await else {
            break;
        };
        // A call in its view would click it again, and let that request through.
        if control.is_a_plain_button && page.held_requests() > held_before {
            continue;
        }
        let mut capture = Capture::clone(&capture);
        let mut new_tools = capture.manifest.tools.clone();
        new_tools.retain(|tool| known_tools.iter().all(|known| known.name != tool.name));
        if !new_tools.is_empty() {
            page.page.locate_sources(&mut capture).await;
        }
        let Ok(mut visit) = Visit::of(&page.page, capture).await else {
            break;
        };
        links.append(&mut visit.surroundings.links);
        for inner in std::mem::take(&mut visit.controls).into_iter().rev() {
            if known_controls
                .iter()
                .all(|known| known.selector != inner.selector)
            {
                known_controls.push(inner.clone());
                // The tab that was open at first is now a closed one, and shows nothing new.
                if open.len() < DEEPEST && inner.group != control.group {
                    waiting.push((open.clone(), inner));
                }
            }
        }
        if !new_tools.is_empty() {
            known_tools.extend(new_tools);
            views.push(View {
                open,
                label: control.label,
                visit,
            });
        }
    }
    (views, links)
}
