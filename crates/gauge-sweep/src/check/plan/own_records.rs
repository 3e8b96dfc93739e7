//! The records that a check makes on a server: edits and deletions go to them, and they are deleted afterwards.

use std::collections::HashSet;

use gauge_taxonomy::site::LeftBehind;
use gauge_taxonomy::suite::arguments::references::{with_mark, with_result};
use gauge_taxonomy::trial::values::{self, Found};
use gauge_taxonomy::trial::{CallRecord, Execution, TrialRecord};
use gauge_taxonomy::words::{Intent, stems};
use serde_json::Value;

use super::route::Plan;
use super::{Attempt, Explorer, Known, Purpose};

/// A tool that the server has refused so often is no longer waited for.
const MOST_TRIES_OF_A_CREATOR: usize = 4;

/// How a call that may write names a record that exists. Calls are made in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Takes {
    NoRecord,
    /// By a value that a reader gave, such as a title. The tool may as well be one that creates.
    ByValue,
    ById,
}

/// A value of a record that the check made.
pub(super) struct OwnValue {
    /// The tool that made the record.
    pub(super) creator: usize,
    pub(super) found: Found,
    /// For an argument of the creator, how a case writes it.
    pub(super) sent_as: Option<Value>,
}

/// A call that wrote to a server.
pub(super) struct Write {
    tool: usize,
    made: CallRecord,
    /// Calls of one trial share this number and the mark.
    trial: usize,
    mark: Option<String>,
    /// The tool whose record it made, changed or deleted, if the record is the check's own.
    creator: Option<usize>,
    state: Undoing,
}

/// A call that an experiment has made.
pub(in crate::check) struct Made {
    pub(in crate::check) tool: usize,
    pub(in crate::check) call: CallRecord,
    pub(in crate::check) mark: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Undoing {
    NotTried,
    Done,
    Failed,
}

impl Known {
    pub(super) fn deletes(&self) -> bool {
        let execution = self.standing().and_then(|tried| tried.record.execution());
        let sends_delete = |execution: &Execution| {
            execution
                .activity
                .writes()
                .any(|write| write.method == "DELETE")
        };
        self.intent == Intent::Undoes || execution.is_some_and(sends_delete)
    }
}

impl Explorer {
    /// True if `creator` may make a record that `editor` could then take in the place of somebody's.
    pub(super) fn may_create_for(&self, creator: &Attempt, editor: &Attempt) -> bool {
        let known = &self.tools[creator.plan.tool];
        let tried_to_write = known.tried.iter().any(|tried| {
            let execution = tried.record.execution();
            execution.is_some_and(|execution| execution.activity.writes().next().is_some())
        });
        let is_promising =
            known.tried.is_empty() || tried_to_write && known.tried.len() < MOST_TRIES_OF_A_CREATOR;
        // Tools that were not asked for are called no further than needed.
        let words = stems(&self.tools[editor.plan.tool].name);
        let is_related = self.options.covers(&known.name)
            || stems(&known.name).iter().any(|word| words.contains(word));
        creator.takes < editor.takes
            && known.intent == Intent::Writes
            && known.worked.is_none()
            && is_promising
            && is_related
    }

