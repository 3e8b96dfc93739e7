//! Leaves a view by a tab, a fragment, a reload or a tool's call, comes back to it, and sees whether it has its tools again.

use gauge_cdp::{Page, ViewControl};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::Harm;

use super::Tried;
use super::answer::steady_lines;
use super::call_log::names_the_tool;
use super::lab::{Lab, Names, brief};
use super::navigation::{LINGERING, offered_now};
use crate::check::plan::Subject;

const MOST_CALLS: usize = 2;
const MOST_TABS: usize = 4;

/// How a view is left.
#[derive(Clone, Copy)]
enum Way<'a> {
    /// The nth control of the start page that opens a view, if that closes another, as a tab does.
    Tab(usize),
    /// A jump to a fragment of the start page.
    Fragment,
    Reload,
    /// A call that leads to another route of the document.
    Call(&'a Subject),
}

pub(super) async fn try_all(lab: &mut Lab<'_>) -> Tried {
    let experiments = lab.experiments;
    let leads_away = |subject: &&Subject| {
        let changes = |kind| {
            subject
                .execution()
                .is_some_and(|execution| !execution.navigated && execution.has_changed(&kind))
        };
        subject.case.is_some()
            && subject.works()
            && subject.stays_in_the_page()
            && changes(ChangeKind::Url)
            && changes(ChangeKind::Tools)
    };
    let calls = experiments
        .subjects
        .iter()
        .filter(leads_away)
        .take(MOST_CALLS)
        .map(Way::Call);
    lab.open(None, None).await?;
    let tabs = (0..tabs_among(&lab.page()?.page.view_controls().await?).count()).map(Way::Tab);
    let ways = Vec::from_iter(
        [Way::Fragment, Way::Reload]
            .into_iter()
            .chain(tabs)
            .chain(calls),
    );
    let mut is_at_the_start = true;
    for way in ways {
        if !is_at_the_start || matches!(way, Way::Call(_)) {
            start(lab, way).await?;
        }
        let Some(first) = lost_on(lab, way).await? else {
            is_at_the_start = false;
            continue;
        };
        is_at_the_start = first.is_empty();
        if first.is_empty() {
            continue;
        }
        start(lab, way).await?;
        let second = lost_on(lab, way).await?.unwrap_or_default();
        let step = match way {
            Way::Tab(_) => "opening another tab and then its own again".to_owned(),
            Way::Fragment => "a jump to `#top` and back".to_owned(),
            Way::Reload => "a reload".to_owned(),
            Way::Call(subject) => format!("going back from where `{}` leads", subject.tool.name),
        };
        for tool in second.intersection(&first) {
            let message =
                format!("`{tool}` is gone after {step}, on a page that offered it before");
            let mut symptom = Symptom::new(SymptomKind::ToolLost, tool, message);
            symptom.cause = Some(step.clone());
            experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

fn is_harmless(control: &ViewControl) -> bool {
    Harm::of_label(&control.label) == Harm::None
}

fn tabs_among(controls: &[ViewControl]) -> impl Iterator<Item = &ViewControl> {
    controls
        .iter()
        .filter(|control| is_harmless(control))
        .take(MOST_TABS)
}

async fn start(lab: &mut Lab<'_>, way: Way<'_>) -> Tried {
    match way {
        Way::Call(subject) => lab.restart(subject.route(), None).await,
        _ => lab.open(None, None).await,
    }
}

/// The tools that a view lacks on the way back. `None` if it reads otherwise then, and so may rightly have others.
async fn lost_on(lab: &mut Lab<'_>, way: Way<'_>) -> Tried<Option<Names>> {
    let offered = lab.tool_names();
    let subjects = lab.experiments.subjects.iter();
    let names = Vec::from_iter(subjects.map(|subject| &subject.tool.name).chain(&offered));
    let open = lab.page()?;
    // A page may list the tools that it has.
    let text_of = async |page: &Page| -> Tried<Vec<String>> {
        let mut lines = steady_lines(&page.text().await?);
        lines.retain(|line| !names.iter().any(|name| names_the_tool(line, name)));
        Ok(lines)
    };
    let view = (open.page.url(), text_of(&open.page).await?);
    match way {
        // The fragment of such a page is its route.
        Way::Fragment if view.0.contains('#') => return Ok(Some(Names::new())),
        Way::Fragment => {
            open.page.jump_to_top().await?;
            offered_now(open, &[]).await?;
            open.page.go_back().await?;
        }
        Way::Reload => {
            open.page.reload().await?;
            open.capture = open.page.settle_reloaded().await?;
        }
        Way::Tab(index) => {
            let closed = open.page.view_controls().await?;
            let Some(other) = tabs_among(&closed).nth(index) else {
                return Ok(None);
            };
            open.page.try_control(other).await?;
            offered_now(open, &[]).await?;
            let mut siblings = open.page.view_controls().await?;
            siblings.retain(|control| {
                control.selector != other.selector
                    && control.group == other.group
                    && is_harmless(control)
            });
            if siblings.is_empty() {
                return Ok(None);
            }
            // The tab that was open is likeliest among those that could not be opened before.
            siblings.sort_by_key(|control| {
                closed
                    .iter()
                    .any(|known| known.selector == control.selector)
            });
            for own in siblings.iter().take(MOST_TABS) {
                open.page.try_control(own).await?;
                offered_now(open, &[]).await?;
                if view.1 == text_of(&open.page).await? {
                    break;
                }
            }
        }
        Way::Call(subject) => {
            lab.call(&subject.step, &subject.sent, &brief()).await?;
            lab.page()?.page.go_back().await?;
        }
    }
    let open = lab.page()?;
    let mut lost = &offered - &offered_now(open, &[]).await?;
    if !lost.is_empty() {
        tokio::time::sleep(LINGERING).await;
        lost = &offered - &offered_now(open, &Vec::from_iter(lost)).await?;
    }
    // A page that has lost every tool may well say so.
    let is_bare = matches!(way, Way::Reload) && lost == offered;
    if open.held_requests() > 0
        || view.0 != open.page.url()
        || view.1 != text_of(&open.page).await? && !is_bare
    {
        return Ok(None);
    }
    Ok(Some(lost))
}
