//! The next call to try for a tool, and how soon.

use serde_json::{Value, json};

use super::blame::Lesson;
use super::candidates::{Candidate, Origin, Source, Supply, rank, rank_own};
use super::explorer::{Attempt, Explorer, Known, Purpose, Tried};
use super::intent::{Intent, has_any, stems};
use super::made_up::{AS_GOOD_AS_ANY, for_an_edit};
use super::own_records::Takes;
use super::route::Plan;
use super::slots::Slot;

const MOST_ATTEMPTS: usize = 10;
const MOST_FOR_A_FULLER_ANSWER: usize = 3;
const MOST_SET_UPS: usize = 5;
const NAVIGATING: &str =
    "open go goto navigate show switch view select enter tab mode section page route";

/// Attempts are made in this order, so that what is known is used before anything is guessed, and nothing is undone early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    Sure(Intent),
    /// Another value for a tool that works, which may lead somewhere new.
    Further,
    Unsure,
    GuessedIdentifier,
    Last(Intent),
}

/// How one attempt differs from the likeliest.
#[derive(Default, Clone)]
struct Variation {
    sighting: usize,
    /// Which of its candidates each argument in doubt takes.
    pick: usize,
    with_optionals: bool,
    set_up: Vec<usize>,
}

impl Explorer {
    pub(super) fn next_for(&self, tool: usize) -> Option<(Turn, Attempt)> {
        let known = &self.tools[tool];
        let with = |pick, with_optionals| Variation {
            pick,
            with_optionals,
            ..Variation::default()
        };
        let (variations, limit) = match known.standing().map(|tried| tried.lesson) {
            _ if known.is_settled => return None,
            None => (vec![Variation::default()], 1),
            Some(Lesson::Works) if !self.may_lead_on(known) => return None,
            Some(Lesson::Works) => (
                (0..MOST_ATTEMPTS).map(|pick| with(pick, true)).collect(),
                MOST_ATTEMPTS,
            ),
            Some(Lesson::Hollow) => (
                (0..MOST_FOR_A_FULLER_ANSWER)
                    .map(|pick| with(pick, false))
                    .collect(),
                MOST_FOR_A_FULLER_ANSWER,
            ),
            Some(_) => (self.retries(tool), MOST_ATTEMPTS),
        };
        let is_new = |(_, attempt): &(bool, Attempt)| {
            known
                .tried
                .iter()
                .all(|tried| tried.attempt.case != attempt.case)
        };
        let mut attempts = variations
            .iter()
            .map(|variation| self.attempt(tool, variation));
        let (is_sure, attempt) = attempts.find(is_new)?;
        // A value that has come to light since is worth one more attempt.
        let is_better = known
            .tried
            .iter()
            .all(|tried| tried.attempt.origin > attempt.origin);
        if known.tried.len() >= limit && !is_better {
            return None;
        }
        let turn = match known.intent {
            intent @ (Intent::Undoes | Intent::SignsOut) => Turn::Last(intent),
            _ if known.worked.is_some() && self.may_lead_on(known) => Turn::Further,
            intent if is_sure && known.tried.is_empty() => Turn::Sure(intent),
            _ if attempt.guesses_an_identifier => Turn::GuessedIdentifier,
            _ => Turn::Unsure,
        };
        Some((turn, attempt))
    }

    pub(super) fn likeliest(&self, tool: usize) -> Attempt {
        self.attempt(tool, &Variation::default()).1
    }

    /// Whether the tool chooses among views, of which another may have other tools.
    fn may_lead_on(&self, known: &Known) -> bool {
        let slots = &known.sightings[0].slots;
        let has_led_on = known.tried.iter().any(|tried| tried.found_tools);
        known.intent < Intent::Undoes
            && slots.len() <= 2
            && slots.iter().any(|slot| slot.choices.len() > 1)
            && known.tried.iter().all(|tried| !tried.record.has_written())
            && (has_led_on
                || !known.sightings[0].tool.is_read_only()
                    && has_any(&stems(&known.name), NAVIGATING))
    }

