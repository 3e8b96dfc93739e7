//! The items in a tool's answer, and which of them a call names.

use std::collections::{BTreeMap, BTreeSet};

use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::values;
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::{Value, json};

use super::answer::{Answer, Leaf, as_text, is_telling, leaves, occurrences};
use super::around::Reading;

const MOST_LINES: usize = 100;

/// The list that holds the item which a call names.
pub(super) struct Named<'a> {
    pub(super) id: String,
    pub(super) item: &'a Value,
    list: &'a [Value],
    /// The call's arguments, which may name other items too.
    given: Vec<String>,
    /// The text by which the call names the item, if that is not its id.
    name: Option<String>,
}

impl<'a> Named<'a> {
    /// The first item that the call names by its id, or by its name.
    pub(super) fn by(
        call: &ToolCall,
        answers: impl IntoIterator<Item = &'a Answer>,
    ) -> Option<Self> {
        let mut lists = Vec::from_iter(answers.into_iter().flat_map(Answer::lists));
        lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
        let arguments = leaves(&call.arguments);
        let ids = Vec::from_iter(arguments.iter().filter(|leaf| leaf.is_an_id()));
        let given = Vec::from_iter(arguments.iter().map(|leaf| as_text(leaf.value)));
        let naming = if ids.is_empty() {
            Vec::from_iter(arguments.first())
        } else {
            ids
        };
        let in_a_list = |find: &dyn Fn(&'a [Value], &Leaf) -> Option<&'a Value>| {
            let mut pairs = naming
                .iter()
                .flat_map(|leaf| lists.iter().map(move |list| (*leaf, *list)));
            pairs.find_map(|(leaf, list)| Some((leaf, find(list, leaf)?, list)))
        };
        let (leaf, item, list) = in_a_list(&item_with_id)
            .or_else(|| in_a_list(&|list, leaf| item_called(list, leaf.value.as_str()?)))?;
        let id = id_of(item).unwrap_or_else(|| as_text(leaf.value));
        let mut name = Some(as_text(leaf.value));
        name.take_if(|name| *name == id && leaf.is_an_id());
        Some(Self {
            id,
            name,
            item,
            list,
            given,
        })
    }

    /// True if the call names it by `value`, which is not its id.
    pub(super) fn is_called(&self, value: &Value) -> bool {
        self.name.as_ref().is_some_and(|name| value == name)
    }

    /// True if `item` has the id of the named one.
    pub(super) fn is(&self, item: &Value) -> bool {
        id_of(item).as_ref() == Some(&self.id)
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

    /// True if `answer` has the name of another item of the list.
    pub(super) fn names_another(&self, answer: &Answer) -> bool {
        let mut others = self.list.iter().filter(|item| *item != self.item);
        others.any(|item| self.names_of(item).iter().any(|name| answer.holds(name)))
    }

    /// The other item of the list that `after` lacks, if it still has the named one. Their names tell, as ids may be given out anew.
    pub(super) fn other_gone_from(&self, after: &Answer) -> Option<&'a Value> {
        let names_left = |item: &Value| {
            let names = self.names_of(item);
            let left = names.iter().filter(|name| after.holds(name)).count();
            (names.len(), left)
        };
        let (names, left) = names_left(self.item);
        if names == 0 || left < names {
            return None;
        }
        // A line of a cart has an id of its own, and that of its product further in.
        let refers_to_it = |item: &Value| {
            leaves(item)
                .iter()
                .any(|leaf| self.given.contains(&as_text(leaf.value)))
        };
        let gone = Vec::from_iter(
            self.list
                .iter()
                .filter(|item| matches!(names_left(item), (1.., 0))),
        );
        match gone[..] {
            [other] if !refers_to_it(other) => Some(other),
            _ => None,
        }
    }

    /// The other item of the list of which `answer` is an edited copy, alone or under one key.
    pub(super) fn other_edited_in(&self, answer: &Answer) -> Option<&'a Value> {
        if self.name.is_some() || answer.holds(&self.id) {
            return None;
        }
        let fields = answer.0.as_object()?.values();
        let record = [&answer.0]
            .into_iter()
            .chain(fields)
            .find(|value| self.is_of_this_list(value))?;
        let id = id_of(record).filter(|id| !self.given.contains(id))?;
        self.list
            .iter()
            .find(|item| id_of(item).as_ref() == Some(&id) && *item != record)
    }

