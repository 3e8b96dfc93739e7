//! Asks a tool for what cannot be done, such as an id that names nothing, and sees whether it says so.

use std::collections::BTreeSet;

use gauge_cdp::Recording;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Assessment, Status};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use super::answer::{Answer, Leaf, as_text};
use super::arguments::values_given;
use super::around::Around;
use super::around_write::{self, Depth};
use super::call_log::without_the_log;
use super::effects::for_sure;
use super::lab::{Lab, Observed, brief};
use super::other_record::is_a_record_of_another_id;
use super::{Experiments, Tried, crashes, failed_call, other_record};
use crate::check::plan::{Flaw, Step, Subject, Variant, WrongCall};

const MOST_CONFIRMED: usize = 2;
/// Tells these findings from the one for a write that we have made fail.
const WRONG_CALL: &str = "a wrong call";

/// Makes a wrong call on the page that is open, and notes for the baseline whether it was refused. `None` if it could not be made.
async fn try_wrong_call(
    lab: &mut Lab<'_>,
    subject: &Subject,
    wrong: &WrongCall,
    right: &Observed,
) -> Tried<Option<Observed>> {
    let Variant {
        argument,
        step,
        sent,
        ..
    } = &wrong.variant;
    // Only a call that fits the schema can be resolved, so any other value goes in afterwards.
    let Ok(mut call) = lab.resolve(if wrong.fits_the_schema {
        step
    } else {
        &subject.step
    }) else {
        return Ok(None);
    };
    if !wrong.fits_the_schema {
        call.arguments[argument] = step.argument(argument).cloned().unwrap_or_default();
    }
    let observed = lab.send(step.tool, call, sent, &brief()).await?;
    let mut log = lab.experiments.log();
    let notes = log.of(subject);
    notes.effects.add(
        &format!("a call with {wrong}"),
        "end in an error",
        ends_in_an_error(&observed),
    );
    let proof = &mut notes.proof;
    if crashes::engine_error(&observed).is_some()
        || passes_for_a_success(&observed, right)
        || subject.only_reads() && is_a_record_of_another_id(&observed, right, argument)
    {
        proof.unrefused_calls.insert(wrong.to_string());
    } else if observed.ending.is_ok()
        && (observed.assessment == Assessment::Refused
            || declines_in_words(subject, &observed, right))
    {
        proof.behaviour.refuses.insert(wrong.to_string());
    }
    Ok(Some(observed))
}

/// `None` for a crash, and for a call that has not ended.
pub(super) fn ends_in_an_error(observed: &Observed) -> Option<bool> {
    let has_failed = observed.execution.failure().is_some();
    for_sure(
        has_failed && observed.assessment == Assessment::Refused,
        !has_failed && observed.execution.status == Status::Completed,
    )
}

fn passes_for_a_success(wrong: &Observed, right: &Observed) -> bool {
    wrong.has_worked() && has_the_words_of(wrong, right)
}

/// True if a writer has answered otherwise than on success, in whatever language, and has changed nothing.
fn declines_in_words(subject: &Subject, wrong: &Observed, right: &Observed) -> bool {
    !subject.only_reads()
        && wrong.has_worked()
        && wrong.execution.changes.is_empty()
        && !right.execution.changes.is_empty()
}

/// A reader is right to find nothing, but not to make up an answer for an id that names nothing.
pub(super) async fn try_reader(
    lab: &mut Lab<'_>,
    subject: &Subject,
    sources: &[Answer],
    right: &Observed,
) -> Tried {
    // What a search finds depends on the data.
    let is_wrong_for_any_data =
        |wrong: &&WrongCall| ![Flaw::NoMatch, Flaw::TooHigh].contains(&wrong.flaw);
    for wrong in subject.wrong_calls.iter().filter(is_wrong_for_any_data) {
        for _ in 0..2 {
            if !lab.offers(&subject.tool.name) {
                return Ok(());
            }
            let observed = try_wrong_call(lab, subject, wrong, right).await?;
            if let Some(unknown) = &observed {
                other_record::judge(
                    lab.experiments,
                    subject,
                    &wrong.variant.argument,
                    [right, unknown],
                );
            }
            let Some(observed) = observed.filter(|observed| {
                passes_for_a_success(observed, right) && is_made_up(wrong, observed, right)
                    || wrong.flaw == Flaw::Unknown
                        && other_record::falls_back(sources, right, observed)
            }) else {
                break;
            };
            let experiments = lab.experiments;
            let message = format!(
                "{} names nothing, and answers {} as on success",
                experiments.say(&observed.call),
                experiments.quote(&observed.answer)
            );
            experiments
                .log()
                .suspect(subject, WRONG_CALL, hidden_failure(&observed, message));
        }
    }
    Ok(())
}

