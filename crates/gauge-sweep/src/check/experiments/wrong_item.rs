//! Gives a tool the id or the name of one item of a list, and sees whether its answer or its change is about another.

use gauge_cdp::Edit;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::words::Intent;
use serde_json::Value;

use super::answer::{Answer, Leaf, as_text, leaves, occurrences};
use super::around::Around;
use super::around_write::{self, Depth};
use super::items::{self, Named};
use super::lab::{Lab, Observed, Route, brief};
use super::variants::Varied;
use super::{Experiments, Tried, fill};
use crate::check::plan::{Step, Subject, Variant, Variation};

/// The answers of the calls before the last one on this page, and those that the other readers gave in their trials.
pub(super) fn sources(lab: &Lab, subject: &Subject) -> Vec<Answer> {
    let mut answers = Vec::from_iter(
        lab.calls()
            .filter_map(|made| made.execution.as_ref())
            .map(Answer::of),
    );
    answers.pop();
    let others = lab
        .experiments
        .subjects
        .iter()
        .filter(|other| other.step.tool != subject.step.tool && other.only_reads());
    answers.extend(others.filter_map(Subject::execution).map(Answer::of));
    answers
}

/// A tool such as `get_related` is about another item by right, but answers with a list.
pub(super) fn judge_reader(
    experiments: &Experiments,
    subject: &Subject,
    sources: &[Answer],
    base: &Observed,
    variants: &[Varied],
) {
    let others = variants.iter().filter(|varied| {
        matches!(
            varied.variant.variation,
            Variation::Identifier | Variation::Value | Variation::Further
        )
    });
    let mut wrong = Vec::new();
    for observed in [base]
        .into_iter()
        .chain(others.map(|varied| &varied.observed))
        .filter(|observed| observed.has_worked())
    {
        let Some(named) = Named::by(&observed.call, sources) else {
            continue;
        };
        let is_a_list = observed
            .answer
            .leaves()
            .iter()
            .all(|leaf| leaf.is_in_a_list() || leaf.telling().is_none());
        if !is_a_list && named.other_in(&observed.answer.0).is_some() {
            wrong.push(observed);
        }
    }
    if let [first, _, ..] = wrong[..] {
        let message = format!(
            "{} answers about another item: {}",
            experiments.say(&first.call),
            experiments.quote(&first.answer)
        );
        experiments.log().confirm(
            "",
            Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message),
        );
    }
}

/// Notes a reader whose `edits` have put another item onto the page than the one which it names.
pub(super) fn judge_view(
    experiments: &Experiments,
    subject: &Subject,
    sources: &[Answer],
    observed: &Observed,
    edits: &[Edit],
) {
    let Some(named) = Named::by(&observed.call, sources) else {
        return;
    };
    let drawn = edits.iter().filter(|edit| edit.is_new);
    let drawn = Vec::from_iter(drawn.map(|edit| edit.text.as_str())).join("\n");
    // A tool such as `show_similar` says itself that it is about another item.
    let is_about_its_own = observed.answer.lists().is_empty()
        && named.other_in(&observed.answer.0).is_none()
        && !named.names_of(named.item).is_empty();
    if let Some(other) = named.other_in(&drawn.into()).filter(|_| is_about_its_own) {
        let message = format!(
            "{} shows another item on the page: {}",
            experiments.say(&observed.call),
            experiments.quote(other)
        );
        let symptom = Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message);
        experiments.log().suspect(subject, "", symptom);
    }
}

/// The items that a write has changed, added, moved or removed, each with the reader that shows it.
fn changed_items(around: &Around) -> Vec<(&str, &Value)> {
    let mut changed = Vec::new();
    for reading in &around.readings {
        let items = items::changed_items(reading).into_iter();
        changed.extend(items.map(|item| (reading.call.tool.as_str(), item)));
    }
    changed
}

/// The text that a write has put onto the page, or else the text that it has taken off.
fn edited_text(around: &Around) -> Value {
    let texts = |is_new: bool| {
        let edits = around
            .edits
            .iter()
            .filter(|edit| edit.is_new == is_new && !edit.text.is_empty());
        Vec::from_iter(edits.map(|edit| edit.text.as_str()))
    };
    let undoes = Intent::of_name(&around.write.call.tool) == Some(Intent::Undoes);
    texts(!undoes).join("\n").into()
}

/// Notes a write that has changed another item than the one which it names.
pub(super) fn judge_writer(experiments: &Experiments, writer: &Subject, around: &Around) {
    let Some(named) = around.named_item() else {
        return judge_lines(experiments, writer, around);
    };
    let mut readings = around.readings.iter();
    if let Some(reading) = readings
        .find(|reading| reading.has_changed() && around.still_lists_the_item(writer, reading))
    {
        let message = format!(
            "{} changes the answer of `{}`, which still lists that item",
            experiments.say(&around.write.call),
            reading.call.tool
        );
        experiments.log().suspect(
            writer,
            "",
            Symptom::new(SymptomKind::WrongItem, &writer.tool.name, message),
        );
        return;
    }
    let changed = changed_items(around);
    let on_the_page = edited_text(around);
    let is_named_in = |value: &Value| {
        named
            .names_of(named.item)
            .iter()
            .any(|name| Answer(value.clone()).holds(name))
    };
    let mut tools = vec![writer.tool.name.clone()];
    let other = match changed.first() {
        Some((reader, first)) => {
            // A reader that disagrees with the page is the likelier culprit.
            if is_named_in(&on_the_page) {
                tools.insert(0, (*reader).to_owned());
            }
            let other = named.other_in(first);
            let undoes = Intent::of(&writer.tool) == Intent::Undoes;
            let is_about_it = |item: &Value| {
                named
                    .other_in(item)
                    .is_some_and(|own| undoes || Some(own) == other)
            };
            if !changed.iter().all(|(_, item)| is_about_it(item)) {
                return;
            }
            other
        }
        None if around
            .edits
            .iter()
            .any(|edit| is_named_in(&edit.text.as_str().into())) =>
        {
            None
        }
        None => named.other_in(&on_the_page),
    };
    if let Some(other) = other {
        let mut symptom = acted_on(experiments, &tools[0], around, other);
        symptom.tools = tools;
        experiments.log().suspect(writer, "", symptom);
    }
}

