//! Gives an argument two values, to see whether it matters.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{ChangeKind, Fate, Thrown};
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::answer::{Answer, as_text, is_telling, leaves, occurrences, steady, without_echoes};
use super::around_write::{self, Around, Depth};
use super::crashes::Varied;
use super::lab::{Lab, Observed};
use super::{Experiments, Round, Tried};
use crate::check::plan::{Subject, Variant, Variation};

const MOST_COMPARED: usize = 4;

fn texts_of(calls: &[&Observed], argument: &str) -> Vec<String> {
    let values = calls
        .iter()
        .flat_map(|observed| leaves(&observed.call.arguments[argument]));
    values.map(|leaf| as_text(leaf.value)).collect()
}

/// True if the answers differ in more than an echo of `argument`.
pub(super) fn answers_differ(calls: &[&Observed], argument: &str) -> bool {
    let values = texts_of(calls, argument);
    let bare = |observed: &Observed| steady(&without_echoes(&observed.answer.to_string(), &values));
    calls
        .iter()
        .any(|observed| bare(observed) != bare(calls[0]))
}

fn names<'v>(variants: impl Iterator<Item = &'v Variant>) -> Vec<&'v str> {
    let mut names = Vec::new();
    for variant in variants {
        if !names.contains(&variant.argument.as_str()) {
            names.push(&variant.argument);
        }
    }
    names
}

/// Notes each argument that the answer follows, and each that it should follow and does not.
pub(super) fn judge_reader(
    experiments: &Experiments,
    subject: &Subject,
    base: &Observed,
    variants: &[Varied],
) {
    if experiments.log().of(subject).is_unsteady {
        return;
    }
    for argument in names(variants.iter().map(|varied| varied.variant)) {
        let all = Vec::from_iter(
            variants
                .iter()
                .filter(|varied| varied.variant.argument == argument),
        );
        let tried = Vec::from_iter(
            all.iter()
                .copied()
                .filter(|varied| varied.observed.has_worked()),
        );
        let calls = Vec::from_iter(
            [base]
                .into_iter()
                .chain(tried.iter().map(|varied| &varied.observed)),
        );
        let finds_nothing = |varied: &&Varied| {
            varied.variant.variation == Variation::Nonsense && !varied.observed.has_worked()
        };
        let matters = answers_differ(&calls, argument)
            || all.iter().any(finds_nothing) && !base.answer.is_empty();
        // A list of one item is the same in any order, and under most filters.
        let could_differ = base.answer.lists().is_empty() || base.answer.items() > 1;
        if subject.only_reads() && (matters || could_differ && tried.len() == all.len()) {
            experiments.log().note_argument(subject, argument, matters);
        }
        if matters {
            experiments
                .log()
                .note_evidence(subject, format!("Its answer follows `{argument}`."));
        } else if tried.len() == all.len()
            && subject.only_reads()
            && should_have_differed(argument, base, &tried)
        {
            let (one, other) = (calls[calls.len() - 2], calls[calls.len() - 1]);
            let mut message = format!(
                "`{argument}` changes nothing: {} and {} both answer {}",
                experiments.say(&one.call),
                experiments.say(&other.call),
                experiments.quote(&other.answer)
            );
            if let Some(thrown) = swallowed_by(other) {
                message += &format!(", after catching {}", experiments.quote(thrown));
            }
            experiments.log().suspect(
                subject,
                argument,
                Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message),
            );
        }
    }
}

/// An engine error of the page's own code that the call has caught. A parser's `SyntaxError` is how it says no.
fn swallowed_by(observed: &Observed) -> Option<&Thrown> {
    observed.execution.exceptions.iter().find(|thrown| {
        thrown.fate == Fate::Caught
            && thrown.is_engine_error()
            && !thrown.in_library
            && thrown.class != "SyntaxError"
    })
}

