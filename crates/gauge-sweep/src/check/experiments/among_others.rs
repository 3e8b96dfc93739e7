//! For a tool whose set-up makes the only item that there is: makes another too, and sees whether the tool leaves it alone.

use gauge_taxonomy::site::Symptom;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::words::Intent;

use super::answer::{Leaf, leaves, occurrences};
use super::around::Around;
use super::around_write::{self, Depth};
use super::items::Named;
use super::lab::{Lab, Observed, Route, brief};
use super::wrong_item::{acted_on, changed_items};
use super::{Tried, fill};
use crate::check::plan::{Step, Subject, Variant, Variation};

pub(super) async fn try_it(lab: &mut Lab<'_>, subject: &Subject, first: &Around) -> Tried {
    let experiments = lab.experiments;
    let takes_an_item =
        Intent::of(&subject.tool) == Intent::Undoes || !subject.step.call.sources().is_empty();
    let Some(index) = subject.set_up.iter().rposition(fill::creates) else {
        return Ok(());
    };
    let Some(creator) = experiments.subject(subject.set_up[index].tool) else {
        return Ok(());
    };
    if !takes_an_item || leaves(&first.write.call.arguments).is_empty() {
        return Ok(());
    }
    for decoy in [Decoy::First, Decoy::Last] {
        let Some(symptom) = write_among_others(lab, subject, creator, index, decoy).await? else {
            continue;
        };
        if write_among_others(lab, subject, creator, index, decoy)
            .await?
            .is_some()
        {
            experiments.log().confirm("", symptom);
            break;
        }
    }
    Ok(())
}

/// When the item is made that a write should leave alone. A tool may always take the first, the last, or the one that is chosen by default.
#[derive(Clone, Copy)]
enum Decoy {
    First,
    Last,
}

/// Makes an item that no later call refers to.
async fn make_decoy(lab: &mut Lab<'_>, creator: &Subject, step: &Step) -> Tried<Observed> {
    let mark = std::mem::replace(&mut lab.mark, crate::clock::new_mark());
    let decoy = lab.call_aside(creator, step).await;
    lab.mark = mark;
    decoy
}

/// A step that makes another item than `usual` does, whose call is `own`.
fn step_for_another<'s>(creator: &'s Subject, usual: &'s Step, own: &ToolCall) -> Option<&'s Step> {
    // It is given another mark.
    if usual.call.is_marked() {
        return Some(usual);
    }
    let first_text = leaves(&own.arguments)
        .into_iter()
        .find(|leaf| leaf.value.is_string());
    let names_another = |variant: &&Variant| match variant.variation {
        Variation::Identifier => true,
        Variation::Choice | Variation::Value => first_text
            .as_ref()
            .is_some_and(|leaf| leaf.key == variant.argument),
        _ => false,
    };
    Some(&creator.variants.iter().find(names_another)?.step)
}

/// `creator` is the tool of the set-up's step at `index`.
async fn write_among_others(
    lab: &mut Lab<'_>,
    subject: &Subject,
    creator: &Subject,
    index: usize,
    decoy: Decoy,
) -> Tried<Option<Symptom>> {
    let Some((own, decoy)) = make_two_items(lab, subject, creator, index, decoy).await? else {
        return Ok(None);
    };
    lab.follow(subject.route()).await?;
    let around =
        around_write::observe(lab, subject, &subject.step, brief(), Depth::OnThePage).await?;
    if !decoy.has_worked() || !around.write.has_worked() {
        return Ok(None);
    }
    let takes_the_creators_id = subject.step.call.sources().contains(&creator.tool.name);
    let Some([meant, spared]) = meant_and_spared(&around, &own, &decoy, takes_the_creators_id)
    else {
        return Ok(None);
    };
    let items = changed_items(&around)
        .into_iter()
        .map(|(_, item)| item.to_string());
    let changed =
        String::from_iter(items.chain(around.edits.iter().map(|edit| edit.text.clone() + "\n")));
    let is_changed = |text: &String| occurrences(&changed, text) > 0;
    if meant.iter().any(is_changed) {
        return Ok(None);
    }
    let other = spared.into_iter().find(is_changed);
    Ok(other.map(|other| acted_on(lab.experiments, &subject.tool.name, &around, other)))
}

