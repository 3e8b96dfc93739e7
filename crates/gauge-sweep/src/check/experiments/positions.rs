//! For a write that names an item by its place in a list: sees whether the item that stands there is the one that it has changed.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::words::Vocabulary;
use serde_json::Value;

use super::answer::{Answer, Leaf, as_text, leaves};
use super::around::{Around, Reading};
use super::items::id_of;
use crate::check::plan::Subject;

/// An item of a list, or a numbered line of a text.
struct Row {
    /// The number that the reader gives it.
    number: Option<u64>,
    content: Value,
}

enum ChangedRow {
    Right,
    Other(String),
}

/// The item that a write has changed or removed in the place of the one at its position, if each reader that has followed it agrees.
pub(super) fn misplaced_item(writer: &Subject, around: &Around) -> Option<String> {
    let mut slots = Slot::all_of(&writer.tool);
    slots.retain(|slot| {
        slot.path.len() == 1 && (Vocabulary::Position.ends(&slot.key) || is_called_a_number(slot))
    });
    let [slot] = &slots[..] else {
        return None;
    };
    // Beside an id or a name, a position is where that item is to go.
    let names_an_item = |leaf: &Leaf| {
        let is_listed = |text: &str| around.answers_before().any(|answer| answer.holds(text));
        leaf.key != slot.name && (leaf.is_an_id() || leaf.telling().is_some_and(is_listed))
    };
    if leaves(&around.write.call.arguments)
        .iter()
        .any(names_an_item)
    {
        return None;
    }
    let position = around.write.given(&slot.name)?.as_u64()?;
    let mut misplaced = None;
    for reading in &around.readings {
        match changed_row(reading, slot, position) {
            Some(ChangedRow::Right) => return None,
            Some(ChangedRow::Other(content)) => misplaced = misplaced.or(Some(content)),
            None => {}
        }
    }
    misplaced
}

fn is_called_a_number(slot: &Slot) -> bool {
    slot.key.last().is_some_and(|word| word == "number")
}

/// `None` if `reading` does not tell.
fn changed_row(reading: &Reading, slot: &Slot, position: u64) -> Option<ChangedRow> {
    let before = rows_of(&reading.before, &slot.name)?;
    let after = rows_of(reading.after.as_ref()?, &slot.name)?;
    let touched = touched_rows(&before, &after);
    let meant = meant_rows(&before, slot, position);
    let index = *touched.first()?;
    let other = &before[index];
    // The number may be a new value, as a position in a song is.
    let count = |row: &Row| {
        leaves(&row.content)
            .iter()
            .filter(|leaf| *leaf.value == position)
            .count()
    };
    let has_taken_it = before.len() == after.len() && count(&after[index]) > count(other);
    if meant.is_empty() || has_taken_it {
        return None;
    }
    if touched.iter().any(|index| meant.contains(index)) {
        return Some(ChangedRow::Right);
    }
    Some(ChangedRow::Other(as_text(&other.content)))
}

/// The indexes that `position` may stand for.
fn meant_rows(rows: &[Row], slot: &Slot, position: u64) -> Vec<usize> {
    let numbered = rows.iter().position(|row| row.number == Some(position));
    let firsts = match slot.rules["minimum"].as_u64() {
        Some(first) => vec![first],
        // A text's own numbers may count from 1 although its tools count from 0. A field's do not.
        _ if numbered.is_some() && !rows[0].content.is_string() => Vec::new(),
        _ => vec![0, 1],
    };
    // A `number` may be an invoice's own.
    let may_be_an_id = is_called_a_number(slot)
        && rows
            .iter()
            .any(|row| row.number.is_none() && id_of(&row.content).is_some());
    if may_be_an_id {
        return Vec::new();
    }
    let counted = firsts
        .iter()
        .filter_map(|first| position.checked_sub(*first));
    let counted = counted
        .map(|index| index as usize)
        .filter(|index| *index < rows.len());
    counted.chain(numbered).collect()
}

/// The index of the one row that has changed or gone. Of rows that read alike, any may be the one that has gone.
fn touched_rows(before: &[Row], after: &[Row]) -> Vec<usize> {
    let is_gone = before.len() == after.len() + 1;
    if !is_gone && before.len() != after.len() {
        return Vec::new();
    }
    let pairs = || before.iter().zip(after);
    let same_start = pairs()
        .take_while(|(old, new)| old.content == new.content)
        .count();
    let from_the_end = before.iter().rev().zip(after.iter().rev());
    let same_end = from_the_end
        .take_while(|(old, new)| old.content == new.content)
        .count();
    if same_start == before.len() {
        return Vec::new();
    }
    (before.len() - 1 - same_end..=same_start).collect()
}

/// The rows of an answer's only list. A field with the name of the `argument` numbers its row.
fn rows_of(answer: &Answer, argument: &str) -> Option<Vec<Row>> {
    if let Some(text) = answer.0.as_str() {
        return Some(text.lines().filter_map(numbered_line).collect());
    }
    let lists = answer.lists();
    let list = lists.first()?;
    let inner_lists = Answer(list.to_vec().into()).lists().len();
    if inner_lists != lists.len() {
        return None;
    }
    let row_of = |item: &Value| {
        let mut content = item.clone();
        let number = content
            .as_object_mut()
            .and_then(|fields| fields.shift_remove(argument));
        Row {
            number: number.as_ref().and_then(Value::as_u64),
            content,
        }
    };
    Some(list.iter().map(row_of).collect())
}

fn numbered_line(line: &str) -> Option<Row> {
    let (number, content) = line.trim_start().split_once(". ")?;
    Some(Row {
        number: Some(number.parse().ok()?),
        content: content.into(),
    })
}
