//! Finds a tool that looked like a reader, as it gave data and left the page alone, but that changes what a real reader answers.

use super::Tried;
use super::answer::Answer;
use super::lab::Lab;
use crate::check::plan::{Subject, Variation};

const MOST_CALLS: usize = 3;

/// True if neither its name nor a hint says that it reads, and it has a neighbour that could show a change.
pub(super) fn may_be_one(subject: &Subject, all: &[Subject]) -> bool {
    subject.works()
        && subject.only_reads()
        && !subject.tool.is_a_reader()
        && subject.stays_in_the_page()
        && readers_beside(subject, all).next().is_some()
}

fn readers_beside<'s>(
    subject: &'s Subject,
    all: &'s [Subject],
) -> impl Iterator<Item = &'s Subject> {
    all.iter().filter(|other| {
        other.works()
            && other.tool.is_a_reader()
            && other.only_reads()
            && other.variants.is_empty()
            && subject.neighbours.contains(&other.step.tool)
    })
}

pub(super) async fn is_one(lab: &mut Lab<'_>, subject: &Subject) -> Tried<bool> {
    lab.restart(subject.route(), None).await?;
    let (first, before) = (read(lab, subject).await?, read(lab, subject).await?);
    let others = subject
        .variants
        .iter()
        .filter(|variant| variant.variation != Variation::Absent)
        .map(|variant| &variant.step);
    for step in [&subject.step].into_iter().chain(others).take(MOST_CALLS) {
        lab.call_aside(subject, step).await?;
        let after = read(lab, subject).await?;
        let mut answers = first.iter().zip(&before).zip(&after);
        if answers.any(|((first, before), after)| first.is_like(before) && !after.is_like(before)) {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn read(lab: &mut Lab<'_>, subject: &Subject) -> Tried<Vec<Answer>> {
    let mut answers = Vec::new();
    for reader in readers_beside(subject, &lab.experiments.subjects) {
        answers.push(lab.call_aside(reader, &reader.step).await?.answer);
    }
    Ok(answers)
}
