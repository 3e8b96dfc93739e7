//! Keeps what is known of a site's tools, and learns from each call.

use serde_json::Value;

use super::Options;
use super::blame::{self, Lesson};
use super::candidates::Origin;
use super::intent::Intent;
use super::own_records::{OwnValue, Takes, Write};
use super::plans::Turn;
use super::route::Plan;
use super::slots::Slot;
use super::values::{self, Found, ShownValue};
use crate::Hint;
use crate::page::{Manifest, Tool};
use crate::run::TrialKey;
use crate::suite::arguments::any;
use crate::suite::{Case, Expectation};
use crate::trial::{Cause, Outcome, Request, TrialRecord, Unmeasured};

const MOST_SIGHTINGS: usize = 6;
/// Tools that each bring on another would never end.
const MOST_TOOLS: usize = 1000;

/// Finds a call that works for each tool of a site, or else why none does. It does no IO: its caller
/// makes each round's trials, and tells it what came of them.
pub struct Explorer {
    pub(super) tools: Vec<Known>,
    pub(super) views: Vec<View>,
    pub(super) start: String,
    pub(super) tomorrow: String,
    pub(super) options: Options,
    keeps_sign_in: bool,
    /// The calls that wrote to a server.
    pub(super) writes: Vec<Write>,
}

/// What a page offers and shows at one moment.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PageView<'a> {
    /// Its tools.
    pub manifest: &'a Manifest,
    /// The values in its document.
    pub shown: &'a [ShownValue],
}

impl<'a> PageView<'a> {
    /// A page with these tools and values.
    pub fn new(manifest: &'a Manifest, shown: &'a [ShownValue]) -> Self {
        Self { manifest, shown }
    }
}

/// One trial to make.
#[derive(Debug, Clone)]
pub struct Attempt {
    /// Its last call is the one that is tried.
    pub case: Case,
    pub(super) plan: Plan,
    /// The tool of each call.
    pub(super) steps: Vec<usize>,
    /// The arguments that the page did not give.
    pub(super) made_up: Vec<String>,
    /// The arguments from the result of a tool that the description points to.
    pub(super) vouched: Vec<String>,
    /// That of the weakest argument.
    pub(super) origin: Origin,
    pub(super) set_up: Vec<usize>,
    pub(super) guesses_an_identifier: bool,
    pub(super) takes: Takes,
    pub(super) purpose: Purpose,
}

/// Why an attempt is made. Only a try can become a tool's trial.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Try,
    /// To find the records that the check has made in a reader's answer.
    ReadAgain,
    /// To delete the record that this one of [`Explorer::writes`] made.
    CleanUp(usize),
}

/// What came of one tool.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ToolTrial {
    /// The calls that stand for it. Where they gave no verdict, a value that was made up is left open.
    pub case: Case,
    /// Their trial.
    pub record: TrialRecord,
}

pub(super) struct View {
    pub(super) reach: Reach,
    pub(super) offers: Vec<usize>,
    pub(super) fields: Vec<Found>,
    pub(super) shown: Vec<Found>,
}

pub(super) enum Reach {
    /// `through` is the page whose link leads to a route that the server does not know.
    Load {
        url: String,
        through: Option<String>,
    },
    After(Plan),
}

pub(super) struct Known {
    pub(super) name: String,
    pub(super) intent: Intent,
    pub(super) sightings: Vec<Sighting>,
    pub(super) tried: Vec<Tried>,
    pub(super) worked: Option<Worked>,
    /// Whether it has failed as a step of another tool's case.
    pub(super) is_spent: bool,
    /// Whether no other attempt could change its verdict.
    pub(super) is_settled: bool,
}

pub(super) struct Sighting {
    pub(super) tool: Tool,
    pub(super) slots: Vec<Slot>,
    pub(super) view: usize,
}

pub(super) struct Tried {
    pub(super) attempt: Attempt,
    pub(super) record: TrialRecord,
    pub(super) lesson: Lesson,
    pub(super) complaint: String,
    pub(super) offers: Vec<Value>,
    pub(super) found_tools: bool,
}

pub(super) struct Worked {
    pub(super) plan: Plan,
    pub(super) results: Vec<Found>,
    pub(super) arguments: Vec<(Found, Value)>,
    pub(super) leads_to: Option<usize>,
    pub(super) has_changed: bool,
    pub(super) own: Vec<OwnValue>,
    /// Of a tool that wrote to a server: the mark in what it sent, if there was one.
    pub(super) mark: Option<String>,
    /// Of a reader: how many marks there were when it was last called.
    pub(super) marks_sought: usize,
}

