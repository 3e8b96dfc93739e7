//! Finds a writer's argument that an answer shows not to have been applied, although other things have changed.

use gauge_taxonomy::site::{Symptom, SymptomKind};

use gauge_taxonomy::words::{Vocabulary, stems};

use super::Experiments;
use super::answer::{Leaf, as_text, leaves};
use super::arguments::{is_exceeded, names};
use super::around::Around;

use super::lab::Observed;

use super::variants::Varied;
use crate::check::plan::Subject;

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

/// Notes a writer whose answer has a field for an argument, and gives in it the value of an earlier call.
pub(super) fn note_stale_echoes(
    experiments: &Experiments,
    subject: &Subject,
    first: &Around,
    variants: &[Varied],
) {
    let calls = Vec::from_iter(
        [&first.write]
            .into_iter()
            .chain(variants.iter().map(|varied| &varied.observed))
            .filter(|observed| observed.has_worked()),
    );
    for argument in names(variants.iter().map(|varied| &varied.variant)) {
        let sent = |observed: &&Observed| observed.call.arguments.get(argument).map(as_text);
        let echo = |observed: &&Observed| {
            let fields = observed.answer.leaves();
            let field = fields
                .iter()
                .find(|leaf| !leaf.is_in_a_list() && stems(leaf.key) == stems(argument))?;
            field.value.as_str().map(str::to_owned)
        };
        let echoes = Vec::from_iter(calls.iter().filter_map(echo));
        let others = Vec::from_iter(
            calls
                .iter()
                .filter(|observed| sent(observed).is_some() && sent(observed) != echo(observed)),
        );
        // A value that is put into its usual form, such as "teal" for "Teal", is no other value.
        let is_another = |observed: &&&Observed| {
            sent(observed).is_some_and(|text| !observed.answer.holds(&text))
        };
        let is_stuck = echoes.len() == calls.len()
            && echoes.iter().all(|echo| *echo == echoes[0])
            && calls
                .iter()
                .any(|observed| sent(observed).as_ref() == Some(&echoes[0]));
        if let (true, [one, _, ..]) = (
            is_stuck,
            &Vec::from_iter(others.into_iter().filter(is_another))[..],
        ) {
            let message = format!(
                "`{argument}` changes nothing in the answer: {} answers {}",
                experiments.say(&one.call),
                experiments.quote(&one.answer)
            );
            experiments.log().confirm(
                argument,
                Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message),
            );
        }
    }
}
