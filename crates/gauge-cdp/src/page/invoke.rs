//! Calls a tool, and gathers the evidence.

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use gauge_taxonomy::suite::{Effect, ToolCall};
use gauge_taxonomy::trial::{Execution, Status};
use serde_json::{Value, json};

use super::Page;

use super::repeat::Action;
use super::state::State;
use super::tab::script_call;
use crate::error::{Error, ErrorKind, Result};
use crate::hold::Stage;
use gauge_taxonomy::page::Tool;

/// How long a form that waits for the user has to refuse its arguments, or to submit itself.
const FORM_GRACE: Duration = Duration::from_millis(300);
const MOST_DISPATCHES: usize = 3;
const AWAITS_SUBMIT: &str = "the form is filled in, and waits for the user to submit it";

#[derive(Debug, Clone)]
pub(super) struct Pending {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) session: String,
    pub(super) started: Instant,
    pub(super) waits_for_user: bool,
    /// Whether another client made the call, and may cancel it.
    pub(super) is_observed: bool,
}

/// What a call is to bring about.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub(super) is_read_only: bool,
    pub(super) effect: Option<&'a Effect>,
    /// Whether the effect's checks held before the call.
    pub(super) held_before: bool,
}

impl Page {
    /// Calls a tool once, and watches the page for what comes of it.
    ///
    /// # Errors
    /// When the call could not be made or observed. A tool that fails is an [`Execution`].
    pub async fn invoke(&mut self, call: &ToolCall, effect: Option<&Effect>) -> Result<Execution> {
        let effect = effect.map(|effect| effect.of_call(call));
        let effect = effect.as_ref();
        let is_read_only = self
            .tool(&call.tool)
            .is_some_and(|tool| tool.is_read_only());
        self.enter(if is_read_only {
            Stage::Query
        } else {
            Stage::Call
        })
        .await?;
        let held_before = match effect {
            Some(Effect::Checks(checks)) if !is_read_only => {
                self.first_missed(checks).await?.is_none()
            }
            _ => false,
        };
        let demand = Demand {
            is_read_only,
            effect,
            held_before,
        };
        let execution = self.make(call, demand).await;
        self.enter(Stage::Call).await?;
        let mut execution = execution?;
        self.check_undisturbed(&execution)?;
        self.add_repeats(call, &mut execution).await?;
        Ok(execution)
    }

    pub(super) async fn make(&mut self, call: &ToolCall, demand: Demand<'_>) -> Result<Execution> {
        self.history.push(Action::Call(call.clone()));
        self.watch.note_arguments(&call.arguments);
        self.watch_exceptions(&call.tool);
        self.begin_coverage(&call.tool);
        self.mark().await?;
        let started = Instant::now();
        let answer = tokio::select! {
            biased;
            answer = self.dispatch_between_pauses(call) => answer,
            blocked = self.blocked(started) => Ok(blocked),
        };
        self.gather(call, answer, started, demand).await
    }

    /// The definition of a tool now, or else as the page settled.
    pub(super) fn tool(&self, name: &str) -> Option<Tool> {
        let listed = self.tab.state().locate(name).map(|found| found.tool);
        listed.or_else(|| {
            self.settled
                .as_ref()?
                .capture()
                .manifest
                .tool(name)
                .cloned()
        })
    }

    async fn dispatch_between_pauses(&self, call: &ToolCall) -> Result<Execution> {
        for _ in 0..MOST_DISPATCHES {
            let execution = self.dispatch(call).await?;
            if !self.met_a_pause(&execution) {
                return Ok(execution);
            }
        }
        self.stop_watching_exceptions();
        self.dispatch(call).await
    }

    /// Only a browser that lacks the command, and so ran nothing, is asked through the page.
    pub(crate) async fn dispatch(&self, call: &ToolCall) -> Result<Execution> {
        if self.has_domain {
            match self.invoke_through_protocol(call).await {
                Err(error) if error.kind() == ErrorKind::Unsupported => {}
                answer => return answer,
            }
        }
        self.invoke_through_page(call).await
    }