    /// The values of the record that a call has made on a server: its unique arguments, and what is new in its answer.
    pub(super) fn created_by(
        &self,
        attempt: &Attempt,
        made: &CallRecord,
        mark: Option<&str>,
    ) -> Vec<OwnValue> {
        let (creator, name) = (attempt.plan.tool, &made.call.tool);
        let Some(execution) = made
            .execution
            .as_ref()
            .filter(|execution| execution.has_written())
        else {
            return Vec::new();
        };
        let edits_own_record = attempt.plan.creator.is_some();
        let sent = values::in_value(name, &made.call.arguments);
        let earlier = self
            .tools
            .iter()
            .filter_map(|known| known.worked.as_ref())
            .flat_map(|worked| &worked.results);
        let known_before =
            HashSet::<_>::from_iter(earlier.chain(&sent).map(|found| found.value.to_string()));
        let mut answered = Vec::new();
        if let Some(mark) = mark
            && !edits_own_record
        {
            answered = values::in_marked_item(name, execution, mark);
        }
        if answered.is_empty() {
            answered = values::in_result(name, execution);
            answered.retain(|found| !known_before.contains(&found.value.to_string()));
        }
        let mut own = Vec::from_iter(answered.into_iter().map(|found| OwnValue {
            creator,
            found,
            sent_as: None,
        }));
        for found in sent {
            let written = attempt.plan.arguments.pointer(&found.path);
            if written.is_some_and(|written| written.get("$unique").is_some()) && !edits_own_record
            {
                own.push(OwnValue {
                    creator,
                    sent_as: written.cloned(),
                    found,
                });
            }
        }
        own
    }

    /// Each tool that has made a record with a mark in it, and that mark.
    pub(super) fn marks(&self) -> Vec<(usize, String)> {
        let mark = |(tool, known): (usize, &Known)| {
            let worked = known
                .worked
                .as_ref()
                .filter(|worked| worked.plan.creator.is_none())?;
            Some((tool, worked.mark.clone()?))
        };
        self.tools.iter().enumerate().filter_map(mark).collect()
    }

    /// The readers that have not been called since a record was made, whose id only they may tell.
    pub(super) fn readers_to_call_again(&self) -> Vec<Attempt> {
        let marks = self.marks().len();
        let is_due = |known: &&Known| {
            known.intent == Intent::Reads
                && known
                    .worked
                    .as_ref()
                    .is_some_and(|worked| worked.marks_sought < marks)
        };
        let standing = self.tools.iter().filter(is_due).filter_map(Known::standing);
        standing
            .map(|tried| Attempt {
                purpose: Purpose::ReadAgain,
                ..tried.attempt.clone()
            })
            .collect()
    }

    /// Looks for the marks in a reader's answer.
    pub(super) fn find_own_records(&mut self, reader: usize, record: &TrialRecord) {
        let marks = self.marks();
        let known = &mut self.tools[reader];
        let Some(worked) = &mut known.worked else {
            return;
        };
        worked.marks_sought = marks.len();
        let Some(execution) = record.execution().filter(|_| record.passes()) else {
            return;
        };
        worked.own.clear();
        for (creator, mark) in marks {
            let found = values::in_marked_item(&known.name, execution, &mark).into_iter();
            worked.own.extend(found.map(|found| OwnValue {
                creator,
                found,
                sent_as: None,
            }));
        }
    }

    pub(super) fn note_writes(&mut self, attempt: &Attempt, record: &TrialRecord) {
        let trial = self.writes.len();
        for (&tool, made) in attempt.steps.iter().zip(record.made()) {
            let plan = match &self.tools[tool].worked {
                Some(worked) if tool != attempt.plan.tool => &worked.plan,
                _ => &attempt.plan,
            };
            let is_read_only = self.tools[tool].offers[0].tool.is_read_only();
            if !is_read_only && made.execution.as_ref().is_some_and(Execution::has_written) {
                self.writes.push(Write {
                    tool,
                    made: made.clone(),
                    trial,
                    mark: record.mark.clone(),
                    creator: plan.creator,
                    state: Undoing::NotTried,
                });
            }
        }
        let sends_delete = record.execution().is_some_and(|execution| {
            execution
                .activity
                .writes()
                .any(|write| write.method == "DELETE")
        });
        let has_deleted = record.passes()
            && (self.tools[attempt.plan.tool].intent == Intent::Undoes || sends_delete);
        if let Some(creator) = attempt.plan.creator
            && has_deleted
        {
            self.set_undoing(trial, creator, Undoing::Done);
            // A creator that cannot be called again has lent the record of its first call.
            let first = self.writes.iter().find(|write| write.tool == creator);
            if let Some(first) = first.map(|write| write.trial)
                && !attempt.steps.contains(&creator)
            {
                self.set_undoing(first, creator, Undoing::Done);
            }
        }
    }

