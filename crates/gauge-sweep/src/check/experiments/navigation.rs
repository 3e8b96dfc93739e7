//! Follows a link and goes back with no reload, and compares the tools with those of a fresh load of each address.

use std::collections::BTreeSet;
use std::time::Duration;

use gauge_taxonomy::site::{SitePage, Symptom, SymptomKind};

use super::Tried;
use super::lab::{Lab, Names, names_in};
use crate::target::Handle;

const MOST_LINKS: usize = 4;
/// For a view that takes its tools away only after its transition.
pub(super) const LINGERING: Duration = Duration::from_millis(700);

/// What one step of a round trip has shown: a kind of symptom, the tool, and where.
type Seen = (SymptomKind, String, String);

pub(super) async fn try_all(lab: &mut Lab<'_>, pages: &[SitePage]) -> Tried {
    let links = try_links(lab, pages).await;
    if pages.is_empty() || !lab.has_fresh_pages() {
        return links;
    }
    links.and(super::way_back::try_all(lab).await)
}

async fn try_links(lab: &mut Lab<'_>, pages: &[SitePage]) -> Tried {
    let Some((home, others)) = pages.split_first() else {
        return Ok(());
    };
    let others = Vec::from_iter(
        others
            .iter()
            .filter(|page| page.after.is_none() && page.url != home.url),
    );
    if others.is_empty() {
        return Ok(());
    }
    lab.open(None, None).await?;
    let links = lab.page()?.page.surroundings().await?.links;
    let link_to = |page: &SitePage| {
        links
            .iter()
            .find(|link| is_the_same_address(&link.url, &page.capture.url) && !link.acts)
    };
    let mut sets = BTreeSet::new();
    let mut linked = Vec::from_iter(
        others
            .into_iter()
            .filter_map(|page| Some((page, &link_to(page)?.url))),
    );
    linked.retain(|(page, _)| sets.insert(names_in(&page.capture)));
    let mut is_fresh = true;
    for (other, link) in linked.into_iter().take(MOST_LINKS) {
        if !std::mem::take(&mut is_fresh) {
            lab.open(None, None).await?;
        }
        // A site whose first link loads a document has no client-side routes to lose tools on.
        let Some(first) = round_trip(lab, home, other, link).await? else {
            return Ok(());
        };
        if first.is_empty() {
            continue;
        }
        lab.open(None, None).await?;
        let second = round_trip(lab, home, other, link)
            .await?
            .unwrap_or_default();
        for (kind, tool, step) in first.iter().filter(|seen| second.contains(seen)) {
            let step = lab.experiments.address(step);
            let message = match kind {
                SymptomKind::ToolLost => {
                    format!("`{tool}` is gone after {step}, where a fresh load offers it")
                }
                SymptomKind::ToolOutlivesView => format!(
                    "`{tool}` is still offered after {step}, where a fresh load does not offer it"
                ),
                _ => format!(
                    "`{tool}` is registered again after {step}, and the browser refuses it as a duplicate"
                ),
            };
            let mut symptom = Symptom::new(*kind, tool, message);
            symptom.cause = Some(step);
            lab.experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

/// A server adds a slash to the address of a folder, and a client-side router does not.
fn is_the_same_address(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}

/// Goes to `other` by `link`, back, and there again. `None` if the link loads a document.
async fn round_trip(
    lab: &mut Lab<'_>,
    home: &SitePage,
    other: &SitePage,
    link: &str,
) -> Tried<Option<Vec<Seen>>> {
    let page = lab.page()?;
    let documents = page.page.documents_loaded();
    // What is registered twice as the page loads is lint's finding.
    let twice_at_load = page.page.take_duplicates().await?;
    let (there, back) = (
        format!("following the link to `{}`", other.url),
        format!("going back from `{}`", other.url),
    );
    let again = format!("{there} a second time");
    let mut seen: Vec<Seen> = Vec::new();
    for (index, (step, to, from)) in [
        (there, other, home),
        (back, home, other),
        (again, other, home),
    ]
    .into_iter()
    .enumerate()
    {
        if index == 1 {
            page.page.go_back().await?;
        } else {
            page.page.follow_link(link, page.follow).await?;
        }
        let wanted = names_in(&to.capture);
        let mut offered = offered_now(page, &[]).await?;
        if page.page.documents_loaded() != documents {
            return Ok(None);
        }
        if offered != wanted {
            tokio::time::sleep(LINGERING).await;
            let is_new = |name: &&String| !seen.iter().any(|(_, known, _)| known == *name);
            offered = offered_now(
                page,
                &Vec::from_iter(wanted.difference(&offered).filter(is_new).cloned()),
            )
            .await?;
        }
        if !is_the_same_address(&page.page.url(), &to.capture.url) || page.held_requests() > 0 {
            break;
        }
        let mut duplicates = page.page.take_duplicates().await?;
        duplicates.retain(|name| {
            !twice_at_load.contains(name)
                && to
                    .capture
                    .rejections
                    .iter()
                    .all(|rejection| rejection.tool != *name)
        });
        let left_over = Vec::from_iter(
            offered
                .difference(&wanted)
                .filter(|name| names_in(&from.capture).contains(*name))
                .cloned(),
        );
        let lost = Vec::from_iter(wanted.difference(&offered).cloned());
        for (kind, names) in [
            (SymptomKind::ToolLost, lost),
            (SymptomKind::ToolOutlivesView, left_over),
            (SymptomKind::RegisteredAgain, duplicates),
        ] {
            for name in names {
                if !seen
                    .iter()
                    .any(|(known_kind, known, _)| (*known_kind, known) == (kind, &name))
                {
                    seen.push((kind, name, step.clone()));
                }
            }
        }
    }
    Ok(Some(seen))
}

pub(super) async fn offered_now(
    page: &mut crate::open_page::OpenPage,
    wanted: &[String],
) -> Tried<Names> {
    page.settle_again(wanted).await?;
    Ok(names_in(&page.capture))
}
