//! Runs the calls of a trial.

use std::ops::ControlFlow;

use gauge_taxonomy::run::{Execute, JudgeKind};
use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{CallRecord, Cause, Execution, Referee, Role, Unmeasured, Verdict};
use serde_json::{Value, json};

use super::Trial;
use super::execute_policy::held_back;
use crate::target::Handle;

impl Trial<'_> {
    /// Takes up one call. Gives what to tell the judge, or the verdict that ends the trial.
    pub(super) async fn make(
        &mut self,
        page: &mut dyn Handle,
        call: ToolCall,
    ) -> Result<ControlFlow<Verdict, Value>, Unmeasured> {
        if self.referee.is_interrupted() {
            return Ok(ControlFlow::Continue(
                json!({ "error": "not run, as an earlier call failed" }),
            ));
        }
        let view = self.arm_view.view(page.capture());
        let next = match self.referee.take(&call, view.tools.scored()) {
            Ok(next) => next,
            Err(ending) => return (*ending).map(ControlFlow::Break),
        };
        let execution = match held_back(self.context.settings.execute, page, &call) {
            _ if next.skip.is_some() => None,
            refusal if next.role == Role::Detour => {
                // The case vouches for a tool that it lists, though not against the run's own policy.
                let is_vouched_for = self.context.settings.execute == Execute::ByOrigin
                    && self.referee.lists(&call.tool);
                let is_on_the_page = view.capture.manifest.tool(&call.tool).is_some();
                match is_on_the_page && (refusal.is_none() || is_vouched_for) {
                    true => page.invoke_as_detour(&call).await?,
                    false => None,
                }
            }
            Some(_) if next.is_last && self.context.kind != JudgeKind::Smoke => None,
            Some(failure) => return Err(failure),
            // An arm may expect a tool that only it offers.
            None if view.capture.manifest.tool(&call.tool).is_none() && next.is_last => None,
            None => Some(
                self.invoke(page, &call, next.effect, next.mock_output.clone())
                    .await?,
            ),
        };
        let ending = self
            .referee
            .observe(&call, view.tools.scored(), execution.as_ref());
        let has_run = execution.is_some();
        let mut made = CallRecord::new(call, next.role, execution);
        made.failed = self.referee.is_interrupted();
        let told = || {
            made.execution
                .as_ref()
                .filter(|_| ending.is_none())
                .map(Execution::normalised)
        };
        let output = next.skip.or_else(told).unwrap_or(next.mock_output);
        self.note(made);
        if let Some(ending) = ending {
            return ending.map(ControlFlow::Break);
        }
        if has_run {
            self.await_next_tool(page).await?;
        }
        Ok(ControlFlow::Continue(output))
    }

    /// Goes to the page of the next call, if the case names one, and waits for its tool.
    pub(super) async fn await_next_tool(
        &mut self,
        page: &mut dyn Handle,
    ) -> Result<(), Unmeasured> {
        let next = self.referee.call_elsewhere();
        let is_due =
            next.filter(|next| self.followed.is_none_or(|last| !std::ptr::eq(last, *next)));
        if let Some(next) = is_due {
            page.go_to_place_of(next).await?;
        }
        self.followed = next;
        page.settle_again(&self.referee.awaited()).await
    }

    pub(super) async fn invoke(
        &mut self,
        page: &mut dyn Handle,
        call: &ToolCall,
        effect: Option<&Effect>,
        mock: Value,
    ) -> Result<Execution, Unmeasured> {
        if page.browser().is_none() {
            return page.invoke(call, effect, mock).await;
        }
        let tool = page.capture().manifest.tool(&call.tool);
        self.last_tool = tool.cloned();
        let may_write = !tool.is_some_and(gauge_taxonomy::page::Tool::is_read_only);
        let is_local = tool
            .and_then(|tool| tool.origin.as_deref())
            .is_some_and(|origin| page.is_local(origin));
        let has_written =
            |result: &Result<Execution, _>| result.as_ref().is_ok_and(Execution::has_written);
        let (execution, overlap) = self
            .context
            .traffic
            .call(may_write, page.invoke(call, effect, mock), has_written)
            .await;
        let execution = execution?;
        let mut writes = execution
            .activity
            .requests
            .iter()
            .filter(|request| request.is_write() && !request.held_back && !request.idle);
        let wrote_to_remote_host = writes.any(|write| {
            write.kind != gauge_taxonomy::trial::RequestKind::Beacon && !page.is_local(&write.url)
        });
        self.exposure.is_unrepeatable |= may_write && (!is_local || wrote_to_remote_host);
        self.note_exposure(&call.tool, &execution, overlap);
        Ok(execution)
    }

    pub(crate) fn note(&mut self, made: CallRecord) {
        if let Some(step) = self.finished.record.steps.last_mut() {
            step.made.push(made);
        }
    }

    /// Gives a verdict when the page is at fault before any seed could help.
    pub(super) async fn seed(
        &mut self,
        page: &mut dyn Handle,
    ) -> Result<Option<Verdict>, Unmeasured> {
        let Some(seed) = self.case.seed.as_ref().filter(|_| page.browser().is_some()) else {
            return Ok(None);
        };
        let capture = page.capture().clone();
        let Some(tool) = capture.manifest.tool(&seed.tool) else {
            let (load, has_tools) = (page.load(), !capture.manifest.tools.is_empty());
            let ending = self.referee.check_page(&capture, &load, &capture.manifest);
            let cause = format!(
                "the seed call of `{}` failed: the page does not offer that tool",
                seed.tool
            );
            let failure = load
                .obstacle(has_tools)
                .unwrap_or(Unmeasured::new(Cause::SeedFailed, cause));
            return ending
                .filter(|_| !has_tools)
                .unwrap_or(Err(failure))
                .map(Some);
        };
        if let Some(failure) = held_back(self.context.settings.execute, page, seed) {
            return Err(failure);
        }
        let execution = self.invoke(page, seed, None, json!({})).await?;
        let prepared = Referee::check_seed(seed, tool, &execution);
        self.finished.record.seed = Some(CallRecord::new(
            seed.clone(),
            Role::Expected,
            Some(execution),
        ));
        prepared?;
        self.await_next_tool(page).await.map(|()| None)
    }
}
