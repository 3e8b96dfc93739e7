//! Chooses the arguments of one attempt.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{Assessment, Origin, Sent};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};
use serde_json::{Value, json};

use super::candidates::{AS_GOOD_AS_ANY, Candidate, Source, Supply, given, held, rank, rank_own};
use super::own_records::Takes;
use super::route::Plan;
use super::{Attempt, Explorer, Known, Offer, Purpose, Tried};

/// How one attempt differs from the likeliest.
#[derive(Default, Clone)]
pub(super) struct Choice {
    pub(super) offer: usize,
    /// Which of its candidates each argument in doubt takes.
    pub(super) pick: usize,
    pub(super) with_optionals: bool,
    /// The tools to call first, which may bring about the state that it needs.
    pub(super) set_up: Vec<usize>,
    /// A record of the app, whose values go before any other.
    pub(super) record: Value,
}

impl Explorer {
    pub(super) fn attempt(&self, tool: usize, choice: &Choice) -> Attempt {
        let known = &self.tools[tool];
        let offer = &known.offers[choice.offer];
        let mut attempt = Attempt {
            case: gauge_taxonomy::suite::Case::control("", ""),
            plan: Plan {
                tool,
                offer: choice.offer,
                arguments: json!({}),
                needs: choice.set_up.clone(),
                creator: None,
            },
            steps: Vec::new(),
            sent: Sent::default(),
            is_sure: true,
            set_up: choice.set_up.clone(),
            borrows_a_record: false,
            takes: Takes::NoRecord,
            purpose: Purpose::Try,
        };
        let refusals = || {
            known
                .tried
                .iter()
                .filter(|tried| tried.assessment <= Assessment::Suspect)
        };
        let last_refusal = known
            .tried
            .last()
            .filter(|tried| tried.assessment <= Assessment::Suspect);
        let names_an_argument =
            last_refusal.is_some_and(|tried| offer.slots.iter().any(|slot| is_named(slot, tried)));
        // With nothing required, a tool that acts would be asked to do nothing. So would an edit that is given only an id.
        let only_names_it =
            |slot: &Slot| edits_a_record(&known.name) && slot.is_required && slot.is_identifier();
        let requires_nothing = known.intent == Intent::Writes
            && offer
                .slots
                .iter()
                .all(|slot| !slot.is_required || only_names_it(slot));
        let mut has_enough = false;
        let mut ids = Vec::new();
        let mut chosen = Vec::new();
        let mut supply = self.supply(tool, offer.view);
        for slot in &offer.slots {
            let was_named = refusals().any(|tried| is_named(slot, tried));
            let is_given = given(slot, &supply).is_some();
            let is_wanted = slot.is_required || is_given || was_named || choice.with_optionals;
            if !is_wanted && !requires_nothing {
                continue;
            }
            let (mut ranked, takes) = known.candidates(offer, slot, &mut supply);
            // Two ids of one call name two things, such as a shop and its product.
            if slot.is_identifier() {
                ranked.sort_by_key(|candidate| ids.contains(&candidate.value));
            }
            // So do a `from` and a `to` with the same choices.
            ranked.sort_by_key(|candidate| {
                chosen.contains(&(&slot.choices, candidate.value.clone()))
            });
            attempt.takes = attempt.takes.max(takes);
            let mut pick = slot.path.last().and_then(Value::as_u64).unwrap_or(0) as usize;
            if let Some(refusal) = last_refusal
                && names_an_argument
                && slot.is_identifier()
                && !is_named(slot, refusal)
                && let Some(accepted) = sent_for(slot, refusal)
            {
                // The page has taken this id, and complains of another argument.
                pick = ranked
                    .iter()
                    .position(|candidate| candidate.value == *accepted)
                    .unwrap_or(pick);
            } else if was_named || !names_an_argument {
                pick += choice.pick;
            }
            // Where the check has a record of its own, somebody else's is never tried.
            let is_open = !is_given && ranked.iter().all(|other| other.creator.is_none());
            if is_open && let Some(held) = held(slot, &choice.record) {
                ranked = vec![held];
                attempt.borrows_a_record = !offer.tool.is_read_only();
            }
            let Some(candidate) = ranked.get(pick).or(ranked.last()) else {
                continue;
            };
            if is_wanted || candidate.origin != Origin::Guessed && !has_enough {
                attempt.give(offer, slot, candidate);
                if slot.is_identifier() {
                    ids.push(candidate.value.clone());
                } else if !slot.choices.is_empty() {
                    chosen.push((&slot.choices, candidate.value.clone()));
                }
                has_enough |= !only_names_it(slot) && offer.tool.form.is_none();
            }
        }
        (attempt.case, attempt.steps) = self.case_of(&attempt.plan);
        attempt
    }

    /// The word that every tool's name starts with, as `shop` in `shop.get_cart`. It says nothing of any one tool.
    fn common_prefix(&self) -> Option<String> {
        let first = |known: &Known| stems(&known.name).into_iter().next();
        let prefix = first(self.tools.get(2)?);
        prefix
            .clone()
            .filter(|_| self.tools.iter().all(|known| first(known) == prefix))
    }

