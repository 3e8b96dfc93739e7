//! Tells a reader that can find nothing from one that has nothing to find, by asking it for the very items that it has passed over.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::{Value, json};

use super::answer::{Answer, Leaf, leaves};
use super::lab::{Lab, Observed, brief};
use super::nouns::nouns_of;
use super::{Experiments, Tried};
use crate::check::plan::Subject;

impl Answer {
    /// True for empty lists, for `{}`, and for one line of text, which may say "Nothing found" in any language.
    pub(super) fn may_be_empty(&self) -> bool {
        self.is_empty() || self.0 == json!({}) || self.0.is_string() && self.items() == 0
    }
}

fn has_found_nothing(observed: &Observed) -> bool {
    observed.answer.may_be_empty() || !observed.has_worked()
}

/// `calls` are those of a reader so far.
pub(super) async fn try_own_items(
    lab: &mut Lab<'_>,
    subject: &Subject,
    calls: &[&Observed],
) -> Tried {
    let experiments = lab.experiments;
    let passed_over = |observed: &&Observed| {
        has_found_nothing(observed) && observed.watched.emptied_list.is_some()
    };
    let worked_or_first = calls
        .iter()
        .enumerate()
        .filter(|(index, observed)| *index == 0 || observed.has_worked());
    let calls = Vec::from_iter(worked_or_first.map(|(_, observed)| *observed));
    let (Some(list), true) = (
        &calls[0].watched.emptied_list,
        calls.iter().all(passed_over),
    ) else {
        return Ok(());
    };
    let (name, slots) = (&subject.tool.name, Slot::all_of(&subject.tool));
    let is_a_text = calls[0].answer.0.is_string();
    let mut why = None;
    if list.is_cut && !is_a_text {
        why = Some(format!(
            "`{name}` is always empty, as it cuts a list that has items to no length"
        ));
    } else if let [only] = &slots[..]
        && has_sent_each_choice(only, &calls)
        && !is_a_text
    {
        why = Some(format!(
            "`{name}` has items to choose from, and is empty for every value of `{}`",
            only.name
        ));
    }
    for arguments in list
        .items
        .iter()
        .filter_map(|item| arguments_for(item, &slots, &calls[0].call))
    {
        if !lab.offers(name) {
            break;
        }
        let call = ToolCall::new(name, arguments);
        let observed = lab
            .send(subject.step.tool, call, &subject.sent, &brief())
            .await?;
        let quotes_the_item = list.items.iter().any(|item| is_about(&observed, item));
        if !has_found_nothing(&observed) || quotes_the_item {
            experiments.note_call(subject, &observed);
            experiments.log().note_evidence(
                subject,
                "It finds an item of the app's own data by that item's values.".to_owned(),
            );
            return Ok(());
        }
        if !is_a_text || !super::arguments::differ_beyond_echoes(calls[0], &observed) {
            why = Some(format!(
                "{} answers {}, although it has passed over an item with just those values",
                experiments.say(&observed.call),
                experiments.quote(&observed.answer)
            ));
        }
    }
    experiments.log().of(subject).should_not_be_empty = why;
    Ok(())
}

/// True if the answer has a text of `item` that the call was not given.
fn is_about(observed: &Observed, item: &Value) -> bool {
    let given = observed.call.arguments.to_string();
    leaves(item)
        .iter()
        .filter_map(Leaf::telling)
        .any(|text| !given.contains(text) && observed.answer.holds(text))
}

fn has_sent_each_choice(slot: &Slot, calls: &[&Observed]) -> bool {
    let was_sent = |choice: &Value| {
        calls
            .iter()
            .any(|observed| observed.call.arguments.pointer(&slot.pointer()) == Some(choice))
    };
    slot.choices.len() >= 3 && slot.choices.iter().all(was_sent)
}

/// Arguments that `item` should match. `None` if it has no value for a required one, or for any.
fn arguments_for(item: &Value, slots: &[Slot], usual: &ToolCall) -> Option<Value> {
    let is_a_day = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.parse::<jiff::civil::Date>().is_ok())
    };
    let fields = leaves(item);
    let mut arguments = json!({});
    let (lengths, filters): (Vec<_>, Vec<_>) = slots
        .iter()
        .partition(|slot| Vocabulary::ListLength.has(&slot.key.concat()));
    for slot in filters {
        let suits = |field: &&Leaf| {
            let key = stems(field.key);
            let takes_a_day = usual
                .arguments
                .pointer(&slot.pointer())
                .is_some_and(is_a_day);
            let is_searched = Vocabulary::Query.is_in(&slot.key)
                && Vocabulary::Name.ends(&key)
                && !field.is_in_a_list();
            slot.fits(field.value)
                && (key == slot.key || is_searched || takes_a_day && is_a_day(field.value))
        };
        match fields.iter().find(suits) {
            Some(field) if slot.is_required || arguments == json!({}) => {
                slot.put(&mut arguments, field.value.clone())
            }
            None if slot.is_required => return None,
            _ => {}
        }
    }
    if arguments == json!({}) {
        return None;
    }
    for slot in lengths.into_iter().filter(|slot| slot.is_required) {
        slot.put(
            &mut arguments,
            usual.arguments.pointer(&slot.pointer())?.clone(),
        );
    }
    Some(arguments)
}

