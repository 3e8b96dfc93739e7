//! Gives a tool the id of one item of a list, and sees whether its answer or its change is about another.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::ToolCall;
use serde_json::Value;

use super::Experiments;
use super::answer::{Answer, as_text, leaves, occurrences};
use super::around_write::Around;
use super::crashes::Varied;
use super::lab::{Lab, Observed};
use crate::check::plan::{Subject, Variation};

/// The list that holds the item which a call names.
pub(super) struct Named<'a> {
    pub(super) id: String,
    pub(super) item: &'a Value,
    list: &'a [Value],
}

impl<'a> Named<'a> {
    /// `None` unless the call names just one item, by an id.
    pub(super) fn by(
        call: &ToolCall,
        answers: impl IntoIterator<Item = &'a Answer>,
    ) -> Option<Self> {
        let ids = Vec::from_iter(
            leaves(&call.arguments)
                .into_iter()
                .filter(|leaf| leaf.is_an_id()),
        );
        let [id] = &ids[..] else { return None };
        let id = as_text(id.value);
        let mut lists = Vec::from_iter(answers.into_iter().flat_map(Answer::lists));
        lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
        lists.into_iter().find_map(|list| {
            let item = list.iter().find(|item| id_of(item).as_ref() == Some(&id))?;
            Some(Self {
                id: id.clone(),
                item,
                list,
            })
        })
    }

    /// The texts that only `item` has in its list, its id aside.
    pub(super) fn names_of(&self, item: &Value) -> Vec<String> {
        let others = Vec::from_iter(
            self.list
                .iter()
                .filter(|other| *other != item)
                .map(Value::to_string),
        )
        .concat();
        let own = leaves(item)
            .into_iter()
            .filter(|leaf| !leaf.is_an_id() && !leaf.is_in_a_list());
        own.filter_map(|leaf| leaf.telling().map(str::to_owned))
            .filter(|text| occurrences(&others, text) == 0)
            .collect()
    }

    /// The one other item that `value` is about, if it is not about the named one. An echo of the id does not count.
    fn other_in(&self, value: &Value) -> Option<&'a Value> {
        let answer = Answer(value.clone());
        let ids = Vec::from_iter(
            leaves(value)
                .into_iter()
                .filter(|leaf| leaf.is_an_id())
                .map(|leaf| as_text(leaf.value)),
        );
        let is_named = |item: &Value| self.names_of(item).iter().any(|name| answer.holds(name));
        // A small number is the id of anything.
        let has_id_of = |item: &Value| {
            id_of(item).is_some_and(|id| {
                ids.contains(&id) && (id.parse::<u32>().is_err() || self.is_of_this_list(value))
            })
        };
        if is_named(self.item) {
            return None;
        }
        let others = Vec::from_iter(self.list.iter().filter(|item| {
            *item != self.item && (is_named(item) || has_id_of(item) && !ids.contains(&self.id))
        }));
        if let [other] = others[..] {
            Some(other)
        } else {
            None
        }
    }

    fn is_of_this_list(&self, value: &Value) -> bool {
        let keys = |item: &Value| {
            item.as_object()
                .map(|fields| Vec::from_iter(fields.keys().cloned()))
        };
        keys(value) == keys(self.item)
    }
}

/// The first field of an item that is named as an id.
fn id_of(item: &Value) -> Option<String> {
    let ids = Vec::from_iter(
        leaves(item)
            .into_iter()
            .filter(|leaf| leaf.is_an_id() && leaf.field.matches('/').count() == 1),
    );
    let id = ids.iter().find(|leaf| leaf.key == "id").or(ids.first())?;
    Some(as_text(id.value))
}

/// The answers of the calls before the last one on this page.
pub(super) fn sources(lab: &Lab) -> Vec<Answer> {
    let mut answers = Vec::from_iter(
        lab.calls()
            .filter_map(|made| made.execution.as_ref())
            .map(Answer::of),
    );
    answers.pop();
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
    let others = variants
        .iter()
        .filter(|varied| varied.variant.variation == Variation::Identifier);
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

/// The item that a write has changed, added or removed, if that is another than the one which it names.
pub(super) fn changed_by(around: &Around) -> Option<Value> {
    let named = Named::by(
        &around.write.call,
        around
            .readings
            .iter()
            .map(|reading| &reading.before)
            .chain(&around.earlier_answers),
    )?;
    let mut changed = Vec::new();
    for reading in &around.readings {
        let Some(after) = &reading.after else {
            continue;
        };
        let [before, after] = [&reading.before, after].map(|answer| {
            Vec::from_iter(
                answer
                    .lists()
                    .into_iter()
                    .flatten()
                    .filter(|item| item.is_object()),
            )
        });
        changed.extend(
            before
                .iter()
                .filter(|item| !after.contains(item))
                .chain(after.iter().filter(|item| !before.contains(item)))
                .copied(),
        );
    }
    let other = named.other_in(changed.first()?)?;
    changed
        .iter()
        .all(|item| named.other_in(item) == Some(other))
        .then(|| other.clone())
}
