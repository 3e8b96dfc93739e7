//! Gives a writer's argument two values, each on a fresh page, to see whether it matters.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::{Intent, stems};
use serde_json::Value;

use super::answer::{Answer, is_telling, leaves, occurrences, steady, without_echoes};
use super::arguments::{answers_differ, names, texts_of};
use super::around::Around;
use super::around_write::{self, Depth};
use super::lab::Lab;
use super::memory::Memories;
use super::{Experiments, Round, Tried, drawings, unapplied};
use crate::check::plan::{Step, Subject, Variant, Variation};

const MOST_COMPARED: usize = 6;

/// What a write has left where the app keeps its data, as text.
fn kept_by(around: &Around) -> String {
    let answers = around
        .readings
        .iter()
        .filter_map(|reading| reading.after.as_ref())
        .map(Answer::text);
    let sent = around.write.watched.sent.iter().map(|sent| {
        percent_encoding::percent_decode_str(&sent.replace('+', " "))
            .decode_utf8_lossy()
            .into_owned()
    });
    Vec::from_iter(answers.chain(sent).chain([around.after.stored.clone()])).join("\n")
}

/// True if the text that a write gave `argument` has turned up in the app's data, or on the page where it keeps none.
fn is_seen(around: &Around, argument: &str) -> bool {
    let Some(text) = around.write.call.arguments[argument]
        .as_str()
        .filter(|text| is_telling(text))
    else {
        return false;
    };
    if !around.has_kept_something() {
        return around.has_drawn(text);
    }
    let before = String::from_iter(
        around
            .readings
            .iter()
            .map(|reading| reading.before.text() + "\n"),
    ) + &around.before.stored;
    occurrences(&kept_by(around), text) > occurrences(&before, text)
}

/// True if what a write has kept has a field that is named for `argument`.
fn has_a_field(around: &Around, argument: &str) -> bool {
    let changed = around
        .readings
        .iter()
        .filter(|reading| reading.has_changed())
        .filter_map(|reading| reading.after.as_ref());
    let named = around.named_item();
    let mut fields = changed.flat_map(Answer::leaves).chain(
        named
            .iter()
            .flat_map(|named| leaves(named.item))
            .filter(|leaf| !leaf.is_in_a_list()),
    );
    let mut kept = around
        .write
        .watched
        .sent
        .iter()
        .chain([&around.after.stored]);
    fields.any(|leaf| stems(leaf.key) == stems(argument))
        || around.is_lasting() && kept.any(|text| text.contains(&format!("\"{argument}\":")))
}

/// Notes for the baseline which texts of `first` have arrived. A text that the app held already would not be seen to.
fn note_arrivals(experiments: &Experiments, subject: &Subject, first: &Around) {
    let is_new = |text: &str| {
        is_telling(text)
            && first
                .readings
                .iter()
                .all(|reading| !reading.before.holds(text))
            && occurrences(&first.before.text, text) == 0
    };
    for (argument, value) in first.write.call.arguments.as_object().into_iter().flatten() {
        let matters = is_seen(first, argument);
        if matters || value.as_str().is_some_and(is_new) {
            experiments.log().note_argument(subject, argument, matters);
        }
    }
}

/// The variants of each argument that `first` has not shown to matter.
fn comparable<'s>(subject: &'s Subject, first: &Around) -> Vec<&'s Variant> {
    let is_the_only_one = leaves(&first.write.call.arguments).len() <= 1;
    let is_comparable = |variant: &&Variant| {
        let value = variant
            .step
            .argument(&variant.argument)
            .unwrap_or(&Value::Null);
        let is_required = subject.step.argument(&variant.argument).is_some()
            && !is_optional(subject, &variant.argument);
        // A form often has a text that is only checked, such as a card's number, and a flag that rarely matters.
        let may_leave_no_trace = value.is_boolean() && !is_required
            || variant.variation == Variation::Value && !value.is_number() && !is_the_only_one;
        // A tool that always takes the first item or choice has taken the right one so far.
        let may_be_the_first = variant.variation == Variation::Choice
            || variant.variation == Variation::Identifier && !subject.stays_in_the_page();
        let is_a_value = matches!(
            variant.variation,
            Variation::Choice | Variation::Value | Variation::Identifier | Variation::Bound
        );
        is_a_value
            && (!may_leave_no_trace || has_a_field(first, &variant.argument))
            && (!is_seen(first, &variant.argument) || may_be_the_first)
    };
    subject.variants.iter().filter(is_comparable).collect()
}

