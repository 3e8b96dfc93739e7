//! The values that one argument could take, the likeliest first.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::suite::arguments::references::{as_type, from_marked_item, from_result};
use gauge_taxonomy::suite::arguments::{Confidence, MadeUp, Slot};
use gauge_taxonomy::trial::values::Found;
use gauge_taxonomy::trial::{Origin, described};
use gauge_taxonomy::words::{Harm, Intent, Vocabulary, stems};
use serde_json::Value;

use super::own_records::OwnValue;

const MOST: usize = 12;

/// Scores. A found value has the score of its match.
const IN_A_REFUSAL: u8 = 200;
const GIVEN_BY_THE_USER: u8 = 255;
const FUTURE_DATE: u8 = 97;
const IN_THE_SCHEMA: u8 = 95;
const IN_A_FIELD: u8 = 93;
const IN_A_DESCRIPTION: u8 = 92;
const BELOW_AN_EXAMPLE: u8 = 91;
const SURE_MATCH: u8 = 85;
/// A value of the same sort, from a tool that may be about the same thing.
const LIKELY_MATCH: u8 = 82;
pub(super) const AS_GOOD_AS_ANY: u8 = 70;
const WEAKEST_FOR_AN_OWN_RECORD: u8 = 50;
/// Where any value would do, another tool's is not worth its call.
const BESIDE_A_FREE_VALUE: u8 = 45;
const ANOTHER_FREE_NUMBER: u8 = 44;
const IN_THE_TOOLS_DESCRIPTION: u8 = 42;
const FAINT_MATCH: u8 = 35;
const INFORMED_GUESS: u8 = 36;
const GUESS: u8 = 30;
const ANOTHER_GUESS: u8 = 25;
const GUESSED_ID: u8 = 10;
/// What a value loses by being only shown on the page.
const ONLY_SHOWN: u8 = 18;
/// What it gains by coming from a tool of the same page.
const NEARBY: u8 = 4;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Candidate {
    /// As a case writes it.
    pub(super) written: Value,
    /// The value that it stood for when it was found.
    pub(super) value: Value,
    pub(super) origin: Origin,
    /// The tool that must be called first.
    pub(super) source: Option<usize>,
    pub(super) is_found: bool,
    /// The [`Found::label`] of one that is from a result.
    pub(super) label: Option<String>,
    pub(super) score: u8,
    /// The tool that makes the record which this value names, if the check can make one.
    pub(super) creator: Option<usize>,
}

/// What one tool's call that worked has shown.
pub(super) struct Source<'a> {
    pub(super) index: usize,
    pub(super) tool: &'a Tool,
    pub(super) results: &'a [Found],
    /// The arguments of a call that wrote, as a case writes them.
    pub(super) arguments: &'a [(Found, Value)],
    /// Those of its values that belong to a record which the check made.
    pub(super) own: &'a [OwnValue],
    pub(super) is_nearby: bool,
    /// Whether it cannot be called again, as it has left its mark on the server.
    pub(super) cannot_be_repeated: bool,
}

/// All that is known that could give a value.
pub(super) struct Supply<'a> {
    pub(super) sources: Vec<Source<'a>>,
    pub(super) fields: &'a [Found],
    pub(super) shown: Vec<&'a Found>,
    /// What a refusal offered for this argument.
    pub(super) offered: Vec<Value>,
    /// The arguments that the user's settings give.
    pub(super) given: Option<&'a Value>,
    /// A word of every tool's name.
    pub(super) prefix: Option<String>,
    pub(super) tomorrow: &'a str,
}

impl Candidate {
    fn new(written: Value, origin: Origin, score: u8) -> Self {
        Self {
            value: written.clone(),
            written,
            origin,
            source: None,
            is_found: false,
            label: None,
            score,
            creator: None,
        }
    }

    /// True for a text in a list that is named for its argument, as one of `colors` is for `color`.
    fn is_an_option(&self) -> bool {
        let last_step = self.written["$path"]
            .as_str()
            .and_then(|path| path.rsplit('/').next());
        self.origin == Origin::FromPage
            && self.value.is_string()
            && last_step.is_some_and(|step| step.parse::<usize>().is_ok())
    }

    /// `None` if the schema does not allow the value.
    fn literal(slot: &Slot, value: &Value, origin: Origin, score: u8) -> Option<Self> {
        let written = as_type(value, slot.kind());
        slot.fits(&written)
            .then(|| Self::new(written, origin, score))
    }
}