    pub(super) fn supply(&self, tool: usize, view: usize) -> Supply<'_> {
        let source = |(index, other): (usize, _)| {
            let other: &Known = other;
            let worked = other
                .worked
                .as_ref()
                .filter(|_| index != tool && other.intent < Intent::Undoes)?;
            Some(Source {
                index,
                tool: &other.offers[0].tool,
                results: &worked.results,
                arguments: &worked.arguments,
                own: &worked.own,
                is_nearby: self.is_nearby(tool, index),
                cannot_be_repeated: other.cannot_be_repeated,
            })
        };
        let others = self.views.iter().take(30).flat_map(|view| &view.shown);
        Supply {
            sources: self.tools.iter().enumerate().filter_map(source).collect(),
            fields: &self.views[view].fields,
            shown: self.views[view].shown.iter().chain(others).collect(),
            offered: Vec::new(),
            given: self.options.arguments.get(&self.tools[tool].name),
            prefix: self.common_prefix(),
            tomorrow: &self.tomorrow,
        }
    }
}

impl Known {
    /// The values for one argument, the likeliest first, and whether it names a record that exists.
    pub(super) fn candidates(
        &self,
        offer: &Offer,
        slot: &Slot,
        supply: &mut Supply,
    ) -> (Vec<Candidate>, Takes) {
        if let Some(given) = given(slot, supply) {
            return (vec![given], Takes::NoRecord);
        }
        // A refusal that names no argument is not about one that should take any value.
        let is_in_doubt = slot.is_required
            && (offer.slots.len() == 1
                || slot.made_up(&offer.tool, supply.tomorrow).origin == Origin::Guessed);
        let is_about_it = |tried: &&Tried| {
            is_named(slot, tried)
                || is_in_doubt && !offer.slots.iter().any(|other| is_named(other, tried))
        };
        supply.offered = self
            .tried
            .iter()
            .rev()
            .filter(is_about_it)
            .flat_map(|tried| tried.valid_values.clone())
            .collect();
        let ranked = rank(slot, &offer.tool, supply);
        // The store that a form adds an item to, or the country that it sets, is not the record that it changes.
        let may_name_it = |slot: &Slot| !slot.offers_records || self.intent == Intent::Undoes;
        if !may_name_it(slot) {
            return (ranked, Takes::NoRecord);
        }
        let mut slots = offer.slots.iter();
        let has_identifier = slots.any(|slot| slot.is_identifier() && may_name_it(slot));
        let is_from_a_result = ranked.first().is_some_and(|best| best.is_found);
        let names_a_record = slot.is_identifier() || is_from_a_result && !has_identifier;
        if self.intent == Intent::Reads || !names_a_record {
            return (ranked, Takes::NoRecord);
        }
        let takes = if has_identifier {
            Takes::ById
        } else {
            Takes::ByValue
        };
        // Where the check has a record of its own, somebody else's is never tried, not even after a refusal.
        let own = rank_own(slot, &offer.tool, supply);
        if own.is_empty() {
            (ranked, takes)
        } else {
            (own, takes)
        }
    }
}

impl Attempt {
    /// Gives `slot` the value of `candidate`.
    pub(super) fn give(&mut self, offer: &Offer, slot: &Slot, candidate: &Candidate) {
        let is_an_edit = offer.slots.iter().any(Slot::is_identifier) && candidate.creator.is_none();
        let written = if is_an_edit {
            slot.for_an_edit(&candidate.written)
        } else {
            candidate.written.clone()
        };
        slot.put(&mut self.plan.arguments, written);
        self.plan.creator = self.plan.creator.or(candidate.creator);
        if let Some(source) = candidate.source {
            for need in candidate.creator.into_iter().chain([source]) {
                if !self.plan.needs.contains(&need) {
                    self.plan.needs.push(need);
                }
            }
        }
        if candidate.origin >= Origin::Free || slot.is_identifier() && !candidate.is_found {
            self.sent.made_up.push(slot.argument().to_owned());
        }
        let is_a_guess = candidate.origin == Origin::Guessed;
        let guesses_an_identifier = slot.is_identifier() && (!candidate.is_found || is_a_guess);
        self.sent.origin = self.sent.origin.max(candidate.origin);
        self.sent.guesses_an_identifier |= slot.is_identifier() && is_a_guess;
        self.is_sure &= !guesses_an_identifier
            && candidate.score >= AS_GOOD_AS_ANY
            && (!is_a_guess || candidate.score == AS_GOOD_AS_ANY);
    }
}

/// True for a tool that is named for changing a record, and not for making one.
pub(in crate::check) fn edits_a_record(tool: &str) -> bool {
    let name = stems(tool);
    Vocabulary::Editing.is_in(&name) && !Vocabulary::Creating.is_in(&name)
}

/// Whether the page's complaint is about this argument, by its name or by its value.
fn is_named(slot: &Slot, tried: &Tried) -> bool {
    let complaint = stems(&tried.complaint);
    let holds = |words: &[String]| {
        !words.is_empty() && complaint.windows(words.len()).any(|part| part == words)
    };
    let sent = sent_for(slot, tried).and_then(Value::as_str);
    holds(&slot.key)
        || sent.is_some_and(|text| {
            text.len() > 2
                && tried
                    .complaint
                    .to_lowercase()
                    .contains(&text.to_lowercase())
        })
}

fn sent_for<'t>(slot: &Slot, tried: &'t Tried) -> Option<&'t Value> {
    let made = tried.record.made().next_back()?;
    made.call.arguments.get(slot.path[0].as_str()?)
}
