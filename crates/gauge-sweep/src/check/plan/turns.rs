//! The next call to try for a tool, and how soon.

use gauge_taxonomy::trial::Assessment;
use gauge_taxonomy::words::{Intent, Vocabulary, stems};

use super::attempts::Choice;
use super::{Attempt, Explorer, Known, Reach};

const MOST_ATTEMPTS: usize = 10;
const MOST_FOR_A_FULLER_ANSWER: usize = 3;
const MOST_SET_UPS: usize = 5;
const MOST_PAGES: usize = 3;

/// Attempts are made in this order, so that what is known is used before anything is guessed, and nothing is undone early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    Sure(Intent),
    /// Another value for a tool that works, which may lead somewhere new.
    Further,
    Unsure,
    GuessedIdentifier,
    Last(Intent),
    OtherPage,
}

impl Explorer {
    pub(super) fn next_for(&self, tool: usize) -> Option<(Turn, Attempt)> {
        let known = &self.tools[tool];
        let with = |pick, with_optionals| Choice {
            pick,
            with_optionals,
            ..Choice::default()
        };
        let (choices, limit) = match known.standing().map(|tried| tried.assessment) {
            _ if known.is_settled => return None,
            None => (vec![Choice::default()], 1),
            Some(Assessment::Works) if !self.may_lead_on(known) => {
                (Vec::from_iter(self.after_a_creator(tool)), MOST_ATTEMPTS)
            }
            Some(Assessment::Works) => (
                (0..MOST_ATTEMPTS).map(|pick| with(pick, true)).collect(),
                MOST_ATTEMPTS,
            ),
            Some(Assessment::EmptyResult) => {
                let picks = (0..MOST_FOR_A_FULLER_ANSWER).map(|pick| with(pick, false));
                let mut choices = Vec::from_iter(picks);
                choices.extend(self.with_held_records(known, &Choice::default()));
                let limit = choices.len();
                (choices, limit)
            }
            Some(_) => (
                [known.choices_after_a_click(), self.retries(tool)].concat(),
                MOST_ATTEMPTS + known.held_records.as_ref().map_or(0, Vec::len),
            ),
        };
        let is_new = |attempt: &Attempt| {
            known
                .tried
                .iter()
                .all(|tried| tried.attempt.case != attempt.case)
        };
        // A value that has come to light since is worth one more attempt, and so are a button and a writer that has come to work.
        let is_better = |attempt: &Attempt| {
            let mut earlier = known.tried.iter().map(|tried| &tried.attempt);
            let is_a_new_step =
                |step: &usize| earlier.clone().all(|other| !other.steps.contains(step));
            attempt.set_up.iter().any(is_a_new_step)
                || known.offers_after_a_click.contains(&attempt.plan.offer)
                || earlier.all(|other| other.sent.origin > attempt.sent.origin)
        };
        let mut attempts = choices.iter().map(|choice| self.attempt(tool, choice));
        let Some(attempt) = attempts
            .find(|attempt| is_new(attempt) && (known.tried.len() < limit || is_better(attempt)))
        else {
            return self.on_another_page(tool);
        };
        let turn = match known.intent {
            intent @ (Intent::Undoes | Intent::SignsOut) => Turn::Last(intent),
            _ if known.worked.is_some() && self.may_lead_on(known) => Turn::Further,
            intent if attempt.is_sure && known.tried.is_empty() => Turn::Sure(intent),
            _ if attempt.sent.guesses_an_identifier => Turn::GuessedIdentifier,
            _ => Turn::Unsure,
        };
        Some((turn, attempt))
    }

    /// For an empty reader beside a tool that lacks an id: its call after a creator of the same thing, whose own answer may have none.
    fn after_a_creator(&self, reader: usize) -> Option<Choice> {
        let noun = stems(&self.tools[reader].name).pop();
        let is_about_it = |other: &usize| {
            self.is_nearby(reader, *other) && stems(&self.tools[*other].name).pop() == noun
        };
        let lacks_an_id = |other: usize| {
            let known = &self.tools[other];
            let mut tried = known.tried.iter();
            known.worked.is_none() && tried.any(|tried| tried.attempt.sent.guesses_an_identifier)
        };
        // What is made on a server is sought by its mark.
        let creates_in_the_page = |other: &usize| {
            let known = &self.tools[*other];
            Vocabulary::Creating.is_in(&stems(&known.name)) && !known.has_written()
        };
        if !self.tools[reader].lists_nothing()
            || !(0..self.tools.len()).filter(is_about_it).any(lacks_an_id)
        {
            return None;
        }
        let set_ups = self.set_ups(reader).into_iter();
        let creator = set_ups.filter(is_about_it).find(creates_in_the_page)?;
        Some(Choice {
            set_up: vec![creator],
            ..Choice::default()
        })
    }

    /// The call that has worked, on the next page that offers the same tool. A handler may need what only some pages have.
    fn on_another_page(&self, tool: usize) -> Option<(Turn, Attempt)> {
        let known = &self.tools[tool];
        let worked = known.standing()?;
        known.worked.as_ref()?;
        // A write that cannot be undone is not made again.
        if worked.record.has_written() && !self.can_undo(&worked.attempt.plan)
            || known.intent == Intent::SignsOut
        {
            return None;
        }
        let is_new = |offer: &usize| {
            matches!(
                self.views[known.offers[*offer].view].reach,
                Reach::Load { .. }
            ) && !known.offers_after_a_click.contains(offer)
                && known
                    .tried
                    .iter()
                    .all(|tried| tried.attempt.plan.offer != *offer)
        };
        let offer = (0..known.offers.len().min(MOST_PAGES)).find(is_new)?;
        let mut attempt = worked.attempt.clone();
        attempt.plan.offer = offer;
        (attempt.case, attempt.steps) = self.case_of(&attempt.plan);
        Some((Turn::OtherPage, attempt))
    }

