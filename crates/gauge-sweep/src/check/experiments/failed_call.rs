//! Sees whether a call that has failed has changed the app's data all the same.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Assessment;

use super::answer::leaves;
use super::crashes::engine_error;
use super::lab::Lab;
use super::records::records_of;
use super::unknown_id::refuses_an_unknown_id_alike;
use super::{Tried, around_write};
use crate::check::plan::{Subject, WrongCall, is_from_a_result};

/// For a writer that has refused every call, even one with an id from another tool's result.
pub(super) async fn try_refused_writer(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let slots = Slot::all_of(&subject.tool);
    let is_a_known_id = |slot: &&Slot| {
        let given = subject.step.argument(&slot.name);
        slot.is_identifier() && given.is_some_and(is_from_a_result)
    };
    let Some(id) = slots.iter().find(is_a_known_id) else {
        return Ok(());
    };
    if !subject.stays_in_the_page() || !lab.has_fresh_pages() {
        return Ok(());
    }
    for _ in 0..2 {
        lab.restart(subject.route(), Some(&Recording::successes()))
            .await?;
        let (refused, readings) = around_write::observe_a_refusal(lab, subject).await?;
        let given = leaves(&refused.call.arguments);
        let witness = readings.iter().find(|reading| {
            let mut records = records_of(reading, &given, &slots).into_iter();
            records.any(|record| record.named_by.is_some() && record.has_changed())
        });
        let Some(witness) = witness else {
            return Ok(());
        };
        if refused.assessment != Assessment::Refused {
            return Ok(());
        }
        // A declined payment rightly marks its order, and is refused in other words.
        if !refuses_an_unknown_id_alike(lab, subject, &refused, &id.name).await? {
            return Ok(());
        }
        let experiments = lab.experiments;
        let message = format!(
            "{} is refused as if it named nothing, and changes its item all the same in the answer of `{}`",
            experiments.say(&refused.call),
            witness.call.tool
        );
        experiments
            .log()
            .suspect(subject, "", symptom(subject, message));
    }
    Ok(())
}

/// For a writer that has just crashed on `wrong`, on the page that is open. True if its usual call now crashes too.
pub(super) async fn has_broken_the_page(
    lab: &mut Lab<'_>,
    subject: &Subject,
    wrong: &WrongCall,
) -> Tried<bool> {
    if !lab.offers(&subject.tool.name)
        || engine_error(&lab.call_aside(subject, &subject.step).await?).is_none()
    {
        return Ok(false);
    }
    // That call may crash only when it is repeated, so it is now the first after the wrong one.
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let plain = Instrument::default();
    let failed = lab
        .call(&wrong.variant.step, &wrong.variant.sent, &plain)
        .await?;
    let usual = lab.call(&subject.step, &subject.sent, &plain).await?;
    if let Some((first, second)) = engine_error(&failed).zip(engine_error(&usual)) {
        let experiments = lab.experiments;
        let message = format!(
            "{} throws {}, and breaks the page: {} then throws {}",
            experiments.say(&failed.call),
            experiments.quote(first),
            experiments.say(&usual.call),
            experiments.quote(second)
        );
        let mut symptom = symptom(subject, message);
        symptom.source = first.place.clone();
        symptom.code = first.code.clone();
        experiments.log().confirm("", symptom);
    }
    Ok(true)
}

fn symptom(subject: &Subject, message: String) -> Symptom {
    Symptom::new(SymptomKind::FailureWithEffect, &subject.tool.name, message)
}