/// Opens a page, and gives the call that makes the item which later calls refer to, and the one that makes the decoy.
async fn make_two_items(
    lab: &mut Lab<'_>,
    subject: &Subject,
    creator: &Subject,
    index: usize,
    decoy: Decoy,
) -> Tried<Option<(ToolCall, Observed)>> {
    let creating = &subject.set_up[index];
    let route = Route {
        url: &subject.url,
        set_up: &subject.set_up[..index],
        step: creating,
    };
    lab.restart(route, None).await?;
    let usual = lab.resolve(creating)?;
    let Some(other) = step_for_another(creator, creating, &usual) else {
        return Ok(None);
    };
    match decoy {
        Decoy::First => Ok(Some((usual, make_decoy(lab, creator, other).await?))),
        Decoy::Last => {
            // A tool that takes nothing from a result names the usual item, whichever was made first.
            let [first, last] = if subject.step.call.sources().is_empty() {
                [creating, other]
            } else {
                [other, creating]
            };
            let own = lab.call(first, &creator.sent, &brief()).await?;
            if !own.has_worked() || !lab.offers(&creator.tool.name) {
                return Ok(None);
            }
            Ok(Some((own.call, make_decoy(lab, creator, last).await?)))
        }
    }
}

/// The texts that stand for the item which the write names, and those of the other item. `None` if it cannot be told which it names.
fn meant_and_spared(
    around: &Around,
    own: &ToolCall,
    decoy: &Observed,
    takes_the_creators_id: bool,
) -> Option<[Vec<String>; 2]> {
    let mut asked = around.write.call.arguments.to_string();
    asked.extend(around.named_item().map(|named| named.item.to_string()));
    let is_asked_for = |texts: &[String]| texts.iter().any(|text| asked.contains(text.as_str()));
    // Both items may have one id in their answers, as that of their list.
    let of_the_decoy = decoy.answer.leaves();
    let is_shared = |given: &Leaf| {
        let mut fields = of_the_decoy.iter();
        fields.any(|field| !field.is_in_a_list() && field.value == given.value)
    };
    let has_an_id_of_its_own =
        takes_the_creators_id && !leaves(&around.write.call.arguments).iter().all(is_shared);
    // The id may be that of the first item of a list, which is now the decoy.
    let mut calls = [&decoy.call, own];
    let mut texts = [
        texts_only_in(&decoy.call, own),
        texts_only_in(own, &decoy.call),
    ];
    if !is_asked_for(&texts[0]) {
        if !is_asked_for(&texts[1]) && !has_an_id_of_its_own {
            return None;
        }
        calls.reverse();
        texts.reverse();
    }
    // Two calls that differ only in a number do not say which item is asked for.
    if texts.iter().any(Vec::is_empty) {
        return None;
    }
    // The page shows an item's name, and not its id.
    let names = calls.map(|call| {
        let named = Named::by(call, around.answers_before());
        named.map_or_else(Vec::new, |named| named.names_of(named.item))
    });
    if names.iter().all(|names| !names.is_empty()) {
        for (texts, names) in texts.iter_mut().zip(names) {
            texts.extend(names);
        }
    }
    Some(texts)
}

fn texts_only_in(call: &ToolCall, other: &ToolCall) -> Vec<String> {
    let others = other.arguments.to_string();
    let given = leaves(&call.arguments);
    let texts = given.iter().filter_map(|leaf| leaf.value.as_str());
    texts
        .filter(|text| !others.contains(text))
        .map(str::to_owned)
        .collect()
}