/// The same for items that are lines of a text. Another reader's ids may be of another kind, so only the one that gave the id counts.
fn judge_lines(experiments: &Experiments, writer: &Subject, around: &Around) {
    let given = leaves(&around.write.call.arguments);
    let [id] = Vec::from_iter(given.iter().filter(|leaf| leaf.is_an_id()))[..] else {
        return;
    };
    let sources = writer.step.call.sources();
    let other = around
        .readings
        .iter()
        .filter(|reading| sources.contains(&reading.call.tool))
        .find_map(|reading| items::other_changed_line(reading, &as_text(id.value)));
    if let Some(other) = other {
        let symptom = acted_on(experiments, &writer.tool.name, around, other);
        experiments.log().suspect(writer, "", symptom);
    }
}

/// For a tool whose set-up makes the only item that there is: makes another too, and sees whether the tool leaves it alone.
pub(super) async fn try_among_others(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
) -> Tried {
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
    let experiments = lab.experiments;
    let creating = &subject.set_up[index];
    lab.restart(
        Route {
            url: &subject.url,
            set_up: &subject.set_up[..index],
            step: creating,
        },
        None,
    )
    .await?;
    let usual = lab.resolve(creating)?;
    let Some(other) = step_for_another(creator, creating, &usual) else {
        return Ok(None);
    };
    let (own, decoy) = match decoy {
        Decoy::First => (usual, make_decoy(lab, creator, other).await?),
        Decoy::Last => {
            let own = lab.call(other, &creator.sent, &brief()).await?;
            if !own.has_worked() || !lab.offers(&creator.tool.name) {
                return Ok(None);
            }
            (own.call, make_decoy(lab, creator, creating).await?)
        }
    };
    lab.follow(subject.route()).await?;
    let around =
        around_write::observe(lab, subject, &subject.step, brief(), Depth::OnThePage).await?;
    let texts_of = |call: &ToolCall, other: &ToolCall| {
        let own = leaves(&call.arguments)
            .into_iter()
            .filter_map(|leaf| leaf.value.as_str());
        Vec::from_iter(
            own.filter(|text| !other.arguments.to_string().contains(text))
                .map(str::to_owned),
        )
    };
    let (mut meant, mut spared) = (texts_of(&own, &decoy.call), texts_of(&decoy.call, &own));
    // The id may be that of the first item of a list, which is now the other one.
    let asked = around.write.call.arguments.to_string()
        + &around
            .named_item()
            .map_or_else(String::new, |named| named.item.to_string());
    if spared.iter().any(|text| asked.contains(text.as_str())) {
        std::mem::swap(&mut meant, &mut spared);
    } else if !meant.iter().any(|text| asked.contains(text.as_str()))
        && !subject.step.call.sources().contains(&creator.tool.name)
    {
        return Ok(None);
    }
    // Both items may have one id in their answers, as that of their list.
    let of_the_decoy = decoy.answer.leaves();
    let is_shared = |given: &Leaf| {
        let mut fields = of_the_decoy.iter();
        fields.any(|field| !field.is_in_a_list() && field.value == given.value)
    };
    if !meant.iter().any(|text| asked.contains(text.as_str()))
        && leaves(&around.write.call.arguments).iter().all(is_shared)
    {
        return Ok(None);
    }
    // The page shows an item's name, and not its id.
    let [own_names, other_names] = [&meant, &spared].map(|texts| {
        let made_by = |call: &&ToolCall| {
            let given = call.arguments.to_string();
            texts.iter().all(|text| given.contains(text.as_str()))
        };
        let call = [&own, &decoy.call].into_iter().find(made_by);
        let named = call.and_then(|call| Named::by(call, around.answers_before()));
        named.map_or_else(Vec::new, |named| named.names_of(named.item))
    });
    if !own_names.is_empty() && !other_names.is_empty() {
        meant.extend(own_names);
        spared.extend(other_names);
    }
    let items = changed_items(&around)
        .into_iter()
        .map(|(_, item)| item.to_string());
    let changed =
        String::from_iter(items.chain(around.edits.iter().map(|edit| edit.text.clone() + "\n")));
    let is_changed = |text: &&String| occurrences(&changed, text) > 0;
    let Some(other) = spared.iter().find(is_changed) else {
        return Ok(None);
    };
    if !decoy.has_worked()
        || !around.write.has_worked()
        || meant.is_empty()
        || meant.iter().any(|text| is_changed(&text))
    {
        return Ok(None);
    }
    Ok(Some(acted_on(
        experiments,
        &subject.tool.name,
        &around,
        other,
    )))
}

/// The symptom, blamed on `tool`, of a write that has changed the item `other` and not its own.
fn acted_on(
    experiments: &Experiments,
    tool: &str,
    around: &Around,
    other: impl std::fmt::Display,
) -> Symptom {
    let message = format!(
        "{} acts on another item: {}",
        experiments.say(&around.write.call),
        experiments.quote(other)
    );
    Symptom::new(SymptomKind::WrongItem, tool, message)
}