/// True if a reader that used `argument` would not have given one answer to all these calls.
fn should_have_differed(argument: &str, base: &Observed, tried: &[&Varied]) -> bool {
    let (answer, words) = (&base.answer, stems(argument));
    let calls = Vec::from_iter(
        [base]
            .into_iter()
            .chain(tried.iter().map(|varied| &varied.observed)),
    );
    let values = Vec::from_iter(
        calls
            .iter()
            .filter_map(|observed| observed.call.arguments.get(argument)),
    );
    let has = |variation| {
        tried
            .iter()
            .any(|varied| varied.variant.variation == variation)
    };
    if answer.is_empty() || values.is_empty() || values[0].is_boolean() {
        return false;
    }
    if values.len() >= 2
        && calls
            .iter()
            .all(|observed| swallowed_by(observed).is_some() && observed.answer == *answer)
    {
        return true;
    }
    // A search that finds nothing may list what there is, as a hint, beside its empty list.
    let has_found_nothing = answer
        .0
        .as_object()
        .is_some_and(|fields| fields.values().any(|field| *field == serde_json::json!([])));
    if has_found_nothing && has(Variation::Nonsense) {
        return false;
    }
    let items = answer.items();
    // Whatever the request held, a list that has items of several kinds has not been filtered by kind.
    let fields = Vec::from_iter(
        answer
            .leaves()
            .into_iter()
            .filter(|leaf| leaf.is_in_a_list() && stems(leaf.key) == words),
    );
    let has_other_kinds = fields
        .iter()
        .any(|leaf| values.contains(&leaf.value) && leaf.value != fields[0].value);
    if items >= 2 && (has(Variation::Nonsense) || has(Variation::Choice) && has_other_kinds) {
        return true;
    }
    let sent = |observed: &Observed| steady(&observed.watched.sent.concat());
    let only_echoes = calls.iter().any(|observed| observed.answer != *answer) && !answer.is_data();
    let moves_the_page = items == 0 && tried.iter().any(|varied| varied.markup.is_some());
    if values.len() < 2
        || only_echoes
        || moves_the_page
        || calls.iter().any(|observed| sent(observed) != sent(base))
    {
        return false;
    }
    let smallest = values
        .iter()
        .filter_map(|value| value.as_f64())
        .filter(|value| *value > 0.0)
        .reduce(f64::min);
    match smallest {
        _ if has(Variation::Identifier) => answer.is_data(),
        _ if has(Variation::Choice) => {
            items >= 4
                || !Vocabulary::Paging.is_in(&words)
                    && (items >= 2 || items == 0 && answer.is_data())
        }
        Some(limit) if items > 0 => is_exceeded(answer, &words, limit),
        Some(_) => values.len() >= 3 && answer.leaves().iter().any(|leaf| leaf.value.is_number()),
        None => values.len() >= 2 && Vocabulary::End.is_in(&words) && is_past_each(answer, &values),
    }
}

/// True if `values` are dates, and the answer has several days after the last of them.
fn is_past_each(answer: &Answer, values: &[&Value]) -> bool {
    let day_of = |text: &str| text.get(..10)?.parse::<jiff::civil::Date>().ok();
    let Some(last) = values
        .iter()
        .filter_map(|value| day_of(value.as_str()?))
        .max()
    else {
        return false;
    };
    let text = answer.to_string();
    let later = text.split('"').filter_map(day_of).filter(|day| *day > last);
    std::collections::BTreeSet::from_iter(later).len() >= 3
}

/// True if a list is longer than the `limit` that was asked for, or has an item over a ceiling such as `maxPrice`.
fn is_exceeded(answer: &Answer, words: &[String], limit: f64) -> bool {
    let is_over = |leaf: &super::answer::Leaf| {
        stems(leaf.key).last() == words.last() && leaf.value.as_f64() > Some(limit)
    };
    words == ["limit"] && answer.items() as f64 > limit
        || words.len() > 1
            && Vocabulary::Ceiling.is_in(words)
            && answer.leaves().iter().any(is_over)
}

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
        return around.page_gained(text);
    }
    let before = String::from_iter(
        around
            .readings
            .iter()
            .map(|reading| reading.before.text() + "\n"),
    ) + &around.before.stored;
    occurrences(&kept_by(around), text) > occurrences(&before, text)
}

