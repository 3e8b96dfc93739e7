//! Gives a tool the id or the name of one item of a list, and sees whether its answer or its change is about another.

use gauge_cdp::Edit;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Intent, stems};
use serde_json::Value;

use super::answer::{Answer, Leaf, as_text, leaves};
use super::around::Around;
use super::items::{self, Named, id_of};
use super::lab::{Lab, Observed};
use super::nouns::nouns_of;
use super::variants::Varied;
use super::{Experiments, positions};
use crate::check::plan::{Subject, Variation};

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
    let records = Vec::from_iter(answers.iter().filter_map(items::lines_as_records));
    answers.extend(records);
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
    if is_about_its_own && let Some(other) = named.other_in(&drawn.into()) {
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
pub(super) fn changed_items(around: &Around) -> Vec<(&str, &Value)> {
    let mut changed = Vec::new();
    for reading in &around.readings {
        let items = items::changed_items(reading).into_iter();
        changed.extend(items.map(|item| (reading.call.tool.as_str(), item)));
    }
    changed
}

impl Around {
    /// True if the write has only given other items the flags that the named one has already. It may have done that to all of them.
    pub(super) fn has_only_made_others_alike(&self) -> bool {
        let Some(named) = self.named_item() else {
            return false;
        };
        let is_made_alike = |[old, new]: [&Value; 2]| {
            let mut fields = new.as_object().into_iter().flatten();
            old != new
                && fields.all(|(key, value)| {
                    old[key] == *value || value.is_boolean() && named.item[key] == *value
                })
        };
        // Each item that has stayed is there as it was, and later as it is.
        let changed = Vec::from_iter(changed_items(self).into_iter().map(|(_, item)| item));
        let has_such_a_twin = |item: &&Value| {
            let mut twins = changed.iter().filter(|other| id_of(other) == id_of(item));
            id_of(item).is_some()
                && twins.any(|twin| is_made_alike([item, twin]) || is_made_alike([twin, item]))
        };
        !changed.is_empty() && changed.iter().all(has_such_a_twin)
    }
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
    let other_line =
        other_changed_line(writer, around).or_else(|| other_named_line(writer, around));
    if let Some(other) = other_line
        .map(str::to_owned)
        .or_else(|| positions::misplaced_item(writer, around))
    {
        let symptom = acted_on(experiments, &writer.tool.name, around, other);
        experiments.log().suspect(writer, "", symptom);
        return;
    }
    let Some(named) = around.named_item() else {
        return;
    };
    if let Some(other) =
        removed_in_its_place(writer, around).or_else(|| edited_in_its_place(around, &named))
    {
        let symptom = acted_on(experiments, &writer.tool.name, around, other);
        experiments.log().suspect(writer, "", symptom);
        return;
    }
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
    if around.has_only_made_others_alike() {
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
        // The name that we have taken from another item's line may be a status, which this item now shows too.
        None if has_changed_its_own_line(around) => None,
        None => named.other_in(&on_the_page),
    };
    if let Some(other) = other {
        let mut symptom = acted_on(experiments, &tools[0], around, other);
        symptom.tools = tools;
        experiments.log().suspect(writer, "", symptom);
    }
}

/// For a tool that undoes: the item that it has taken off a list which still has the named one, if no reader has lost that.
fn removed_in_its_place<'a>(writer: &Subject, around: &'a Around) -> Option<&'a Value> {
    let call = &around.write.call;
    let [id] = &leaves(&call.arguments)[..] else {
        return None;
    };
    if Intent::of(&writer.tool) != Intent::Undoes || !id.is_an_id() {
        return None;
    }
    let id = as_text(id.value);
    let mut other = None;
    for reading in &around.readings {
        let (Some(named), Some(after)) = (Named::by(call, [&reading.before]), &reading.after)
        else {
            continue;
        };
        // A small number is the id of anything, so for one only the reader that gave it counts.
        let is_its_list =
            id.parse::<u64>().is_err() || writer.step.call.sources().contains(&reading.call.tool);
        let is_still_there = Named::by(call, [after]).is_some();
        if !is_still_there {
            return None;
        }
        if is_its_list {
            other = other.or(named.other_gone_from(after));
        }
    }
    other
}

/// The listed item that a write gives back with the values that it was given, in the place of the one that it names.
fn edited_in_its_place<'a>(around: &Around, named: &Named<'a>) -> Option<&'a Value> {
    let Observed { call, answer, .. } = &around.write;
    let (ids, values): (Vec<_>, Vec<_>) = leaves(&call.arguments)
        .into_iter()
        .partition(Leaf::is_an_id);
    let has_arrived = |leaf: &Leaf| answer.holding(&stems(leaf.key), leaf.value) > 0;
    // Any id but a record's own may be of another kind, as that of its folder is.
    let is_its_own =
        |id: &Leaf| named.item[id.key] == *id.value || named.id.parse::<u64>().is_err();
    if !matches!(&ids[..], [id] if is_its_own(id)) || !values.iter().any(has_arrived) {
        return None;
    }
    named.other_edited_in(answer)
}

fn has_changed_its_own_line(around: &Around) -> bool {
    let given = leaves(&around.write.call.arguments);
    given.iter().filter(|leaf| leaf.is_an_id()).any(|id| {
        let mut readings = around.readings.iter();
        readings.any(|reading| items::has_changed_its_line(reading, &as_text(id.value)))
    })
}

/// For items that are lines of a text. A number is an id of any kind, so for one only the reader that gave it counts, or one of the same thing.
fn other_changed_line<'a>(writer: &Subject, around: &'a Around) -> Option<&'a str> {
    let given = leaves(&around.write.call.arguments);
    let [id] = Vec::from_iter(given.iter().filter(|leaf| leaf.is_an_id()))[..] else {
        return None;
    };
    let (id, sources) = (as_text(id.value), writer.step.call.sources());
    around
        .readings
        .iter()
        .filter(|reading| {
            id.parse::<u64>().is_err()
                || sources.contains(&reading.call.tool)
                || nouns_of(&reading.call.tool) == nouns_of(&writer.tool.name)
        })
        .find_map(|reading| items::other_changed_line(reading, &id))
}

/// The same for a write that names its item as a line of the reader's text does.
fn other_named_line<'a>(writer: &Subject, around: &'a Around) -> Option<&'a str> {
    let (given, sources) = (
        leaves(&around.write.call.arguments),
        writer.step.call.sources(),
    );
    let [name] = Vec::from_iter(given.iter().filter_map(Leaf::telling))[..] else {
        return None;
    };
    let mut readings = around
        .readings
        .iter()
        .filter(|reading| sources.contains(&reading.call.tool));
    readings.find_map(|reading| items::other_changed_bullet(reading, name))
}

/// The symptom, blamed on `tool`, of a write that has changed the item `other` and not its own.
pub(super) fn acted_on(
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
