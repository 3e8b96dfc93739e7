//! Finds a writer's argument that an answer shows not to have been applied, although other things have changed.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Experiments;
use super::answer::{Leaf, as_text, leaves};
use super::arguments::{is_exceeded, names};
use super::around::Around;
use super::crashes::Varied;
use super::items::Named;
use super::lab::Observed;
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

/// Notes a text for a field of an item that leaves that field as it was, in a reader that follows the tool's other arguments.
pub(super) fn note_unapplied_fields(experiments: &Experiments, subject: &Subject, made: &[Around]) {
    let name = stems(&subject.tool.name);
    if !Vocabulary::Editing.is_in(&name) || Vocabulary::Creating.is_in(&name) {
        return;
    }
    let follows = |tool: usize| {
        made.iter()
            .flat_map(|around| &around.readings)
            .any(|reading| reading.tool == tool && reading.has_changed())
    };
    for around in made.iter().filter(|around| around.write.has_worked()) {
        let call = &around.write.call;
        let mut readings = around
            .readings
            .iter()
            .filter(|reading| follows(reading.tool));
        let unapplied = readings.find_map(|reading| {
            let (was, is) = (
                Named::by(call, [&reading.before])?,
                Named::by(call, &reading.after)?,
            );
            let is_unapplied = |given: &Leaf| {
                let field = &is.item[given.key];
                let is_new = |text: &str| {
                    !reading.after.iter().any(|after| after.holds(text)) && !around.has_drawn(text)
                };
                field.is_string()
                    && *field == was.item[given.key]
                    && !given.is_an_id()
                    && given.telling().is_some_and(is_new)
            };
            Some((
                leaves(&call.arguments).into_iter().find(is_unapplied)?.key,
                &reading.call.tool,
            ))
        });
        if let Some((argument, reader)) = unapplied {
            let message = format!(
                "`{argument}` changes nothing: after {}, `{reader}` still gives the item's old `{argument}`",
                experiments.say(call)
            );
            experiments
                .log()
                .suspect_argument(subject, argument, message);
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
    for argument in names(variants.iter().map(|varied| varied.variant)) {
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
