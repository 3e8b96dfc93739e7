//! Sends each choice of a required `enum` with all optional arguments, and with none, and each branch of a union.
//! The code for `action: "rename"` may be reached only with a `title`.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{Assessment, Cause, Sent};
use gauge_taxonomy::words::Harm;

use super::answer::as_text;
use super::around::Around;
use super::effects::Kind;
use super::lab::{Lab, Observed, brief};
use super::{Tried, around_write, effects};
use crate::check::plan::{Step, Subject, Variant, Variation};

const MOST_COMBINATIONS: usize = 8;

struct Combination {
    /// What follows "a call", such as "with `action: rename` and its optional arguments".
    words: String,
    step: Step,
    sent: Sent,
}

fn combinations_of(subject: &Subject) -> Vec<Combination> {
    let slots = Slot::all_of(&subject.tool);
    let is_required = |variant: &Variant| {
        let mut own = slots.iter();
        own.any(|slot| slot.is_required && slot.argument() == variant.argument)
    };
    let (mut added, mut removed) = (Vec::<&Variant>::new(), Vec::new());
    for variant in &subject.variants {
        let is_new = subject.step.argument(&variant.argument).is_none()
            && added.iter().all(|other| other.argument != variant.argument);
        if variant.variation == Variation::Absent {
            removed.push(variant);
        } else if is_new && variant.variation != Variation::Nonsense {
            added.push(variant);
        }
    }
    let mut combinations = Vec::new();
    for choice in subject.variants.iter().filter(|variant| {
        variant.variation == Variation::Choice
            && variant.place == variant.argument
            && is_required(variant)
    }) {
        let Some(value) = choice.step.argument(&choice.argument).map(as_text) else {
            continue;
        };
        // With an id beside it, "delete" could reach a server that acts on a request that only seems to read.
        if Harm::of_label(&value) == Harm::Likely && !subject.sends_nothing() {
            continue;
        }
        for (options, which) in [(&added, "its"), (&removed, "none of its")] {
            if options.is_empty() {
                continue;
            }
            let (mut step, mut sent) = (choice.step.clone(), choice.sent.clone());
            for option in options {
                step = step.with_argument_of(&option.step, &option.argument);
                sent.origin = sent.origin.max(option.sent.origin);
                sent.guesses_an_identifier |= option.sent.guesses_an_identifier;
            }
            let argument = &choice.argument;
            let words = format!("with `{argument}: {value}` and {which} optional arguments");
            combinations.push(Combination { words, step, sent });
        }
    }
    combinations.truncate(MOST_COMBINATIONS);
    combinations.extend(
        (2..)
            .zip(&subject.branches)
            .map(|(number, branch)| Combination {
                words: format!("with branch {number} of `{}`", branch.argument),
                step: branch.step.clone(),
                sent: branch.sent.clone(),
            }),
    );
    combinations
}

/// `first` is a write of the tool, if it is a writer. No write of these calls reaches a server.
pub(super) async fn try_all(lab: &mut Lab<'_>, subject: &Subject, first: Option<&Around>) -> Tried {
    if !subject.stays_in_the_page() || !lab.has_fresh_pages() {
        return Ok(());
    }
    let experiments = lab.experiments;
    let mut needs_a_page = true;
    for combination in combinations_of(subject) {
        if std::mem::take(&mut needs_a_page) || !lab.offers(&subject.tool.name) {
            lab.restart(subject.route(), Some(&Recording::successes()))
                .await?;
        }
        let observed = match try_one(lab, subject, first, &combination).await {
            Err(why) if why.kind == Cause::NoArguments => continue,
            observed => observed?,
        };
        if observed.was_answered_by_us {
            continue;
        }
        experiments.note_call(subject, &observed);
        if observed.assessment == Assessment::Broken {
            confirm_crash(lab, subject, &combination).await?;
            needs_a_page = true;
        }
    }
    Ok(())
}

async fn try_one(
    lab: &mut Lab<'_>,
    subject: &Subject,
    first: Option<&Around>,
    Combination { words, step, sent }: &Combination,
) -> Tried<Observed> {
    let Some(first) = first else {
        return lab.call(step, sent, &brief()).await;
    };
    let around = around_write::observe_aside(lab, subject, first, step, sent, &brief()).await?;
    if around.write.has_worked() && !around.write.was_answered_by_us {
        let writes = [(Kind::Combination(words), &around)];
        effects::note_writes(lab.experiments, subject, first, &writes);
    }
    Ok(around.write)
}

async fn confirm_crash(lab: &mut Lab<'_>, subject: &Subject, combination: &Combination) -> Tried {
    let Combination { words, step, sent } = combination;
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let again = lab.call(step, sent, &Instrument::default()).await?;
    if !again.was_answered_by_us
        && let Some((detail, symptom)) = lab.experiments.crash(subject, &again, words)
    {
        lab.experiments.log().confirm(&detail, symptom);
    }
    Ok(())
}