/// Makes a write with two values of each argument, each on a fresh page, unless `first` has shown that the argument matters.
pub(super) async fn compare_writes(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: &Around,
    round: Round,
    answers: Option<&Recording>,
) -> Tried {
    let experiments = lab.experiments;
    let arguments = first
        .write
        .call
        .arguments
        .as_object()
        .cloned()
        .unwrap_or_default();
    let any_is_seen = arguments.keys().any(|argument| is_seen(first, argument));
    for (argument, value) in &arguments {
        // A text that the app held already would not be seen to arrive.
        let is_new = |text: &str| {
            is_telling(text)
                && first
                    .readings
                    .iter()
                    .all(|reading| !reading.before.holds(text))
                && occurrences(&first.before.text, text) == 0
        };
        let matters = is_seen(first, argument);
        if matters || value.as_str().is_some_and(is_new) {
            experiments.log().note_argument(subject, argument, matters);
        }
    }
    // A form often has a text that is only checked, such as a card's number, and a flag that rarely matters.
    let is_comparable = |variant: &&Variant| {
        let value = variant
            .step
            .call
            .example_arguments
            .as_ref()
            .map_or(&Value::Null, |given| &given[&variant.argument]);
        let is_free_text = variant.variation == Variation::Value && !value.is_number();
        !(value.is_boolean() || is_free_text && (any_is_seen || arguments.len() > 1))
            && matches!(
                variant.variation,
                Variation::Choice | Variation::Value | Variation::Identifier | Variation::Bound
            )
            && !is_seen(first, &variant.argument)
    };
    let comparable = Vec::from_iter(subject.variants.iter().filter(is_comparable));
    let mut base = None;
    for argument in names(comparable.iter().copied())
        .into_iter()
        .take(MOST_COMPARED)
    {
        let own = Vec::from_iter(
            comparable
                .iter()
                .filter(|variant| variant.argument == argument),
        );
        // A value that is clamped is the same as the bound, so the second round takes another.
        let (one, other) = if round == Round::First {
            (own.first(), own.get(1))
        } else {
            (own.last(), own.first())
        };
        let Some(one) = one else { continue };
        let varied = write_afresh(lab, subject, &one.step, answers).await?;
        // Leaving an optional argument out is its default, which a value may well equal.
        let is_in_base = subject
            .step
            .call
            .example_arguments
            .as_ref()
            .is_some_and(|given| given.get(argument).is_some());
        let against = match other.filter(|other| other.step != one.step) {
            Some(other) if !is_in_base => &write_afresh(lab, subject, &other.step, answers).await?,
            None if !is_in_base => continue,
            _ => match &base {
                Some(base) => base,
                None if answers.is_none() && first.is_of_a_fresh_page => first,
                None => base.insert(write_afresh(lab, subject, &subject.step, answers).await?),
            },
        };
        if is_ignored(argument, against, &varied) {
            let message = format!(
                "`{argument}` changes nothing: {} and {} leave the same requests, storage and answers of other tools behind",
                experiments.say(&against.write.call),
                experiments.say(&varied.write.call)
            );
            experiments.log().suspect(
                subject,
                argument,
                Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message),
            );
        }
    }
    Ok(())
}

async fn write_afresh(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &crate::check::plan::Step,
    answers: Option<&Recording>,
) -> Tried<Around> {
    lab.restart(subject.route(), answers).await?;
    around_write::observe(lab, subject, step, Instrument::default(), Depth::OnThePage).await
}

fn is_ignored(argument: &str, one: &Around, other: &Around) -> bool {
    let calls = [&one.write, &other.write];
    let is_out_of_sight = |kind: &ChangeKind| {
        matches!(
            kind,
            ChangeKind::Canvas | ChangeKind::Style | ChangeKind::Media | ChangeKind::Download
        )
    };
    let changes = || {
        calls
            .iter()
            .flat_map(|observed| &observed.execution.changes)
    };
    let keeps_it_elsewhere = changes().any(|change| change.kind == ChangeKind::Storage)
        && one.after.stored == one.before.stored;
    if !calls.iter().all(|observed| observed.has_worked())
        || one.write.call.arguments[argument] == other.write.call.arguments[argument]
        || one.after.has_canvas
        || keeps_it_elsewhere
        || changes().any(|change| is_out_of_sight(&change.kind))
        || steady(&kept_by(one)) != steady(&kept_by(other))
    {
        return false;
    }
    let has_done_something = one.has_effect() || one.write.answer.is_data();
    if one.write.answer.is_like(&other.write.answer)
        && steady(&one.after.markup) == steady(&other.after.markup)
        && one.after.text == other.after.text
    {
        return has_done_something && !changes().any(|change| change.kind == ChangeKind::Scroll);
    }
    // The answer or the page may only echo it, while the data that has a field for it stays the same.
    let values = texts_of(&calls, argument);
    let bare = |around: &Around| steady(&without_echoes(&around.after.text, &values));
    let has_a_field = |answer: &Answer| {
        answer
            .leaves()
            .iter()
            .any(|leaf| stems(leaf.key) == stems(argument))
    };
    let is_kept = one
        .readings
        .iter()
        .any(|reading| reading.has_changed() && reading.after.as_ref().is_some_and(has_a_field));
    is_kept && !answers_differ(&calls, argument) && bare(one) == bare(other)
}
