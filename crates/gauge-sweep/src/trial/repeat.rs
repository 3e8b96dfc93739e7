//! Makes a trial once more, alone, when the run's own load may have failed it.

use gauge_taxonomy::run::JudgeKind;
use gauge_taxonomy::trial::{Cause, Ending, Execution, Outcome, Status, Unmeasured};

use gauge_taxonomy::Hint;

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

fn is_failure(ending: &Ending) -> bool {
    match ending {
        Ok(verdict) => matches!(verdict.outcome, Outcome::ExecError | Outcome::SilentFail),
        Err(failure) => matches!(failure.kind, Cause::SeedFailed | Cause::Unsettled),
    }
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
        exposure.crowded =
            Some(overlap).filter(|overlap| is_in_doubt && (overlap.calls > 0 || overlap.stalled));
    }

    /// Whether the server may still be at work on what this trial asked of it, and the trial is to be repeated.
    pub(super) fn must_drain(&self, ending: &Ending) -> bool {
        is_failure(ending) && self.exposure.crowded.is_some() && !self.is_alone
    }

    /// Whether its last call failed on a 4xx.
    fn was_refused(&self) -> bool {
        let record = &self.finished.record;
        let requests = record
            .execution()
            .into_iter()
            .flat_map(|execution| &execution.activity.requests);
        let mut statuses = requests
            .filter(|request| request.is_to_own_server() && !request.idle)
            .filter_map(|request| request.status);
        is_failure(&record.ending)
            && statuses.any(|status| (400..500).contains(&status) && status != 429)
    }

    /// What else could have made the trial fail.
    async fn interference(&self) -> Option<&'static str> {
        if !is_failure(&self.finished.record.ending) || self.last_tool.is_none() {
            return None;
        }
        match self.exposure.crowded {
            Some(overlap) if overlap.stalled => Some("while webmcp-gauge itself was paused"),
            Some(_) => Some("beside other trials' calls"),
            None => (self.context.traffic.writes_so_far().await
                > self.exposure.writes_accounted_for)
                .then_some("beside another trial's write"),
        }
    }

    /// The trial as it stands, or else its repeat, with the same calls.
    pub(super) async fn or_repeat(mut self) -> Self {
        let Some(circumstance) = self.interference().await else {
            return self;
        };
        let first = &mut self.finished.record;
        let reason = match &first.ending {
            Ok(verdict) => &verdict.reason,
            Err(failure) => &failure.cause,
        };
        if self.exposure.is_unrepeatable || self.context.kind == JudgeKind::Agent {
            let cause = format!(
                "the call failed {circumstance}, and is not safe to make again. Here {reason}"
            );
            first.ending =
                Err(Unmeasured::new(Cause::Overloaded, cause).with_hint(Hint::OneAtATime));
            return self;
        }
        tracing::debug!(
            "{} failed {circumstance}, and is made again alone",
            first.key
        );
        let mut again = Trial::new(self.context, self.arm_view, self.case, first.key.clone());
        (again.is_alone, again.script) = (true, self.replies.into());
        let record = &mut again.finished.record;
        record.repeated_after = Some(format!("{circumstance}, {reason}"));
        record.started_at = std::mem::take(&mut first.started_at);
        (record.requests, record.retries, record.usage) =
            (first.requests, first.retries, first.usage.take());
        let may_have_used_it_up =
            first.has_written() && !first.reset && self.exposure.crowded.is_some();
        drop(self.finished);
        let traffic = self.context.traffic;
        let alone = traffic.pages.write().await;
        again.attempt().await;
        drop(alone);
        match (again.exposure.crowded, &again.last_tool) {
            (Some(_), _) if is_failure(&again.finished.record.ending) => {
                let cause = "the call timed out while webmcp-gauge itself was paused, and had failed before; free the machine";
                again.finished.record.ending = Err(Unmeasured::new(Cause::Overloaded, cause));
            }
            _ if may_have_used_it_up && !again.exposure.has_timed_out && again.was_refused() => {
                let cause = "the call timed out after it had written to the server, and was refused when it was made again";
                again.finished.record.ending =
                    Err(Unmeasured::new(Cause::SharedState, cause).with_hint(Hint::Reset));
            }
            _ if again.finished.record.passes() => {
                traffic.narrow(self.exposure.crowded.unwrap_or_default())
            }
            (_, Some(tool)) if again.exposure.has_timed_out => traffic.note_hang(&tool.name),
            _ => {}
        }
        again
    }
}