/// Makes a write with two values of each argument, unless `first` has shown that the argument matters.
pub(super) async fn compare(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    round: Round,
    answers: Option<&Recording>,
) -> Tried {
    let experiments = lab.experiments;
    note_arrivals(experiments, subject, first);
    let variants = comparable(subject, first);
    // A write to the server is compared only with others that we have answered.
    let mut made = Vec::new();
    if answers.is_none() {
        made.push(first.clone());
    }
    let mut arguments = names(variants.iter().copied());
    // Leaving an optional argument out is its default, which a value may well equal, unless we have made it unique.
    let is_unlike_the_usual_call = |argument: &str| {
        let mut values = variants
            .iter()
            .filter_map(|variant| variant.step.argument(argument));
        subject.step.argument(argument).is_some()
            || values
                .next()
                .is_some_and(|value| value.to_string().contains("$unique"))
    };
    let has_two_values = |argument: &&str| {
        is_unlike_the_usual_call(argument)
            || variants
                .iter()
                .filter(|variant| variant.argument == *argument)
                .count()
                > 1
    };
    arguments.retain(has_two_values);
    arguments.retain(|argument| {
        round == Round::First || experiments.log().doubts_argument(subject, argument)
    });
    for argument in arguments.into_iter().take(MOST_COMPARED) {
        let mut steps = Vec::from_iter(
            variants
                .iter()
                .filter(|variant| variant.argument == argument)
                .map(|variant| &variant.step),
        );
        // A value that is clamped is the same as the bound, so the second round takes another.
        if round == Round::Second {
            steps.reverse();
        }
        if is_unlike_the_usual_call(argument) {
            steps.insert(0, &subject.step);
        }
        let [one, other, ..] = steps[..] else {
            continue;
        };
        // One optional argument may overrule another, as a size does a number of guests.
        let [one, other] = &[one, other].map(|step| match round {
            Round::First => step.clone(),
            Round::Second => without_other_options(subject, step, argument),
        });
        let mut pair = Vec::new();
        for step in [one, other] {
            if !made.iter().any(|around| around.step.as_ref() == Some(step)) {
                let around = write_afresh(lab, subject, step, answers).await?;
                drawings::note(experiments, subject, &around);
                made.push(around);
            }
            pair.extend(
                made.iter()
                    .find(|around| around.step.as_ref() == Some(step))
                    .cloned(),
            );
        }
        let [against, varied] = &pair[..] else {
            continue;
        };
        let mut is_idle = is_ignored(argument, against, varied);
        if is_idle && answers_differ(&[&against.write, &varied.write], argument) {
            // The page may not show what the answer tells, as a cart's badge does not show its items.
            is_idle = only_reports(subject, against)
                && Memories::after(lab, subject, argument, [one, other], answers)
                    .await?
                    .is_some_and(|memories| memories.are_the_same());
        }
        if against.write.has_worked()
            && varied.write.has_worked()
            && subject.stays_in_the_page()
            && (is_idle || differ_for_sure(against, varied, argument))
        {
            experiments.log().note_argument(subject, argument, !is_idle);
        }
        if !is_idle
            && shows_the_other_value(argument, against, varied)
            && shows_the_other_value(
                argument,
                against,
                &write_afresh(lab, subject, other, answers).await?,
            )
        {
            let message = format!(
                "{} shows {} on the page, and not what it was asked for",
                experiments.say(&varied.write.call),
                experiments.quote(&against.write.call.arguments[argument])
            );
            experiments.log().confirm(
                "",
                Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message),
            );
        }
        // Another page of the app may yet use a value that it has kept. A small number is in too many places to be counted.
        let is_a_number = against.write.call.arguments[argument].is_number();
        let is_excused = is_idle
            && round == Round::Second
            && !has_a_field(against, argument)
            && Memories::after(lab, subject, argument, [one, other], answers)
                .await?
                .is_none_or(|memories| {
                    memories.hold_their_values() || is_a_number && !memories.are_the_same()
                });
        if is_idle && !is_excused {
            let message = format!(
                "`{argument}` changes nothing: {} and {} leave the same requests, storage and answers of other tools behind",
                experiments.say(&against.write.call),
                experiments.say(&varied.write.call)
            );
            experiments
                .log()
                .suspect_argument(subject, argument, message);
        }
    }
    unapplied::note_exceeded_ceilings(experiments, subject, &made);
    unapplied::note_unapplied_fields(experiments, subject, &made);
    Ok(())
}

/// True for an argument of the call that worked, which that call could do without.
fn is_optional(subject: &Subject, argument: &str) -> bool {
    subject
        .variants
        .iter()
        .any(|variant| variant.variation == Variation::Absent && variant.argument == argument)
}

