//! How the answers of a reader relate to each other, whatever the data, for a baseline to keep.

use gauge_cdp::Edit;
use serde_json::Value;

use super::Experiments;
use super::answer::{Answer, occurrences};
use super::arguments::{differ_beyond_echoes, places};
use super::effects::{Kind, for_sure};
use super::expected_difference::day_of;
use super::items::Named;
use super::lab::Observed;
use super::unapplied::echo_of;
use super::variants::Varied;
use crate::check::plan::{Subject, Variation};

/// A shorter list may well be the same in two orders, or under two filters.
const FEWEST_ITEMS: usize = 5;

/// `sources` are the answers of other tools, which list the items that an id may name.
pub(super) fn note(
    experiments: &Experiments,
    subject: &Subject,
    sources: &[Answer],
    base: &Observed,
    variants: &[Varied],
) {
    let mut log = experiments.log();
    let notes = log.of(subject);
    if notes.is_unsteady {
        return;
    }
    let worked = Vec::from_iter(
        variants
            .iter()
            .filter(|varied| varied.observed.has_worked()),
    );
    for Varied {
        variant, observed, ..
    } in &worked
    {
        let answer = &observed.answer;
        // A number may be clamped to what one database has, and a day moved to the next on which a shop is open.
        if let Some(given) = observed
            .given(&variant.argument)
            .filter(|given| given.as_str().is_some_and(|text| day_of(text).is_none()))
            && variant.variation != Variation::Nonsense
        {
            notes.effects.add(
                &Kind::Variant(variant).name(subject),
                format!("carry `{}` to its answer", variant.argument),
                echo_of(observed, &variant.argument).map(|echo| echo == given),
            );
        }
        if variant.variation == Variation::Nonsense && !base.answer.is_empty() {
            let finds_the_same = !differ_beyond_echoes(base, observed);
            notes.effects.add(
                &Kind::Variant(variant).name(subject),
                "find nothing",
                for_sure(answer.is_empty(), finds_the_same),
            );
        } else if let Some(named) = Named::by(&observed.call, sources)
            && variant.variation != Variation::Choice
        {
            let names = named.names_of(named.item);
            let has_it = names.iter().any(|name| answer.holds(name));
            let has_another = named.other_in(&answer.0).is_some();
            notes.effects.add(
                &Kind::Variant(variant).name(subject),
                "answer about its item",
                for_sure(has_it, has_another),
            );
        }
    }
    let choices = Vec::from_iter(
        worked
            .into_iter()
            .filter(|varied| varied.variant.variation == Variation::Choice),
    );
    for argument in places(choices.iter().map(|varied| &varied.variant)) {
        let own = choices
            .iter()
            .filter(|varied| varied.variant.place == argument);
        let mut calls = Vec::from_iter(own.map(|varied| &varied.observed));
        let all = Vec::from_iter(calls.iter().copied().chain([base]));
        if base.given(argument).is_some() {
            calls.push(base);
        }
        let kind = format!("the values of `{argument}`");
        notes
            .effects
            .add(&kind, "find every item between them", cover_all_items(&all));
        notes.effects.add(
            &kind,
            "give an answer each of their own",
            are_distinct(&calls),
        );
    }
}

/// For a reader that opens a view. `edits` are those of its usual call, which has changed the page.
pub(super) fn note_shown_item(
    experiments: &Experiments,
    subject: &Subject,
    sources: &[Answer],
    base: &Observed,
    edits: &[Edit],
) {
    let Some(named) = Named::by(&base.call, sources) else {
        return;
    };
    // A log of calls shows what the call was given and has answered.
    let told = format!("{} {}", base.call.arguments, base.answer);
    let mut names = named.names_of(named.item);
    names.retain(|name| occurrences(&told, name) == 0);
    let has_its_name = |edit: &Edit| names.iter().any(|name| occurrences(&edit.text, name) > 0);
    let is_shown = edits.iter().any(|edit| edit.is_new && has_its_name(edit));
    let mut log = experiments.log();
    if is_shown {
        log.note_evidence(subject, "It shows its item on the page.".to_owned());
    }
    log.of(subject).effects.add(
        &Kind::Usual.name(subject),
        "show its item on the page",
        for_sure(is_shown, !names.is_empty()),
    );
}

/// The same for the texts of its answer. On a page that logs its calls, the page changes whether or not the view is drawn.
pub(super) fn note_shown_answer(
    experiments: &Experiments,
    subject: &Subject,
    base: &Observed,
    edits: &[Edit],
) {
    let is_drawn = |value: &&String| {
        let mut gained = edits.iter().filter(|edit| edit.is_new);
        gained.any(|edit| edit.text == **value)
    };
    let drawn = base.answer.shown_values().iter().filter(is_drawn).count();
    experiments.log().of(subject).effects.add(
        &Kind::Usual.name(subject),
        "show its answer on the page",
        for_sure(drawn >= 2, edits.is_empty() && !base.answer.is_empty()),
    );
}

fn items_of(observed: &Observed) -> &[Value] {
    observed.answer.lists().first().copied().unwrap_or_default()
}

/// Whether the calls that find some of the longest list's items find them all between them. `None` if they are no filter.
fn cover_all_items(calls: &[&Observed]) -> Option<bool> {
    let all = calls
        .iter()
        .map(|observed| items_of(observed))
        .max_by_key(|items| items.len())?;
    let parts = Vec::from_iter(
        calls
            .iter()
            .map(|observed| items_of(observed))
            .filter(|items| items.len() < all.len()),
    );
    let found = parts.concat();
    if found.is_empty() || !found.iter().all(|item| all.contains(item)) {
        return None;
    }
    Some(all.iter().all(|item| found.contains(item)))
}

/// Whether no two of the calls answer alike. `None` if their data is too little to tell.
fn are_distinct(calls: &[&Observed]) -> Option<bool> {
    let is_enough = |observed: &&Observed| {
        let answer = &observed.answer;
        answer.is_data() && (answer.lists().is_empty() || answer.items() >= FEWEST_ITEMS)
    };
    // Two values of a filter find the same items in one database, and not in another.
    let is_a_filter = calls
        .iter()
        .any(|observed| observed.answer.items() != calls[0].answer.items());
    if calls.len() < 2 || is_a_filter || !calls.iter().all(is_enough) {
        return None;
    }
    let differs_from_the_earlier = |(index, observed): (usize, &&Observed)| {
        calls[..index]
            .iter()
            .all(|earlier| differ_beyond_echoes(earlier, observed))
    };
    Some(calls.iter().enumerate().all(differs_from_the_earlier))
}
