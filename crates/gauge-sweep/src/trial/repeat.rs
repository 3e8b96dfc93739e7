//! Makes a trial once more, alone, when the run's own load may have failed it.

use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::trial::review::{self, Interference, is_failed_call};
use gauge_taxonomy::trial::{Ending, Execution, Status};

use super::Trial;
use crate::traffic::Overlap;

/// What a trial's calls went through.
#[derive(Default)]
pub(super) struct Exposure {
    /// The run's count of writes as the page was opened, plus this trial's own since.
    pub(super) writes_accounted_for: u64,
    /// Whether a call ran that it would not be safe to make twice.
    pub(super) is_unrepeatable: bool,
    /// Set when the last call timed out, or was turned away, beside other work.
    pub(super) crowded: Option<Overlap>,
    has_timed_out: bool,
}

impl Trial<'_> {
    pub(super) fn note_exposure(&mut self, tool: &str, execution: &Execution, overlap: Overlap) {
        let exposure = &mut self.exposure;
        exposure.writes_accounted_for += u64::from(execution.has_written());
        exposure.has_timed_out = execution.status == Status::TimedOut;
        let requests = execution.activity.requests.iter();
        let was_kept_waiting = requests
            .filter(|request| request.is_to_own_server() && !request.idle)
            .any(|request| {
                request.is_unanswered() || request.is_aborted() || request.status == Some(429)
            });
        // Showing once that a tool hangs by itself spares a wait alone for each of its trials.
        let is_in_doubt =
            was_kept_waiting || exposure.has_timed_out && !self.context.traffic.hangs_alone(tool);
        let was_crowded = overlap.calls > 0 || overlap.stalled;
        exposure.crowded = (is_in_doubt && was_crowded).then_some(overlap);
    }

    /// Whether the server may still be at work on what this trial asked of it, and the trial is to be repeated.
    pub(super) fn must_drain(&self, ending: &Ending) -> bool {
        is_failed_call(ending) && self.exposure.crowded.is_some() && !self.is_alone
    }

    /// What else could have made the trial fail.
    async fn interference(&self) -> Option<Interference> {
        // Another trial's write may have undone what this one did for its goal.
        let record = &self.finished.record;
        let missed_its_goal = self.case.is_task()
            && record.verdict().is_some()
            && !record.passes()
            && record.has_written();
        if !(is_failed_call(&record.ending) || missed_its_goal) || self.last_tool.is_none() {
            return None;
        }
        match self.exposure.crowded {
            Some(overlap) if overlap.stalled => Some(Interference::Paused),
            Some(_) => Some(Interference::OtherCalls),
            None => (self.context.traffic.writes_so_far().await
                > self.exposure.writes_accounted_for)
                .then_some(Interference::OtherWrite),
        }
    }

    /// The trial as it stands, or else its repeat, with the same calls.
    pub(super) async fn or_repeat(mut self) -> Self {
        let Some(circumstance) = self.interference().await else {
            return self;
        };
        let first = &mut self.finished.record;

        if self.exposure.is_unrepeatable || self.context.kind == JudgeKind::Agent {
            first.ending = Err(review::not_repeatable(&first.ending, circumstance));
            return self;
        }
        tracing::debug!(
            "{} failed {circumstance}, and is made again alone",
            first.key
        );
        let mut again = Trial::new(self.context, self.arm_view, self.case, first.key.clone());
        again.is_alone = true;
        again.script = self.replies.into();
        let record = &mut again.finished.record;
        record.repeated_after = Some(review::first_failure(&first.ending, circumstance));
        record.started_at = std::mem::take(&mut first.started_at);
        record.requests = first.requests;
        record.retries = first.retries;
        record.usage = first.usage.take();
        let may_have_used_it_up =
            first.has_written() && !first.reset && self.exposure.crowded.is_some();
        drop(self.finished);
        let traffic = self.context.traffic;
        let alone = traffic.pages.write().await;
        again.attempt().await;
        drop(alone);
        let record = &mut again.finished.record;
        if again.exposure.crowded.is_some() && is_failed_call(&record.ending) {
            record.ending = Err(review::paused_again());
        } else if may_have_used_it_up
            && !again.exposure.has_timed_out
            && let Some(doubt) = review::refused_after_own_write(record)
        {
            record.ending = Err(doubt);
        } else if record.passes() {
            traffic.narrow(self.exposure.crowded.unwrap_or_default());
        } else if again.exposure.has_timed_out
            && let Some(tool) = &again.last_tool
        {
            traffic.note_hang(&tool.name);
        }
        again
    }
}
