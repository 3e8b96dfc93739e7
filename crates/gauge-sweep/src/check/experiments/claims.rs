//! Compares the state that a write reports in its answer with the state that a reader gives afterwards.

use serde_json::{Map, Value};

use super::answer::{Answer, occurrences};
use super::around::{Around, Reading};

/// One number may be a count of something else.
const FEWEST_NUMBERS: usize = 2;

/// A field that has one number in a write's answer, and another in a reader's.
struct Dispute {
    reported: String,
    read: String,
}

/// The objects of an answer that lie outside its lists.
fn records_of(answer: &Answer) -> Vec<&Map<String, Value>> {
    let mut open = vec![&answer.0];
    let mut records = Vec::new();
    while let Some(value) = open.pop() {
        if let Some(record) = value.as_object() {
            records.push(record);
            open.extend(record.values());
        }
    }
    records
}

/// Empty unless both records have the same fields, and differ only in numbers. Another text may be another item's name or id.
fn disputes_between(reported: &Map<String, Value>, read: &Map<String, Value>) -> Vec<Dispute> {
    if reported.len() != read.len() {
        return Vec::new();
    }
    let mut disputes = Vec::new();
    for (key, value) in reported {
        match read.get(key) {
            Some(other) if other == value => {}
            Some(other) if other.is_number() && value.is_number() => disputes.push(Dispute {
                reported: value.to_string(),
                read: other.to_string(),
            }),
            _ => return Vec::new(),
        }
    }
    disputes
}

impl Around {
    /// Empty unless `reading` takes no argument, and has not followed the write.
    fn disputes_with(&self, reading: &Reading) -> Vec<Dispute> {
        let takes_nothing = reading.call.arguments.as_object().is_none_or(Map::is_empty);
        if !takes_nothing || !reading.is_unchanged() {
            return Vec::new();
        }
        let (reported, read) = (records_of(&self.write.answer), records_of(&reading.before));
        // A record that both have, as a goal beside a total, is in no dispute with any other.
        let mut disputes = Vec::new();
        for one in reported.iter().filter(|one| !read.contains(one)) {
            for other in read.iter().filter(|other| !reported.contains(other)) {
                disputes.extend(disputes_between(one, other));
            }
        }
        disputes
    }

    /// True if the write reports a state that a reader does not give afterwards.
    pub(super) fn reports_another_state(&self) -> bool {
        let mut readings = self.readings.iter();
        readings.any(|reading| self.disputes_with(reading).len() >= FEWEST_NUMBERS)
    }

    /// True if the write gives an item of `list` under a key that is made from its `verb`, such as `cleared_tasks`.
    pub(super) fn reports_a_removal_from(&self, verb: &str, list: &Answer) -> bool {
        let is_listed = |item: &Value| {
            item.is_object() && list.lists().iter().any(|items| items.contains(item))
        };
        let mut fields = records_of(&self.write.answer).into_iter().flatten();
        fields.any(|(key, field)| {
            let items = field
                .as_array()
                .map_or(std::slice::from_ref(field), Vec::as_slice);
            key.starts_with(verb) && items.iter().any(is_listed)
        })
    }

    /// True if the page has put numbers that the write reports in the very places of those that `reading` still gives.
    pub(super) fn page_sides_with_the_write(&self, reading: &Reading) -> bool {
        let edits_with = |number: &str, is_new: bool| {
            let mut edits = Vec::from_iter(&self.edits);
            edits.retain(|edit| edit.is_new == is_new && occurrences(&edit.text, number) > 0);
            edits
        };
        let is_replaced = |dispute: &&Dispute| {
            let gained = edits_with(&dispute.reported, true);
            edits_with(&dispute.read, false)
                .iter()
                .any(|lost| gained.iter().any(|new| new.place == lost.place))
        };
        let disputes = self.disputes_with(reading);
        disputes.iter().filter(is_replaced).count() >= FEWEST_NUMBERS
    }
}
