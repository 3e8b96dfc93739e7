//! Follows whether a run's judge has shown that it can call a tool.

use super::TrialKey;
use crate::trial::{Cause, TrialRecord};

/// A judge that turns out unable to call has chosen nothing by not calling.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct JudgeProof {
    is_proven: bool,
    unproven: Vec<TrialKey>,
}

impl JudgeProof {
    /// Takes in an attempt, and gives the trials that it shows to have measured nothing.
    pub fn note(&mut self, record: &TrialRecord) -> Vec<TrialKey> {
        let mut replies = record.steps.iter().map(|step| &step.reply);
        let has_answered = record.requests > 0 && (record.ending.is_ok() || record.is_slip());
        // A reused call says nothing of the server that answers today.
        if self.is_proven || replies.any(|reply| !reply.calls.is_empty() && !reply.is_reused()) {
            self.prove();
        } else if matches!(&record.ending, Err(failure) if failure.kind == Cause::JudgeCannotCall) {
            return std::mem::take(&mut self.unproven);
        } else if has_answered {
            self.unproven.push(record.key.clone());
        }
        Vec::new()
    }

    /// The judge has made a call.
    pub fn prove(&mut self) {
        (self.is_proven, self.unproven) = (true, Vec::new());
    }

    /// The trials in which it answered, while none of its answers has held a call.
    pub fn unproven(&self) -> &[TrialKey] {
        &self.unproven
    }
}
