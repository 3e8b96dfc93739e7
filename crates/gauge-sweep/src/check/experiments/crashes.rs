//! Makes a call that has failed among others again, to see whether the failure is the tool's.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Assessment, Call, Reason, Sent, Thrown};
use gauge_taxonomy::words::Intent;

use super::answer::leaves;
use super::lab::{Lab, Observed};
use super::variants::Varied;
use super::{Experiments, Tried, effects, fill};
use crate::check::plan::{Step, Subject, Variation};

const MOST_CONFIRMED: usize = 3;
const MOST_CHOICES_BEHIND_A_CRASH: usize = 6;

/// Makes each call that failed again, alone on a fresh page and with no instrument. A failure that recurs is the tool's.
pub(super) async fn confirm(lab: &mut Lab<'_>, subject: &Subject, tried: &[Varied]) -> Tried {
    let is_suspect = |varied: &&Varied| {
        let is_a_refused_choice = varied.variant.variation == Variation::Choice
            && is_a_deliberate_error(&varied.observed)
            && !repeats_another_argument(varied)
            && !varied
                .observed
                .given(&varied.variant.place)
                .is_some_and(serde_json::Value::is_boolean);
        let may_be_sent = !subject.record.has_written()
            || subject.may_write_again
                && !matches!(
                    varied.variant.variation,
                    Variation::Identifier | Variation::Further
                );
        (varied.observed.assessment == Assessment::Broken || is_a_refused_choice) && may_be_sent
    };
    let mut suspects = Vec::from_iter(tried.iter().filter(is_suspect));
    suspects.sort_by_key(|varied| varied.observed.assessment != Assessment::Broken);
    for Varied {
        variant, observed, ..
    } in suspects.into_iter().take(MOST_CONFIRMED)
    {
        lab.mark = crate::clock::new_mark();
        fill::restart(lab, subject, None).await?;
        let again = lab
            .call(&variant.step, &variant.sent, &Instrument::default())
            .await?;
        let experiments = lab.experiments;
        let circumstance = match variant.variation {
            Variation::Absent => format!(
                "without `{}`, which its schema calls optional",
                variant.argument
            ),
            _ => format!("with another `{}`", variant.place),
        };
        if let Some((detail, symptom)) = experiments.crash(subject, &again, &circumstance) {
            experiments.log().confirm(&detail, symptom);
        } else if observed.assessment == Assessment::Broken && again.has_worked() {
            confirm_after_a_call(lab, subject, &variant.step, &variant.sent).await?;
        } else if is_a_deliberate_error(&again) {
            effects::note_choice(experiments, subject, variant, false);
            let message = format!(
                "{} is refused, while other values of `{}` work: {}",
                experiments.say(&again.call),
                variant.argument,
                experiments.quote(&again.answer)
            );
            experiments.log().confirm(
                &variant.argument,
                Symptom::new(SymptomKind::RefusedValue, &subject.tool.name, message),
            );
        }
    }
    Ok(())
}

/// For a call that has failed among others: makes it again on a fresh page, after the call that is known to work.
pub(super) async fn confirm_after_a_call(
    lab: &mut Lab<'_>,
    subject: &Subject,
    step: &Step,
    sent: &Sent,
) -> Tried {
    if !subject.stays_in_the_page() || !lab.has_fresh_pages() {
        return Ok(());
    }
    fill::restart(lab, subject, None).await?;
    let first = lab
        .call(&subject.step, &subject.sent, &Instrument::default())
        .await?;
    if !first.has_worked() || !lab.offers(&subject.tool.name) {
        return Ok(());
    }
    let second = lab.call(step, sent, &Instrument::default()).await?;
    let experiments = lab.experiments;
    let circumstance = format!("after {}", experiments.say(&first.call));
    // A second call may rightly do nothing, and one that removes an item names an unknown one.
    let has_removed_it = Intent::of(&subject.tool) == Intent::Undoes;
    if let Some((detail, symptom)) = experiments.crash(subject, &second, &circumstance)
        && engine_error(&second)
            .is_some_and(|thrown| !has_removed_it || thrown.class == "ReferenceError")
    {
        experiments.log().confirm(&detail, symptom);
    }
    Ok(())
}

