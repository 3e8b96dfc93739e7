//! Says what it means when none of a tool's writes has changed a reader's answer.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::{Intent, Vocabulary, stems, words_of_deferral};
use serde_json::Value;

use super::answer::{Answer, Leaf, as_text, leaves, occurrences, steady_lines};
use super::arguments::{answers_differ, values_given};
use super::around::{Around, Reading};
use super::lab::Lab;
use super::nouns::{shares_a_noun, speaks_of};
use super::refusals::claims_success;
use super::{Experiments, Tried, fill, memory};
use crate::check::plan::{Step, Subject, Variant, Variation};

/// `tried` are the tool's writes that have worked. `is_idle` is true if further experiments have shown that they should have had an effect.
pub(super) fn judge(
    experiments: &Experiments,
    subject: &Subject,
    tried: &[&Around],
    is_idle: bool,
) {
    let name = &subject.tool.name;
    let has_moved_a_reader = |around: &&Around| {
        around.readings.iter().any(Reading::has_changed)
            || around.empty_reader_elsewhere(subject).is_none()
                && around.elsewhere.iter().any(Reading::has_changed)
    };
    let mut tried = tried.to_vec();
    tried.retain(|around| !is_turned_away(subject, around));
    let tried = &tried[..];
    let Some(last) = tried.last() else {
        let what = "other values and states, but it always returns before its work";
        experiments.log().note_tried(subject, what);
        return;
    };
    if tried.iter().any(has_moved_a_reader) {
        note_idle_without_an_option(experiments, subject, tried);
        return;
    }
    if let Some(argument) = search_that_only_reloads(subject, tried) {
        let message = format!(
            "`{argument}` changes nothing: {} leads to the same page as every other value",
            experiments.say(&last.write.call)
        );
        experiments
            .log()
            .suspect_argument(subject, argument, message);
        return;
    }
    if tried.iter().all(|around| is_deferred(around)) {
        let what = "its readers, but its server has put the work off";
        experiments.log().note_tried(subject, what);
        return;
    }
    let expecting = tried.iter().rev().find_map(|around| {
        let reading = around
            .expecting_reader(subject)
            .or(around.empty_reader_elsewhere(subject))?;
        Some((*around, reading))
    });
    // Either tool may be the one at fault. What a frame or a canvas shows does not excuse the reader.
    if let Some((around, reading)) = expecting
        && tried
            .iter()
            .any(|around| around.has_effect() || around.after.has_unseen_parts)
    {
        let reader = &reading.call.tool;
        let message = format!(
            "`{reader}` still answers {} after {}, so the reader is stale or the write does not reach its data",
            experiments.quote(reading.after.as_ref().unwrap_or(&reading.before)),
            experiments.say(&around.write.call)
        );
        let mut symptom = Symptom::new(SymptomKind::StaleReader, reader, message);
        symptom.tools.push(name.clone());
        experiments.log().suspect(subject, "", symptom);
        return;
    }
    let should_act = is_idle
        || follows_its_opposite(experiments, subject, tried)
        || undoes(subject) && tried.iter().any(|around| around.reports_another_state())
        || (expecting.is_some() || has_something_to_do(experiments, subject, tried))
            && !only_computes(subject, tried);
    if should_act && !tried.iter().any(|around| may_have_worked(subject, around)) {
        let message = format!(
            "{} answers {}, and changes nothing that lasts: not the page, its storage, a request or another tool's answer",
            experiments.say(&last.write.call),
            experiments.quote(&last.write.answer)
        );
        let mut symptom = Symptom::new(SymptomKind::NoEffect, name, message);
        symptom.seen_with =
            writer_to_undo(experiments, subject).map(|writer| writer.tool.name.clone());
        experiments.log().suspect(subject, "", symptom);
    }
}

