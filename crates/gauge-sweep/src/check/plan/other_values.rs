//! The values that one argument could take in the place of the one that worked.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{Execution, Origin, values};
use gauge_taxonomy::words::{Harm, Intent, Vocabulary, stems};
use serde_json::{Value, json};

use super::candidates::Candidate;
use super::learn::is_in_a_list;
use super::own_records::Takes;
use super::route::Plan;
use super::{Offer, Variation};

pub(super) const MOST_CHOICES: usize = 8;
const LARGER_NUMBER: u32 = 50;
/// A larger bound may ask for more work than any agent would.
pub(in crate::check) const LARGEST_BOUND: u32 = 10_000;
/// A search for this should find nothing.
pub(super) const NONSENSE: &str = "zqxjvk";

/// True for a value that a case takes from the result of an earlier call.
pub(in crate::check) fn is_from_a_result(value: &Value) -> bool {
    value.get("$from").is_some()
}

/// True for an edit that is given, for the new name or text of an item, the one that the item has already.
pub(super) fn repeats_its_items_text(slot: &Slot, plan: &Plan, offer: &Offer) -> bool {
    let is_found = plan
        .arguments
        .pointer(&slot.pointer())
        .is_some_and(is_from_a_result);
    let is_a_text = Vocabulary::Name.ends(&slot.key) || Vocabulary::Prose.ends(&slot.key);
    let is_the_new_one = match &slot.key[..] {
        [_] => offer.slots.iter().any(Slot::is_identifier),
        [first, ..] => first == "new",
        [] => false,
    };
    Intent::of(&offer.tool) == Intent::Writes && is_found && is_a_text && is_the_new_one
}

/// The values for `slot` that differ from the one in `plan`.
pub(super) fn other_values(
    slot: &Slot,
    plan: &Plan,
    candidates: &[Candidate],
    takes: Takes,
) -> Vec<(Variation, Value, Origin)> {
    let present = plan.arguments.pointer(&slot.pointer());
    let mut values = Vec::new();
    if !slot.choices.is_empty() {
        let harmless = slot.choices.iter().filter(|choice| {
            Harm::of_label(&choice.to_string()) != Harm::Likely
                || plan.creator.is_some()
                || takes == Takes::NoRecord
        });
        values.extend(
            harmless
                .take(MOST_CHOICES)
                .map(|choice| (Variation::Choice, choice.clone(), Origin::FromPage)),
        );
    } else if slot.kind() == "boolean" {
        values.extend(
            [true, false].map(|choice| (Variation::Choice, choice.into(), Origin::FromPage)),
        );
    } else {
        let used = candidates
            .iter()
            .find(|candidate| Some(&candidate.written) == present);
        match present {
            // A record whose text had lost its mark could not be found again, and so not deleted.
            Some(marked)
                if marked.get("$unique").is_some() && !used.is_some_and(|used| used.is_found) =>
            {
                let origin = used.map_or(Origin::Guessed, |used| used.origin);
                let mut others = [slot.for_an_edit(marked), json!({ "$unique": "" })].into_iter();
                values.extend(
                    others
                        .find(|other| other != marked)
                        .map(|other| (Variation::Value, other, origin)),
                );
            }
            _ => values.extend(alike(slot, used, candidates, plan)),
        }
        values.extend(bounds(slot).map(|bound| (Variation::Bound, bound, Origin::Free)));
        // Two small numbers may lie in one band.
        if slot.rules["maximum"].is_null()
            && !slot.is_identifier()
            && matches!(slot.kind(), "number" | "integer")
            && slot.fits(&LARGER_NUMBER.into())
        {
            values.push((Variation::Bound, LARGER_NUMBER.into(), Origin::Guessed));
        }
        if Vocabulary::Query.is_in(&slot.key) && slot.fits(&NONSENSE.into()) {
            values.push((Variation::Nonsense, NONSENSE.into(), Origin::Free));
        }
    }
    let mut seen = Vec::from_iter(present.cloned());
    values.retain(|(_, value, _)| {
        !seen.contains(value) && {
            seen.push(value.clone());
            true
        }
    });
    // The default changes nothing by right, so it goes last.
    values.sort_by_key(|(_, value, _)| Some(value) == slot.default.as_ref());
    values
}

/// Up to two more values that are as good as the one that was `used`.
fn alike(
    slot: &Slot,
    used: Option<&Candidate>,
    candidates: &[Candidate],
    plan: &Plan,
) -> Vec<(Variation, Value, Origin)> {
    let list_of = |candidate: &Candidate| {
        candidate.written["$path"]
            .as_str()
            .map(|path| (candidate.source, path.replace(char::is_numeric, "")))
    };
    let mut others = Vec::from_iter(
        candidates
            .iter()
            .filter(|other| used.is_none_or(|used| used.value != other.value)),
    );
    // A tool that has taken some stray text of another's result may take any text.
    let is_a_stray =
        |used: &Candidate| used.origin == Origin::Guessed && used.written["$path"] == "";
    let names_an_item =
        slot.is_identifier() || used.is_some_and(|used| used.is_found && !is_a_stray(used));
    if let Some(used) = used
        && names_an_item
    {
        others.retain(|other| {
            list_of(other) == list_of(used)
                && other.origin <= used.origin
                && other.is_found == used.is_found
        });
    }
    // Two sources may give the same value.
    let mut seen = std::collections::HashSet::new();
    others.retain(|other| seen.insert(&other.value));
    let variation = if names_an_item {
        Variation::Identifier
    } else {
        Variation::Value
    };
    let written = |other: &Candidate| {
        let has_its_source = other
            .source
            .is_none_or(|source| plan.needs.contains(&source));
        if has_its_source {
            other.written.clone()
        } else {
            other.value.clone()
        }
    };
    let origin = |other: &Candidate| {
        let is_of_its_list =
            used.is_some_and(|used| list_of(other).is_some() && list_of(other) == list_of(used));
        let has_its_source = other
            .source
            .is_none_or(|source| plan.needs.contains(&source));
        if is_of_its_list && used.is_some_and(|used| used.label == other.label) {
            Origin::FromPage
        } else if has_its_source && !is_of_its_list {
            other.origin
        } else {
            Origin::Guessed
        }
    };
    let others = others.iter().take(2);
    others
        .map(|other| (variation, written(other), origin(other)))
        .collect()
}

