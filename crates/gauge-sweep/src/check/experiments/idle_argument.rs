//! Gives a writer's argument that has made no difference so far its last chances to make one.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::trial::Cause;
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::around::Around;
use super::around_write::{self, Depth};
use super::lab::Lab;
use super::traces::is_ignored;
use super::write_arguments::{Pair, write_afresh, write_with_luck};
use super::{Tried, combinations, fill};
use crate::check::plan::Subject;

const OTHER_SEEDS: u32 = 6;
const LARGE_NUMBER: u32 = 1_000_000_000;

pub(super) async fn matters_after_all(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    answers: Option<&Recording>,
) -> Tried<bool> {
    Ok(differ_among_more_items(lab, subject, pair).await?
        || differ_with_other_luck(lab, subject, pair, answers).await?
        || differs_for_a_large_number(lab, subject, pair, answers).await?
        || differ_in_another_setting(lab, subject, pair).await?)
}

/// No write of these reaches a server, as they may name somebody's record.
async fn differ_in_another_setting(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
) -> Tried<bool> {
    let answers = &pair.writes[0].recording;
    for steps in combinations::in_other_settings(subject, pair.argument, pair.steps) {
        let mut writes = Vec::new();
        for step in &steps {
            match write_afresh(lab, subject, step, Some(answers)).await {
                Err(why) if why.kind == Cause::NoArguments => {}
                around => writes.push(around?),
            }
        }
        if let [one, other] = &writes[..]
            && writes.iter().all(|around| around.write.has_worked())
            && writes.iter().any(Around::has_a_lasting_effect)
            && !is_ignored(pair.argument, one, other)
        {
            return Ok(true);
        }
    }
    Ok(false)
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