/// For a tool that has failed after the writers of its set-up, and works without them.
pub(super) async fn confirm_after_other_writers(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    lab.restart(subject.route(), None).await?;
    let again = lab
        .call(&subject.step, &subject.sent, &Instrument::default())
        .await?;
    let circumstance = format!("after {}", subject.set_up_in_words());
    if let Some((detail, symptom)) = lab.experiments.crash(subject, &again, &circumstance)
        && engine_error(&again).is_some()
    {
        lab.experiments.log().confirm(&detail, symptom);
    }
    Ok(())
}

/// For a tool whose usual call crashes: tries its other choices, whose own crash the first would hide, also from a baseline.
pub(super) async fn look_behind_a_crash(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let experiments = lab.experiments;
    let known = subject
        .execution()
        .map_or(&[][..], |trial| &trial.exceptions);
    if known.is_empty() || !lab.has_fresh_pages() {
        return Ok(());
    }
    let is_another = |thrown: &Thrown| known.iter().all(|old| old.place != thrown.place);
    let variants = subject.variants.iter();
    let choices = variants.filter(|variant| variant.variation == Variation::Choice);
    for variant in choices.take(MOST_CHOICES_BEHIND_A_CRASH) {
        lab.restart(subject.route(), Some(&Recording::successes()))
            .await?;
        let observed = lab
            .call(&variant.step, &subject.sent, &Instrument::default())
            .await?;
        let circumstance = format!("with another `{}`", variant.place);
        if engine_error(&observed).is_some_and(is_another)
            && observed.execution.activity.writes().next().is_none()
            && let Some((detail, symptom)) = experiments.crash(subject, &observed, &circumstance)
        {
            experiments.log().suspect(subject, &detail, symptom);
        }
    }
    Ok(())
}

/// The engine error that a call has failed with, if it has.
pub(super) fn engine_error(observed: &Observed) -> Option<&Thrown> {
    let thrown = Call::new(&observed.call, None, &observed.execution).exception()?;
    if thrown.is_engine_error() && !observed.has_worked() {
        Some(thrown)
    } else {
        None
    }
}

/// A transfer from an account to itself is rightly refused.
fn repeats_another_argument(varied: &Varied) -> bool {
    let value = varied.observed.value_of(&varied.variant.place);
    let given = leaves(&varied.observed.call.arguments);
    given.iter().filter(|leaf| leaf.value == value).count() > 1
}

fn is_a_deliberate_error(observed: &Observed) -> bool {
    observed
        .ending
        .as_ref()
        .is_ok_and(|verdict| verdict.rule == Some(Reason::Refused))
}

impl Experiments<'_> {
    /// The symptom of a call that has failed as no working page does, and what tells it from another crash of its tool.
    pub(super) fn crash(
        &self,
        subject: &Subject,
        observed: &Observed,
        circumstance: &str,
    ) -> Option<(String, Symptom)> {
        let verdict = observed.ending.as_ref().ok()?;
        if observed.assessment != Assessment::Broken {
            return None;
        }
        let reason = if self.settings.hides_results() {
            verdict.reason_without_result()
        } else {
            verdict.reason.clone()
        };
        let message = format!(
            "{} fails {circumstance}: {reason}",
            self.say(&observed.call)
        );
        let mut symptom = Symptom::new(SymptomKind::Crash, &subject.tool.name, message);
        symptom.fix = Some(verdict.advice(&subject.tool.name).fix);
        if let Some(thrown) =
            Call::new(&observed.call, Some(&subject.tool), &observed.execution).exception()
        {
            symptom.source = thrown.place.clone();
            symptom.code = thrown.code.clone();
            symptom.cause = thrown
                .place
                .as_ref()
                .map(|place| format!("{place} {thrown}"));
        }
        Some((format!("{:?} {:?}", verdict.rule, symptom.source), symptom))
    }
}