    fn retries(&self, tool: usize) -> Vec<Variation> {
        let known = &self.tools[tool];
        // What changed the page's complaint has removed one obstacle, and stays.
        let turns = known.tried.windows(2).rev();
        let helped = turns
            .filter(|pair| pair[1].lesson != Lesson::Nothing)
            .find(|pair| {
                let [before, after] = [&pair[0], &pair[1]].map(|tried| stems(&tried.complaint));
                before.iter().filter(|word| !after.contains(word)).count() > 1
                    && !pair[1].attempt.set_up.is_empty()
            });
        let mut kept = helped
            .map(|pair| pair[1].attempt.set_up.clone())
            .unwrap_or_default();
        kept.retain(|other| !self.tools[*other].is_spent);
        let base = Variation {
            set_up: kept.clone(),
            ..Variation::default()
        };
        let pick = |pick| Variation {
            pick,
            ..base.clone()
        };
        let after = |more: &[usize]| Variation {
            set_up: [&kept, more].concat(),
            ..base.clone()
        };
        let mut set_ups = self.set_ups(tool);
        set_ups.retain(|other| !kept.contains(other));
        set_ups.truncate(MOST_SET_UPS);
        let mut one_each = set_ups.iter().map(|other| after(&[*other]));
        let mut all = set_ups.clone();
        all.sort_unstable();
        let elsewhere = (1..known.sightings.len()).map(|sighting| Variation {
            sighting,
            ..base.clone()
        });
        let mut variations = vec![base.clone(), pick(1)];
        variations.extend(one_each.next());
        variations.push(Variation {
            with_optionals: true,
            ..base.clone()
        });
        variations.extend(elsewhere.rev().take(2));
        variations.extend([
            pick(2),
            after(&all),
            Variation {
                pick: 1,
                ..after(&all)
            },
        ]);
        variations.extend(one_each.chain([pick(3), pick(4)]));
        variations
    }

    /// The tools whose calls may bring about what this one needs, the likeliest first.
    fn set_ups(&self, tool: usize) -> Vec<usize> {
        let known = &self.tools[tool];
        let complaint = known.tried.last().map_or("", |tried| &tried.complaint);
        let said = format!("{complaint} {}", known.sightings[0].tool.description);
        let (complaint, subject) = (stems(complaint), stems(&format!("{} {said}", known.name)));
        let score = |(index, other): (usize, &Known)| {
            let worked = other
                .worked
                .as_ref()
                .filter(|_| index != tool && other.intent < Intent::Undoes && !other.is_spent)?;
            let name = stems(&other.name);
            let shared = |words: &[String]| {
                name.iter()
                    .filter(|word| word.len() > 2 && words.contains(word))
                    .count()
            };
            let related = 10 * usize::from(said.contains(&other.name))
                + 3 * shared(&complaint)
                + 2 * shared(&subject);
            let is_nearby = self.is_nearby(tool, index);
            let may_help = other.intent == Intent::Writes || worked.has_changed;
            (may_help && (is_nearby || related > 0) || related >= 10).then_some((
                related + usize::from(is_nearby) + 2 * usize::from(other.intent == Intent::Writes),
                index,
            ))
        };
        let mut scored = Vec::from_iter(self.tools.iter().enumerate().filter_map(score));
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        scored.into_iter().map(|(_, index)| index).collect()
    }

    fn is_nearby(&self, tool: usize, other: usize) -> bool {
        self.views[self.tools[tool].sightings[0].view]
            .offers
            .contains(&other)
    }

    /// The word that every tool's name starts with, as `shop` in `shop.get_cart`. It says nothing of any one tool.
    fn common_prefix(&self) -> Option<String> {
        let first = |known: &Known| stems(&known.name).into_iter().next();
        let prefix = first(self.tools.get(2)?);
        prefix
            .clone()
            .filter(|_| self.tools.iter().all(|known| first(known) == prefix))
    }