    /// The first call of each reader that could show the change of a writer which was asked for by name.
    /// Where that writer has changed nothing, the writers beside it may give it something to act on.
    pub(super) fn helpers_of_wanted(&self) -> Vec<Attempt> {
        let is_a_wanted_writer = |tool: &usize| {
            let known = &self.tools[*tool];
            self.options.covers(&known.name)
                && known.intent != Intent::Reads
                && known.worked.is_some()
        };
        let writers = Vec::from_iter((0..self.tools.len()).filter(is_a_wanted_writer));
        let names = self.tool_names();
        let is_due = |tool: &usize| {
            let known = &self.tools[*tool];
            let is_needed_by = |writer: &usize| {
                let is_idle = self.tools[*writer]
                    .worked
                    .as_ref()
                    .is_some_and(|worked| !worked.has_changed);
                self.is_nearby(*writer, *tool)
                    && (known.offers[0].tool.is_a_reader()
                        || is_idle && known.intent == Intent::Writes)
            };
            known.tried.is_empty()
                && !self.options.may_mean_to_skip(&known.name, &names)
                && writers.iter().any(is_needed_by)
        };
        (0..self.tools.len())
            .filter(is_due)
            .filter_map(|tool| Some(self.next_for(tool)?.1))
            .collect()
    }

    pub(super) fn likeliest(&self, tool: usize) -> Attempt {
        self.attempt(tool, &Choice::default())
    }

    /// Whether the tool chooses among views, of which another may have other tools.
    fn may_lead_on(&self, known: &Known) -> bool {
        let slots = &known.offers[0].slots;
        let has_led_on = known.tried.iter().any(|tried| tried.found_tools);
        known.intent < Intent::Undoes
            && slots.len() <= 2
            && slots.iter().any(|slot| slot.choices.len() > 1)
            && !known.has_written()
            && (has_led_on
                || !known.offers[0].tool.is_read_only()
                    && Vocabulary::Navigating.is_in(&stems(&known.name)))
    }

    fn retries(&self, tool: usize) -> Vec<Choice> {
        let known = &self.tools[tool];
        // What changed the page's complaint has removed one obstacle, and stays.
        let turns = known.tried.windows(2).rev();
        let helped = turns
            .filter(|pair| pair[1].assessment != Assessment::NotCalled)
            .find(|pair| {
                let [before, after] = [&pair[0], &pair[1]].map(|tried| stems(&tried.complaint));
                let first = known
                    .tried
                    .iter()
                    .find(|tried| tried.complaint == pair[1].complaint);
                // A complaint that was made before is a step back.
                before.iter().filter(|word| !after.contains(word)).count() > 1
                    && first.is_some_and(|first| std::ptr::eq(first, &pair[1]))
                    && !pair[1].attempt.set_up.is_empty()
            });
        let mut kept = helped
            .map(|pair| pair[1].attempt.set_up.clone())
            .unwrap_or_default();
        kept.retain(|other| !self.tools[*other].cannot_be_repeated);
        let base = Choice {
            offer: known.named_offer.unwrap_or(0),
            set_up: kept.clone(),
            ..Choice::default()
        };
        let pick = |pick| Choice {
            pick,
            ..base.clone()
        };
        let after = |more: &[usize]| Choice {
            set_up: [&kept, more].concat(),
            ..base.clone()
        };
        let mut set_ups = self.set_ups(tool);
        set_ups.retain(|other| !kept.contains(other));
        set_ups.truncate(MOST_SET_UPS);
        let mut one_each = set_ups.iter().map(|other| after(&[*other]));
        let mut all = set_ups.clone();
        all.sort_unstable();
        let elsewhere = self.other_offers(known).into_iter().map(|offer| Choice {
            offer,
            ..base.clone()
        });
        let mut choices = vec![base.clone(), pick(1)];
        choices.extend(one_each.next());
        choices.push(Choice {
            with_optionals: true,
            ..base.clone()
        });
        choices.extend(elsewhere.take(2));
        choices.extend([
            pick(2),
            after(&all),
            Choice {
                pick: 1,
                ..after(&all)
            },
        ]);
        choices.extend(self.with_held_records(known, &base));
        choices.extend(one_each.chain([pick(3), pick(4)]));
        choices
    }

    /// The tools whose calls may bring about what this one needs, the likeliest first.
    pub(super) fn set_ups(&self, tool: usize) -> Vec<usize> {
        let known = &self.tools[tool];
        let complaint = known.tried.last().map_or("", |tried| &tried.complaint);
        let said = format!("{complaint} {}", known.offers[0].tool.description);
        let (complaint, subject) = (stems(complaint), stems(&format!("{} {said}", known.name)));
        let score = |(index, other): (usize, &Known)| {
            let worked = other.worked.as_ref().filter(|_| {
                index != tool && other.intent < Intent::Undoes && !other.cannot_be_repeated
            })?;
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

    pub(super) fn is_nearby(&self, tool: usize, other: usize) -> bool {
        self.views[self.tools[tool].offers[0].view]
            .tools
            .contains(&other)
    }
}
