//! Finds a tool that does not know the very id which the list of such items has just given.

use gauge_cdp::Recording;
use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Assessment;
use gauge_taxonomy::words::{Vocabulary, sounds_like_not_found, stems};

use super::answer::{as_text, occurrences};
use super::lab::{Lab, Route};
use super::nouns::{nouns_of, shares_a_noun};
use super::unknown_id::refuses_an_unknown_id_alike;
use super::{Experiments, Tried, fill};
use crate::check::plan::{Subject, is_from_a_result};

/// A tool that takes the id for a place in the list may still have worked, with a small number that we guessed.
pub(super) async fn try_it(lab: &mut Lab<'_>, subject: &Subject) -> Tried {
    let experiments = lab.experiments;
    let Some((url, set_up, step)) = &subject.refused_call else {
        return Ok(());
    };
    let slots = Slot::all_of(&subject.tool);
    let mut ids = slots.iter().filter(|slot| slot.is_identifier());
    let (Some(id), None) = (ids.next(), ids.next()) else {
        return Ok(());
    };
    let route = Route { url, set_up, step };
    let Some(source) = source_of_its_own_kind(route, id) else {
        return Ok(());
    };
    let route = Route {
        set_up: &set_up[..=source],
        ..route
    };
    let writes_on_its_way = route.set_up.iter().any(|step| {
        let helper = experiments.subject(step.tool);
        !helper.is_some_and(|helper| helper.only_reads() || helper.stays_in_the_page())
    });
    if writes_on_its_way || !should_know_any_id(experiments, subject, id) || !lab.has_fresh_pages()
    {
        return Ok(());
    }
    let reads = subject.tool.is_a_reader();
    lab.restart(route, None).await?;
    if !reads {
        lab.answer_writes(&Recording::successes())?;
    }
    let refused = lab.call_aside(subject, step).await?;
    let complaint = refused.execution.complaint();
    let is_about_the_id = sounds_like_not_found(&complaint)
        || occurrences(&complaint, &as_text(&refused.call.arguments[&id.name])) > 0;
    // What we have answered in its server's place is no refusal of the page's.
    let is_the_pages_own = reads || refused.execution.activity.requests.is_empty();
    let is_unknown = refused.assessment == Assessment::Refused
        && is_about_the_id
        && is_the_pages_own
        && refuses_an_unknown_id_alike(lab, subject, &refused, &id.name).await?;
    lab.close().await;
    if !is_unknown {
        return Ok(());
    }
    let message = format!(
        "{} is refused as if it named nothing, although `{}` has just given that id: {}",
        experiments.say(&refused.call),
        set_up[source].call.tool,
        experiments.quote(complaint)
    );
    let symptom = Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message);
    experiments.log().suspect(subject, "", symptom);
    Ok(())
}

/// False if the tool has taken some listed value, or may rightly know only some items.
fn should_know_any_id(experiments: &Experiments, subject: &Subject, id: &Slot) -> bool {
    // `restore_note` rightly does not find a note outside the bin.
    let takes_any_item =
        subject.tool.is_a_reader() || Vocabulary::Editing.is_in(&stems(&subject.tool.name));
    let usual = subject.step.argument(&id.name);
    let takes_a_listed_value = subject.works() && usual.is_some_and(is_from_a_result);
    // `remove_product` may be about a cart, which `add_product` could not fill.
    let mut others = experiments.subjects.iter();
    let lacks_a_writer = others
        .any(|other| fill::creates(&other.step) && shares_a_noun(other, subject) && !other.works());
    takes_any_item && !takes_a_listed_value && !lacks_a_writer
}

/// The place in the set-up of the call that gives `id`, if both tools are named for one and the same thing and the value is that thing's own id.
fn source_of_its_own_kind(route: Route, id: &Slot) -> Option<usize> {
    let reference = route.step.argument(&id.name)?;
    let (source, path) = (reference["$from"].as_str()?, reference["$path"].as_str()?);
    let nouns = nouns_of(&route.step.call.tool);
    let key = stems(path.rsplit('/').next()?);
    // A piece of a sentence has a number for its path, and no key.
    let is_its_id = key == id.key
        || key == ["id"] && id.key == [&nouns[..], &key].concat()
        || path.contains('#')
            && id
                .key
                .iter()
                .all(|word| word == "id" || nouns.contains(word));
    if nouns.len() != 1 || nouns_of(source) != nouns || !is_its_id {
        return None;
    }
    let mut steps = route.set_up.iter();
    steps.rposition(|step| step.call.tool == source)
}
