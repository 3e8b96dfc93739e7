//! The values that one argument could take, the likeliest first.

use serde_json::Value;

use super::intent::{Harm, Intent, has_any, stems};
use super::own_records::OwnValue;
use super::slots::{IDENTIFIERS, Slot};
use super::values::Found;
use super::{described, made_up};
use crate::page::Tool;
use crate::suite::arguments::references::{as_type, from_marked_item, from_result};

const MOST: usize = 12;
const NAMES: &str = "name title label";
const FILLERS: &str = "or and the of to by for get list set add view";

/// Scores. A found value has the score of its match.
const IN_A_REFUSAL: u8 = 200;
const IN_THE_SCHEMA: u8 = 95;
const IN_A_FIELD: u8 = 93;
const IN_A_DESCRIPTION: u8 = 92;
const SURE_MATCH: u8 = 85;
/// A value of the same sort, from a tool that may be about the same thing.
const LIKELY_MATCH: u8 = 82;
const WEAKEST_FOR_AN_OWN_RECORD: u8 = 50;
/// Where any value would do, another tool's is not worth its call.
const BESIDE_A_FREE_VALUE: u8 = 45;

/// How far a failure on a value speaks against the page. The greater, the less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// From the result of a tool that this one's description points to.
    Vouched,
    /// The page gave it for this very argument.
    Stated,
    /// Made up, for an argument that should take any value.
    Free,
    /// Made up, or found under another name.
    Guessed,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Candidate {
    /// As a case writes it.
    pub(super) written: Value,
    pub(super) origin: Origin,
    /// The tool that must be called first.
    pub(super) source: Option<usize>,
    pub(super) is_found: bool,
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
    pub(super) is_spent: bool,
}

/// All that is known that could give a value.
pub(super) struct Supply<'a> {
    pub(super) sources: Vec<Source<'a>>,
    pub(super) fields: &'a [Found],
    pub(super) shown: Vec<&'a Found>,
    /// What a refusal offered for this argument.
    pub(super) offered: Vec<Value>,
    /// A word of every tool's name.
    pub(super) prefix: Option<String>,
    pub(super) tomorrow: &'a str,
}

