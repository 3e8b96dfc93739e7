//! Compares two writers of the same data. If the page follows one of them, it should follow the other.

use std::collections::BTreeSet;

use gauge_taxonomy::site::{Symptom, SymptomKind};

use super::Experiments;
use super::answer::{Answer, as_text, steady};
use super::around::Around;
use crate::check::plan::Subject;

/// What one write has changed in one reader's answer.
#[derive(Clone)]
pub(super) struct Drawing {
    page: String,
    reader: String,
    fields: BTreeSet<String>,
    is_drawn: bool,
}

pub(super) fn note(experiments: &Experiments, writer: &Subject, around: &Around) {
    experiments
        .log()
        .of(writer)
        .drawings
        .extend(drawings_of(around));
}

/// A page may show only some values of a field, as a checkbox does "done" of four states.
pub(super) fn note_later_writes<'a>(
    experiments: &Experiments,
    writer: &Subject,
    mut later: impl Iterator<Item = &'a Around>,
) {
    if later.any(is_drawn) {
        experiments.log().of(writer).is_drawn_at_times = true;
    }
}

fn is_drawn(around: &Around) -> bool {
    around.has_changed_the_page_for_good() || !around.edits.is_empty()
}

fn drawings_of(around: &Around) -> Vec<Drawing> {
    let values_of = |answer: &Answer, field: &str| {
        let own = answer
            .leaves()
            .into_iter()
            .filter(|leaf| leaf.field == field);
        Vec::from_iter(own.map(|leaf| steady(&as_text(leaf.value))))
    };
    // What a canvas or another route shows cannot be compared.
    if around.after.has_unseen_parts || around.after.address != around.before.address {
        return Vec::new();
    }
    let mut drawings = Vec::new();
    for reading in around
        .readings
        .iter()
        .filter(|reading| reading.has_changed())
    {
        let Some(after) = &reading.after else {
            continue;
        };
        let mut fields = BTreeSet::from_iter(
            reading
                .before
                .leaves()
                .into_iter()
                .chain(after.leaves())
                .map(|leaf| leaf.field),
        );
        fields.retain(|field| values_of(&reading.before, field) != values_of(after, field));
        // One text holds all that its reader knows, whether the page shows it or not.
        if !fields.is_empty() && !after.0.is_string() {
            drawings.push(Drawing {
                page: around.after.address.clone(),
                reader: reading.call.tool.clone(),
                fields,
                is_drawn: is_drawn(around),
            });
        }
    }
    drawings
}

impl Experiments<'_> {
    /// Notes each writer that has never been drawn, and has twice changed all that another one was drawn for.
    pub(super) fn compare_drawings(&self) {
        let mut log = self.log();
        let all = Vec::from_iter(
            self.subjects
                .iter()
                .map(|subject| (subject, std::mem::take(&mut log.of(subject).drawings))),
        );
        for (subject, own) in &all {
            if log.of(subject).is_drawn_at_times || own.iter().any(|drawing| drawing.is_drawn) {
                continue;
            }
            let is_a_model = |theirs: &&Drawing| {
                let is_alike = |own: &&Drawing| {
                    (&own.page, &own.reader) == (&theirs.page, &theirs.reader)
                        && theirs.fields.is_subset(&own.fields)
                };
                theirs.is_drawn && own.iter().filter(is_alike).count() >= 2
            };
            let model = all
                .iter()
                .find_map(|(other, theirs)| Some((other, theirs.iter().find(is_a_model)?)));
            if let Some((other, Drawing { reader, .. })) = model {
                let (name, other) = (&subject.tool.name, &other.tool.name);
                let message = format!(
                    "The page does not follow `{name}`, though it follows `{other}`, which changes the same fields in the answer of `{reader}`"
                );
                log.confirm("", Symptom::new(SymptomKind::StalePage, name, message));
            }
        }
    }
}
