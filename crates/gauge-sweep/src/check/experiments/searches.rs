//! Asks a search for an item that it has found, as its own answer spells it, and with a bracket in the query.

use gauge_cdp::Instrument;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Sent;
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Tried;
use super::answer::Leaf;
use super::crashes::engine_error;
use super::lab::{Lab, Observed, brief};
use crate::check::plan::Subject;

/// `base` is the usual call of a reader.
pub(super) async fn try_all(lab: &mut Lab<'_>, subject: &Subject, base: &Observed) -> Tried {
    let slots = Slot::all_of(&subject.tool);
    let is_a_query = |slot: &&Slot| {
        slot.path.len() == 1 && slot.choices.is_empty() && Vocabulary::Query.is_in(&slot.key)
    };
    let Some(query) = slots.iter().find(is_a_query) else {
        return Ok(());
    };
    let Some(text) = base.value_of(&query.name).as_str() else {
        return Ok(());
    };
    let Some(name) = name_that_holds(base, text) else {
        return Ok(());
    };
    if lab.experiments.log().of(subject).is_unsteady || subject.has_sent_a_write() {
        return Ok(());
    }
    let asking_for = |text: String| {
        let mut call = base.call.clone();
        call.arguments[&query.name] = text.into();
        query.fits(&call.arguments[&query.name]).then_some(call)
    };
    if name != text
        && let Some(call) = asking_for(name.to_owned())
    {
        try_its_spelling(lab, subject, &query.name, &call).await?;
    }
    let said = stems(&format!(
        "{} {} {}",
        query.name, query.description, subject.tool.description
    ));
    let takes_a_pattern = said
        .iter()
        .any(|word| ["regex", "regexp", "regular", "pattern"].contains(&word.as_str()));
    if !takes_a_pattern && let Some(call) = asking_for(format!("{text} (")) {
        try_a_bracket(lab, subject, call).await?;
    }
    Ok(())
}

/// The name of a listed item that has `query` in it, and a capital letter.
fn name_that_holds<'o>(observed: &'o Observed, query: &str) -> Option<&'o str> {
    let is_a_name = |leaf: &&Leaf| leaf.is_in_a_list() && Vocabulary::Name.ends(&stems(leaf.key));
    let leaves = observed.answer.leaves();
    let mut names = leaves
        .iter()
        .filter(is_a_name)
        .filter_map(|leaf| leaf.value.as_str());
    let is_plain = |letter: char| letter.is_alphanumeric() || letter == ' ';
    names.find(|name| {
        name.to_lowercase().contains(&query.to_lowercase())
            && name.contains(char::is_uppercase)
            && name.chars().all(is_plain)
    })
}

/// A name in small letters that finds its item has to do so as the item has it, too.
async fn try_its_spelling(
    lab: &mut Lab<'_>,
    subject: &Subject,
    argument: &str,
    exact: &ToolCall,
) -> Tried {
    let name = exact.arguments[argument].as_str().unwrap_or_default();
    let mut small = exact.clone();
    small.arguments[argument] = name.to_lowercase().into();
    for (call, finds_it) in [(exact, false), (&small, true), (exact, false)] {
        if !lab.offers(&subject.tool.name) {
            return Ok(());
        }
        let observed = lab
            .send(subject.step.tool, call.clone(), &subject.sent, &brief())
            .await?;
        let lists_it = observed
            .answer
            .leaves()
            .iter()
            .any(|leaf| leaf.is_in_a_list() && *leaf.value == name);
        if observed.ending.is_err() || lists_it != finds_it {
            return Ok(());
        }
    }
    let experiments = lab.experiments;
    let message = format!(
        "{} does not find the item of just that name, although {} does",
        experiments.say(exact),
        experiments.say(&small)
    );
    let mut symptom = Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message);
    symptom.fix = Some(
        "put the query into small letters too, as the texts that it is compared with are"
            .to_owned(),
    );
    experiments.log().confirm(argument, symptom);
    Ok(())
}

/// A query that is made into a regular expression throws for "C++" too.
async fn try_a_bracket(lab: &mut Lab<'_>, subject: &Subject, call: ToolCall) -> Tried {
    let is_a_pattern = |observed: &Observed| {
        engine_error(observed)
            .is_some_and(|thrown| thrown.message.starts_with("Invalid regular expression"))
    };
    let (tool, sent) = (subject.step.tool, Sent::default());
    if !lab.offers(&subject.tool.name)
        || !is_a_pattern(&lab.send(tool, call.clone(), &sent, &brief()).await?)
    {
        return Ok(());
    }
    lab.restart(subject.route(), None).await?;
    let again = lab.send(tool, call, &sent, &Instrument::default()).await?;
    if is_a_pattern(&again)
        && let Some((detail, mut symptom)) =
            lab.experiments
                .crash(subject, &again, "for a query with a bracket")
    {
        symptom.fix = Some(
            "search with `includes`, or escape the query before it becomes a regular expression"
                .to_owned(),
        );
        lab.experiments.log().confirm(&detail, symptom);
    }
    Ok(())
}
