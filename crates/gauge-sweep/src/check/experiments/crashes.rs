//! Calls a tool with each value of an `enum`, each optional argument present and absent, and each bound.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Assessment, Call, Cause, Reason, Sent, Thrown};

use gauge_taxonomy::words::Intent;
use serde_json::Value;

use super::answer::{as_text, leaves, steady};
use super::lab::{Lab, Observed, brief};
use super::{Experiments, Tried, fill};
use crate::check::plan::{Step, Subject, Variant, Variation};

/// A tool that leads to another page needs a new one for each variant.
const MOST_RESTARTS: usize = 8;
const MOST_CONFIRMED: usize = 3;

/// A variant that was tried.
pub(super) struct Varied<'s> {
    pub(super) variant: &'s Variant,
    pub(super) observed: Observed,
    /// What the page held afterwards, if the call changed it.
    pub(super) markup: Option<String>,
}

/// Makes the calls one after another on the page that is open. With `answers`, we answer the writes of any new page.
pub(super) async fn try_variants<'s>(
    lab: &mut Lab<'_>,
    subject: &Subject,
    variants: &'s [Variant],
    instrument: &Instrument,
    answers: Option<&Recording>,
) -> Tried<Vec<Varied<'s>>> {
    let mut tried = Vec::new();
    let mut restarts = 0;
    for variant in variants {
        if !lab.offers(&subject.tool.name) {
            restarts += 1;
            if restarts > MOST_RESTARTS {
                break;
            }
            fill::restart(lab, subject, answers).await?;
        }
        if subject.makes_a_record() {
            lab.mark = crate::clock::new_mark();
        }
        let observed = match lab.call(&variant.step, &variant.sent, instrument).await {
            Err(why) if why.kind == Cause::NoArguments => continue,
            observed => observed?,
        };
        lab.experiments.note_call(subject, &observed);
        lab.experiments
            .log()
            .note_tried(subject, &format!("other values of `{}`", variant.argument));
        let mut markup = None;
        if subject.only_reads()
            && !observed.execution.changes.is_empty()
            && lab.offers(&subject.tool.name)
        {
            markup = Some(steady(&lab.snapshot(None).await?.markup));
        }
        tried.push(Varied {
            variant,
            observed,
            markup,
        });
    }
    Ok(tried)
}

impl Subject {
    /// True if each call stores a text of its own, which a second one could not have too.
    pub(super) fn makes_a_record(&self) -> bool {
        self.step.call.is_marked() && self.set_up.iter().all(|step| !step.call.is_marked())
    }
}

/// Makes each call that failed again, alone on a fresh page and with no instrument. A failure that recurs is the tool's.
pub(super) async fn confirm(lab: &mut Lab<'_>, subject: &Subject, tried: &[Varied<'_>]) -> Tried {
    let is_suspect = |varied: &&Varied| {
        let is_a_refused_choice = varied.variant.variation == Variation::Choice
            && is_a_deliberate_error(&varied.observed)
            && !varied.observed.call.arguments[&varied.variant.argument].is_boolean();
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
            _ => format!("with another `{}`", variant.argument),
        };
        if let Some((detail, symptom)) = experiments.crash(subject, &again, &circumstance) {
            experiments.log().confirm(&detail, symptom);
        } else if observed.assessment == Assessment::Broken && again.has_worked() {
            confirm_after_a_call(lab, subject, &variant.step, &variant.sent).await?;
        } else if is_a_deliberate_error(&again) {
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

/// Makes a writer's call twice on the page that is open, as a second call often takes a branch of its own.
pub(super) async fn try_twice(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    for _ in 0..2 {
        if !lab.offers(&subject.tool.name) {
            break;
        }
        match lab.call_aside(subject, &subject.step).await {
            Ok(observed) if observed.assessment == Assessment::Broken => {
                return confirm_after_a_call(lab, subject, &subject.step, &subject.sent).await;
            }
            Err(why) if why.kind != Cause::NoArguments => return Err(why),
            _ => {}
        }
    }
    Ok(())
}

/// For a call that has failed among others: makes it again on a fresh page, after the call that is known to work.
async fn confirm_after_a_call(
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

/// The engine error that a call has failed with, if it has.
pub(super) fn engine_error(observed: &Observed) -> Option<&Thrown> {
    let thrown = Call::new(&observed.call, None, &observed.execution).exception()?;
    if thrown.is_engine_error() && !observed.has_worked() {
        Some(thrown)
    } else {
        None
    }
}

/// For a tool that has `crashed` on values from other tools' results, which we were not sure were meant for it.
/// They were, if it does not crash there for an id of the same form that names nothing.
pub(super) async fn confirm_with_unknown_id(
    lab: &mut Lab<'_>,
    subject: &Subject,
    crashed: &Observed,
    answers: &Recording,
) -> Tried {
    let is_from_a_result = |name: &String| {
        subject
            .step
            .argument(name)
            .is_some_and(|value| value.get("$from").is_some())
    };
    let given = leaves(&crashed.call.arguments);
    let ids = Vec::from_iter(
        given
            .iter()
            .filter(|leaf| leaf.is_an_id() && crashed.call.arguments.get(leaf.key).is_some()),
    );
    let Some(thrown) = engine_error(crashed) else {
        return Ok(());
    };
    if ids.is_empty() || !subject.sent.made_up.iter().all(is_from_a_result) {
        return Ok(());
    }
    for id in ids {
        let mut call = crashed.call.clone();
        call.arguments[id.key] = unknown_id_like(id.value);
        let unknown = lab
            .send(subject.step.tool, call, &subject.sent, &brief())
            .await?;
        if unknown.has_worked()
            || engine_error(&unknown).is_some_and(|other| other.message == thrown.message)
        {
            return Ok(());
        }
    }
    lab.restart(subject.route(), Some(answers)).await?;
    let again = lab
        .call(&subject.step, &Sent::default(), &Instrument::default())
        .await?;
    if let Some((detail, symptom)) =
        lab.experiments
            .crash(subject, &again, "on an id that it knows")
    {
        lab.experiments.log().confirm(&detail, symptom);
    }
    Ok(())
}

/// It has the same length and the same kinds of character, so that it passes a test of its format.
fn unknown_id_like(id: &Value) -> Value {
    let text = as_text(id);
    let other = if text.contains(|letter: char| letter.is_ascii_digit()) {
        text.replace(|letter: char| letter.is_ascii_digit(), "9")
    } else {
        text.replace(|letter: char| "aeiou".contains(letter), "q")
    };
    match other.parse::<u64>() {
        Ok(number) if id.is_number() => number.into(),
        _ => other.into(),
    }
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