    pub(crate) async fn invoke_through_protocol(&self, call: &ToolCall) -> Result<Execution> {
        let found = self.tab.state().locate(&call.tool);
        let found = found.ok_or_else(|| withdrawn(call))?;
        let (session, started) = (found.session.clone(), Instant::now());
        let sent = async {
            let mut answer = Err(withdrawn(call));
            for mut params in found.selectors() {
                params["input"] = json!(call.arguments);
                answer = self
                    .tab
                    .wire
                    .call(&session, "WebMCP.invokeTool", params)
                    .await;
                // A command that is refused has run nothing.
                if !matches!(&answer, Err(error) if error.kind() == ErrorKind::Refused) {
                    break;
                }
            }
            answer
        };
        let id = match tokio::time::timeout(self.tab.options.tool_timeout, sent).await {
            Ok(Ok(answer)) => answer["invocationId"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            Ok(Err(error))
                if error.kind() == ErrorKind::Refused
                    && error.to_string().contains("not found") =>
            {
                return Err(withdrawn(call));
            }
            Ok(Err(error)) => return Err(error),
            Err(_) => return Ok(self.give_up(&session, None).await),
        };
        self.await_response(&Pending {
            id,
            tool: call.tool.clone(),
            session,
            started,
            waits_for_user: found.tool.form.is_some_and(|form| !form.auto_submit),
            is_observed: false,
        })
        .await
    }

    pub(super) async fn await_response(&self, pending: &Pending) -> Result<Execution> {
        let find = |state: &mut State| match state.responses.remove(&pending.id) {
            Some(response) if pending.is_observed && response.is_canceled => {
                let why =
                    "the client canceled its call before the tool answered; give it more time";
                Some(Err(Error::new(ErrorKind::Canceled, why)))
            }
            Some(response) => {
                state.responded_at = Some(response.at);
                state.large_output = response.large_output;
                state.handler_exception = response.exception;
                Some(Ok(timed(
                    response.execution,
                    response.at.saturating_duration_since(pending.started),
                )))
            }
            None if state.killed => Some(Err(Error::killed())),
            None if state.crashed.contains(&pending.session) => Some(Ok(Execution::stopped(
                Status::Crashed,
                "it crashed the page",
            ))),
            None if state.asked_user.is_some() && self.tab.has_a_person() => {
                Some(Ok(Execution::new(Status::AwaitingUser)))
            }
            None => None,
        };
        if pending.waits_for_user {
            let answer = self
                .tab
                .until(pending.started + self.patience_with_user(FORM_GRACE), find)
                .await?;
            // On a busy machine the form may not have been reached yet; it has once the page answers.
            self.is_busy().await?;
            if let Some(answer) = answer.or_else(|| find(&mut self.tab.state())) {
                return answer;
            }
            if !self.plays_user()
                || pending.is_observed
                || self.tool(&pending.tool).is_some_and(|tool| tool.embedded)
            {
                return Ok(Execution::stopped(Status::AwaitingUser, AWAITS_SUBMIT));
            }
            if let Some(complaint) = self.submit_form(&pending.tool).await? {
                self.cancel(&pending.session, &pending.id);
                return Ok(Execution::stopped(
                    Status::Threw,
                    format!("the browser does not let the form be submitted ({complaint})"),
                ));
            }
        }
        if let Some(after) = self.watch.cancels_after {
            if let Some(answer) = self.tab.until(pending.started + after, find).await? {
                return answer;
            }
            self.cancel(&pending.session, &pending.id);
            self.tab.state().cancelled_at = Some(Instant::now());
        }
        match self
            .tab
            .until(pending.started + self.tab.options.tool_timeout, find)
            .await?
        {
            Some(answer) => answer,
            None => Ok(self.give_up(&pending.session, Some(&pending.id)).await),
        }
    }

    pub(crate) async fn invoke_through_page(&self, call: &ToolCall) -> Result<Execution> {
        let views = self
            .tab
            .ask_frames("view", &Value::Null, self.tab.options.tool_timeout)
            .await?;
        let named = |view: &Value, key: &str| {
            view[key]
                .as_array()?
                .iter()
                .find(|entry| entry["name"] == *call.tool)
                .cloned()
        };
        let (frame, view) = views
            .iter()
            .find(|(_, view)| named(view, "tools").is_some())
            .ok_or_else(|| withdrawn(call))?;
        let waits_for_user = named(view, "forms").is_some_and(|form| form["autoSubmit"] != true);
        let timeout = if waits_for_user {
            FORM_GRACE
        } else {
            self.tab.options.tool_timeout
        };
        let expression = script_call(
            "execute",
            &json!({ "name": call.tool, "input": call.arguments }),
        );
        let (session, context) = self.tab.place(frame).map_err(|_| withdrawn(call))?;
        let deadline = 2 * self.tab.options.tool_timeout;
        let mut called = pin!(
            self.tab
                .evaluate_at(&session, context, &expression, deadline)
        );
        let mut answer = tokio::time::timeout(timeout, &mut called).await.ok();
        if answer.is_none() && waits_for_user {
            // On a busy machine the form may not have been reached yet; it has once the page answers.
            self.is_busy().await?;
            answer = called.now_or_never();
        }
        let answer = match answer {
            None if waits_for_user => {
                return Ok(Execution::stopped(Status::AwaitingUser, AWAITS_SUBMIT));
            }
            None => return Ok(self.give_up(&session, None).await),
            Some(Err(error)) if error.to_string().contains("Cannot find context") => {
                return Err(withdrawn(call));
            }
            // The call navigated, and its answer went with the document.
            Some(Err(error)) if error.kind() == ErrorKind::Refused => {
                return Ok(Execution::new(Status::Completed));
            }
            Some(answer) => answer?.map_err(|thrown| Error::new(ErrorKind::Refused, thrown))?,
        };
        let answer = answer
            .as_str()
            .and_then(gauge_taxonomy::text::parse_foreign_json)
            .unwrap_or_default();
        match answer["error"].as_str() {
            Some(error) => Ok(Execution::stopped(Status::Threw, error)),
            None if answer["missing"] == true => Err(withdrawn(call)),
            None => {
                let output = &answer["output"];
                Ok(Execution::returned(
                    output
                        .as_str()
                        .and_then(gauge_taxonomy::text::parse_foreign_json)
                        .unwrap_or_else(|| output.clone()),
                ))
            }
        }
    }

    fn cancel(&self, session: &str, id: &str) {
        self.tab.wire.send(
            session,
            "WebMCP.cancelInvocation",
            json!({ "invocationId": id }),
        );
    }

    /// Frees the page from a call that is past its deadline.
    async fn give_up(&self, session: &str, id: Option<&str>) -> Execution {
        if !self.tab.is_attended {
            let answers =
                self.tab
                    .wire
                    .call(session, "Runtime.evaluate", json!({ "expression": "0" }));
            if tokio::time::timeout(Duration::from_millis(500), answers)
                .await
                .is_err()
            {
                self.tab
                    .wire
                    .send(session, "Runtime.terminateExecution", json!({}));
            }
            if let Some(id) = id {
                self.cancel(session, id);
            }
        }
        Execution::stopped(
            Status::TimedOut,
            format!("it did not return in {:.0?}", self.tab.options.tool_timeout),
        )
    }
}

fn withdrawn(call: &ToolCall) -> Error {
    Error::new(
        ErrorKind::Unsettled,
        format!(
            "the page withdrew `{}` before it could be called",
            call.tool
        ),
    )
}

pub(super) fn timed(mut execution: Execution, elapsed: Duration) -> Execution {
    execution.elapsed_ms = elapsed.as_micros() as f64 / 1000.0;
    execution
}
