//! Sends an id that names nothing, to see whether a crash or a request comes of the id that the tool was given.

use gauge_cdp::{Instrument, Recording};
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::trial::Sent;
use serde_json::Value;

use super::Tried;
use super::answer::{as_text, leaves, occurrences};
use super::around::Around;
use super::crashes::engine_error;
use super::lab::{Lab, Observed, brief};
use crate::check::plan::{Subject, is_from_a_result};

/// For a tool that has `crashed` on values from other tools' results, which we were not sure were meant for it.
/// They were, if it does not crash there for an id of the same form that names nothing.
pub(super) async fn confirm_crash(
    lab: &mut Lab<'_>,
    subject: &Subject,
    crashed: &Observed,
    answers: &Recording,
) -> Tried {
    let is_found = |name: &String| subject.step.argument(name).is_some_and(is_from_a_result);
    let given = leaves(&crashed.call.arguments);
    let ids = Vec::from_iter(
        given
            .iter()
            .filter(|leaf| leaf.is_an_id() && crashed.call.arguments.get(leaf.key).is_some()),
    );
    let Some(thrown) = engine_error(crashed) else {
        return Ok(());
    };
    if ids.is_empty() || !subject.sent.made_up.iter().all(is_found) {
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

/// For a tool whose `first` write has reached its server. With a single item there, nothing else shows that it always takes the first.
/// We answer its writes on the page that is open.
pub(super) async fn try_requests(lab: &mut Lab<'_>, subject: &Subject, first: &Around) -> Tried {
    let (experiments, right) = (lab.experiments, &first.write.call);
    let ids = leaves(&right.arguments).into_iter();
    let ids = ids.filter(|leaf| leaf.is_an_id() && right.arguments.get(leaf.key).is_some());
    for id in ids {
        let mut wrong = right.clone();
        wrong.arguments[id.key] = unknown_id_like(id.value);
        let mut requests = Vec::new();
        for call in [&wrong, right, &wrong] {
            if wrong == *right || !lab.offers(&subject.tool.name) {
                break;
            }
            lab.answer_writes(&first.recording)?;
            let observed = lab
                .send(subject.step.tool, call.clone(), &subject.sent, &brief())
                .await?;
            let writes = observed
                .watched
                .sent
                .iter()
                .filter(|sent| !sent.starts_with("GET "));
            let sent = String::from_iter(writes.cloned());
            if !observed.has_worked() || occurrences(&sent, &as_text(id.value)) == 0 {
                break;
            }
            requests.push(sent);
        }
        if let [one, usual, other] = &requests[..]
            && one == usual
            && other == usual
        {
            let message = format!(
                "{} names nothing, and sends the same request as {} does, about that item",
                experiments.say(&wrong),
                experiments.say(right)
            );
            let symptom = Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message);
            experiments.log().confirm("", symptom);
        }
    }
    Ok(())
}

/// It has the same length and the same kinds of character, so that it passes a test of its format.
pub(super) fn unknown_id_like(id: &Value) -> Value {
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