/// Notes a tool that undoes its item only when it is given an optional argument, and answers alike without.
fn note_idle_without_an_option(experiments: &Experiments, subject: &Subject, tried: &[&Around]) {
    let is_idle_beside = |idle: &Around, working: &Around| {
        let (few, more) = (
            leaves(&idle.write.call.arguments),
            leaves(&working.write.call.arguments),
        );
        let has_its_item = |reading: &Reading| {
            let mut ids = few.iter().filter(|leaf| leaf.is_an_id());
            reading.has_changed() && ids.any(|id| reading.before.holds(&as_text(id.value)))
        };
        idle.step.is_some()
            && working.step.is_some()
            && few.len() < more.len()
            && few.iter().all(|leaf| more.contains(leaf))
            && working.readings.iter().any(has_its_item)
            && idle.lacks_the_effect_of(working)
            && claims_success(&idle.write, &working.write)
    };
    let mut pairs = tried
        .iter()
        .flat_map(|idle| tried.iter().map(move |working| (idle, working)));
    if undoes(subject)
        && subject.stays_in_the_page()
        && let Some((idle, working)) = pairs.find(|(idle, working)| is_idle_beside(idle, working))
    {
        let message = format!(
            "{} answers {}, and changes nothing that lasts, while {} does",
            experiments.say(&idle.write.call),
            experiments.quote(&idle.write.answer),
            experiments.say(&working.write.call)
        );
        let symptom = Symptom::new(SymptomKind::NoEffect, &subject.tool.name, message);
        experiments.log().suspect(subject, "", symptom);
    }
}

/// True if a write that seems to have no effect keeps its text in the app's memory, and a reader of the same thing was asked for only a part of that.
/// The text may be in a draft, or on the last page of a list.
pub(super) async fn is_out_of_sight(lab: &mut Lab<'_>, subject: &Subject) -> Tried<bool> {
    let experiments = lab.experiments;
    let shows_a_part = |reader: &Subject| {
        reader.only_reads()
            && shares_a_noun(reader, subject)
            && !Slot::all_of(&reader.tool).is_empty()
    };
    let is_a_text = |variant: &&Variant| {
        let value = variant.step.argument(&variant.place);
        variant.variation == Variation::Value && !value.is_some_and(Value::is_number)
    };
    let Some(text) = subject.variants.iter().find(is_a_text) else {
        return Ok(false);
    };
    if !experiments.log().doubts(subject, &[SymptomKind::NoEffect])
        || !experiments.subjects.iter().any(shows_a_part)
        || !subject.stays_in_the_page()
        || !lab.has_fresh_pages()
    {
        return Ok(false);
    }
    let is_kept = memory::keeps_its_value(lab, subject, &text.place, &text.step).await?;
    if is_kept {
        let what = "the app's memory, which has its text where no reader has looked";
        experiments.log().note_tried(subject, what);
    }
    Ok(is_kept)
}

/// True if the server has only accepted the write for later, as it does a job or a comment that awaits approval.
fn is_deferred(around: &Around) -> bool {
    const ACCEPTED: u16 = 202;
    let write = &around.write;
    let mut writes = write.execution.activity.writes();
    if writes.any(|request| request.status == Some(ACCEPTED)) {
        return true;
    }
    let (text, given) = (write.answer.text(), write.call.arguments.to_string());
    // A list that has pending tasks should have a new one too.
    let is_of_the_data = |word: &String| {
        occurrences(&given, word) > 0 || around.answers_before().any(|answer| answer.holds(word))
    };
    write.execution.has_written() && words_of_deferral(&text).any(|word| !is_of_the_data(&word))
}

/// True if a write has only given the answer of a guard again. Its trial passed for a success, as the page has logged it or shown a toast.
fn is_turned_away(subject: &Subject, around: &Around) -> bool {
    let made = subject.record.made().next_back();
    let Some((made, trial)) = made.zip(subject.execution()) else {
        return false;
    };
    let given = values_given([&around.write.call, &made.call]);
    trial.returned_early
        && !around.has_a_lasting_effect()
        && around.write.answer.beyond_echoes(&given) == Answer::of(trial).beyond_echoes(&given)
}

