//! Chooses the readers that are called around a write, and notes the writers that were called before one.

use std::collections::HashSet;

use gauge_taxonomy::trial::ChangeKind;
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Experiments;
use super::lab::{Lab, Route};
use super::nouns::{nouns_of, shares_a_noun};
use crate::check::plan::{Step, Subject};

const MOST_READERS: usize = 5;
const MOST_READERS_ELSEWHERE: usize = 2;

/// Notes the writers that `route` calls beyond the tool's own set-up. A later check that does not call them may rightly see less of the tool.
/// A reader among them is left out, as a baseline would take it for one that has shown the tool's change.
pub(super) fn note_helpers(experiments: &Experiments, subject: &Subject, route: Route) {
    let is_a_helper = |step: &&Step| {
        subject.set_up.iter().all(|own| own.tool != step.tool)
            && !experiments
                .subject(step.tool)
                .is_some_and(Subject::only_reads)
    };
    let helpers = route.set_up.iter().filter(is_a_helper);
    let mut log = experiments.log();
    let witnesses = &mut log.of(subject).proof.behaviour.witnesses;
    witnesses.extend(helpers.map(|step| step.call.tool.clone()));
}

fn is_usable(lab: &Lab, reader: &Subject) -> bool {
    reader.only_reads() && reader.works() && !lab.experiments.log().of(reader).is_unsteady
}

/// The readers that are on offer now, those that are named for the same thing first.
pub(super) fn readers_beside<'a>(lab: &Lab<'a>, writer: &Subject) -> Vec<&'a Subject> {
    let experiments = lab.experiments;
    // A search that filters the page would hide what the write puts there.
    let leaves_the_page = |reader: &Subject| {
        let arguments = reader
            .step
            .call
            .example_arguments
            .clone()
            .unwrap_or_default();
        let mut keys = arguments
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| stems(key));
        let changes = reader
            .execution()
            .map_or(&[][..], |execution| &execution.changes);
        // Its analytics and its cache hide nothing.
        let mut shown = changes.iter().filter(|change| !change.kind.is_lasting());
        shown.clone().next().is_none()
            || shown.all(|change| change.kind == ChangeKind::Dom)
                && keys.all(|key| Vocabulary::Identifier.ends(&key))
    };
    let mut readers = Vec::from_iter(experiments.subjects.iter().filter(|reader| {
        lab.offers_just(reader)
            && is_usable(lab, reader)
            && (leaves_the_page(reader) || experiments.log().of(reader).leaves_the_page)
    }));
    readers.sort_by_key(|reader| {
        (
            !writer.neighbours.contains(&reader.step.tool),
            !shares_a_noun(reader, writer),
            reader.set_up.len(),
        )
    });
    let mut names = HashSet::new();
    readers.retain(|reader| names.insert(&reader.tool.name));
    readers.truncate(MOST_READERS);
    readers
}

/// The readers of other pages that are named for the same thing as `writer`.
pub(super) fn readers_elsewhere<'a>(lab: &Lab<'a>, writer: &Subject) -> Vec<&'a Subject> {
    let is_wanted = |reader: &&Subject| {
        !writer.neighbours.contains(&reader.step.tool)
            && !lab.offers(&reader.tool.name)
            && reader.page.is_some()
            && reader.set_up.is_empty()
            && is_usable(lab, reader)
            && nouns_of(&reader.tool.name).last() == nouns_of(&writer.tool.name).last()
    };
    lab.experiments
        .subjects
        .iter()
        .filter(is_wanted)
        .take(MOST_READERS_ELSEWHERE)
        .collect()
}