/// The value that the user's settings give for an argument.
pub(super) fn given(slot: &Slot, supply: &Supply) -> Option<Candidate> {
    let value = supply.given?.pointer(&slot.pointer())?;
    Some(Candidate::new(
        value.clone(),
        Origin::FromPage,
        GIVEN_BY_THE_USER,
    ))
}

/// The value that a record of the app has for an argument.
pub(super) fn held(slot: &Slot, record: &Value) -> Option<Candidate> {
    let value = record.get(&slot.name)?;
    Candidate::literal(slot, value, Origin::Guessed, INFORMED_GUESS)
}

/// The values for an argument of `tool`, the likeliest first.
pub(super) fn rank(slot: &Slot, tool: &Tool, supply: &Supply) -> Vec<Candidate> {
    let offered = supply.offered.iter();
    let mut all = Vec::from_iter(
        offered.filter_map(|value| Candidate::literal(slot, value, Origin::Guessed, IN_A_REFUSAL)),
    );
    if !slot.choices.is_empty() {
        all.extend(choices(slot));
        return best(all);
    }
    all.extend(stated(slot, tool, supply));
    let made_up = slot.made_up(tool, supply.tomorrow);
    let subject = subject_of(slot, tool, supply);
    let mut found = shown(slot, &subject, supply);
    for source in &supply.sources {
        found.extend(from_source(slot, tool, &subject, source));
    }
    // Some item's name is no email address and no time of day.
    if made_up.origin == Origin::Free {
        found.retain(|candidate| candidate.score > FAINT_MATCH + NEARBY);
    }
    if made_up.confidence == Confidence::AsGoodAsAny {
        for candidate in found
            .iter_mut()
            .filter(|candidate| !candidate.is_an_option())
        {
            candidate.score = candidate.score.min(BESIDE_A_FREE_VALUE);
        }
    }
    // Adding what a list holds already would not show in that list.
    if Vocabulary::Creating.is_in(&stems(&tool.name)) && !slot.is_identifier() {
        for candidate in &mut found {
            candidate.score = candidate.score.min(BELOW_AN_EXAMPLE);
        }
    }
    all.extend(found);
    all.extend(invented(slot, made_up));
    best(all)
}

fn choices(slot: &Slot) -> impl Iterator<Item = Candidate> {
    slot.choices.iter().filter_map(|choice| {
        // The default is often what the page shows already, and then the call changes nothing.
        let goes_last = slot.suggested.last() == Some(choice)
            || Harm::of_label(&choice.to_string()) > Harm::None;
        Candidate::literal(
            slot,
            choice,
            Origin::FromPage,
            IN_THE_SCHEMA - u8::from(goes_last),
        )
    })
}

/// The values that the schema, the descriptions and a field of the same name give.
fn stated(slot: &Slot, tool: &Tool, supply: &Supply) -> Vec<Candidate> {
    let examples_in = |text: &str| {
        let is_a_name = |text: &String| {
            *text == slot.name
                || supply
                    .sources
                    .iter()
                    .any(|source| source.tool.name == *text)
        };
        described::examples(text)
            .into_iter()
            .filter(move |text| !is_a_name(text))
            .map(Value::from)
    };
    let fields = supply.fields.iter().filter(|field| field.key == slot.key);
    let groups = [
        (slot.suggested.clone(), Origin::FromPage, IN_THE_SCHEMA),
        (
            examples_in(&slot.description).collect(),
            Origin::FromPage,
            IN_A_DESCRIPTION,
        ),
        (
            examples_in(&tool.description).take(2).collect(),
            Origin::Guessed,
            IN_THE_TOOLS_DESCRIPTION,
        ),
        (
            fields.map(|field| field.value.clone()).collect(),
            Origin::FromPage,
            IN_A_FIELD,
        ),
    ];
    let mut all = Vec::new();
    for (values, origin, score) in groups {
        all.extend(
            values
                .iter()
                .filter_map(|value| Candidate::literal(slot, value, origin, score)),
        );
    }
    all
}

fn shown(slot: &Slot, subject: &[Vec<String>; 2], supply: &Supply) -> Vec<Candidate> {
    let scored = supply.shown.iter().map(|found| {
        (
            found,
            likeness(slot, subject, found).saturating_sub(ONLY_SHOWN),
        )
    });
    let likely = scored.filter(|(_, score)| *score > 0);
    likely
        .filter_map(|(found, score)| Candidate::literal(slot, &found.value, Origin::Guessed, score))
        .collect()
}

