//! Watches the page after a call, for the evidence that decides its outcome.

use std::io::Read;
use std::time::Instant;

use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{ChangeKind, Execution, PageErrorKind, Status};
use serde_json::json;

use super::Page;
use super::exceptions::end_with_a_forms_rejection;
use super::invoke::{Demand, timed};
use super::observe::Grace;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::Stage;

impl Page {
    pub(super) async fn gather(
        &mut self,
        call: &ToolCall,
        answer: Result<Execution>,
        started: Instant,
        demand: Demand<'_>,
    ) -> Result<Execution> {
        let gathered = self.evidence_of(call, answer, started, demand).await;

        let large_output = self.tab.state().large_output.take();
        let mut execution = gathered?;
        if let Some((mut file, output)) = large_output.zip(execution.output.as_mut()) {
            let mut text = String::new();
            let lost = |error| {
                Error::new(
                    ErrorKind::Unsettled,
                    format!("cannot read a large result back from TMPDIR: {error}"),
                )
            };
            file.read_to_string(&mut text).map_err(lost)?;
            *output = text.into();
        }
        // The time that its user took is not the tool's.
        if let Some(waited) = self.tab.state().accepted_after.take() {
            execution.elapsed_ms = (execution.elapsed_ms - waited.as_secs_f64() * 1000.0).max(0.0);
        }
        let failure = self.tab.options.failure.as_ref();
        execution.is_a_known_failure =
            failure.is_some_and(|pattern| execution.has_result_like(pattern));
        execution.junk_in_data = self.junk_in_data(&execution).await;
        Ok(execution)
    }

    async fn evidence_of(
        &mut self,
        call: &ToolCall,
        answer: Result<Execution>,
        started: Instant,
        demand: Demand<'_>,
    ) -> Result<Execution> {
        let mut returned = Instant::now();
        let watched = async {
            let mut execution = answer?;
            if execution.elapsed_ms == 0.0 {
                execution = timed(execution, returned - started);
            } else if let Some(responded_at) = self.tab.state().responded_at {
                // The call's own time does not tell this, since it may have been dispatched more than once.
                returned = responded_at;
            }
            // A dialog that nobody has answered blocks the page.
            let is_blocked = execution.status == Status::AwaitingUser && execution.error.is_none();
            if !is_blocked && !matches!(execution.status, Status::TimedOut | Status::Crashed) {
                self.watch_page(&mut execution, returned, demand).await?;
                self.read_bodies().await?;
            }
            Ok(execution)
        };
        let watched: Result<Execution> = watched.await;
        let mut execution = match watched {
            Err(error) if error.kind() != ErrorKind::Page => return Err(error),
            Err(_) if self.has_crashed() => {
                Execution::stopped(Status::Crashed, "it crashed the page")
            }
            Err(error) if self.tab.state().closed => return Err(error),
            Err(error) => Execution::stopped(Status::TimedOut, format!("after the call, {error}")),
            Ok(execution) => execution,
        };
        if matches!(execution.status, Status::Crashed | Status::TimedOut) {
            // A dying or frozen browser looks the same from here, and is not the page's fault.
            self.tab
                .wire
                .ask_browser("Browser.getVersion", json!({}))
                .await?;
        }
        execution.activity = self.activity(returned).await?;
        execution.effect_held_before = demand.held_before;
        execution.navigated |= self.tab.state().left_at > self.watch.marked_at;
        self.forget_requests(&mut execution);
        forget_cancelled_registrations(&mut execution);
        execution.returned_early = self.end_coverage(&execution).await;
        self.add_exceptions(&mut execution).await;
        if execution.status == Status::Completed {
            execution.form_refusal = self.form_refusal(call, &execution).await?;
        }
        let asked_user = self.tab.state().asked_user.take();
        if let Some((_, dialog)) = asked_user
            && execution.status != Status::Crashed
        {
            execution.status = Status::AwaitingUser;
            execution.error = Some(format!("it opened {dialog}, which waits for the user"));
        }
        Ok(execution)
    }

    /// Drops the ignored requests. A write is noted as a change on its status, before it is known to be ignored or refused.
    fn forget_requests(&self, execution: &mut Execution) {
        let (requests, status) = (&mut execution.activity.requests, execution.status);
        let all = requests.len();
        // A held request that the call waited for explains why the call did not end.
        requests.retain(|request| {
            !self.ignores(request)
                || request.held_back && (request.awaited || status != Status::Completed)
        });
        let is_taken = requests.iter().any(|request| {
            request.is_write() && request.is_to_own_server() && request.has_succeeded()
        });
        if !is_taken
            && (requests.len() < all || requests.iter().any(|request| request.says_it_failed))
        {
            execution
                .changes
                .retain(|change| change.kind != ChangeKind::Request);
        }
    }

    async fn add_exceptions(&self, execution: &mut Execution) {
        let mut raised = self.exceptions_of(execution);
        end_with_a_forms_rejection(execution, &mut raised);
        self.stop_watching_exceptions();
        if self.tab.options.locates_errors
            && matches!(execution.status, Status::Completed | Status::Threw)
        {
            self.locate_exceptions(&mut raised).await;
        }
        execution.exceptions = raised.into_iter().map(|raised| raised.thrown).collect();
    }

    async fn watch_page(
        &mut self,
        execution: &mut Execution,
        returned: Instant,
        demand: Demand<'_>,
    ) -> Result<()> {
        let has_worked = execution.status == Status::Completed
            && execution.failure().is_none()
            && self.tab.state().asked_user.is_none();
        let grace = match demand.effect {
            Some(Effect::Checks(checks)) if has_worked => {
                execution.effect_missed = self.missed_effect(checks).await?;
                if demand.held_before {
                    Grace::DECISIVE
                } else {
                    Grace::NONE
                }
            }
            _ if !has_worked => Grace::NONE,
            Some(_) => Grace::DECISIVE,
            None if execution.is_empty() => Grace::DECISIVE,
            None if demand.is_read_only => Grace::NONE,
            None => Grace::BRIEF,
        };
        let mut changes = self.watch_changes(grace).await?;
        let is_a_detour = self.stage() == Stage::Detour;
        let has_waited = match is_a_detour {
            true => self.wait_out_detour(returned).await?,
            false => has_worked && self.wait_for_aftermath(returned).await?,
        };
        let is_patient = has_worked && self.watch.is_patient;
        if is_patient {
            self.wait_until_quiet().await?;
        }
        if has_waited || is_patient {
            // Of a detour, every kind of change matters.
            if changes.is_empty() || is_a_detour || is_patient {
                let mut later = self.watch_changes(grace.once()).await?;
                later.retain(|change| !changes.contains(change));
                changes.append(&mut later);
            }
            // An effect must still hold now that the page is quiet.
            if let Some(Effect::Checks(checks)) = demand.effect
                && execution.effect_missed.is_none()
            {
                execution.effect_missed = self.missed_effect(checks).await?;
            }
        }
        if !changes.is_empty() {
            execution.changes = changes;
        }
        Ok(())
    }
}

/// Chromium rejects `registerTool` when the page withdraws that tool at once, as one does that registers its tools on each render.
fn forget_cancelled_registrations(execution: &mut Execution) {
    if execution.has_changed(&ChangeKind::Tools) {
        execution.activity.errors.retain(|error| {
            error.kind != PageErrorKind::Rejection || !error.message.starts_with("AbortError")
        });
    }
}
