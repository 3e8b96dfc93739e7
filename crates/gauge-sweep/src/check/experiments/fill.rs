//! Gives a reader items to find, by calling the page's writers before it.

use gauge_cdp::Recording;
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Tried;
use super::answer::Answer;
use super::lab::{Lab, Route};
use super::witnesses::note_helpers;
use crate::check::plan::{Step, Subject, Variation};

/// Opens a new page for `subject`, which is filled if the tool needs that. With `answers`, we answer its writes.
pub(super) async fn restart(
    lab: &mut Lab<'_>,
    subject: &Subject,
    answers: Option<&Recording>,
) -> Tried {
    match filled_route(lab, subject) {
        Some(route) => {
            note_helpers(lab.experiments, subject, route);
            fill(lab, route).await
        }
        None => lab.restart(subject.route(), answers).await,
    }
}

/// The way to a reader with arguments through the page's writers, if it has found nothing without them.
pub(super) fn filled_route<'s>(lab: &Lab, subject: &'s Subject) -> Option<Route<'s>> {
    let (url, set_up, step) = subject.fuller_set_up.as_ref()?;
    let route = Route { url, set_up, step };
    let needs_items = subject.only_reads()
        && !subject.variants.is_empty()
        && Answer::of(subject.execution()?).is_empty();
    if !needs_items || !lab.experiments.stays_in_the_page(route) || !lab.has_fresh_pages() {
        return None;
    }
    Some(route)
}

/// True if [`fill`] would give the tool more items than its own set-up does.
pub(super) fn can_fill(lab: &Lab, subject: &Subject) -> bool {
    subject.set_up.iter().any(creates) && subject.stays_in_the_page() && lab.has_fresh_pages()
}

pub(super) fn creates(step: &Step) -> bool {
    Vocabulary::Creating.is_in(&stems(&step.call.tool))
}

/// Follows `route`, and adds two more items of each kind, so that a filter has something to leave out. Each page that is filled gets the same.
pub(super) async fn fill(lab: &mut Lab<'_>, route: Route<'_>) -> Tried {
    lab.restart(route, Some(&Recording::successes())).await?;
    let mark = lab.mark.clone();
    let creators = route.set_up.iter().filter(|step| creates(step));
    for creator in creators.filter_map(|step| lab.experiments.subject(step.tool)) {
        let mut variants = Vec::from_iter(
            creator
                .variants
                .iter()
                .filter(|variant| variant.variation != Variation::Nonsense),
        );
        variants.sort_by_key(|variant| variant.variation != Variation::Choice);
        for (index, variant) in (1..).zip(variants.into_iter().take(2)) {
            if lab.offers(&creator.tool.name) {
                lab.mark = [&mark[index..], &mark[..index]].concat();
                let added = lab.call_aside(creator, &variant.step).await;
                lab.mark = mark.clone();
                added?;
            }
        }
    }
    Ok(())
}
