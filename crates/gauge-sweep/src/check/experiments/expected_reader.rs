//! Finds the reader that a write should have changed, going by the names and the fields of both.

use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use serde_json::Value;

use super::answer::{Answer, Leaf, as_text, leaves};
use super::around::{Around, Reading};
use super::call_log::names_the_tool;
use super::nouns::nouns_of;
use crate::check::plan::Subject;

const LONGEST_HINT: usize = 120;

/// True if a list says that it goes on, or has as many items as apps put on one page, so that a new one may lie past its end.
fn may_be_a_full_page(answer: &Answer) -> bool {
    let points_onward = |leaf: &Leaf| {
        let words = stems(leaf.key);
        let is_a_link = matches!(&words[..], [next] | [next, _] if next == "next")
            && words.last().is_some_and(|last| last != "id");
        let is_a_flag =
            words.iter().any(|word| word == "more" || word == "next") && *leaf.value == true;
        !leaf.is_in_a_list() && (is_a_flag || is_a_link && *leaf.value != false)
    };
    if answer.items() > 0 && answer.leaves().iter().any(points_onward) {
        return true;
    }
    // A text may have a line for each item and none for a title.
    let counts = [
        answer.items(),
        answer.items() + usize::from(answer.0.is_string()),
    ];
    counts
        .into_iter()
        .any(|count| count >= 10 && (count % 5 == 0 || count % 12 == 0))
}

impl Around {
    /// True if the server has taken a new record with the very fields of this reader's items, and neither shows it. That needs no name in English.
    fn should_be_listed_by(&self, reading: &Reading) -> bool {
        let (arguments, fields) = (leaves(&self.write.call.arguments), reading.before.leaves());
        let is_a_field = |argument: &Leaf| {
            !argument.is_an_id()
                && fields
                    .iter()
                    .any(|field| field.is_in_a_list() && field.key == argument.key)
        };
        let is_nowhere = |text: &String| !reading.before.holds(text) && !self.page_gained(text);
        self.write.execution.has_written()
            && reading.is_unchanged()
            && !may_be_a_full_page(&reading.before)
            && leaves(&reading.call.arguments).is_empty()
            && arguments.len() >= 2
            && arguments.iter().all(is_a_field)
            && self.written().iter().any(is_nowhere)
    }

    /// True if a reader of the same thing has nothing but a word that names the writer, as "No plan yet, call plan_week" does, and still has it after the write.
    fn is_still_asked_for_by(&self, reading: &Reading) -> bool {
        let (writer, answer) = (&self.write.call.tool, &reading.before);
        let has_nothing_else = answer.items() == 0
            && answer.text().len() <= LONGEST_HINT
            && answer.leaves().iter().all(|leaf| {
                *leaf.value == 0
                    || *leaf.value == false
                    || names_the_tool(&as_text(leaf.value), writer)
            });
        reading.is_unchanged()
            && leaves(&reading.call.arguments).is_empty()
            && names_the_tool(&answer.text(), writer)
            && has_nothing_else
            && nouns_of(&reading.call.tool)
                .iter()
                .all(|noun| stems(writer).contains(noun))
    }

    /// True if `writer` removes the item that it names, and `reading` still has that item unchanged, in a list that is named for such items.
    pub(super) fn still_lists_the_item(&self, writer: &Subject, reading: &Reading) -> bool {
        let (Some(named), Some(after)) = (self.named_item(), &reading.after) else {
            return false;
        };
        let noun = nouns_of(&writer.tool.name).pop();
        let is_their_list = |key: &str, field: &Value| {
            stems(key).pop() == noun
                && field
                    .as_array()
                    .is_some_and(|list| list.contains(named.item))
        };
        let verb = stems(&writer.tool.name)
            .into_iter()
            .next()
            .unwrap_or_default();
        let mut fields = after.0.as_object().into_iter().flatten();
        ["delete", "remove"].contains(&verb.as_str())
            && nouns_of(&writer.tool.name).len() == 1
            && fields.any(|(key, field)| is_their_list(key, field))
    }