/// Notes a tool whose calls have each loaded the first page anew, and have kept nothing that would outlive the old document. True if it is one.
pub(super) async fn judge_reload(
    lab: &mut Lab<'_>,
    subject: &Subject,
    tried: &[&Around],
) -> Tried<bool> {
    let is_lost = |around: &&Around| {
        around.write.execution.navigated
            && !around.is_lasting()
            && !around.after.has_unseen_parts
            && !around.after.address.contains(['?', '#'])
    };

    let name = stems(&subject.tool.name);
    let has_arguments = !leaves(&tried[0].write.call.arguments).is_empty();
    let writes = (has_arguments
        || Vocabulary::Committing.is_in(&name)
        || Intent::of_name(&subject.tool.name) == Some(Intent::Writes))
        && !Vocabulary::Navigating.is_in(&name);
    if !tried.iter().all(is_lost)
        || !subject.stays_in_the_page()
        || !lab.has_fresh_pages()
        || !(are_unlike(tried) || writes)
    {
        return Ok(false);
    }
    lab.open(subject.url.as_deref(), None).await?;
    let fresh = lab.snapshot(None).await?;
    lab.close().await;
    let is_fresh = |around: &&Around| {
        steady_lines(&around.after.text) == steady_lines(&fresh.text)
            && around.after.stored == fresh.stored
    };
    let has_only_reloaded = tried.iter().all(is_fresh);
    if has_only_reloaded {
        let message = format!(
            "{} loads the page anew, and nothing of the call is left: not on the page, in its storage or in a request",
            lab.experiments.say(&tried[0].write.call)
        );
        let mut symptom = Symptom::new(SymptomKind::NoEffect, &subject.tool.name, message);
        symptom.fix = Some("change the view with the app's own router, or store the change before the page is left".to_owned());
        lab.experiments.log().suspect(subject, "", symptom);
    }
    Ok(has_only_reloaded)
}

/// The argument for which even a text that matches nothing has led to the same page.
fn search_that_only_reloads<'s>(subject: &'s Subject, tried: &[&Around]) -> Option<&'s str> {
    let was_sent = |variant: &&Variant| {
        let value = variant.step.argument(&variant.argument);
        variant.variation == Variation::Nonsense
            && tried
                .iter()
                .any(|around| Some(&around.write.call.arguments[&variant.argument]) == value)
    };
    if !tried.iter().all(|around| around.has_only_reloaded()) {
        return None;
    }
    Some(&subject.variants.iter().find(was_sent)?.argument)
}

/// True if the writes were not all given the same arguments.
fn are_unlike(tried: &[&Around]) -> bool {
    tried
        .iter()
        .any(|around| around.write.call != tried[0].write.call)
}

/// The same, but one more option beside the same choice may mean nothing, as a `value` does for `type: "none"`.
fn ask_for_different_things(tried: &[&Around]) -> bool {
    let first = &tried[0].write.call.arguments;
    let lacks_one_of_its_values = |around: &&Around| {
        let mut given = first.as_object().into_iter().flatten();
        given.any(|(key, value)| around.write.call.arguments[key] != *value)
    };
    tried.iter().any(lacks_one_of_its_values)
        || are_unlike(tried) && leaves(first).iter().all(Leaf::is_an_id)
}

fn undoes(subject: &Subject) -> bool {
    Intent::of(&subject.tool) == Intent::Undoes
}

/// True if a tool such as `unpin_note` was tried after `pin_note`, which has an effect and was given the same.
fn follows_its_opposite(experiments: &Experiments, subject: &Subject, tried: &[&Around]) -> bool {
    let Some((_, set_up, own)) = &subject.fuller_set_up else {
        return false;
    };
    let name = subject.tool.name.to_lowercase();
    let is_its_opposite = |step: &Step| {
        let trial = experiments.subject(step.tool).and_then(Subject::execution);
        name.replacen("un", "", 1) == step.call.tool.to_lowercase()
            && step.call.example_arguments == own.call.example_arguments
            && trial.is_some_and(|trial| !trial.changes.is_empty())
    };
    set_up.iter().any(is_its_opposite) && tried.iter().any(|around| around.step.is_none())
}