    /// The one other item that `value` is about, if it is not about the named one. An echo of the id does not count.
    pub(super) fn other_in(&self, value: &Value) -> Option<&'a Value> {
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
        let is_given = |item: &Value| {
            id_of(item)
                .into_iter()
                .chain(self.names_of(item))
                .any(|text| text.parse::<u32>().is_err() && self.given.contains(&text))
        };
        // A new item may have a text that is part of an older one's name.
        if is_named(self.item) || self.name.as_ref().is_some_and(|name| answer.holds(name)) {
            return None;
        }
        let others = Vec::from_iter(self.list.iter().filter(|item| {
            *item != self.item
                && !is_given(item)
                && (is_named(item) || has_id_of(item) && !ids.contains(&self.id))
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
pub(super) fn id_of(item: &Value) -> Option<String> {
    let ids = Vec::from_iter(
        leaves(item)
            .into_iter()
            .filter(|leaf| leaf.is_an_id() && leaf.field.matches('/').count() == 1),
    );
    let id = ids.iter().find(|leaf| leaf.key == "id").or(ids.first())?;
    Some(as_text(id.value))
}

/// The items of the lists in `value`, each with the place of its list. A column stands only for its cards, if those have ids.
pub(super) fn items_in<'v>(value: &'v Value, place: &str) -> Vec<(String, &'v Value)> {
    let mut items = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        items.extend(items_in(field, &format!("{place}/{key}")));
    }
    for item in value
        .as_array()
        .into_iter()
        .flatten()
        .filter(|item| item.is_object())
    {
        let first_text = || {
            item.as_object()?
                .values()
                .find_map(Value::as_str)
                .map(str::to_owned)
        };
        let name = id_of(item).or_else(first_text).unwrap_or_default();
        let inner = items_in(item, &format!("{place}/{name}"));
        if inner.iter().any(|(_, inner)| id_of(inner).is_some()) {
            items.extend(inner);
        } else {
            items.push((place.to_owned(), item));
        }
    }
    items
}

/// The items that a write has changed, added, moved or removed in a reader's answer.
pub(super) fn changed_items(reading: &Reading) -> Vec<&Value> {
    let Some(after) = &reading.after else {
        return Vec::new();
    };
    let [before, after] = [&reading.before, after].map(|answer| items_in(&answer.0, ""));
    let lost = before.iter().filter(|item| !after.contains(item));
    let gained = after.iter().filter(|item| !before.contains(item));
    lost.chain(gained).map(|(_, item)| *item).collect()
}

/// For a reader that gives each item a line of text: true if a write has changed or removed the line of `id`.
pub(super) fn has_changed_its_line(reading: &Reading, id: &str) -> bool {
    let after = reading.after.as_ref().and_then(|after| after.0.as_str());
    let Some((before, after)) = reading.before.0.as_str().zip(after) else {
        return false;
    };
    let mut changed = before
        .lines()
        .filter(|line| after.lines().all(|later| later != *line));
    changed.any(|line| ids_in(line).iter().any(|found| found == id))
}

/// For a reader that gives each item a line of text: the one line that a write has changed or removed, if the line of `id` is as it was.
pub(super) fn other_changed_line<'r>(reading: &'r Reading, id: &str) -> Option<&'r str> {
    let before = reading.before.0.as_str()?;
    let after = Vec::from_iter(reading.after.as_ref()?.0.as_str()?.lines());
    let (mut own, mut changed) = (Vec::new(), Vec::new());
    for line in before.lines() {
        let ids = ids_in(line);
        if ids.iter().any(|found| found == id) {
            own.push(line);
        } else if !ids.is_empty() && !after.contains(&line) {
            changed.push(line);
        }
    }
    match (&own[..], &changed[..]) {
        ([own], [other]) if after.contains(own) && are_of_one_list(own, other) => Some(other),
        _ => None,
    }
}

