//! Hears the calls that another client makes.

use std::time::{Duration, Instant};

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{Execution, Status};

use super::Page;

use super::invoke::{Demand, Pending};
use super::state::State;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::Stage;

/// A call that some client made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ObservedCall {
    /// The call.
    pub call: ToolCall,
    /// The page's tools at that moment.
    pub offered: Manifest,
    pending: Pending,
}

impl Page {
    /// Starts keeping the calls that any client makes, for [`Page::next_call`].
    ///
    /// # Errors
    /// When the browser does not report calls.
    pub async fn listen(&mut self) -> Result<()> {
        if !self.has_domain {
            return Err(Error::new(
                ErrorKind::NoWebmcp,
                "this browser does not report tool calls; it needs the WebMCP DevTools domain",
            ));
        }
        self.resume_drawing();
        if !self.tab.is_attended {
            self.enter(Stage::Call).await?;
        }
        self.complete_schemas().await?;
        self.tab.state().invocations = Some(Vec::new());

        self.mark().await
    }

    /// The next call that a client makes within `timeout`.
    ///
    /// # Errors
    /// When the page or the browser is gone.
    pub async fn next_call(&self, timeout: Duration) -> Result<Option<ObservedCall>> {
        let take = |state: &mut State| {
            let observed = state
                .invocations
                .as_mut()
                .filter(|observed| !observed.is_empty())?
                .remove(0);
            let session = state
                .locate(&observed.tool)
                .map_or_else(|| state.session.clone(), |found| found.session);
            let waits_for_user = observed
                .offered
                .tool(&observed.tool)
                .and_then(|tool| tool.form.as_ref())
                .is_some_and(|form| !form.auto_submit);
            let pending = Pending {
                id: observed.id,
                tool: observed.tool.clone(),
                session,
                started: observed.at,
                waits_for_user,
                is_observed: true,
            };
            Some(ObservedCall {
                call: ToolCall::from_text(observed.tool, &observed.input),
                offered: observed.offered,
                pending,
            })
        };
        self.tab.until(Instant::now() + timeout, take).await
    }

    /// Waits for a call that was heard, and gathers its evidence.
    ///
    /// # Errors
    /// As [`Page::invoke`], and when the client cancels the call.
    pub async fn follow(
        &mut self,
        observed: &ObservedCall,
        effect: Option<&Effect>,
    ) -> Result<Execution> {
        self.history
            .push(super::repeat::Action::Call(observed.call.clone()));
        self.watch.note_arguments(&observed.call.arguments);
        let answer = tokio::select! {
            biased;
            answer = self.await_response(&observed.pending) => answer,
            blocked = self.blocked(observed.pending.started) => Ok(blocked),
        };
        let is_read_only = observed
            .offered
            .tool(&observed.call.tool)
            .is_some_and(|tool| tool.is_read_only());
        let effect = effect.map(|effect| effect.of_call(&observed.call));
        let demand = Demand {
            is_read_only,
            effect: effect.as_ref(),
            held_before: false,
        };
        let mut execution = self
            .gather(&observed.call, answer, observed.pending.started, demand)
            .await?;
        self.add_repeats(&observed.call, &mut execution).await?;
        // A later call that has already begun keeps its changes.
        let is_last = self
            .tab
            .state()
            .invocations
            .as_ref()
            .is_none_or(Vec::is_empty);
        if is_last && execution.status == Status::Completed {
            self.complete_schemas().await?;
            self.mark().await?;
        }
        Ok(execution)
    }
}
