//! Finds an argument that an answer shows not to have been applied, although other things have changed.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Vocabulary, stems};
use serde_json::Value;

use super::answer::{Leaf, as_text, leaves};
use super::arguments::names;
use super::around::Around;
use super::expected_difference::is_exceeded;
use super::lab::{Lab, Observed};
use super::variants::Varied;
use super::{Experiments, Tried};
use crate::check::plan::{Step, Subject};

/// Notes a ceiling such as `maxPrice` that the items of a reader exceed, although that reader follows the tool's other arguments.
pub(super) fn note_exceeded_ceilings(
    experiments: &Experiments,
    subject: &Subject,
    made: &[Around],
) {
    let readings = || {
        made.iter()
            .flat_map(|around| around.readings.iter().map(move |reading| (around, reading)))
    };
    let shrinks = |tool: usize| {
        readings().any(|(_, reading)| {
            reading.tool == tool
                && reading
                    .after
                    .as_ref()
                    .is_some_and(|after| after.items() < reading.before.items())
        })
    };
    for (around, reading) in readings().filter(|(_, reading)| shrinks(reading.tool)) {
        let is_broken = |leaf: &Leaf| {
            let words = stems(leaf.key);
            Vocabulary::Ceiling.is_in(&words)
                && leaf.value.as_f64().is_some_and(|limit| {
                    limit > 0.0
                        && reading
                            .after
                            .iter()
                            .any(|after| is_exceeded(after, &words, limit))
                })
        };
        if let Some(ceiling) = leaves(&around.write.call.arguments)
            .into_iter()
            .find(is_broken)
        {
            let message = format!(
                "`{}` changes nothing: after {}, `{}` still lists items above it",
                ceiling.key,
                experiments.say(&around.write.call),
                reading.call.tool
            );
            experiments
                .log()
                .suspect_argument(subject, ceiling.key, message);
            return;
        }
    }
}

/// Notes a tool whose answer has one field for an argument, and gives the same value in it whatever it was sent.
pub(super) fn note_stale_echoes(
    experiments: &Experiments,
    subject: &Subject,
    first: &Observed,
    variants: &[Varied],
) {
    let calls = Vec::from_iter(
        [first]
            .into_iter()
            .chain(variants.iter().map(|varied| &varied.observed))
            .filter(|observed| observed.has_worked() && !observed.was_answered_by_us),
    );
    for argument in names(variants.iter().map(|varied| &varied.variant)) {
        let Some(echo) = echo_of(first, argument) else {
            continue;
        };
        // A reader may answer a text that it does not know with the nearest one that it does.
        if subject.only_reads() && !echo.is_number() {
            continue;
        }
        let sent = |observed: &Observed| observed.call.arguments.get(argument).map(as_text);
        let is_stuck = calls
            .iter()
            .all(|observed| echo_of(observed, argument) == Some(echo))
            && (is_a_named_day(argument, echo)
                || calls
                    .iter()
                    .any(|observed| sent(observed) == Some(as_text(echo))));
        // A value that is put into its usual form, such as "teal" for "Teal", is no other value.
        let is_lost = |observed: &&&Observed| {
            match observed.call.arguments.get(argument) {
                // A small number is in many a text by chance.
                Some(number) if number.is_number() && echo.is_number() => {
                    let mut fields = observed.answer.leaves().into_iter();
                    fields.all(|field| {
                        field.is_in_a_list() || field.value.as_f64() != number.as_f64()
                    })
                }
                Some(value) => !observed.answer.holds(&as_text(value)),
                None => false,
            }
        };
        let lost = Vec::from_iter(calls.iter().filter(is_lost));
        // A text that is not known may stand for the present one, and a number that is too high may be clamped.
        let is_lower = |observed: &&&Observed| {
            let numbers = observed.call.arguments[argument]
                .as_f64()
                .zip(echo.as_f64());
            numbers.is_some_and(|(sent, echo)| 0.0 < sent && sent < echo)
        };
        let has_enough = if echo.is_number() {
            lost.iter().any(is_lower)
        } else {
            lost.len() > 1
        };
        if !is_stuck || !has_enough {
            continue;
        }
        for observed in lost {
            let message = format!(
                "`{argument}` changes nothing in the answer: {} answers {}",
                experiments.say(&observed.call),
                experiments.quote(&observed.answer)
            );
            experiments
                .log()
                .suspect_argument(subject, argument, message);
        }
    }
}

/// True for a day such as `dueDate`. A plain `date` in an answer may be that of the call.
fn is_a_named_day(argument: &str, echo: &Value) -> bool {
    stems(argument).len() > 1 && as_text(echo).parse::<jiff::civil::Date>().is_ok()
}

/// Notes a number, such as a quantity, that the answer gives alike for the `writes` on two fresh pages, and that rises by one with each call and so is not clamped. True if it is one.
pub(super) async fn counts_calls(
    lab: &mut Lab<'_>,
    subject: &Subject,
    argument: &str,
    step: &Step,
    writes: [&Around; 2],
) -> Tried<bool> {
    let number_in = |observed: &Observed| {
        if !observed.has_worked() {
            return None;
        }
        echo_of(observed, argument)?.as_f64()
    };
    let [one, other] = writes.map(|around| &around.write);
    let sent = [one, other].map(|write| {
        write
            .value_of(argument)
            .as_f64()
            .filter(|sent| *sent >= 1.0)
    });
    let Some(first) = number_in(one) else {
        return Ok(false);
    };
    // The id in an answer is that of a new record.
    if Vocabulary::Identifier.ends(&stems(argument))
        || number_in(other) != Some(first)
        || sent.contains(&None)
        || sent[0] == sent[1]
        || !subject.stays_in_the_page()
        || !lab.has_fresh_pages()
    {
        return Ok(false);
    }
    lab.restart(subject.route(), None).await?;
    lab.call_aside(subject, step).await?;
    if !lab.offers(&subject.tool.name)
        || number_in(&lab.call_aside(subject, step).await?) != Some(first + 1.0)
    {
        return Ok(false);
    }
    let experiments = lab.experiments;
    let message = format!(
        "`{argument}` changes nothing: {} and {} both answer {} for it, and a second call raises that",
        experiments.say(&one.call),
        experiments.say(&other.call),
        experiments.quote(first)
    );
    let symptom = Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message);
    experiments.log().confirm(argument, symptom);
    Ok(true)
}

/// The text or the number in the one field of the answer that is named for `argument`. In a list, only the item that the call names counts, or the only one that the answer has.
pub(super) fn echo_of<'o>(observed: &'o Observed, argument: &str) -> Option<&'o Value> {
    let given = leaves(&observed.call.arguments);
    let is_the_only_one = observed
        .answer
        .0
        .as_array()
        .is_some_and(|items| items.len() == 1)
        && !given.iter().any(Leaf::is_an_id);
    let is_named = |item: &&Value| {
        let mut ids = leaves(item).into_iter().filter(Leaf::is_an_id);
        is_the_only_one && **item == observed.answer.0[0]
            || ids.any(|id| {
                given
                    .iter()
                    .any(|own| own.is_an_id() && own.key != argument && own.value == id.value)
            })
    };
    let items = observed
        .answer
        .lists()
        .into_iter()
        .flatten()
        .filter(is_named);
    let fields = [&observed.answer.0]
        .into_iter()
        .chain(items)
        .flat_map(leaves);
    let echoes = fields.filter(|leaf| !leaf.is_in_a_list() && stems(leaf.key) == stems(argument));
    match Vec::from_iter(echoes)[..] {
        [Leaf { value, .. }] if !value.is_boolean() => Some(value),
        _ => None,
    }
}