impl Experiments<'_> {
    /// Notes each reader that has been empty in every state, and should not have been.
    pub(super) fn note_empty_readers(&self) {
        let mut log = self.log();
        let readers = self.subjects.iter().filter(|subject| subject.only_reads());
        let readers =
            Vec::from_iter(readers.map(|reader| (reader, log.of(reader).answers.clone())));
        for (reader, answers) in &readers {
            let name = &reader.tool.name;
            let mut why = log.of(reader).should_not_be_empty.take();
            if answers.len() > 1 && answers.iter().all(|(_, answer)| answer.is_empty()) {
                let mut others = readers.iter().filter(|(other, _)| {
                    nouns_of(&other.tool.name).last() == nouns_of(name).last()
                });
                why = why.or(others.find_map(|(other, theirs)| {
                    let value = self.quote(value_that_exists(answers, theirs)?);
                    Some(format!("`{name}` is empty for every value that was tried, even for {value}, which `{}` lists", other.tool.name))
                }));
            }
            let writers = log.of(reader).proof.behaviour.witnesses.clone();
            let mut creators = writers
                .iter()
                .filter(|writer| Vocabulary::Creating.is_in(&stems(writer)));
            if let Some((writer, list)) =
                creators.find_map(|writer| Some((writer, empty_list_of(answers, [name, writer])?)))
            {
                let why = format!("`{name}` follows `{writer}`, and its `{list}` is always empty");
                log.confirm("", Symptom::new(SymptomKind::AlwaysEmpty, name, why));
            }
            let counts_items = |answer: &Answer| {
                answer.is_empty()
                    && answer.0["count"].as_u64() > Some(0)
                    && answer.lists().len() == 1
                    && !answer.leaves().iter().any(is_a_statistic)
            };
            if answers
                .iter()
                .any(|(arguments, answer)| arguments == "{}" && counts_items(answer))
            {
                why = Some(format!(
                    "`{name}` gives a `count` of items, and its list is always empty"
                ));
            }
            // On a page that logs its calls, the log's change has hidden that the result is empty.
            if answers.len() > 1 && answers.iter().all(|(_, answer)| answer.0 == json!({})) {
                why = Some(format!(
                    "`{name}` answers `{{}}` for every value that was tried"
                ));
            }
            let is_blank = |answer: &Answer| answer.0.as_str().map(str::trim) == Some("");
            if log.of(reader).leaves_the_page
                && reader.tool.output_schema.is_none()
                && !answers.is_empty()
                && answers.iter().all(|(_, answer)| is_blank(answer))
            {
                let why = format!("`{name}` answers with a blank text in every call");
                log.confirm("", Symptom::new(SymptomKind::AlwaysEmpty, name, why));
            }
            if let Some(why) = why
                && answers.iter().all(|(_, answer)| answer.may_be_empty())
            {
                log.confirm("", Symptom::new(SymptomKind::AlwaysEmpty, name, why));
            }
        }
    }
}

/// True for a number such as an average. Beside one, an empty list need not be that of the counted items.
fn is_a_statistic(field: &Leaf) -> bool {
    let words = stems(field.key);
    let counts = |word: &String| ["count", "total", "subtotal"].contains(&word.as_str());
    field.value.is_number() && !words.iter().any(counts) && !Vocabulary::Paging.is_in(&words)
}

/// A list that is empty in all `answers`, and is named for what the writer adds. An answer's only list may also be named for items or for its reader.
fn empty_list_of<'a>(
    answers: &'a [(String, Answer)],
    [reader, writer]: [&str; 2],
) -> Option<&'a str> {
    let (_, first) = answers.first()?;
    let is_theirs = |key: &str| {
        let Some(noun) = stems(key).pop() else {
            return false;
        };
        let is_the_only_list = first.lists().len() == 1;
        stems(key) == nouns_of(writer)
            || is_the_only_list
                && (noun == "item"
                    || [reader, writer]
                        .iter()
                        .any(|tool| nouns_of(tool).contains(&noun)))
    };
    let is_always_empty = |key: &str| {
        // Two lists in different places may have one key.
        let is_its_item = |leaf: &Leaf| leaf.field.contains(&format!("/{key}/*"));
        answers.iter().all(|(_, answer)| {
            answer.empty_lists().contains(&key) && !answer.leaves().iter().any(is_its_item)
        })
    };
    let mut lists = first.empty_lists().into_iter();
    lists.find(|key| is_theirs(key) && is_always_empty(key))
}

/// An argument that a reader found nothing for, and that is a value in a list of another reader.
fn value_that_exists(empty: &[(String, Answer)], others: &[(String, Answer)]) -> Option<String> {
    let listed = others
        .iter()
        .flat_map(|(_, answer)| answer.leaves())
        .filter(|leaf| leaf.is_in_a_list() && !leaf.is_an_id());
    let listed = Vec::from_iter(listed.filter(|leaf| leaf.telling().is_some()));
    empty.iter().find_map(|(arguments, _)| {
        let arguments = gauge_taxonomy::text::parse_foreign_json(arguments)?;
        // Beside other arguments it may rightly match nothing.
        let [only] = &leaves(&arguments)[..] else {
            return None;
        };
        listed
            .iter()
            .any(|leaf| leaf.value == only.value)
            .then(|| only.value.to_string())
    })
}