impl Known {
    /// The attempt that says most; of those, the first with the best values.
    pub(super) fn standing(&self) -> Option<&Tried> {
        let worth = |tried: &&Tried| {
            // Finding nothing for a guess does not make up for failing on a real value.
            let is_idle = tried.lesson == Lesson::Hollow && tried.attempt.origin == Origin::Guessed;
            (
                if is_idle {
                    Lesson::Refused
                } else {
                    tried.lesson
                },
                tried.lesson,
                std::cmp::Reverse(tried.attempt.origin),
            )
        };
        self.tried.iter().rev().max_by_key(worth)
    }
}

impl Explorer {
    /// `start` is the address of the run's page, as other pages' are given. `tomorrow` is `YYYY-MM-DD`.
    /// With `keeps_sign_in`, a tool that signs out is not called, and what the page may show of its user is not used.
    pub fn new(start: &str, tomorrow: &str, options: &Options, keeps_sign_in: bool) -> Self {
        Self {
            tools: Vec::new(),
            views: Vec::new(),
            start: start.to_owned(),
            tomorrow: tomorrow.to_owned(),
            options: options.clone(),
            keeps_sign_in,
            writes: Vec::new(),
        }
    }

    /// Takes in a page as it loads. `through` is the page to start on, if its address cannot be loaded by itself.
    pub fn add_page(&mut self, url: &str, through: Option<&str>, page: PageView) {
        let (url, through) = (url.to_owned(), through.map(str::to_owned));
        self.add_view(Reach::Load { url, through }, page);
    }

    /// On another page, a tool with another definition is another tool. After a call, it is the same one in a new state.
    fn add_view(&mut self, reach: Reach, page: PageView) -> usize {
        let (view, mut offers) = (self.views.len(), Vec::new());
        let is_loaded = matches!(reach, Reach::Load { .. });
        for tool in page
            .manifest
            .tools
            .iter()
            .filter(|tool| !tool.is_for_debugging())
        {
            let is_alike = |seen: &Sighting| seen.tool.is_alike(tool);
            let named = || {
                self.tools
                    .iter()
                    .enumerate()
                    .filter(|(_, known)| known.name == tool.name)
            };
            let alike = named().find(|(_, known)| known.sightings.iter().any(is_alike));
            let index = match alike.or_else(|| named().next().filter(|_| !is_loaded)) {
                Some((index, _)) => index,
                None if self.tools.len() >= MOST_TOOLS && !is_loaded => continue,
                None => self.tools.len(),
            };
            let is_in_a_new_state = alike.is_none();
            if index == self.tools.len() {
                self.tools.push(Known {
                    name: tool.name.clone(),
                    intent: Intent::of(tool),
                    sightings: Vec::new(),
                    tried: Vec::new(),
                    worked: None,
                    is_spent: false,
                    is_settled: self.options.skips(&tool.name)
                        || self.keeps_sign_in && Intent::of(tool) == Intent::SignsOut,
                });
            }
            let sightings = &mut self.tools[index].sightings;
            if sightings.len() < MOST_SIGHTINGS && (is_loaded || is_in_a_new_state) {
                let (tool, slots) = (tool.clone(), Slot::all_of(tool));
                sightings.push(Sighting { tool, slots, view });
            }
            offers.push(index);
        }
        let shown = || {
            page.shown
                .iter()
                .filter(|shown| !(shown.personal && self.keeps_sign_in))
        };
        let (fields, shown) = (shown().filter(|shown| shown.field), shown());
        let (fields, shown) = (
            fields.map(Found::from).collect(),
            shown.map(Found::from).collect(),
        );
        self.views.push(View {
            reach,
            offers,
            fields,
            shown,
        });
        view
    }

    /// The trials to make next, which may run side by side. Empty when there is nothing left to try.
    pub fn next_round(&self) -> Vec<Attempt> {
        let tries = self.next_tries();
        if tries.is_empty() {
            return Vec::from_iter(self.next_clean_up());
        }
        let readers = self.readers_to_call_again();
        if !readers.is_empty() && tries.iter().any(|attempt| attempt.takes != Takes::NoRecord) {
            return readers;
        }
        tries
    }

    /// True once each tool that was asked for by its whole name has a verdict. A `*` may match a tool that is yet to appear.
    pub fn has_all_wanted(&self) -> bool {
        let has_verdict = |name: &String| {
            let mut named = self
                .tools
                .iter()
                .filter(|known| known.name == *name)
                .peekable();
            named.peek().is_some() && named.all(|known| known.is_settled || known.worked.is_some())
        };
        !self.options.tools.is_empty() && self.options.tools.iter().all(has_verdict)
    }

