//! Gives a writer's argument two values, each on a fresh page, to see whether it matters.

use std::collections::HashSet;

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::Origin;
use gauge_taxonomy::words::{Intent, Vocabulary};
use serde_json::Value;

use super::answer::{is_telling, leaves, occurrences};
use super::arguments::{answers_differ, places, words_of};
use super::around::{Around, Reading};
use super::around_write::{self, Depth};
use super::lab::Lab;
use super::memory::Memories;
use super::traces::{differ_for_sure, has_a_field, is_ignored, is_seen, shows_the_other_value};
use super::{Experiments, Round, Tried, drawings, idle_argument, input, unapplied};
use crate::check::plan::{Flaw, Step, Subject, Variant, Variation, WrongCall};

const MOST_COMPARED: usize = 6;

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
fn comparable<'s>(
    experiments: &Experiments,
    subject: &'s Subject,
    first: &Around,
) -> Vec<&'s Variant> {
    // The watch cannot tell which argument such a handler has misnamed, if a log of calls goes through them all.
    let reads_an_undeclared_key = !input::undeclared(subject, &first.write).is_empty();
    let is_the_only_one = leaves(&first.write.call.arguments).len() <= 1;
    let is_comparable = |variant: &&Variant| {
        let value = variant
            .step
            .argument(&variant.place)
            .unwrap_or(&Value::Null);
        let is_required = variant.place == variant.argument
            && subject.step.argument(&variant.place).is_some()
            && !is_optional(subject, &variant.place);
        // A form often has a text that is only checked, such as a card's number, and a flag that rarely matters.
        let may_leave_no_trace = value.is_boolean() && !is_required
            || variant.variation == Variation::Value && !value.is_number() && !is_the_only_one;
        let has_the_usual_value = first.step.as_ref().is_some_and(|step| {
            step.argument(&variant.place) == subject.step.argument(&variant.place)
        });
        // A tool that always takes the first item or choice has taken the right one so far.
        let may_be_the_first = variant.variation == Variation::Choice
            || variant.variation == Variation::Identifier
                && (!subject.stays_in_the_page() || has_the_usual_value);
        let is_a_value = matches!(
            variant.variation,
            Variation::Choice | Variation::Value | Variation::Identifier | Variation::Bound
        );
        let should_leave_a_trace = !may_leave_no_trace
            || has_a_field(first, &variant.place)
            || reads_an_undeclared_key && !is_required && !value.is_boolean()
            || experiments.log().doubts_argument(subject, &variant.place);
        // An app may drop a topping that it does not know.
        let is_a_guessed_field = variant.place != variant.argument
            && variant.sent.origin == Origin::Guessed
            && !value.is_number();
        is_a_value
            && !is_a_guessed_field
            && should_leave_a_trace
            && (!is_seen(first, &variant.place) || may_be_the_first)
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
    let variants = comparable(experiments, subject, first);
    // A write to the server is compared only with others that we have answered, and a random one with others of the same luck.
    let mut made = Vec::new();
    if answers.is_none() && !first.write.watched.used_randomness {
        made.push(first.clone());
    }
    let mut arguments = places(variants.iter().copied());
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
                .filter(|variant| variant.place == *argument)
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
                .filter(|variant| variant.place == argument)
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
        let needed = experiments.log().of(subject).needed_options.clone();
        let [one, other] = &[one, other].map(|step| match round {
            Round::First => step.clone(),
            Round::Second => without_options(subject, step, argument, &needed),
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
        let pair = Pair {
            argument,
            steps: [one, other],
            writes: [against, varied],
        };
        judge_pair(lab, subject, &pair, round, answers).await?;
    }
    unapplied::note_exceeded_ceilings(experiments, subject, &made);

    Ok(())
}

/// Two writes that differ in one argument, or in one field of it.
pub(super) struct Pair<'a> {
    pub(super) argument: &'a str,
    pub(super) steps: [&'a Step; 2],
    pub(super) writes: [&'a Around; 2],
}

/// Notes whether the argument matters, and makes the further writes that it takes to be sure.
async fn judge_pair(
    lab: &mut Lab<'_>,
    subject: &Subject,
    pair: &Pair<'_>,
    round: Round,
    answers: Option<&Recording>,
) -> Tried {
    let experiments = lab.experiments;
    let Pair {
        argument,
        steps,
        writes: [against, varied],
    } = *pair;
    if unapplied::counts_calls(lab, subject, argument, steps[0], [against, varied]).await? {
        return Ok(());
    }
    let mut is_idle =
        is_ignored(argument, against, varied) && !may_name_nothing(experiments, subject, pair);
    if is_idle && answers_differ(&[&against.write, &varied.write], argument) {
        // The page may not show what the answer tells, as a cart's badge does not show its items.
        is_idle = only_reports(subject, against)
            && Memories::after(lab, subject, argument, steps, answers)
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
            &write_afresh(lab, subject, steps[1], answers).await?,
        )
    {
        let message = format!(
            "{} shows {} on the page, and not what it was asked for",
            experiments.say(&varied.write.call),
            experiments.quote(against.write.value_of(argument))
        );
        experiments.log().confirm(
            "",
            Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message),
        );
    }
    if is_idle
        && !(round == Round::Second
            && idle_argument::matters_after_all(lab, subject, pair, answers).await?)
    {
        let message = format!(
            "`{argument}` changes nothing: {} and {} leave the same requests, storage and answers of other tools behind",
            experiments.say(&against.write.call),
            experiments.say(&varied.write.call)
        );
        experiments
            .log()
            .suspect_argument(subject, argument, message);
    }
    Ok(())
}

/// True for ids that we have guessed, unless a reader has followed the write or the tool refuses an unknown id.
fn may_name_nothing(experiments: &Experiments, subject: &Subject, pair: &Pair) -> bool {
    let is_refused = |wrong: &WrongCall| {
        let mut log = experiments.log();
        let refused = &log.of(subject).proof.behaviour.refuses;
        wrong.flaw == Flaw::Unknown
            && wrong.variant.place == pair.argument
            && refused.contains(&wrong.to_string())
    };
    subject.sent.guesses_an_identifier
        && Vocabulary::Identifier.ends(&words_of(pair.argument))
        && !pair.writes[0].readings.iter().any(Reading::has_changed)
        && !subject.wrong_calls.iter().any(is_refused)
}

/// True for an argument of the call that worked, which that call could do without.
fn is_optional(subject: &Subject, argument: &str) -> bool {
    subject
        .variants
        .iter()
        .any(|variant| variant.variation == Variation::Absent && variant.argument == argument)
}

/// `step` with no optional argument but `argument` and those that are `needed`.
pub(super) fn without_options(
    subject: &Subject,
    step: &Step,
    argument: &str,
    needed: &HashSet<String>,
) -> Step {
    let mut step = step.clone();
    if let Some(Value::Object(arguments)) = &mut step.call.example_arguments {
        let own = argument.split('.').next();
        arguments.retain(|key, _| {
            Some(key.as_str()) == own || needed.contains(key) || !is_optional(subject, key)
        });
    }
    step
}

pub(super) async fn write_afresh(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    answers: Option<&Recording>,
) -> Tried<Around> {
    write_with_luck(lab, subject, step, answers, 0).await
}

/// Writes of one round that have the same `luck` get the same random numbers.
pub(super) async fn write_with_luck(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    answers: Option<&Recording>,
    luck: u32,
) -> Tried<Around> {
    lab.restart(subject.route(), answers).await?;
    let mut instrument = Instrument::default();
    instrument.random_seed = lab.seed_of_a_call(luck);
    around_write::observe(lab, subject, step, instrument, Depth::OnThePage).await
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