/// True if the answer for an unknown id has every field of that for a known one, and says that it has succeeded.
fn is_made_up(wrong: &WrongCall, observed: &Observed, right: &Observed) -> bool {
    let fields =
        |answer: &Answer| BTreeSet::from_iter(answer.leaves().into_iter().map(|leaf| leaf.field));
    let says_so = ["ok", "success", "found"]
        .iter()
        .any(|key| observed.answer.0[key] == true);
    wrong.variant.sent.guesses_an_identifier
        && wrong.flaw == Flaw::Unknown
        && observed.answer.is_data()
        && !observed.answer.is_empty()
        && fields(&right.answer).is_subset(&fields(&observed.answer))
        && says_so
        && observed.answer != right.answer
}

/// Notes what a writer makes of a call that no other has prepared, such as an order with an empty cart. `tried` are its writes that have worked.
pub(super) fn judge_without_set_up(
    experiments: &Experiments,
    subject: &Subject,
    tried: &[&Around],
) {
    const TOO_EARLY: &str = "a call that no other has prepared";
    if !subject.stays_in_the_page() || !subject.sends_nothing() {
        return;
    }
    let mut log = experiments.log();
    let proof = &mut log.of(subject).proof;
    if subject.needs_a_set_up {
        proof.behaviour.refuses.insert(TOO_EARLY.to_owned());
    }
    let Some(early) = tried.iter().find(|around| around.is_on_a_clean_page) else {
        return;
    };
    proof.unrefused_calls.insert(TOO_EARLY.to_owned());
    let is_the_real_one = |later: &&Around| {
        later.step.is_none()
            && early.lacks_the_effect_of(later)
            && claims_success(&early.write, &later.write)
    };
    if Vocabulary::Committing.is_in(&stems(&subject.tool.name)) && tried.iter().any(is_the_real_one)
    {
        log.suspect(
            subject,
            WRONG_CALL,
            changed_nothing(experiments, &early.write),
        );
    }
}

/// The wrong calls that pass for a success on the page that is open, and do not put their value onto it. `first` is a write that has worked.
pub(super) async fn find_suspects<'s>(
    lab: &mut Lab<'_>,
    subject: &'s Subject,
    first: &Around,
) -> Tried<Vec<&'s WrongCall>> {
    let mut suspects = Vec::new();
    if !first.has_a_lasting_effect() {
        return Ok(suspects);
    }
    let answers = Recording::successes();
    let uses_up_its_page = lab.experiments.log().of(subject).uses_up_its_page;
    let mut is_used_up = uses_up_its_page;
    for wrong in &subject.wrong_calls {
        if std::mem::take(&mut is_used_up) || !lab.offers(&subject.tool.name) {
            lab.restart(subject.route(), Some(&answers)).await?;
        }
        lab.experiments
            .log()
            .note_tried(subject, "a value that it should refuse");
        lab.answer_writes(&answers)?;
        lab.lasting_snapshot(None).await?;
        let Some(observed) = try_wrong_call(lab, subject, wrong, &first.write).await? else {
            continue;
        };
        if wrong.fits_the_schema && crashes::engine_error(&observed).is_some() {
            is_used_up =
                failed_call::has_broken_the_page(lab, subject, wrong).await? || uses_up_its_page;
        }
        if !passes_for_a_success(&observed, &first.write) {
            continue;
        }
        is_used_up = uses_up_its_page;
        // A search that leads to its match has failed if there is none.
        let may_find_nothing = wrong.flaw == Flaw::NoMatch && !first.write.execution.navigated;
        if !wrong.fits_the_schema || may_find_nothing || !lab.offers(&subject.tool.name) {
            continue;
        }
        let edits = without_the_log(
            &lab.lasting_snapshot(None).await?.edits,
            &subject.tool.name,
            &[],
        );
        let sent = as_text(&observed.call.arguments[&wrong.variant.argument]);
        if sent.is_empty() || !edits.iter().any(|edit| edit.text.contains(&sent)) {
            suspects.push(wrong);
        }
    }
    suspects.truncate(MOST_CONFIRMED);
    Ok(suspects)
}

/// Makes the wrong call before and after the right one, so that it cannot just have asked for the present state. True if that has shown a fault.
pub(super) async fn confirm(
    lab: &mut Lab<'_>,
    subject: &Subject,
    wrong: &WrongCall,
    right: &Step,
) -> Tried<bool> {
    let experiments = lab.experiments;
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let mut arounds = Vec::new();
    for step in [&wrong.variant.step, right, &wrong.variant.step] {
        // The right call may lead to a page that lacks the tool.
        if !lab.offers(&subject.tool.name) {
            lab.restart(subject.route(), Some(&Recording::successes()))
                .await?;
        }
        let around = around_write::observe(lab, subject, step, brief(), Depth::OnThePage).await?;
        if !around.write.has_worked() || around.has_a_lasting_effect() != (step == right) {
            return Ok(false);
        }
        arounds.push(around);
    }
    if !arounds[2].lacks_the_effect_of(&arounds[1]) {
        return Ok(false);
    }
    let (right, wrong) = (&arounds[1].write, &arounds[2].write);
    // "Done" is true of deleting what is not there. "Deleted item 7" is not.
    let only_says_done = Intent::of(&subject.tool) == Intent::Undoes
        && wrong.answer == right.answer
        && wrong.execution.exceptions.is_empty()
        && wrong.execution.activity.errors.is_empty();
    if only_says_done || !claims_success(wrong, right) {
        return Ok(false);
    }
    experiments
        .log()
        .confirm(WRONG_CALL, changed_nothing(experiments, wrong));
    Ok(true)
}

