//! Finds a reader whose answer is the record of another id than it was given.

use std::collections::BTreeSet;

use gauge_taxonomy::site::{Symptom, SymptomKind};
use gauge_taxonomy::words::{Vocabulary, stems};

use super::Experiments;
use super::answer::{Answer, Leaf, as_text, leaves};
use super::items::Named;
use super::lab::Observed;
use crate::check::plan::Subject;

/// True if the answer has every field of the `right` one, and an id of its own, while nothing in it is the id that `argument` was given.
pub(super) fn is_a_record_of_another_id(
    observed: &Observed,
    right: &Observed,
    argument: &str,
) -> bool {
    let answer = &observed.answer;
    let is_its_id =
        |leaf: &Leaf| !leaf.is_in_a_list() && ["id", "_id", argument].contains(&leaf.key);
    observed.has_worked()
        && Vocabulary::Identifier.ends(&stems(argument))
        && answer.is_data()
        && answer.leaves().iter().any(is_its_id)
        && !answer.holds(&as_text(&observed.call.arguments[argument]))
        && fields_of(&right.answer).is_subset(&fields_of(answer))
}

/// True if an `unknown` id gets the very answer of the `right` one, which names that item of `sources`, as after `find(id) ?? items[0]`.
pub(super) fn falls_back(sources: &[Answer], right: &Observed, unknown: &Observed) -> bool {
    let Some(named) = Named::by(&right.call, sources) else {
        return false;
    };
    let is_about_it = |name: &String| right.answer.holds(name);
    let mut given = leaves(&unknown.call.arguments).into_iter();
    unknown.has_worked()
        && unknown.answer.is_like(&right.answer)
        && given.all(|leaf| !named.is_called(leaf.value) && as_text(leaf.value) != named.id)
        && named.names_of(named.item).iter().any(is_about_it)
        && !named.names_another(&right.answer)
}

fn fields_of(answer: &Answer) -> BTreeSet<String> {
    let outside_lists = answer
        .leaves()
        .into_iter()
        .filter(|leaf| !leaf.is_in_a_list());
    outside_lists.map(|leaf| leaf.field).collect()
}

/// Notes a reader that gives some other record both for the `right` id and for the `unknown` one. `get_author({ bookId })` is rightly about another thing.
pub(super) fn judge(
    experiments: &Experiments,
    subject: &Subject,
    argument: &str,
    [right, unknown]: [&Observed; 2],
) {
    let mut nouns = stems(argument);
    nouns.pop();
    let is_of_its_kind = nouns
        .iter()
        .all(|noun| stems(&subject.tool.name).contains(noun));
    if is_of_its_kind
        && [right, unknown]
            .iter()
            .all(|observed| is_a_record_of_another_id(observed, right, argument))
    {
        let message = format!(
            "{} answers about another item, as it does for an id that names nothing: {}",
            experiments.say(&right.call),
            experiments.quote(&right.answer)
        );
        let symptom = Symptom::new(SymptomKind::WrongItem, &subject.tool.name, message);
        experiments.log().confirm("", symptom);
    }
}