pub(super) fn rank(slot: &Slot, tool: &Tool, supply: &Supply) -> Vec<Candidate> {
    let literal = |value: &Value, origin, score| {
        let written = as_type(value, slot.kind());
        slot.fits(&written).then_some(Candidate {
            written,
            origin,
            source: None,
            is_found: false,
            score,
            creator: None,
        })
    };
    let mut all = Vec::new();
    all.extend(
        supply
            .offered
            .iter()
            .filter_map(|value| literal(value, Origin::Guessed, IN_A_REFUSAL)),
    );
    if !slot.choices.is_empty() {
        for choice in &slot.choices {
            // The default is often what the page shows already, and then the call changes nothing.
            let is_dull = slot.suggested.last() == Some(choice)
                || Harm::of_label(&choice.to_string()) > Harm::None;
            all.extend(literal(
                choice,
                Origin::Stated,
                IN_THE_SCHEMA - u8::from(is_dull),
            ));
        }
        return best(all);
    }
    let (invented, origin, score) = made_up::values(slot, tool, supply.tomorrow);
    all.extend(
        slot.suggested
            .iter()
            .filter_map(|value| literal(value, Origin::Stated, IN_THE_SCHEMA)),
    );
    let is_a_tool = |text: &String| {
        supply
            .sources
            .iter()
            .any(|source| source.tool.name == *text)
            || *text == slot.name
    };
    let examples = described::examples(&slot.description)
        .into_iter()
        .filter(|text| !is_a_tool(text));
    all.extend(examples.filter_map(|text| literal(&text.into(), Origin::Stated, IN_A_DESCRIPTION)));
    let examples = described::examples(&tool.description)
        .into_iter()
        .filter(|text| !is_a_tool(text));
    all.extend(
        examples
            .take(2)
            .filter_map(|text| literal(&text.into(), Origin::Guessed, 42)),
    );
    let fields = supply.fields.iter().filter(|field| field.key == slot.key);
    all.extend(fields.filter_map(|field| literal(&field.value, Origin::Stated, IN_A_FIELD)));

    let ceiling = if score == made_up::AS_GOOD_AS_ANY {
        BESIDE_A_FREE_VALUE
    } else {
        u8::MAX
    };
    let subject = subject_of(slot, tool, supply);
    for found in &supply.shown {
        let score = likeness(slot, &subject, found)
            .saturating_sub(18)
            .min(ceiling);
        all.extend(literal(&found.value, Origin::Guessed, score).filter(|_| score > 0));
    }
    for source in &supply.sources {
        let is_named = [&slot.description, &tool.description]
            .iter()
            .any(|text| text.contains(&source.tool.name));
        let is_its_own =
            Intent::of(tool) == Intent::Undoes && Intent::of(source.tool) == Intent::Writes;
        let bonus =
            20 * u8::from(is_named) + 15 * u8::from(is_its_own) + 4 * u8::from(source.is_nearby);
        let results = source.results.iter().map(|found| (found, None));
        let arguments = source
            .arguments
            .iter()
            .map(|(found, written)| (found, Some(written)));
        let mut seen = 0;
        for (found, written) in results.chain(arguments) {
            let likeness = likeness(slot, &subject, found);
            let Some(mut candidate) =
                literal(&found.value, Origin::Guessed, 0).filter(|_| likeness > 0)
            else {
                continue;
            };
            // After a source's first sure value, another source's is the better second try.
            let repeats = 6 * seen.min(3) + 3 * u8::from(written.is_some());
            seen = seen.saturating_add(u8::from(likeness >= SURE_MATCH));
            candidate.score = (likeness + bonus).saturating_sub(repeats).min(ceiling);
            candidate.origin = match likeness {
                SURE_MATCH.. if is_named => Origin::Vouched,
                SURE_MATCH.. => Origin::Stated,
                _ => Origin::Guessed,
            };
            if !source.is_spent {
                let kind = (candidate.written != found.value).then(|| slot.kind());
                let reference = from_result(&source.tool.name, &found.path, kind);
                candidate.written =
                    written
                        .filter(|_| kind.is_none())
                        .cloned()
                        .unwrap_or(match written {
                            Some(_) => candidate.written,
                            None => reference,
                        });
                candidate.source = Some(source.index);
            }
            all.push(Candidate {
                is_found: true,
                ..candidate
            });
        }
    }
    let made = |written| Candidate {
        written,
        origin,
        source: None,
        is_found: false,
        score,
        creator: None,
    };
    // The first is as good as its score says, and the others no better than what was found.
    let invented = invented.into_iter().enumerate();
    all.extend(invented.map(|(index, value)| Candidate {
        score: if index == 0 || score > 90 {
            score
        } else {
            score.min(if origin == Origin::Free && slot.kind() != "string" {
                44
            } else {
                25
            })
        },
        ..made(value)
    }));
    best(all)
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
            let can_be_made_again = !supply
                .sources
                .iter()
                .any(|other| other.is_spent && [source.index, *creator].contains(&other.index));
            let written = match sent_as {
                _ if !can_be_made_again => value,
                Some(written) => written.clone(),
                None if found.path.contains("/*") => {
                    from_marked_item(&source.tool.name, &found.path, kind)
                }
                None => from_result(&source.tool.name, &found.path, kind),
            };
            all.push(Candidate {
                written,
                origin: if score >= SURE_MATCH {
                    Origin::Stated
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
    let is_among = |word: &String, list: &str| has_any(std::slice::from_ref(word), list);
    let is_noun = |word: &&String| {
        ![IDENTIFIERS, NAMES, FILLERS]
            .iter()
            .any(|list| is_among(word, list))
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
    let is_an_id = last.is_some_and(|last| is_among(last, IDENTIFIERS));
    let is_short = found
        .value
        .as_str()
        .is_some_and(|text| text.split(' ').count() <= 6 && !text.ends_with(['.', '!']));
    let is_a_name = is_short && last.is_none_or(|last| is_among(last, NAMES));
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
        (is_a_name && has_any(&slot.key, made_up::QUERIES), 58),
        (
            is_an_id && may_be_about_it && (is_of_any_sort || slot.is_identifier()),
            50,
        ),
        (last.is_some() && last == slot.key.last(), 40),
        (is_an_id && slot.is_identifier(), 38),
        (is_a_name && !slot.is_identifier(), 35),
    ];
    rules
        .iter()
        .find(|(holds, _)| *holds)
        .map_or(0, |(_, score)| *score)
}