    fn next_tries(&self) -> Vec<Attempt> {
        if self.has_all_wanted() {
            return Vec::new();
        }
        let names = self.tool_names();
        let is_of_use = |tool: &usize| {
            let known = &self.tools[*tool];
            (self.options.covers(&known.name) || known.intent < Intent::Undoes)
                && !self.options.may_mean_to_skip(&known.name, &names)
        };
        let useful = (0..self.tools.len()).filter(is_of_use);
        let possible = Vec::from_iter(useful.filter_map(|tool| self.next_for(tool)));
        let waits = |attempt: &Attempt| {
            possible
                .iter()
                .any(|(_, other)| self.may_create_for(other, attempt))
        };
        let rank = |(turn, attempt): &(Turn, Attempt)| {
            let is_wanted = !self.options.tools.is_empty() && self.options.covers(&attempt.case.id);
            let is_sure =
                matches!(turn, Turn::Sure(_)) || attempt.plan.arguments == serde_json::json!({});
            let goes_ahead = is_wanted && is_sure && self.tools[attempt.plan.tool].tried.is_empty();
            (!goes_ahead, *turn)
        };
        let ready = Vec::from_iter(possible.iter().filter(|(_, attempt)| !waits(attempt)));
        let first = ready.iter().map(|next| rank(next)).min();
        let due = ready.into_iter().filter(|next| Some(rank(next)) == first);
        due.map(|(_, attempt)| attempt.clone()).collect()
    }