fn changed_nothing(experiments: &Experiments, failed: &Observed) -> Symptom {
    let message = format!(
        "{} changes nothing, and answers {} as on success",
        experiments.say(&failed.call),
        experiments.quote(&failed.answer)
    );
    hidden_failure(failed, message)
}

fn hidden_failure(failed: &Observed, message: String) -> Symptom {
    let mut symptom = Symptom::new(SymptomKind::HiddenFailure, &failed.call.tool, message);
    symptom.fix = Some("throw, or return an error, when the call cannot be carried out".to_owned());
    symptom
}

pub(super) fn claims_success(wrong: &Observed, right: &Observed) -> bool {
    has_the_words_of(wrong, right) && !has_a_new_zero(&wrong.answer, &right.answer)
}

/// True if `wrong` says nothing that `right` does not, but for its numbers, which may only tell of another state.
fn has_the_words_of(wrong: &Observed, right: &Observed) -> bool {
    let given = values_given([&wrong.call, &right.call]);
    says_no_more_than(&wrong.answer, &right.answer, &given)
}

/// A refusal in any language has a word or a `false` that the success lacks. `given` are the arguments, which both may echo.
fn says_no_more_than(answer: &Answer, success: &Answer, given: &[String]) -> bool {
    // As `not_found` does, a list that is empty on success now has an item.
    let empty_on_success = success.empty_lists();
    let fills_a_list = |leaf: &Leaf| leaf.is_in_a_list() && empty_on_success.contains(&leaf.key);
    if has_new_field(answer, success, |leaf| *leaf.value == false)
        || answer
            .leaves()
            .iter()
            .any(|leaf| fills_a_list(leaf) && given.contains(&as_text(leaf.value)))
    {
        return false;
    }
    if ["ok", "success"].iter().any(|key| answer.0[key] == true) || answer.0["status"] == "success"
    {
        return true;
    }
    let words_of = |answer: &Answer| {
        let text = answer.beyond_echoes(given);
        let words = text
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty());
        Vec::from_iter(words.map(str::to_owned))
    };
    let (words, known) = (words_of(answer), words_of(success));
    let is_new = |word: &String| !known.contains(word) && word != "undefined";
    !words.is_empty() && !words.iter().any(is_new)
}

fn has_a_new_zero(answer: &Answer, success: &Answer) -> bool {
    has_new_field(answer, success, |leaf| {
        *leaf.value == 0 && !is_a_total(leaf.key)
    }) || answer.0.is_string() && answer.holds("0") && !success.holds("0")
}

fn has_new_field(answer: &Answer, success: &Answer, is_it: impl Fn(&Leaf) -> bool) -> bool {
    let successes = success.leaves();
    answer
        .leaves()
        .iter()
        .any(|leaf| is_it(leaf) && !leaf.is_in_a_list() && !successes.contains(leaf))
}

/// A cart's `total` of 0 says nothing of this call, while `removed: 0` does.
fn is_a_total(key: &str) -> bool {
    key.to_lowercase().contains("total")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_says_something_that_the_success_does_not() {
        for (answer, success, is_a_claim) in [
            (json!("Added x-9"), json!("Added Kettle (g-1)"), true),
            (json!("Added undefined"), json!("Added Kettle"), true),
            (
                json!("x-9 wurde nicht gelegt"),
                json!("g-1 wurde gelegt"),
                false,
            ),
            (json!("Removed 0 items"), json!("Removed 1 items"), false),
            (
                json!({"success": true, "note": "Sent"}),
                json!({"success": true}),
                true,
            ),
            (
                json!({"ok": true, "removed": 0}),
                json!({"ok": true, "removed": 1}),
                false,
            ),
            (json!({"added": false}), json!({"added": true}), false),
            (json!({"item": null}), json!({"item": "Kettle"}), false),
            (json!(""), json!("Added"), false),
            (
                json!({"used": [], "absent": ["x-9"]}),
                json!({"used": ["g-1"], "absent": []}),
                false,
            ),
        ] {
            let given = ["x-9".to_owned(), "g-1".to_owned()];
            let (answer, success) = (Answer(answer), Answer(success));
            assert_eq!(
                says_no_more_than(&answer, &success, &given) && !has_a_new_zero(&answer, &success),
                is_a_claim,
                "{answer}"
            );
        }
    }
}