/// The values in another tool's result, and those that it was given.
fn from_source(
    slot: &Slot,
    tool: &Tool,
    subject: &[Vec<String>; 2],
    source: &Source,
) -> Vec<Candidate> {
    let is_named = [&slot.description, &tool.description]
        .iter()
        .any(|text| text.contains(&source.tool.name));
    let undoes_it = Intent::of(tool) == Intent::Undoes && Intent::of(source.tool) == Intent::Writes;
    let bonus =
        20 * u8::from(is_named) + 15 * u8::from(undoes_it) + NEARBY * u8::from(source.is_nearby);
    let results = source.results.iter().map(|found| (found, None));
    let arguments = source
        .arguments
        .iter()
        .map(|(found, written)| (found, Some(written)));
    let mut all = Vec::new();
    let mut sure_so_far = 0;
    for (found, written) in results.chain(arguments) {
        let likeness = likeness(slot, subject, found);
        let origin = if likeness >= SURE_MATCH {
            Origin::FromPage
        } else {
            Origin::Guessed
        };
        // After a source's first sure value, another source's is the better second try.
        let penalty = 6 * sure_so_far.min(3) + 3 * u8::from(written.is_some());
        // A tool that is named in the description does not have a value for every field of a form.
        let bonus = if likeness <= FAINT_MATCH && tool.form.is_some() && !slot.is_identifier() {
            0
        } else {
            bonus
        };
        let score = (likeness + bonus).saturating_sub(penalty);
        let Some(mut candidate) = Candidate::literal(slot, &found.value, origin, score) else {
            continue;
        };
        if likeness == 0 {
            continue;
        }
        sure_so_far = sure_so_far.saturating_add(u8::from(likeness >= SURE_MATCH));
        candidate.is_found = true;
        candidate.label = found.label().map(str::to_owned);
        if !source.cannot_be_repeated {
            candidate.source = Some(source.index);
            let kind = (candidate.written != found.value).then(|| slot.kind());
            match written {
                Some(written) if kind.is_none() => candidate.written = written.clone(),
                Some(_) => {}
                None => candidate.written = from_result(&source.tool.name, &found.path, kind),
            }
        }
        all.push(candidate);
    }
    all
}

/// The first value that we make up is as good as its confidence says, and the others no better than what was found.
fn invented(slot: &Slot, made_up: MadeUp) -> Vec<Candidate> {
    let first = match made_up.confidence {
        Confidence::FutureDate => FUTURE_DATE,
        Confidence::AsGoodAsAny => AS_GOOD_AS_ANY,
        Confidence::InformedGuess => INFORMED_GUESS,
        Confidence::Guess => GUESS,
        Confidence::GuessedId => GUESSED_ID,
    };
    let others = if made_up.confidence == Confidence::FutureDate {
        first
    } else if made_up.origin == Origin::Free && slot.kind() != "string" {
        ANOTHER_FREE_NUMBER
    } else {
        first.min(ANOTHER_GUESS)
    };
    let scores = std::iter::once(first).chain(std::iter::repeat(others));
    made_up
        .values
        .into_iter()
        .zip(scores)
        .map(|(value, score)| Candidate::new(value, made_up.origin, score))
        .collect()
}

/// The values that name a record which the check made, if they fit this argument as well as any other record's.
pub(super) fn rank_own(slot: &Slot, tool: &Tool, supply: &Supply) -> Vec<Candidate> {
    let subject = subject_of(slot, tool, supply);
    let others = supply.sources.iter().flat_map(|source| source.results);
    let best_other = others.map(|found| likeness(slot, &subject, found)).max();
    let needed = best_other
        .unwrap_or(0)
        .clamp(WEAKEST_FOR_AN_OWN_RECORD, LIKELY_MATCH);
    let mut all = Vec::new();
    for source in &supply.sources {
        for OwnValue {
            creator,
            found,
            sent_as,
        } in source.own
        {
            let (score, value) = (
                likeness(slot, &subject, found),
                as_type(&found.value, slot.kind()),
            );
            if score < needed || !slot.fits(&value) {
                continue;
            }
            let kind = (value != found.value).then(|| slot.kind());
            let can_be_made_again = !supply.sources.iter().any(|other| {
                other.cannot_be_repeated && [source.index, *creator].contains(&other.index)
            });
            let written = match sent_as {
                _ if !can_be_made_again => value.clone(),
                Some(written) => written.clone(),
                None if found.path.contains("/*") => {
                    from_marked_item(&source.tool.name, &found.path, kind)
                }
                None => from_result(&source.tool.name, &found.path, kind),
            };
            all.push(Candidate {
                label: None,
                written,
                value,
                origin: if score >= SURE_MATCH {
                    Origin::FromPage
                } else {
                    Origin::Guessed
                },
                source: can_be_made_again.then_some(source.index),
                is_found: true,
                // The creator's own answer saves a call.
                score: score + u8::from(source.index == *creator),
                creator: Some(*creator),
            });
        }
    }
    best(all)
}