    /// The names of the tools that have been found.
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|known| known.name.as_str()).collect()
    }

    /// The last held request of each tool whose write was held back.
    pub fn held_back(&self) -> Vec<(&str, &Request)> {
        let mut held = Vec::new();
        for known in &self.tools {
            let records = known.tried.iter().map(|tried| &tried.record);
            held.extend(
                records
                    .rev()
                    .find_map(TrialRecord::held_request)
                    .map(|request| (known.name.as_str(), request)),
            );
        }
        held
    }

    /// Takes in an attempt's trial, and the page as its last call left it. Says whether that page has new tools.
    pub fn learn(
        &mut self,
        attempt: Attempt,
        mut record: TrialRecord,
        afterwards: Option<PageView>,
    ) -> bool {
        match attempt.purpose {
            Purpose::Try => self.note_writes(&attempt, &record),
            Purpose::ReadAgain => self.find_own_records(attempt.plan.tool, &record),
            Purpose::CleanUp(write) => self.note_clean_up(write, &record),
        }
        if attempt.purpose != Purpose::Try {
            return false;
        }
        let (tool, count) = (attempt.plan.tool, self.tools.len());
        let made = Vec::from_iter(record.made().cloned());
        let last = made.get(attempt.steps.len() - 1);
        let execution = last.and_then(|made| made.execution.as_ref());
        let takes_values = attempt
            .plan
            .arguments
            .as_object()
            .is_some_and(|fields| !fields.is_empty());
        let lesson = last
            .zip(execution)
            .map_or(Lesson::Nothing, |(made, execution)| {
                let complaint = blame::complaint(execution);
                let is_denied = |name: &String| {
                    made.call.arguments[name]
                        .as_str()
                        .is_some_and(|text| text.len() > 2 && complaint.contains(text))
                };
                let origin = if attempt.vouched.iter().any(is_denied) {
                    Origin::Vouched
                } else {
                    attempt.origin
                };
                blame::lesson(
                    &record,
                    execution,
                    origin,
                    takes_values,
                    self.tools[tool].intent,
                )
            });
        if let (None, Some(verdict)) = (execution, record.verdict()) {
            let has_run = matches!(verdict.outcome, Outcome::ExecError | Outcome::SilentFail);
            if let Some(step) = made.len().checked_sub(1)
                && has_run
            {
                self.tools[attempt.steps[step]].is_spent = true;
            }
            let why = format!(
                "`{}` was on offer earlier, but could not be reached again: {}",
                attempt.case.id, verdict.reason
            );
            record.ending = Err(Unmeasured::new(Cause::SeedFailed, why));
        }
        if let Some((call, execution)) = last.zip(execution)
            && matches!(lesson, Lesson::Works | Lesson::Hollow)
        {
            let leads_to =
                afterwards.map(|page| self.add_view(Reach::After(attempt.plan.clone()), page));
            let own = self.created_by(&attempt, call, record.mark.as_deref());
            let marks_sought = self.marks().len();
            let known = &mut self.tools[tool];
            let sent = values::in_value(&known.name, &call.call.arguments).into_iter();
            let sent = sent.filter_map(|found| {
                Some((
                    found.clone(),
                    attempt.plan.arguments.pointer(&found.path)?.clone(),
                ))
            });
            if known.standing().is_none_or(|tried| tried.lesson < lesson) {
                known.worked = Some(Worked {
                    plan: attempt.plan.clone(),
                    results: values::in_result(&known.name, execution),
                    arguments: sent.filter(|_| known.intent == Intent::Writes).collect(),
                    leads_to,
                    has_changed: !execution.changes.is_empty(),
                    mark: record.mark.clone().filter(|mark| {
                        execution.has_written() && call.call.arguments.to_string().contains(mark)
                    }),
                    own,
                    marks_sought,
                });
                if known.intent == Intent::Reads {
                    self.find_own_records(tool, &record);
                }
            }
        }
        let found_tools = self.tools.len() > count;
        let known = &mut self.tools[tool];
        known.is_settled |= lesson == Lesson::Broken
            || record
                .ending
                .as_ref()
                .is_err_and(|failure| match failure.kind {
                    Cause::NoArguments | Cause::SeedFailed | Cause::Overloaded => false,
                    _ => attempt.steps.len() == 1 || execution.is_some(),
                });
        let refusal = last.zip(execution).filter(|_| lesson <= Lesson::Suspect);
        known.tried.push(Tried {
            complaint: refusal
                .map(|(_, execution)| blame::complaint(execution))
                .unwrap_or_default(),
            offers: refusal
                .map(|(made, execution)| blame::offers(execution, &made.call.arguments))
                .unwrap_or_default(),
            attempt,
            record,
            lesson,
            found_tools,
        });
        found_tools
    }

    /// How many tools are known, and how many of them have been tried.
    pub fn progress(&self) -> (usize, usize) {
        let tried = self.tools.iter().filter(|known| !known.tried.is_empty());
        (self.tools.len(), tried.count())
    }

    /// One for each tool that counts, in the order in which they were found.
    pub fn results(&self) -> Vec<ToolTrial> {
        let counts =
            |known: &&Known| self.options.covers(&known.name) && !self.options.skips(&known.name);
        let mut numbers = std::collections::HashMap::new();
        let tools = self
            .tools
            .iter()
            .enumerate()
            .filter(|(_, known)| counts(known));
        let results = tools.map(|(index, known)| {
            let number = numbers
                .entry(&known.name)
                .and_modify(|number| *number += 1)
                .or_insert(1);
            let mut result = self.result(index);
            result.case.id = format!("{}-{number:02}", known.name);
            result.record.key.case = result.case.id.clone();
            result
        });
        results.collect()
    }

    fn result(&self, tool: usize) -> ToolTrial {
        let known = &self.tools[tool];
        let (attempt, mut record) = match known.standing() {
            Some(tried) => (tried.attempt.clone(), tried.record.clone()),
            None => {
                let why = match known.is_settled {
                    true => Unmeasured::new(
                        Cause::HeldBack,
                        format!(
                            "`{}` was not run: it would end the signed-in session",
                            known.name
                        ),
                    )
                    .with_hint(Hint::SkipTool),
                    false => {
                        Unmeasured::new(Cause::BrowserLost, "the check ended before it was called")
                    }
                };
                let key = TrialKey::new("main", 1, 1, "");
                (
                    self.likeliest(tool),
                    TrialRecord::new(key, Some(&known.name), Err(why)),
                )
            }
        };
        // What a held write would have made may be just what the tool lacks.
        let mut held = self.held_back().into_iter();
        let lacks_consent = held.any(|(_, request)| request.consent_needed() == Hint::AllowWrites);
        let is_refused = known.standing().is_some_and(|tried| {
            tried.lesson == Lesson::Refused || tried.lesson == Lesson::Suspect && lacks_consent
        });
        if let Some(excuse) = blame::excuse(&record, &attempt.made_up)
            && is_refused
        {
            record.ending = Err(excuse);
        }
        let mut case = attempt.case;
        if let Some(Expectation::Call(call)) = case.expected.last_mut()
            && record.ending.is_err()
        {
            let arguments = call.example_arguments.get_or_insert_default();
            attempt
                .made_up
                .iter()
                .for_each(|name| arguments[name] = any());
        }
        ToolTrial { case, record }
    }
}

impl std::fmt::Debug for Explorer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Explorer").finish_non_exhaustive()
    }
}