/// A value that a reader's own items have for a free argument of the same name. It must leave some of them out, if it filters at all.
pub(super) fn own_values(
    slot: &Slot,
    plan: &Plan,
    execution: &Execution,
) -> Vec<(Variation, Value, Origin)> {
    if !slot.choices.is_empty() || slot.is_identifier() || slot.kind() != "string" {
        return Vec::new();
    }
    let present = plan.arguments.pointer(&slot.pointer());
    let own = listed_in(execution).filter(|found| {
        found.key == slot.key && slot.fits(&found.value) && Some(&found.value) != present
    });
    own.take(1)
        .map(|found| (Variation::Value, found.value, Origin::FromPage))
        .collect()
}

/// For a reader whose id comes of a single record: two more that other tools give for the same argument.
pub(super) fn listed_ids(
    slot: &Slot,
    plan: &Plan,
    candidates: &[Candidate],
    values: &[(Variation, Value, Origin)],
) -> Vec<(Variation, Value, Origin)> {
    if !slot.is_identifier() || !values.is_empty() {
        return Vec::new();
    }
    let present = plan.arguments.pointer(&slot.pointer());
    let used = candidates
        .iter()
        .find(|candidate| Some(&candidate.written) == present);
    let Some(used) = used else {
        return Vec::new();
    };
    let mut seen = std::collections::HashSet::from([&used.value]);
    let sure = candidates
        .iter()
        .filter(|other| other.is_found && other.origin == Origin::FromPage);
    let others = sure.filter(|other| seen.insert(&other.value)).take(2);
    // Another page may have other items.
    others
        .map(|other| (Variation::Identifier, other.value.clone(), Origin::Guessed))
        .collect()
}

/// For a search that has found nothing: a name that another tool lists, unless that is among the `values` already.
pub(super) fn listed_name(
    slot: &Slot,
    candidates: &[Candidate],
    values: &[(Variation, Value, Origin)],
    execution: &Execution,
) -> Option<(Variation, Value, Origin)> {
    if !Vocabulary::Query.is_in(&slot.key) || listed_in(execution).next().is_some() {
        return None;
    }
    let is_a_name = |candidate: &&Candidate| {
        let path = candidate.written["$path"].as_str();
        path.is_some_and(|path| Vocabulary::Name.ends(&stems(path)))
    };
    let name = &candidates.iter().find(is_a_name)?.value;
    let is_new = values.iter().all(|(_, value, _)| value != name);
    is_new.then(|| (Variation::Value, name.clone(), Origin::Guessed))
}

/// For a reader whose other `values` are days to come, of which a history has no records.
pub(super) fn past_day(
    values: &[(Variation, Value, Origin)],
) -> Option<(Variation, Value, Origin)> {
    let is_a_day = values
        .iter()
        .any(|(_, value, _)| value.get("$daysAhead").is_some());
    is_a_day.then(|| {
        (
            Variation::PastDay,
            json!({ "$daysAhead": -2 }),
            Origin::Guessed,
        )
    })
}

/// True for a free text, other than a query, one of whose `values` is in the items that the reader has given.
pub(super) fn is_a_filter_by_text(
    slot: &Slot,
    plan: &Plan,
    values: &[(Variation, Value, Origin)],
    execution: &Execution,
) -> bool {
    let given = Vec::from_iter(
        values
            .iter()
            .map(|(_, value, _)| value)
            .chain(plan.arguments.pointer(&slot.pointer())),
    );
    slot.choices.is_empty()
        && !slot.is_identifier()
        && slot.fits(&NONSENSE.into())
        && !given.contains(&&NONSENSE.into())
        && listed_in(execution)
            .any(|found| found.value.is_string() && given.contains(&&found.value))
}

/// The values in the lists of a result.
fn listed_in(execution: &Execution) -> impl Iterator<Item = values::Found> {
    values::in_result("", execution)
        .into_iter()
        .filter(|found| is_in_a_list(&found.path))
}

fn bounds(slot: &Slot) -> impl Iterator<Item = Value> {
    let given = ["minimum", "maximum"]
        .map(|keyword| slot.rules[keyword].clone())
        .into_iter();
    given.filter(|bound| {
        bound
            .as_f64()
            .is_some_and(|bound| bound.abs() <= f64::from(LARGEST_BOUND))
            && slot.fits(bound)
    })
}

/// A value in the tool's own result that is named for this argument, as `nextCursor` is for `cursor`.
pub(super) fn cursor_for(slot: &Slot, execution: &Execution) -> Option<Value> {
    let found = values::in_result("", execution).into_iter();
    let mut named = found.filter(|found| {
        found.key.first().is_some_and(|word| word == "next") && found.path.matches('/').count() <= 2
    });
    let cursor = named.find(|found| {
        found.key.len() == 1 && slot.key == ["cursor"] || found.key.last() == slot.key.last()
    })?;
    slot.fits(&cursor.value).then_some(cursor.value)
}