/// A name such as "M8 bolt" passes for one more id, so the cells of a table count too.
fn are_of_one_list(one: &str, other: &str) -> bool {
    let cells = |line: &str| line.matches('|').count();
    ids_in(one).len() == ids_in(other).len() || cells(one) > 0 && cells(one) == cells(other)
}

/// For a reader that gives a list with bullets: the one item that a write has changed or removed, if the item called `name` is as it was.
pub(super) fn other_changed_bullet<'r>(reading: &'r Reading, name: &str) -> Option<&'r str> {
    let bullets_of = |answer: &'r Answer| {
        let lines = answer.0.as_str()?.lines();
        let bullets = lines.filter_map(|line| line.trim_start().strip_prefix(['-', '*', '•']));
        Some(Vec::from_iter(bullets.map(str::trim)))
    };
    let (before, after) = (
        bullets_of(&reading.before)?,
        bullets_of(reading.after.as_ref()?)?,
    );
    let (own, others): (Vec<&str>, Vec<&str>) =
        before.iter().partition(|item| occurrences(item, name) > 0);
    let changed = Vec::from_iter(others.into_iter().filter(|item| !after.contains(item)));
    // A line that now has the name may tell what was chosen.
    let has_it_as_often = after
        .iter()
        .filter(|item| occurrences(item, name) > 0)
        .count()
        == own.len();
    match (&own[..], &changed[..]) {
        ([own], [other]) if own.starts_with(name) && after.contains(own) && has_it_as_often => {
            Some(other)
        }
        _ => None,
    }
}

/// The same items as a list of records, each with its id and a name. That is the first phrase of its line which no other line has.
pub(super) fn lines_as_records(answer: &Answer) -> Option<Answer> {
    let text = answer.0.as_str()?;
    let record_of = |line: &str| {
        let [id] = &ids_in(line)[..] else {
            return None;
        };
        let without_id = line.replace(id, "|").replace(" - ", "|");
        let phrases = without_id.split(['|', '(', ')', '[', ']', ':', ',', '—']);
        let name = phrases
            .map(|phrase| phrase.trim_matches(|letter: char| !letter.is_alphanumeric()))
            .find(|phrase| is_telling(phrase) && occurrences(text, phrase) == 1)?;
        Some(json!({ "id": id, "name": name }))
    };
    let records = Vec::from_iter(text.lines().take(MOST_LINES).filter_map(record_of));
    (records.len() > 1).then(|| Answer(records.into()))
}

fn ids_in(line: &str) -> Vec<String> {
    let found = values::in_value("", &line.into()).into_iter();
    let ids = found.filter(|found| Vocabulary::Identifier.ends(&found.key));
    ids.map(|found| as_text(&found.value)).collect()
}

/// The ids in each list of an answer, by the place of the list.
pub(super) fn ids_by_list(answer: &Answer) -> BTreeMap<String, BTreeSet<String>> {
    let mut lists: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (place, item) in items_in(&answer.0, "") {
        lists.entry(place).or_default().extend(id_of(item));
    }
    lists
}

fn item_with_id<'a>(list: &'a [Value], argument: &Leaf) -> Option<&'a Value> {
    let id = as_text(argument.value);
    list.iter()
        .find(|item| argument.is_an_id() && id_of(item).as_ref() == Some(&id))
}

/// The one item of `list` that has `text` for its name, or else within its name.
fn item_called<'a>(list: &'a [Value], text: &str) -> Option<&'a Value> {
    let only_one = |fits: &dyn Fn(&str) -> bool| {
        let is_its_name = |leaf: &Leaf| {
            !leaf.is_in_a_list()
                && Vocabulary::Name.ends(&stems(leaf.key))
                && leaf.value.as_str().is_some_and(fits)
        };
        match Vec::from_iter(
            list.iter()
                .filter(|item| leaves(item).iter().any(is_its_name)),
        )[..]
        {
            [item] => Some(item),
            _ => None,
        }
    };
    only_one(&|name| name == text)
        .or_else(|| only_one(&|name| is_telling(text) && occurrences(name, text) > 0))
}
