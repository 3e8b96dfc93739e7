//! Leaves a view by a tab or by a tool's call, comes back to it, and sees whether it has its tools again.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::Harm;

use super::Tried;
use super::answer::steady;
use super::lab::{Lab, Names, brief};
use super::navigation::{LINGERING, offered_now};
use crate::check::plan::Subject;
use crate::check::views::are_siblings;

const MOST_CALLS: usize = 2;

/// How a view is left.
#[derive(Clone, Copy)]
enum Way<'a> {
    /// The first control of the start page that opens a view, if that closes another, as a tab does.
    Tab,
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
    for way in Vec::from_iter([Way::Tab].into_iter().chain(calls)) {
        let first = lost_on(lab, way).await?;
        if first.is_empty() {
            continue;
        }
        let step = match way {
            Way::Tab => "opening another tab and then its own again".to_owned(),
            Way::Call(subject) => format!("going back from where `{}` leads", subject.tool.name),
        };
        for tool in lost_on(lab, way).await?.intersection(&first) {
            let message = format!(
                "`{tool}` is gone after {step}, although the page is as it was when it offered it"
            );
            let mut symptom = Symptom::new(SymptomKind::ToolLost, tool, message);
            symptom.cause = Some(step.clone());
            experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

/// The tools that a view lacks on the way back. A view that reads otherwise then may rightly have others, and so has lost none.
async fn lost_on(lab: &mut Lab<'_>, way: Way<'_>) -> Tried<Names> {
    match way {
        Way::Tab => lab.open(None, None).await?,
        Way::Call(subject) => lab.restart(subject.route(), None).await?,
    }
    let offered = lab.tool_names();
    let open = lab.page()?;
    let view = (open.page.url(), steady(&open.page.text().await?));
    match way {
        Way::Tab => {
            let closed = open.page.view_controls().await?;
            let Some(other) = closed
                .iter()
                .find(|control| Harm::of_label(&control.label) == Harm::None)
            else {
                return Ok(Names::new());
            };
            open.page.open_view(&other.selector).await?;
            offered_now(open, &[]).await?;
            let mut now = open.page.view_controls().await?.into_iter();
            let was_selected = |selector: &str| {
                are_siblings(selector, &other.selector)
                    && closed.iter().all(|known| known.selector != selector)
            };
            let Some(own) = now.find(|control| was_selected(&control.selector)) else {
                return Ok(Names::new());
            };
            open.page.open_view(&own.selector).await?;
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
    // A view may wait for a request that our click was not allowed to send.
    let is_held = open
        .page
        .load()
        .activity
        .requests
        .iter()
        .any(|request| request.held_back && !request.is_in_passing());
    if is_held || view != (open.page.url(), steady(&open.page.text().await?)) {
        lost.clear();
    }
    Ok(lost)
}
