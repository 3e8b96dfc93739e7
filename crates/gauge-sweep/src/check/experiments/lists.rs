//! What a write has done to each list of a reader: one that gains only `null`, and one that outlives a clearing.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Intent, stems};
use serde_json::Value;

use super::Experiments;
use super::answer::{Answer, leaves};
use super::around::{Around, Reading};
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
        } else {
            continue;
        };
        experiments.log().suspect(writer, "", symptom);
    }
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
