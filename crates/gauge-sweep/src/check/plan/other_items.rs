//! The other items of the list that an argument's value is from. A tool may be right about the first alone.

use std::collections::HashSet;

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{Origin, values};
use gauge_taxonomy::words::{Intent, Vocabulary};
use serde_json::Value;

use super::candidates::{Supply, rank};
use super::other_values::MOST_CHOICES;
use super::route::Plan;
use super::{Explorer, Known, Offer, Variation};

const MOST_OLDER_RECORDS: usize = 4;

/// Another item of a list in a tool's result.
struct Sibling {
    path: String,
    value: Value,
    /// A guess where the lines of a text may as well be the fields of one record.
    origin: Origin,
}

impl Explorer {
    /// For a text that was not taken from a result, such as an example: the other names or ids of a list in which a reader of the same page has it.
    pub(super) fn rest_of_its_list(
        &self,
        slot: &Slot,
        plan: &Plan,
        supply: &Supply,
        values: &[(Variation, Value, Origin)],
    ) -> Vec<(Variation, Value, Origin)> {
        let present = plan.arguments.pointer(&slot.pointer());
        let Some(present) = present.filter(|value| value.is_string() && slot.choices.is_empty())
        else {
            return Vec::new();
        };
        let mut seen =
            HashSet::<Value>::from_iter(values.iter().map(|(_, value, _)| value.clone()));
        let mut rest = Vec::new();
        for source in supply.sources.iter().filter(|source| source.is_nearby) {
            let known = &self.tools[source.index];
            // What a reader lists after a set-up may not be there without it.
            let has_no_set_up = known
                .standing()
                .is_some_and(|tried| tried.attempt.plan.needs.is_empty());
            // Any other field may share one value with the argument by chance, as a contact's town does.
            let is_it = |found: &&values::Found| {
                found.value == *present
                    && (Vocabulary::Name.ends(&found.key)
                        || Vocabulary::Identifier.ends(&found.key))
            };
            if let Some(found) = source.results.iter().find(is_it)
                && known.intent == Intent::Reads
                && has_no_set_up
            {
                rest.extend(known.others_in_list(&found.path).unwrap_or_default());
            }
        }
        rest.reverse();
        rest.retain(|other| slot.fits(&other.value) && seen.insert(other.value.clone()));
        rest.into_iter()
            .take(MOST_CHOICES)
            .map(|other| (Variation::Further, other.value, other.origin))
            .collect()
    }

    /// A reference for each other value that the same field has in the list that `reference` points into.
    pub(super) fn other_items(&self, reference: &Value) -> Option<Vec<(Value, Origin)>> {
        let source = self
            .tools
            .iter()
            .find(|known| reference["$from"] == known.name)?;
        let others = source.others_in_list(reference["$path"].as_str()?)?;
        let references = others.into_iter().map(|sibling| {
            let mut other = reference.clone();
            other["$path"] = sibling.path.into();
            (other, sibling.origin)
        });
        Some(references.collect())
    }

    /// For an id that a writer has given, which is always that of the newest record: those that the readers list.
    pub(super) fn older_records(
        &self,
        offer: &Offer,
        slot: &Slot,
        plan: &Plan,
        supply: &Supply,
    ) -> Vec<(Variation, Value, Origin)> {
        let Some(present) = plan.arguments.pointer(&slot.pointer()) else {
            return Vec::new();
        };
        let is_a_reader = |tool: usize| self.tools[tool].intent == Intent::Reads;
        let source = self
            .tools
            .iter()
            .position(|known| present["$from"] == known.name);
        let Some(writer) = plan
            .creator
            .or(source.filter(|source| !is_a_reader(*source)))
        else {
            return Vec::new();
        };
        if !slot.is_identifier()
            || self.tools[writer].has_written()
            || self.tools[plan.tool].has_written()
        {
            return Vec::new();
        }
        let mut listed = rank(slot, &offer.tool, supply);
        let mut seen = HashSet::new();
        listed.retain(|other| {
            other.source.is_some_and(is_a_reader) && seen.insert(other.value.clone())
        });
        listed.truncate(MOST_OLDER_RECORDS);
        // In their own order or the reverse, a tool that always takes the first or the last would be right each time.
        listed.reverse();
        if listed.len() > 1 {
            listed.swap(0, 1);
        }
        // Another page may have other ids.
        listed
            .into_iter()
            .map(|other| (Variation::Further, other.value, Origin::Guessed))
            .collect()
    }
}

impl Known {
    /// True if one of its trials has written to a server.
    pub(super) fn has_written(&self) -> bool {
        self.tried.iter().any(|tried| tried.record.has_written())
    }

    /// Each other value that the field at `path` has in its list of this tool's result.
    fn others_in_list(&self, path: &str) -> Option<Vec<Sibling>> {
        let result = values::result_of(self.standing()?.record.execution()?);
        if let Some((place, _)) = path.split_once('#')
            && let Some(text) = result
                .pointer(place)?
                .as_str()
                .filter(|text| text.contains('\n'))
        {
            return others_in_lines(text, &self.worked.as_ref()?.results, path);
        }
        let steps = Vec::from_iter(path.split('/'));
        let index = steps
            .iter()
            .rposition(|step| step.parse::<usize>().is_ok())?;
        let list = steps[..index].join("/");
        let field = String::from_iter(steps[index + 1..].iter().map(|step| format!("/{step}")));
        let mut seen = HashSet::from([result.pointer(path)?, &Value::Null]);
        let mut others = Vec::new();
        for (index, item) in result.pointer(&list)?.as_array()?.iter().enumerate() {
            if let Some(value) = item.pointer(&field).filter(|value| seen.insert(value)) {
                others.push(Sibling {
                    path: format!("{list}/{index}{field}"),
                    value: value.clone(),
                    origin: Origin::FromPage,
                });
            }
        }
        Some(others)
    }
}

/// For the piece of `text` at `path`: the pieces of the same sort that stand in other lines as it does in its own. `pieces` are those of the whole result.
fn others_in_lines(text: &str, pieces: &[values::Found], path: &str) -> Option<Vec<Sibling>> {
    let own = pieces.iter().find(|piece| piece.path == path)?;
    let (own_line, own_form) = form_in(text, own)?;
    let mut lines = HashSet::from([own_line]);
    let is_another = |piece: &&values::Found| {
        piece.key == own.key
            && piece.path.split('#').next() == path.split('#').next()
            && form_in(text, piece)
                .is_some_and(|(line, form)| form == own_form && lines.insert(line))
    };
    let sibling = |piece: &values::Found| Sibling {
        path: piece.path.clone(),
        value: piece.value.clone(),
        origin: if piece.label() == own.label() {
            Origin::FromPage
        } else {
            Origin::Guessed
        },
    };
    Some(pieces.iter().filter(is_another).map(sibling).collect())
}

/// The number of the first line that has `piece`, and how it stands there: the marks before it, and those within an id.
fn form_in(text: &str, piece: &values::Found) -> Option<(usize, String)> {
    let value = piece.value.as_str()?;
    let mut lines = text.lines().enumerate();
    let (number, (before, _)) =
        lines.find_map(|(number, line)| Some((number, line.split_once(value)?)))?;
    let is_a_mark = |letter: char| !letter.is_alphanumeric() && letter != ' ';
    let mut form = String::from_iter(before.matches(is_a_mark));
    if Vocabulary::Identifier.ends(&piece.key) {
        form.push(if before.contains(char::is_alphabetic) {
            '>'
        } else {
            '^'
        });
        form.extend(value.matches(is_a_mark));
    }
    Some((number, form))
}
