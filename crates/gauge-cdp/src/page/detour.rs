//! Runs a call that may only look things up, with none of its writes let out.

use std::time::{Duration, Instant};

use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{Execution, Request, Status};

use super::Page;

use super::invoke::Demand;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::Stage;

/// For the timers that a detour leaves behind. Its requests have the tool's own deadline.
const PATIENCE: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(50);

impl Page {
    /// Calls a tool to see whether it only looks things up. No write of it reaches any server.
    ///
    /// # Errors
    /// As [`Page::invoke`].
    pub async fn invoke_as_detour(&mut self, call: &ToolCall) -> Result<Execution> {
        self.enter(Stage::Detour).await?;
        let demand = Demand {
            is_read_only: false,
            effect: Some(&Effect::Changed),
            held_before: false,
        };
        let execution = self.make(call, demand).await?;
        if execution.status == Status::Completed || execution.status == Status::Threw {
            self.watch.has_dropped_timers |= self.look("dropTimers").await?.is_busy;
        }
        Ok(execution)
    }

    /// Lets what a detour has begun come to its end, while writes are still held back. Says whether there was any.
    pub(super) async fn wait_out_detour(&self, returned: Instant) -> Result<bool> {
        let mut has_waited = false;
        loop {
            let was_fetching = self.is_fetching(&self.tab.state());
            let has_timers = self.look("later").await?.next_timer.is_some();
            let (is_fetching, has_written) = {
                let state = self.tab.state();
                (
                    was_fetching || self.is_fetching(&state),
                    !state
                        .held_requests(self.span(returned), self.known_noise())
                        .iter()
                        .all(Request::is_in_passing),
                )
            };
            let waited = returned.elapsed();
            let is_busy = has_timers && waited < PATIENCE
                || is_fetching && waited < self.tab.options.tool_timeout;
            if has_written || !is_busy {
                return Ok(has_waited);
            }
            has_waited = true;
            self.tab
                .until(Instant::now() + POLL, |_| None::<()>)
                .await?;
        }
    }

    /// A call may hang on a timer that we cancelled.
    pub(super) fn check_undisturbed(&self, execution: &Execution) -> Result<()> {
        if self.watch.has_dropped_timers && execution.status == Status::TimedOut {
            let message = "the call did not return, after a look-up's long timers were cancelled so that it could not write; \
                give that look-up `readOnlyHint`";
            return Err(Error::new(ErrorKind::Unsettled, message));
        }
        Ok(())
    }
}
