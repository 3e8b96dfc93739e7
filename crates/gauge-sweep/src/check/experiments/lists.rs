//! What a write has done to each list of a reader: one that gains only `null` or an older item, and one that outlives a clearing.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Intent, stems};
use serde_json::Value;

use super::Experiments;
use super::answer::{Answer, Leaf, is_telling, leaves, occurrences};
use super::around::{Around, Reading};
use super::items::changed_items;
use super::nouns::nouns_of;
use crate::check::plan::Subject;

pub(super) fn judge(experiments: &Experiments, writer: &Subject, around: &Around) {
    let write = experiments.say(&around.write.call);
    for reading in around
        .readings
        .iter()
        .filter(|reading| reading.has_changed())
    {
        let (Some(after), reader) = (&reading.after, &reading.call.tool) else {
            continue;
        };
        let symptom = if has_gained_only_nulls(&reading.before, after) {
            let message = format!(
                "`{reader}` answers {} after {write}, in which `null` stands for the new item",
                experiments.quote(after)
            );
            Symptom::new(SymptomKind::MissingValue, reader, message)
        } else if let Some(list) = outliving_list(experiments, writer, around, reading) {
            let message = format!(
                "{write} leaves in `{list}` of `{reader}` what the calls before it have added"
            );
            Symptom::new(SymptomKind::NoEffect, &writer.tool.name, message)
        } else if let Some(older) = older_item_gained(writer, around, reading) {
            let message = format!(
                "`{reader}` lags one item behind: after {write} it gains {}, which the page showed already, and lacks the new one",
                experiments.quote(older)
            );
            Symptom::new(SymptomKind::StaleReader, reader, message)
        } else {
            continue;
        };
        experiments.log().suspect(writer, "", symptom);
    }
}

/// For `list_notes` after `add_note`: the one item that it has gained, if that is an older one, while the page shows the new one.
fn older_item_gained<'a>(
    writer: &Subject,
    around: &Around,
    reading: &'a Reading,
) -> Option<&'a Value> {
    let after = reading.after.as_ref()?;
    let [gained] = changed_items(reading)[..] else {
        return None;
    };
    let has_an_older_text = |given: &Leaf| {
        let Some((new, old)) = given.telling().zip(gained[given.key].as_str()) else {
            return false;
        };
        // A reader may cut a text short.
        let is_another =
            is_telling(old) && occurrences(&around.before.text, old) > 0 && !new.contains(old);
        is_another && around.has_drawn(new) && !after.holds(new)
    };
    let is_the_same_list = nouns_of(&writer.tool.name) == nouns_of(&reading.call.tool)
        && after.items() == reading.before.items() + 1;
    let mut given = leaves(&around.write.call.arguments).into_iter();
    (is_the_same_list && given.any(|leaf| has_an_older_text(&leaf))).then_some(gained)
}

/// The empty squares of a board are `null` too, but their number does not grow.
fn has_gained_only_nulls(before: &Answer, after: &Answer) -> bool {
    let nulls = |answer: &Answer| -> usize {
        let lists = answer.lists().into_iter();
        lists
            .filter(|list| list.iter().all(Value::is_null))
            .map(<[Value]>::len)
            .sum()
    };
    nulls(after) == nulls(before) + 1
}

/// For a tool such as `clear_graph`: a list of `get_graph` that the set-up has made longer, and that is as it was.
fn outliving_list<'a>(
    experiments: &Experiments,
    writer: &Subject,
    around: &Around,
    reading: &'a Reading,
) -> Option<&'a str> {
    let name = &writer.tool.name;
    let clears_all = Intent::of(&writer.tool) == Intent::Undoes
        && stems(name).len() == 2
        && leaves(&around.write.call.arguments).is_empty()
        && nouns_of(name).last() == nouns_of(&reading.call.tool).last();
    if !clears_all || !writer.stays_in_the_page() {
        return None;
    }
    let reader = experiments
        .subject(reading.tool)
        .filter(|reader| reader.set_up.is_empty())?;
    let (fresh, after) = (Answer::of(reader.execution()?), reading.after.as_ref()?);
    let has_outlived = |(key, list): &(&String, &Value)| {
        let lengths = [list, &fresh.0[key]].map(|list| list.as_array().map(Vec::len));
        matches!(lengths, [Some(now), Some(at_first)] if now > at_first) && after.0[key] == **list
    };
    let (key, _) = reading.before.0.as_object()?.iter().find(has_outlived)?;
    Some(key)
}
