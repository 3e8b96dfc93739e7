//! The records in a reader's answer before and after a write, and which of them the write is about.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::answer::{Leaf, as_text, steady};
use super::around::Reading;
use super::items::{id_of, items_in};

/// An item of a list, or an entry of an object whose keys are the choices of an argument.
pub(super) struct Record<'a> {
    /// `None` where the answer lacks it.
    pub(super) before: Option<&'a Value>,
    pub(super) after: Option<&'a Value>,
    /// The argument by which the write names it.
    pub(super) named_by: Option<&'a str>,
    /// Where its list or its object is in the answer before the write, and afterwards. A step of it may be the name of a column.
    pub(super) places: [String; 2],
}

impl Record<'_> {
    pub(super) fn has_changed(&self) -> bool {
        let text = |value: Option<&Value>| value.map(|value| steady(&value.to_string()));
        text(self.before) != text(self.after)
    }

    /// True if it was there before the write, and is there afterwards.
    pub(super) fn has_stayed(&self) -> bool {
        self.before.is_some() && self.after.is_some()
    }
}

/// `given` are the arguments of the write, and `slots` those of its tool.
pub(super) fn records_of<'a>(
    reading: &'a Reading,
    given: &[Leaf<'a>],
    slots: &[Slot],
) -> Vec<Record<'a>> {
    let Some(after) = &reading.after else {
        return Vec::new();
    };
    let mut records = items(&reading.before.0, &after.0, given);
    for argument in given {
        let choices = slots
            .iter()
            .filter(|slot| slot.name == argument.key)
            .flat_map(|slot| &slot.choices);
        let keys = Vec::from_iter(choices.filter_map(Value::as_str));
        entries(
            [&reading.before.0, &after.0],
            "",
            argument,
            &keys,
            &mut records,
        );
    }
    records
}

fn items<'a>(before: &'a Value, after: &'a Value, given: &[Leaf<'a>]) -> Vec<Record<'a>> {
    let mut new = items_in(after, "");
    let mut records = Vec::new();
    for (place, item) in items_in(before, "") {
        let same = new.iter().position(|(_, other)| *other == item);
        let twin = same.or_else(|| {
            let own = identity(item)?;
            new.iter()
                .position(|(_, other)| identity(other).as_ref() == Some(&own))
        });
        let (later_place, after) = twin.map(|index| new.remove(index)).unzip();
        records.push(Record {
            before: Some(item),
            after,
            named_by: naming(item, given),
            places: [place, later_place.unwrap_or_default()],
        });
    }
    records.extend(new.into_iter().map(|(place, item)| Record {
        before: None,
        after: Some(item),
        named_by: naming(item, given),
        places: [String::new(), place],
    }));
    records
}

fn entries<'a>(
    [before, after]: [&'a Value; 2],
    place: &str,
    argument: &Leaf<'a>,
    keys: &[&str],
    records: &mut Vec<Record<'a>>,
) {
    let Some(fields) = before.as_object() else {
        return;
    };
    let is_keyed_by_it = fields
        .keys()
        .filter(|key| keys.contains(&key.as_str()))
        .count()
        >= 2;
    for (key, field) in fields {
        if is_keyed_by_it && keys.contains(&key.as_str()) && !field.is_array() {
            records.push(Record {
                before: Some(field),
                after: after.get(key),
                named_by: (argument.value == key).then_some(argument.key),
                places: [place.to_owned(), place.to_owned()],
            });
        } else {
            entries(
                [field, &after[key]],
                &format!("{place}/{key}"),
                argument,
                keys,
                records,
            );
        }
    }
}

/// Its id, or else its name.
fn identity(item: &Value) -> Option<String> {
    let mut fields = item.as_object()?.iter();
    id_of(item).or_else(|| {
        fields
            .find(|(key, _)| Vocabulary::Name.ends(&stems(key)))
            .map(|(_, name)| as_text(name))
    })
}

/// The argument that has the item's id or its name. Where a call has an id, its other texts are new values.
fn naming<'a>(item: &Value, given: &[Leaf<'a>]) -> Option<&'a str> {
    let has_an_id = given.iter().any(Leaf::is_an_id);
    let names_it = |argument: &&Leaf| {
        let mut fields = item.as_object().into_iter().flatten();
        // A tag may be the name of another item by chance.
        let is_for_its_list = argument.is_in_a_list() && item[argument.key].is_array();
        argument.is_an_id() == has_an_id
            && !is_for_its_list
            && fields.any(|(key, field)| {
                let key = stems(key);
                (Vocabulary::Identifier.ends(&key) || Vocabulary::Name.ends(&key))
                    && (has_an_id || argument.telling().is_some())
                    && as_text(field).to_lowercase() == as_text(argument.value).to_lowercase()
            })
    };
    Some(given.iter().find(names_it)?.key)
}