    /// Takes in the calls of one page of an experiment whose writes reached their server.
    pub(in crate::check) fn note_experiment(&mut self, calls: Vec<Made>) {
        let start = self.writes.len();
        for Made { tool, call, mark } in calls {
            let known = &self.tools[tool];
            if known.offers[0].tool.is_read_only()
                || !call.execution.as_ref().is_some_and(Execution::has_written)
            {
                continue;
            }
            let creator = known.worked.as_ref().and_then(|worked| worked.plan.creator);
            let deletes = known.deletes();
            let makes_another =
                creator.is_none() && self.writes[start..].iter().any(|write| write.tool == tool);
            let trial = if makes_another {
                self.writes.len()
            } else {
                start
            };
            self.writes.push(Write {
                tool,
                made: call,
                trial,
                mark: Some(mark),
                creator,
                state: Undoing::NotTried,
            });
            if deletes && let Some(creator) = creator {
                self.set_undoing(start, creator, Undoing::Done);
            }
        }
    }

    /// Sets it for the call of `creator` in one trial, and for that trial's calls on its record.
    fn set_undoing(&mut self, trial: usize, creator: usize, state: Undoing) {
        for write in &mut self.writes {
            if write.trial == trial && (write.tool == creator || write.creator == Some(creator)) {
                write.state = state;
            }
        }
    }

    /// True if what this call writes goes to a record of the check's own, which some tool is known to delete.
    pub(super) fn can_undo(&self, plan: &Plan) -> bool {
        let creator = plan.creator.unwrap_or(plan.tool);
        self.tools.iter().any(|known| {
            known.deletes()
                && known
                    .worked
                    .as_ref()
                    .is_some_and(|worked| worked.plan.creator == Some(creator))
        })
    }

    /// The deletion of the latest record that a tool of the site can delete. They go one at a time, as they change one list.
    pub(in crate::check) fn next_clean_up(&self) -> Option<Attempt> {
        let mut open = self
            .writes
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, write)| write.state == Undoing::NotTried);
        open.find_map(|(index, write)| {
            let takes_its_record =
                |plan: &Plan| plan.creator == Some(write.tool) && plan.needs.contains(&write.tool);
            let deleter = self.tools.iter().find(|known| {
                known.deletes()
                    && known
                        .worked
                        .as_ref()
                        .is_some_and(|worked| takes_its_record(&worked.plan))
            })?;
            let mut attempt = deleter.standing()?.attempt.clone();
            let marked = with_mark(
                &attempt.plan.arguments,
                write.mark.as_deref().unwrap_or_default(),
            );
            if write.mark.is_none() && marked != attempt.plan.arguments {
                return None;
            }
            attempt.plan.arguments = with_result(&marked, &write.made);
            attempt.plan.needs.retain(|need| *need != write.tool);
            (attempt.case, attempt.steps) = self.case_of(&attempt.plan);
            attempt.purpose = Purpose::CleanUp(index);
            // A route that makes another record on its way would never end.
            (!attempt.steps.contains(&write.tool)).then_some(attempt)
        })
    }

    pub(super) fn note_clean_up(&mut self, write: usize, record: &TrialRecord) {
        let state = if record.passes() && record.has_written() {
            Undoing::Done
        } else {
            Undoing::Failed
        };
        self.set_undoing(self.writes[write].trial, self.writes[write].tool, state);
    }

    /// The calls that wrote to a server, and were not undone.
    pub(in crate::check) fn left_behind(&self) -> Vec<LeftBehind> {
        let lasting = self
            .writes
            .iter()
            .filter(|write| write.state != Undoing::Done);
        let left = lasting.map(|write| LeftBehind::of(&write.made.call));
        left.collect()
    }
}