fn without_other_options(subject: &Subject, step: &Step, argument: &str) -> Step {
    let mut step = step.clone();
    if let Some(Value::Object(arguments)) = &mut step.call.example_arguments {
        arguments.retain(|key, _| key == argument || !is_optional(subject, key));
    }
    step
}

/// True if each write has left its own value on the page or in the app's data, which no timestamp could feign.
fn differ_for_sure(one: &Around, other: &Around, argument: &str) -> bool {
    let left = |around: &Around| kept_by(around) + &edits_of(around);
    let has_more_of_its_own = |own: &Around, rival: &Around| {
        texts_of(&[&own.write], argument).iter().any(|text| {
            is_telling(text) && occurrences(&left(own), text) > occurrences(&left(rival), text)
        })
    };
    has_more_of_its_own(one, other) && has_more_of_its_own(other, one)
}

pub(super) async fn write_afresh(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    answers: Option<&Recording>,
) -> Tried<Around> {
    lab.restart(subject.route(), answers).await?;
    around_write::observe(lab, subject, step, Instrument::default(), Depth::OnThePage).await
}

/// True if the tool is there to change the page, and its answer only reports on that.
fn only_reports(subject: &Subject, write: &Around) -> bool {
    let is_named_for_writing =
        Intent::of_name(&subject.tool.name).is_some_and(|intent| intent != Intent::Reads);
    subject.stays_in_the_page()
        && !write.edits.is_empty()
        && !subject.tool.is_a_reader()
        && (is_named_for_writing || !write.write.answer.is_data())
}

/// True if both writes have put the same text onto the page, which has the value of `one` and not that of `other`.
fn shows_the_other_value(argument: &str, one: &Around, other: &Around) -> bool {
    let values = [one, other].map(|around| {
        around.write.call.arguments[argument]
            .as_str()
            .filter(|text| is_telling(text))
    });
    let [Some(first), Some(second)] = values else {
        return false;
    };
    let has_kept_its_own = is_seen(other, argument);
    other.write.has_worked()
        && one.has_drawn(first)
        && other.has_drawn(first)
        && !other.has_drawn(second)
        && !has_kept_its_own
        && !other.write.call.arguments.to_string().contains(first)
}

fn edits_of(around: &Around) -> String {
    let edits = around
        .edits
        .iter()
        .map(|edit| format!("{} {}", edit.is_new, edit.markup));
    Vec::from_iter(edits.chain([around.after.address.clone()])).join("\n")
}

/// True if two values have left the same page and the same data behind, whatever the tool has answered.
fn is_ignored(argument: &str, one: &Around, other: &Around) -> bool {
    let calls = [&one.write, &other.write];
    let has_changed = |kind: ChangeKind| {
        calls
            .iter()
            .any(|observed| observed.execution.has_changed(&kind))
    };
    let is_out_of_sight = [
        ChangeKind::Canvas,
        ChangeKind::Style,
        ChangeKind::Media,
        ChangeKind::Download,
    ]
    .into_iter()
    .any(has_changed);
    let have_found_nothing = calls
        .iter()
        .all(|observed| !observed.answer.lists().is_empty() && observed.answer.is_empty())
        && !one.has_kept_something();
    let keeps_it_elsewhere =
        has_changed(ChangeKind::Storage) && one.after.stored == one.before.stored;
    if !calls.iter().all(|observed| observed.has_worked())
        || one.write.call.arguments[argument] == other.write.call.arguments[argument]
        || one.after.has_unseen_parts && one.edits.is_empty() && !one.has_kept_something()
        || have_found_nothing
        || keeps_it_elsewhere
        || is_out_of_sight
        || steady(&kept_by(one)) != steady(&kept_by(other))
    {
        return false;
    }
    let is_the_same_page = if one.write.execution.navigated {
        steady(&one.after.markup) == steady(&other.after.markup)
    } else {
        steady(&edits_of(one)) == steady(&edits_of(other))
    };
    if is_the_same_page {
        // An echo in a toast may be all that a tool is for.
        let is_only_echoed =
            one.write.answer != other.write.answer || one.text_at_once != other.text_at_once;
        let has_done_something = one.has_a_lasting_effect()
            || !is_only_echoed
                && (one.has_effect() && !one.is_only_logged() || one.write.answer.is_data());
        return has_done_something
            && (!has_changed(ChangeKind::Scroll) || one.has_kept_something());
    }
    // The page may only echo it, while the data that has a field for it stays the same.
    let values = texts_of(&calls, argument);
    let bare = |around: &Around| steady(&without_echoes(&around.after.text, &values));
    has_a_field(one, argument) && bare(one) == bare(other)
}
