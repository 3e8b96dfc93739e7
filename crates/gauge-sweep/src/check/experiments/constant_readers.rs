//! Finds a reader that has given one answer in every state, although the writers beside it change what it is about.

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use super::answer::{Answer, Leaf};
use super::nouns::{nouns_of, shares_a_noun, speaks_of};
use super::{Experiments, fill};
use crate::check::plan::Subject;

impl Experiments<'_> {
    /// Notes a reader whose totals stay as they were after a write that another reader follows.
    pub(super) fn note_stuck_totals(&self) {
        let mut log = self.log();
        for reader in self.subjects.iter().filter(|reader| reader.only_reads()) {
            let (name, answers) = (&reader.tool.name, log.of(reader).answers.clone());
            let is_uncounted = |writer: &&Subject| {
                let proof = &log.of(writer).proof;
                let (witnesses, is_unmoved) = (
                    proof.behaviour.witnesses.clone(),
                    proof.unmoved_readers.contains(name),
                );
                let others = self
                    .subjects
                    .iter()
                    .filter(|other| witnesses.contains(&other.tool.name));
                let mut lengths =
                    others.map(|other| first_length_of_a_growing_list(&log.of(other).answers));
                is_unmoved && lengths.any(|length| should_count(reader, &answers, writer, length))
            };
            if let Some(writer) = self.subjects.iter().find(is_uncounted) {
                let why = format!(
                    "`{name}` always gives the same totals, also after `{}`, which another reader follows",
                    writer.tool.name
                );
                log.confirm("", Symptom::new(SymptomKind::StaleReader, name, why));
            }
        }
    }

    /// Notes a reader that nothing has shown to work, beside two writers that no reader follows, one of which speaks of the same thing.
    pub(super) fn note_constant_readers(&self) {
        let mut log = self.log();
        for reader in self
            .subjects
            .iter()
            .filter(|reader| reader.only_reads() && reader.variants.is_empty())
        {
            let is_unseen = |writer: &&Subject| {
                let notes = log.of(writer);
                notes.is_seen_by_no_reader
                    && notes.proof.unmoved_readers.contains(&reader.tool.name)
                    && (Vocabulary::Editing.is_in(&stems(&writer.tool.name))
                        || Intent::of(&writer.tool) == Intent::Undoes)
            };
            let writers = Vec::from_iter(self.subjects.iter().filter(is_unseen));
            let has_its_subject = writers
                .iter()
                .any(|writer| speaks_of(&writer.tool, &reader.tool.name))
                || writers.iter().all(|writer| shares_a_noun(writer, reader))
                    && log
                        .of(reader)
                        .answers
                        .iter()
                        .all(|(_, answer)| answer.may_be_empty());
            if let [one, other, ..] = writers[..]
                && has_its_subject
                && log.of(reader).proof.evidence.is_empty()
            {
                let message = format!(
                    "`{}` always gives the same answer, although `{}` and `{}` change what it is named for",
                    reader.tool.name, one.tool.name, other.tool.name
                );
                log.confirm(
                    "",
                    Symptom::new(SymptomKind::StaleReader, &reader.tool.name, message),
                );
            }
        }
    }
}

/// True if `reader` speaks of what `writer` creates, and has only ever given zeros, or for their `total` the `length` that their list had at first.
fn should_count(
    reader: &Subject,
    answers: &[(String, Answer)],
    writer: &Subject,
    length: Option<usize>,
) -> bool {
    let [(arguments, answer)] = answers else {
        return false;
    };
    let (fields, noun) = (answer.leaves(), nouns_of(&writer.tool.name).pop());
    let is_a_total = |field: &&Leaf| {
        let mut words = stems(field.key).into_iter();
        words.all(|word| word == "total" || Some(word) == noun)
    };
    let is_all_zeros = fields.iter().all(|field| *field.value == 0);
    let is_as_at_first =
        |total: &Leaf| is_all_zeros || length.is_some_and(|length| *total.value == length);
    // `get_approved_stats` counts only some of them.
    let counts_all = nouns_of(&reader.tool.name)
        .into_iter()
        .all(|word| stems("stats statistics summary totals").contains(&word) || Some(word) == noun);
    arguments == "{}"
        && counts_all
        && fill::creates(&writer.step)
        && speaks_of(&reader.tool, &writer.tool.name)
        && fields.len() > 1
        && fields.iter().filter(is_a_total).any(is_as_at_first)
}

/// How many items a reader gave at first, if it has given more for the same arguments since.
fn first_length_of_a_growing_list(answers: &[(String, Answer)]) -> Option<usize> {
    let ((asked, first), later) = answers.split_first()?;
    let has_grown = |(arguments, answer): &(String, Answer)| {
        arguments == asked && answer.items() > first.items()
    };
    later.iter().any(has_grown).then(|| first.items())
}