fn may_have_worked(subject: &Subject, around: &Around) -> bool {
    // A tool that changes only a style is logged in the same way, but one that removes an item leaves a gap in the text.
    let names_an_item = !leaves(&around.write.call.arguments).is_empty();
    let has_removed_nothing = undoes(subject) && names_an_item && around.is_only_logged();
    around.has_a_lasting_effect()
        || around.after.has_unseen_parts
        || !around.edits.is_empty() && !has_removed_nothing
}

/// True if its name says that it edits, or if it stores the state although that is as it was.
pub(super) fn means_to_edit(subject: &Subject, tried: &[&Around]) -> bool {
    Vocabulary::Editing.is_in(&stems(&subject.tool.name))
        || !subject.tool.is_a_reader() && tried.iter().all(|around| around.write.watched.has_stored)
}

fn only_computes(subject: &Subject, tried: &[&Around]) -> bool {
    let calls = Vec::from_iter(tried.iter().map(|around| &around.write));
    let last = calls[calls.len() - 1];
    let mut arguments = last.call.arguments.as_object().into_iter().flatten();
    !means_to_edit(subject, tried)
        && (last.answer.is_data() || arguments.any(|(key, _)| answers_differ(&calls, key)))
}

/// False where it may have been asked for the present state, or to remove what is not there.
fn has_something_to_do(experiments: &Experiments, subject: &Subject, tried: &[&Around]) -> bool {
    if subject.needs_a_set_up {
        return true;
    }
    if undoes(subject) {
        let takes_a_listed_item = !subject.step.call.sources().is_empty();
        return writer_to_undo(experiments, subject).is_some()
            || takes_a_listed_item && tried.iter().all(|around| around.is_only_logged());
    }
    let has_two_values = subject.step.call.is_marked() || ask_for_different_things(tried);
    // No task is completed when it is added.
    let sources = subject.step.call.sources();
    let is_given_a_new_record = leaves(&tried[0].write.call.arguments).len() == 1
        && subject
            .set_up
            .iter()
            .any(|step| fill::creates(step) && sources.contains(&step.call.tool));
    if is_given_a_new_record && Vocabulary::Editing.is_in(&stems(&subject.tool.name)) {
        return true;
    }
    let shows_something = subject.tool.form.is_none()
        && tried
            .iter()
            .any(|around| !around.write.execution.changes.is_empty());
    // With no known verb it may be a reader, and a toast may be all that `send_alert` is for.
    has_two_values
        && (means_to_edit(subject, tried)
            || Intent::of_name(&subject.tool.name) == Some(Intent::Writes) && !shows_something)
}

/// For a tool that undoes, the writer of its set-up that should have given it something to undo.
fn writer_to_undo<'e>(experiments: &'e Experiments, subject: &Subject) -> Option<&'e Subject> {
    if !undoes(subject) {
        return None;
    }
    let fuller = subject
        .fuller_set_up
        .iter()
        .flat_map(|(_, set_up, _)| set_up);
    let mut set_up = subject
        .set_up
        .iter()
        .chain(fuller)
        .filter_map(|step| experiments.subject(step.tool));
    let has_changed_the_page = |other: &Subject| {
        other
            .execution()
            .is_some_and(|execution| execution.has_changed(&ChangeKind::Dom))
    };
    set_up.find(|other| {
        !other.only_reads()
            && !other.tool.is_a_reader()
            && (shares_a_noun(other, subject)
                || speaks_of(&other.tool, &subject.tool.name) && has_changed_the_page(other))
    })
}