/// The words of the tool's name, and those of the argument's description.
fn subject_of(slot: &Slot, tool: &Tool, supply: &Supply) -> [Vec<String>; 2] {
    let mut subject = [stems(&tool.name), stems(&slot.description)];
    for words in &mut subject {
        words.retain(|word| Some(word) != supply.prefix.as_ref());
    }
    subject
}

fn best(mut all: Vec<Candidate>) -> Vec<Candidate> {
    all.sort_by_key(|candidate| std::cmp::Reverse(candidate.score));
    let mut seen = std::collections::HashSet::new();
    all.retain(|candidate| seen.insert((candidate.written.to_string(), candidate.source)));
    all.truncate(MOST);
    all
}

/// From 0 to 100, how surely a found value is one for this argument. `subject` has the words of its tool's name, and of its description.
fn likeness(slot: &Slot, subject: &[Vec<String>; 2], found: &Found) -> u8 {
    let is_noun = |word: &&String| {
        ![Vocabulary::Identifier, Vocabulary::Name, Vocabulary::Filler]
            .iter()
            .any(|vocabulary| vocabulary.has(word))
    };
    let nouns = Vec::from_iter(slot.key.iter().filter(is_noun).cloned());
    let own_nouns = Vec::from_iter(found.key.iter().filter(is_noun).cloned());
    let speaks_of = |words: &[String]| {
        let mut about = own_nouns.iter().chain(found.context.iter().filter(is_noun));
        about.any(|word| words.contains(word))
    };
    let is_about_it = speaks_of(if nouns.is_empty() {
        &subject[0]
    } else {
        &nouns
    });
    let may_be_about_it = speaks_of(&subject[0]) || speaks_of(&subject[1]);
    let last = found.key.last();
    let is_the_same_sort = last.is_some_and(|last| slot.key.contains(last) && !is_noun(&last));
    let is_an_id = last.is_some_and(|last| Vocabulary::Identifier.has(last));
    let is_short = found
        .value
        .as_str()
        .is_some_and(|text| text.split(' ').count() <= 6 && !text.ends_with(['.', '!']));
    let is_a_name = is_short && last.is_none_or(|last| Vocabulary::Name.has(last));
    // As `city` is, which may want a city's name or its id.
    let is_of_any_sort = nouns.len() == slot.key.len();
    let is_of_no_other = nouns.is_empty() || own_nouns.iter().all(|word| nouns.contains(word));
    let rules = [
        (
            found.key == slot.key && (is_about_it || !nouns.is_empty()),
            100,
        ),
        (is_the_same_sort && is_about_it && is_of_no_other, 98),
        (
            is_the_same_sort && may_be_about_it && is_of_no_other,
            LIKELY_MATCH,
        ),
        (is_about_it && is_of_any_sort && is_a_name, 80),
        (
            is_about_it && is_of_any_sort && is_an_id && !found.path.contains('#'),
            79,
        ),
        (
            is_about_it
                && !is_of_any_sort
                && (is_short || found.value.is_number())
                && found.key == nouns,
            78,
        ),
        (
            is_about_it && !is_of_any_sort && is_short && found.key.is_empty(),
            77,
        ),
        (found.key == slot.key, 75),
        (is_the_same_sort && own_nouns.is_empty(), 60),
        (is_a_name && Vocabulary::Query.is_in(&slot.key), 58),
        (
            is_an_id && may_be_about_it && (is_of_any_sort || slot.is_identifier()),
            50,
        ),
        (last.is_some() && last == slot.key.last(), 40),
        (is_an_id && slot.is_identifier(), 38),
        (is_a_name && !slot.is_identifier(), FAINT_MATCH),
    ];
    rules
        .iter()
        .find(|(holds, _)| *holds)
        .map_or(0, |(_, score)| *score)
}
