//! Gives a writer's argument that has made no difference so far its last chances to make one.

use std::collections::HashSet;

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::trial::Cause;
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::arguments::{answers_differ, words_of};
use super::around::Around;
use super::around_write::{self, Depth};
use super::lab::Lab;
use super::memory::Memories;
use super::traces::{has_a_field, have_left_other_traces, is_ignored};
use super::write_arguments::{Pair, without_options, write_afresh, write_with_luck};
use super::{Tried, circumstances, fill};
use crate::check::plan::{Step, Subject};

const OTHER_SEEDS: u32 = 6;
const LARGE_NUMBER: u32 = 1_000_000_000;

pub(super) async fn matters_after_all(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    answers: Option<&Recording>,
) -> Tried<bool> {
    Ok(
        is_kept_for_later(lab, subject, pair, pair.steps, answers).await?
            || differ_among_more_items(lab, subject, pair).await?
            || differ_with_other_luck(lab, subject, pair, answers).await?
            || differs_for_a_large_number(lab, subject, pair, answers).await?
            || differ_in_other_calls(lab, subject, pair).await?
            || differ_on_a_used_page(lab, subject, pair).await?,
    )
}

/// True if the app's memory has the values of `steps`, as another of its pages may yet use them.
async fn is_kept_for_later(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    steps: [&Step; 2],
    answers: Option<&Recording>,
) -> Tried<bool> {
    let (argument, write) = (pair.argument, pair.writes[0]);
    let given = write.write.value_of(argument);
    // An item has a field for its own name, which says nothing of where the write should keep one.
    let names_an_item = Vocabulary::Identifier.ends(&words_of(argument))
        || write.named_item().is_some_and(|item| item.is_called(given));
    if has_a_field(write, argument) && (!names_an_item || write.has_kept_something()) {
        return Ok(false);
    }
    let memories = Memories::after(lab, subject, argument, steps, answers).await?;
    // A small number is in too many places to be counted.
    Ok(memories.is_none_or(|memories| {
        memories.hold_their_values() || given.is_number() && !memories.are_the_same()
    }))
}

/// No write of these reaches a server, as they may name somebody's record.
async fn differ_in_other_calls(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
) -> Tried<bool> {
    let answers = Some(&pair.writes[0].recording);
    let mut pairs = circumstances::other_calls(subject, pair.argument, pair.steps);
    // A tool may need one of two options, and let the first overrule the second.
    let alone = pair
        .steps
        .map(|step| without_options(subject, step, pair.argument, &HashSet::new()));
    if alone[0] != *pair.steps[0] {
        pairs.push(alone);
    }
    for [one, other] in &pairs {
        let mut writes = Vec::new();
        for step in [one, other] {
            writes.extend(write_afresh(lab, subject, step, answers).await.ok());
        }
        // One id may be refused where the other is taken.
        if matches!(&writes[..], [one, other] if one.write.has_worked() != other.write.has_worked())
        {
            return Ok(true);
        }
        if have_worked(&writes)
            && (differ(pair, &writes)
                || is_kept_for_later(lab, subject, pair, [one, other], answers).await?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A reset has nothing to do among defaults, and a rule for conflicts has none before a record exists.
async fn differ_on_a_used_page(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
) -> Tried<bool> {
    for earlier in circumstances::earlier_writes(lab, subject) {
        let mut writes = Vec::new();
        for step in pair.steps {
            lab.restart(subject.route(), Some(&Recording::successes()))
                .await?;
            if earlier.make(lab).await.is_ok() {
                let mut instrument = Instrument::default();
                instrument.random_seed = lab.seed_of_a_call(0);
                let around =
                    around_write::observe(lab, subject, step, instrument, Depth::OnThePage);
                writes.extend(around.await.ok());
            }
        }
        if have_worked(&writes) && differ(pair, &writes) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn have_worked(writes: &[Around]) -> bool {
    writes.len() == 2 && writes.iter().all(|around| around.write.has_worked())
}

/// True if `writes` leave more than other echoes behind, or answer otherwise where those of `pair` did not.
fn differ(pair: &Pair, writes: &[Around]) -> bool {
    let (one, other) = (&writes[0], &writes[1]);
    let answer_otherwise =
        |[one, other]: [&Around; 2]| answers_differ(&[&one.write, &other.write], pair.argument);
    have_left_other_traces(one, other) && !is_ignored(pair.argument, one, other)
        || answer_otherwise([one, other]) && !answer_otherwise(pair.writes)
}

/// To undo the last item and to remove all are the same where the set-up has made only one.
async fn differ_among_more_items(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
) -> Tried<bool> {
    if !fill::can_fill(lab, subject) {
        return Ok(false);
    }
    let mut writes = Vec::new();
    for step in pair.steps {
        fill::fill(lab, subject.route()).await?;
        writes.push(
            around_write::observe(lab, subject, step, Instrument::default(), Depth::OnThePage)
                .await?,
        );
    }
    Ok(writes.iter().all(|around| around.write.has_worked())
        && !is_ignored(pair.argument, &writes[0], &writes[1]))
}

/// An argument may only set the odds, and then makes no difference with most luck.
async fn differ_with_other_luck(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    answers: Option<&Recording>,
) -> Tried<bool> {
    if !pair.writes[0].write.watched.used_randomness {
        return Ok(false);
    }
    for luck in 1..=OTHER_SEEDS {
        let one = write_with_luck(lab, subject, pair.steps[0], answers, luck).await?;
        let other = write_with_luck(lab, subject, pair.steps[1], answers, luck).await?;
        if !is_ignored(pair.argument, &one, &other) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// For a floor or a ceiling, as all of our numbers may lie below the price of the cheapest house.
/// One that has made no difference so far asks for no work either.
async fn differs_for_a_large_number(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    answers: Option<&Recording>,
) -> Tried<bool> {
    let is_a_bound = |word: &String| Vocabulary::Floor.has(word) || Vocabulary::Ceiling.has(word);
    let mut step = pair.steps[0].clone();
    let arguments = step.call.example_arguments.get_or_insert_default();
    if !arguments.get(pair.argument).is_some_and(Value::is_number)
        || !stems(pair.argument).iter().any(is_a_bound)
    {
        return Ok(false);
    }
    let schema = subject.tool.input_schema.clone().unwrap_or_default();
    let maximum = &schema["properties"][pair.argument]["maximum"];
    arguments[pair.argument] = match maximum {
        Value::Number(_) => maximum.clone(),
        _ => LARGE_NUMBER.into(),
    };
    let large = match write_afresh(lab, subject, &step, answers).await {
        Err(why) if why.kind == Cause::NoArguments => return Ok(false),
        large => large?,
    };
    Ok(large.write.has_worked() && !is_ignored(pair.argument, pair.writes[0], &large))
}
