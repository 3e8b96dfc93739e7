//! Asks a tool for what cannot be done, such as an id that names nothing, and sees whether it says so.

use gauge_cdp::Recording;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::{Assessment, Cause};
use gauge_taxonomy::words::Intent;
use serde_json::Value;

use super::Tried;
use super::answer::{Answer, as_text, leaves, steady, without_echoes};
use super::around::Around;
use super::around_write::{self, Depth};
use super::call_log::without_the_log;
use super::lab::{Lab, Observed, brief};
use crate::check::plan::{Step, Subject, Variant};

const MOST_CONFIRMED: usize = 2;

/// Makes a wrong call on the page that is open, and notes for the baseline whether it was refused. Gives it if it passed for a success.
async fn try_wrong_call(
    lab: &mut Lab<'_>,
    subject: &Subject,
    wrong: &Variant,
    right: &Observed,
) -> Tried<Option<Observed>> {
    let observed = match lab.call(&wrong.step, &wrong.sent, &brief()).await {
        Err(why) if why.kind == Cause::NoArguments => return Ok(None),
        observed => observed?,
    };
    let mut log = lab.experiments.log();
    let proof = &mut log.of(subject).proof;
    if observed.assessment == Assessment::Refused && observed.ending.is_ok() {
        proof.behaviour.refuses.insert(wrong.argument.clone());
    } else if observed.assessment == Assessment::Works && claims_success(&observed, right) {
        proof.unchecked_arguments.insert(wrong.argument.clone());
        return Ok(Some(observed));
    }
    Ok(None)
}

/// A reader is right to find nothing, so only a baseline judges what it makes of an unknown id.
pub(super) async fn try_reader(lab: &mut Lab<'_>, subject: &Subject, right: &Observed) -> Tried {
    let is_an_id = |wrong: &&Variant| wrong.sent.guesses_an_identifier;
    if let Some(wrong) = subject.wrong_calls.iter().find(is_an_id)
        && lab.offers(&subject.tool.name)
    {
        try_wrong_call(lab, subject, wrong, right).await?;
    }
    Ok(())
}

/// The wrong calls that pass for a success on the page that is open, and do not put their value onto it. `first` is a write that has worked.
pub(super) async fn find_suspects<'s>(
    lab: &mut Lab<'_>,
    subject: &'s Subject,
    first: &Around,
) -> Tried<Vec<&'s Variant>> {
    let mut suspects = Vec::new();
    if !first.has_a_lasting_effect() {
        return Ok(suspects);
    }
    let answers = Recording::successes();
    for wrong in &subject.wrong_calls {
        if !lab.offers(&subject.tool.name) {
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
        let edits = without_the_log(
            &lab.lasting_snapshot(None).await?.edits,
            &subject.tool.name,
            &[],
        );
        let sent = as_text(&observed.call.arguments[&wrong.argument]);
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
    wrong: &Variant,
    right: &Step,
) -> Tried<bool> {
    let experiments = lab.experiments;
    lab.restart(subject.route(), Some(&Recording::successes()))
        .await?;
    let mut arounds = Vec::new();
    for step in [&wrong.step, right, &wrong.step] {
        // The right call may lead to a page that lacks the tool.
        if !lab.offers(&subject.tool.name) {
            lab.restart(subject.route(), Some(&Recording::successes()))
                .await?;
        }
        let around = around_write::observe(lab, subject, step, brief(), Depth::OnThePage).await?;
        if !around.write.has_worked() || around.has_a_lasting_effect() != (step == right) {
            return Ok(false);
        }
        arounds.push(around.write);
    }
    let (right, wrong) = (&arounds[1], &arounds[2]);
    // "Done" is true of deleting what is not there. "Deleted item 7" is not.
    let only_says_done = Intent::of(&subject.tool) == Intent::Undoes
        && wrong.answer == right.answer
        && wrong.execution.exceptions.is_empty()
        && wrong.execution.activity.errors.is_empty();
    if only_says_done || !claims_success(wrong, right) {
        return Ok(false);
    }
    let message = format!(
        "{} changes nothing, and answers {} as on success",
        experiments.say(&wrong.call),
        experiments.quote(&wrong.answer)
    );
    let mut symptom = Symptom::new(SymptomKind::HiddenFailure, &subject.tool.name, message);
    symptom.fix = Some("throw, or return an error, when the call cannot be carried out".to_owned());
    experiments.log().confirm("", symptom);
    Ok(true)
}

fn claims_success(wrong: &Observed, right: &Observed) -> bool {
    let given = [wrong, right]
        .into_iter()
        .flat_map(|observed| leaves(&observed.call.arguments));
    let given = Vec::from_iter(given.map(|leaf| as_text(leaf.value)));
    says_no_more_than(&wrong.answer, &right.answer, &given)
}

/// A refusal in any language has a word, a `false` or a 0 that the success lacks. `given` are the arguments, which both may echo.
fn says_no_more_than(answer: &Answer, success: &Answer, given: &[String]) -> bool {
    let is_a_denial = |value: &Value| *value == false || *value == 0;
    let successes = success.leaves();
    let denies = answer.leaves().iter().any(|leaf| {
        is_a_denial(leaf.value)
            && !leaf.is_in_a_list()
            && !successes.contains(leaf)
            && !is_a_total(leaf.key)
    });
    if ["ok", "success"].iter().any(|key| answer.0[key] == true) || answer.0["status"] == "success"
    {
        return !denies;
    }
    let words_of = |answer: &Answer| {
        let text = steady(&without_echoes(&answer.to_string(), given));
        let words = text
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty());
        Vec::from_iter(words.map(str::to_owned))
    };
    let (words, known) = (words_of(answer), words_of(success));
    let is_new = |word: &String| !known.contains(word) && word != "undefined";
    let has_a_new_zero = answer.0.is_string() && answer.holds("0") && !success.holds("0");
    !words.is_empty() && !words.iter().any(is_new) && !denies && !has_a_new_zero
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
        ] {
            let given = ["x-9".to_owned(), "g-1".to_owned()];
            assert_eq!(
                says_no_more_than(&Answer(answer.clone()), &Answer(success), &given),
                is_a_claim,
                "{answer}"
            );
        }
    }
}