    /// A reader of another page that is named for what `writer` adds to, and is empty afterwards.
    pub(super) fn empty_reader_elsewhere(&self, writer: &Subject) -> Option<&Reading> {
        let name = stems(&writer.tool.name);
        if !Vocabulary::Creating.is_in(&name)
            || !Vocabulary::Editing.is_in(&name)
            || !self.is_lasting()
        {
            return None;
        }
        let is_empty = |reading: &&Reading| {
            leaves(&reading.call.arguments).is_empty()
                && reading.after.as_ref().is_some_and(Answer::is_empty)
        };
        self.elsewhere.iter().find(is_empty)
    }

    /// The reader that is named for what `writer` edits, or has a field for its argument, and that should have changed.
    pub(super) fn expecting_reader(&self, writer: &Subject) -> Option<&Reading> {
        let name = stems(&writer.tool.name);
        if !Vocabulary::Editing.is_in(&name) {
            return self.readings.iter().find(|reading| {
                self.should_be_listed_by(reading) || self.is_still_asked_for_by(reading)
            });
        }
        let arguments = leaves(&self.write.call.arguments);
        let undoes = Intent::of(&writer.tool) == Intent::Undoes;
        let named = self.named_item();
        self.readings
            .iter()
            .filter(|reading| reading.is_unchanged())
            .find(|reading| {
                let answer = &reading.before;
                if leaves(&reading.call.arguments)
                    .iter()
                    .any(|leaf| !leaf.is_an_id())
                {
                    return false;
                }
                let own_item = named
                    .as_ref()
                    .filter(|named| answer.lists().iter().any(|list| list.contains(named.item)));
                let fields = own_item.map_or_else(
                    || {
                        Vec::from_iter(
                            answer
                                .leaves()
                                .into_iter()
                                .filter(|leaf| !leaf.is_in_a_list()),
                        )
                    },
                    |named| leaves(named.item),
                );
                let is_about_it = nouns_of(&reading.call.tool)
                    .last()
                    .is_some_and(|noun| nouns_of(&writer.tool.name).contains(noun));
                let has_other_value = arguments
                    .iter()
                    .filter(|argument| !argument.is_an_id())
                    .any(|argument| {
                        let names_it = name.contains(&stems(argument.key).concat())
                            || own_item.is_some()
                                && is_about_it
                                && !Vocabulary::Creating.is_in(&name);
                        names_it
                            && fields.iter().any(|field| {
                                field.key == argument.key
                                    && as_text(field.value).to_lowercase()
                                        != as_text(argument.value).to_lowercase()
                            })
                    });
                let noun = nouns_of(&writer.tool.name).pop();
                let mut lists = answer
                    .0
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, field)| field.is_array());
                // `get_graph` has the `nodes` of `add_node`. The `products` of a catalogue are not those of `add_product`.
                let has_their_list =
                    answer.is_empty() && lists.any(|(key, _)| stems(key).pop() == noun);
                let is_a_list_in_words = answer.0.is_string()
                    && stems(&reading.call.tool).iter().any(|word| word == "list");
                // `get_overdue_tasks` lists only some of what `add_task` adds.
                let said = stems(&format!("{} {}", writer.tool.name, writer.tool.description));
                let lists_all = undoes
                    || nouns_of(&reading.call.tool)
                        .iter()
                        .all(|word| said.contains(word));
                let lists_them = noun.is_some()
                    && (has_their_list
                        || nouns_of(&reading.call.tool).pop() == noun
                            && lists_all
                            && (!answer.lists().is_empty() || is_a_list_in_words));
                let holds_it = arguments.iter().any(|leaf| {
                    (leaf.is_an_id() || leaf.telling().is_some())
                        && answer.holds(&as_text(leaf.value))
                });
                let should_change = if undoes {
                    // `reset_timer` may rightly change only the time that runs.
                    let clears_all = arguments.is_empty() && name.len() == 2 && !reading.is_partial;
                    holds_it
                        || clears_all && answer.items() > 0
                        || self.reports_a_removal_from(&name[0], answer)
                } else {
                    Vocabulary::Creating.is_in(&name)
                        && !holds_it
                        && !arguments.is_empty()
                        && !may_be_a_full_page(answer)
                };
                has_other_value
                    || lists_them && should_change
                    || self.still_lists_the_item(writer, reading)
            })
    }
}
