//! Tells a call that fails by itself from one that fails because of the run's other trials.

use std::collections::HashSet;

use serde_json::json;

use super::message::Message;
use crate::Hint;
use crate::digest;
use crate::suite::Case;
use crate::trial::{CallRecord, Cause, Outcome, Role, TrialRecord, Unmeasured};

/// Which calls have passed in a run, and whether any has written to the server.
#[derive(Debug, Clone, Default)]
pub struct SharedState {
    passed: HashSet<String>,
    has_written: bool,
}

/// A failure that other trials may have caused.
#[derive(Debug, Clone)]
pub struct Suspect {
    call: String,
    is_rate_limited: bool,
    /// Whether its server answered with an error.
    pub(crate) was_refused: bool,
    message: Message,
}

/// The expected calls of a trial in order, but for those that it got past by trying again.
fn expected_calls(record: &TrialRecord) -> Vec<&CallRecord> {
    let mut calls: Vec<_> = record
        .made()
        .filter(|made| made.role == Role::Expected)
        .collect();
    let last = calls.pop();
    calls.retain(|made| !made.failed);
    calls.extend(last);
    calls
}

/// The same for the same last call, on the same page and after the same steps.
fn fingerprint(case: &Case, calls: &[&CallRecord], with_expectation: bool) -> String {
    let calls: Vec<_> = calls.iter().map(|made| &made.call).collect();
    let tool = calls.last().map_or("", |call| &call.tool);
    let expected = case
        .calls()
        .into_iter()
        .filter(|call| with_expectation && call.accepts(tool));
    let expected: Vec<_> = expected.map(|call| (&call.effect, &call.result)).collect();
    digest::of(&json!([case.url, case.seed, calls, expected]))
}

impl SharedState {
    /// Takes in a trial of this case.
    pub fn note(&mut self, case: &Case, record: &TrialRecord) {
        self.has_written |= record.has_written();
        let calls = expected_calls(record);
        let has_worked = record
            .verdict()
            .is_some_and(|verdict| matches!(verdict.outcome, Outcome::Ok | Outcome::AwaitingUser));
        let expects_results = case.calls().iter().any(|call| call.result.is_some());
        for length in 1..calls.len() + usize::from(has_worked) {
            self.passed
                .insert(fingerprint(case, &calls[..length], true));
            // A `result` may expect an error.
            if !expects_results {
                self.passed
                    .insert(fingerprint(case, &calls[..length], false));
            }
        }
    }

    /// Whether a trial so far has written to the server.
    pub fn has_written(&self) -> bool {
        self.has_written
    }

    /// Why a failure is not the page's, given the trials so far.
    pub fn excuse(&self, suspect: &Suspect) -> Option<Unmeasured> {
        let (kind, why, hint) = match (suspect.is_rate_limited, self.has_written) {
            _ if !self.passed.contains(&suspect.call) => return None,
            (true, _) => (
                Cause::Overloaded,
                "the server limited the run's requests",
                Hint::LowerConcurrency,
            ),
            (_, true) => (
                Cause::SharedState,
                "trials have written to the server",
                Hint::Reset,
            ),
            _ => return None,
        };
        let cause = Message::from(format!(
            "the same call passed in another trial, and {why}. Here "
        ));
        Some(Unmeasured::because(kind, cause.then(suspect.message.clone())).with_hint(hint))
    }
}

impl Suspect {
    /// `None` unless a call ran and failed, on a server that was not reset, with no 5xx to explain it.
    pub fn of(case: &Case, record: &TrialRecord) -> Option<Self> {
        let verdict = record
            .verdict()
            .filter(|verdict| verdict.is_failed_call())?;
        let activity = &record.execution()?.activity;
        let is_rate_limited = activity.met(429).is_some();
        if record.reset && !is_rate_limited
            || activity
                .own_failures()
                .any(|request| request.status >= Some(500))
        {
            return None;
        }
        let fails_whatever_is_expected = activity.failed_requests().next().is_some()
            || verdict.outcome == Outcome::ExecError
                && case.calls().iter().all(|call| call.result.is_none());
        Some(Self {
            call: fingerprint(case, &expected_calls(record), !fails_whatever_is_expected),
            is_rate_limited,
            was_refused: activity
                .own_failures()
                .any(|request| request.status.is_some()),
            message: verdict.message(),
        })
    }
}