    fn supply(&self, tool: usize, view: usize) -> Supply<'_> {
        let source = |(index, other): (usize, _)| {
            let other: &Known = other;
            let worked = other
                .worked
                .as_ref()
                .filter(|_| index != tool && other.intent < Intent::Undoes)?;
            Some(Source {
                index,
                tool: &other.sightings[0].tool,
                results: &worked.results,
                arguments: &worked.arguments,
                own: &worked.own,
                is_nearby: self.is_nearby(tool, index),
                is_spent: other.is_spent,
            })
        };
        let others = self.views.iter().take(30).flat_map(|view| &view.shown);
        Supply {
            sources: self.tools.iter().enumerate().filter_map(source).collect(),
            fields: &self.views[view].fields,
            shown: self.views[view].shown.iter().chain(others).collect(),
            offered: Vec::new(),
            prefix: self.common_prefix(),
            tomorrow: &self.tomorrow,
        }
    }

    /// Also says whether every value is one to be sure of.
    fn attempt(&self, tool: usize, variation: &Variation) -> (bool, Attempt) {
        let known = &self.tools[tool];
        let sighting = &known.sightings[variation.sighting];
        let last = known
            .tried
            .last()
            .filter(|tried| tried.lesson <= Lesson::Suspect);
        let any_named = sighting
            .slots
            .iter()
            .any(|slot| last.is_some_and(|tried| is_named(slot, tried)));
        // With nothing required, a tool that acts would be asked to do nothing.
        let is_bare =
            known.intent == Intent::Writes && sighting.slots.iter().all(|slot| !slot.is_required);
        let mut supply = self.supply(tool, sighting.view);
        let (mut arguments, mut made_up, mut vouched) = (json!({}), Vec::new(), Vec::new());
        let (mut needs, mut origin) = (variation.set_up.clone(), Origin::Vouched);
        let (mut is_sure, mut guesses_an_identifier) = (true, false);
        let (mut creator, mut takes) = (None, Takes::NoRecord);
        let has_identifier = sighting.slots.iter().any(Slot::is_identifier);
        for slot in &sighting.slots {
            let complaints = known.tried.iter().rev().filter(|tried| {
                let is_about_it = |slot: &Slot| is_named(slot, tried);
                is_about_it(slot) || slot.is_required && !sighting.slots.iter().any(is_about_it)
            });
            supply.offered = complaints.flat_map(|tried| tried.offers.clone()).collect();
            let was_named = known
                .tried
                .iter()
                .any(|tried| tried.lesson <= Lesson::Suspect && is_named(slot, tried));
            let is_wanted = slot.is_required || was_named || variation.with_optionals;
            if !is_wanted && !is_bare {
                continue;
            }
            let mut ranked = rank(slot, &sighting.tool, &supply);
            let is_from_a_result = ranked.first().is_some_and(|best| best.is_found);
            let names_a_record = known.intent != Intent::Reads
                && (slot.is_identifier() || is_from_a_result && !has_identifier);
            if names_a_record {
                takes = takes.max(if has_identifier {
                    Takes::ById
                } else {
                    Takes::ByValue
                });
                // Somebody's record is then never tried, not even after a refusal.
                let own = rank_own(slot, &sighting.tool, &supply);
                if !own.is_empty() {
                    ranked = own;
                }
            }
            let is_in_doubt = !any_named || was_named;
            let nth = slot.path.last().and_then(Value::as_u64).unwrap_or(0) as usize;
            let pick = nth + if is_in_doubt { variation.pick } else { 0 };
            let Some(candidate) = ranked.get(pick).or(ranked.last()) else {
                continue;
            };
            let is_first = arguments == json!({});
            if !is_wanted
                && (candidate.origin == Origin::Guessed
                    || !is_first && sighting.tool.form.is_none())
            {
                continue;
            }
            let Candidate {
                written,
                source,
                is_found,
                score,
                ..
            } = candidate;
            let is_an_edit = has_identifier && candidate.creator.is_none();
            slot.put(
                &mut arguments,
                if is_an_edit {
                    for_an_edit(written, slot)
                } else {
                    written.clone()
                },
            );
            if candidate.origin >= Origin::Free || slot.is_identifier() && !is_found {
                made_up.push(slot.path[0].as_str().unwrap_or_default().to_owned());
            }
            vouched.extend((candidate.origin == Origin::Vouched).then(|| slot.name.clone()));
            creator = creator.or(candidate.creator);
            for need in source.and(candidate.creator).into_iter().chain(*source) {
                if !needs.contains(&need) {
                    needs.push(need);
                }
            }
            origin = origin.max(candidate.origin);
            let lacks_identifier =
                slot.is_identifier() && (!is_found || candidate.origin == Origin::Guessed);
            guesses_an_identifier |= lacks_identifier;
            is_sure &= !lacks_identifier
                && *score >= AS_GOOD_AS_ANY
                && (candidate.origin != Origin::Guessed || *score == AS_GOOD_AS_ANY);
        }
        let plan = Plan {
            tool,
            sighting: variation.sighting,
            arguments,
            needs,
            creator,
        };
        let (case, steps) = self.case_of(&plan);
        let set_up = variation.set_up.clone();
        (
            is_sure,
            Attempt {
                case,
                plan,
                steps,
                made_up,
                vouched,
                origin,
                set_up,
                guesses_an_identifier,
                takes,
                purpose: Purpose::Try,
            },
        )
    }
}

/// Whether the page's complaint is about this argument, by its name or by its value.
fn is_named(slot: &Slot, tried: &Tried) -> bool {
    let complaint = stems(&tried.complaint);
    let holds = |words: &[String]| {
        !words.is_empty() && complaint.windows(words.len()).any(|part| part == words)
    };
    let sent = tried
        .record
        .made()
        .next_back()
        .map(|made| &made.call.arguments);
    let sent = sent.and_then(|sent| sent.get(slot.path[0].as_str()?)?.as_str());
    holds(&slot.key) || sent.is_some_and(|text| text.len() > 2 && holds(&stems(text)))
}
