//! Calls a tool, and gathers the evidence.

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use gauge_taxonomy::{Change, Effect, Execution, Status, ToolCall};
use serde_json::{Value, json};

use super::Page;
use super::observe::Grace;
use super::state::State;
use super::tab::{describe_exception, script_call};
use crate::error::{Error, ErrorKind, Result};

/// How long a form that waits for the user has to refuse its arguments, or to submit itself.
const FORM_GRACE: Duration = Duration::from_millis(300);
const AWAITS_SUBMIT: &str = "the form is filled in, and waits for the user to submit it";

#[derive(Debug, Clone)]
pub(super) struct Pending {
    pub(super) id: String,
    pub(super) session: String,
    pub(super) started: Instant,
    pub(super) waits_for_user: bool,
    /// Whether another client made the call, and may cancel it.
    pub(super) is_heard: bool,
}

impl Page {
    /// Calls a tool once, and watches the page for what comes of it.
    ///
    /// # Errors
    /// When the call could not be made or observed. A tool that fails is an [`Execution`].
    pub async fn invoke(&mut self, call: &ToolCall, effect: Option<&Effect>) -> Result<Execution> {
        self.mark().await?;
        let started = Instant::now();
        let answer = self.dispatch(call).await;
        let is_read_only = self
            .tab
            .state()
            .locate(&call.tool)
            .is_some_and(|(.., tool)| tool.is_read_only());
        self.gather(answer, started, is_read_only, effect).await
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
        let (session, frame, tool) = self
            .tab
            .state()
            .locate(&call.tool)
            .ok_or_else(|| withdrawn(call))?;
        let started = Instant::now();
        let sent = self.tab.wire.call(
            &session,
            "WebMCP.invokeTool",
            json!({ "frameId": frame, "toolName": call.tool, "input": call.arguments }),
        );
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
            session,
            started,
            waits_for_user: tool.form.is_some_and(|form| !form.auto_submit),
            is_heard: false,
        })
        .await
    }

    pub(super) async fn await_response(&self, pending: &Pending) -> Result<Execution> {
        let find = |state: &mut State| match state.responses.remove(&pending.id) {
            Some((_, response)) if pending.is_heard && response["status"] == "Canceled" => {
                let why =
                    "the client canceled its call before the tool answered; give it more time";
                Some(Err(Error::new(ErrorKind::Canceled, why)))
            }
            Some((at, response)) => Some(Ok(timed(
                from_response(response),
                at.saturating_duration_since(pending.started),
            ))),
            None if state.killed => Some(Err(Error::killed())),
            None if state.crashed.contains(&pending.session) => Some(Ok(Execution::stopped(
                Status::Crashed,
                "it crashed the page",
            ))),
            None => state
                .asked_user
                .as_ref()
                .filter(|_| self.tab.is_attended)
                .map(|_| Ok(Execution::new(Status::AwaitingUser))),
        };
        if pending.waits_for_user {
            let answer = self.tab.until(pending.started + FORM_GRACE, find).await?;
            // On a busy machine the form may not have been reached yet; it has once the page answers.
            self.is_busy().await?;
            return answer
                .or_else(|| find(&mut self.tab.state()))
                .unwrap_or_else(|| Ok(Execution::stopped(Status::AwaitingUser, AWAITS_SUBMIT)));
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
            .and_then(gauge_taxonomy::parse_foreign_json)
            .unwrap_or_default();
        match answer["error"].as_str() {
            Some(error) => Ok(Execution::stopped(Status::Threw, error)),
            None if answer["missing"] == true => Err(withdrawn(call)),
            None => {
                let output = &answer["output"];
                Ok(Execution::returned(
                    output
                        .as_str()
                        .and_then(gauge_taxonomy::parse_foreign_json)
                        .unwrap_or_else(|| output.clone()),
                ))
            }
        }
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
            id.into_iter().for_each(|id| {
                self.tab.wire.send(
                    session,
                    "WebMCP.cancelInvocation",
                    json!({ "invocationId": id }),
                )
            });
        }
        Execution::stopped(
            Status::TimedOut,
            format!("it did not return in {:.0?}", self.tab.options.tool_timeout),
        )
    }

    pub(super) async fn gather(
        &mut self,
        answer: Result<Execution>,
        started: Instant,
        is_read_only: bool,
        effect: Option<&Effect>,
    ) -> Result<Execution> {
        let elapsed = started.elapsed();
        let gathered = async {
            let mut execution = answer?;
            if execution.elapsed_ms == 0.0 {
                execution = timed(execution, elapsed);
            }
            if matches!(execution.status, Status::Completed | Status::Threw)
                || execution.error.as_deref() == Some(AWAITS_SUBMIT)
            {
                self.watch_page(&mut execution, is_read_only, effect)
                    .await?;
            }
            Ok(execution)
        };
        let gathered: Result<Execution> = gathered.await;
        let (is_closed, asked_user) = {
            let mut state = self.tab.state();
            (state.closed, state.asked_user.take())
        };
        let mut execution = match gathered {
            Err(error) if error.kind() != ErrorKind::Page => return Err(error),
            Err(_) if self.has_crashed() => {
                Execution::stopped(Status::Crashed, "it crashed the page")
            }
            Err(error) if is_closed => return Err(error),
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
        if let Some(dialog) = asked_user.filter(|_| execution.status != Status::Crashed) {
            (execution.status, execution.error) = (
                Status::AwaitingUser,
                Some(format!("it opened {dialog}, which waits for the user")),
            );
        }
        Ok(execution)
    }

    async fn watch_page(
        &mut self,
        execution: &mut Execution,
        is_read_only: bool,
        effect: Option<&Effect>,
    ) -> Result<()> {
        let has_worked = execution.status == Status::Completed
            && execution.failure().is_none()
            && self.tab.state().asked_user.is_none();
        let grace = match effect {
            Some(Effect::Checks(checks)) if has_worked => {
                execution.effect_missed = self.missed_effect(checks).await?;
                Grace::NONE
            }
            _ if !has_worked => Grace::NONE,
            Some(_) => Grace::DECISIVE,
            None if execution.is_empty() => Grace::DECISIVE,
            None if is_read_only => Grace::NONE,
            None => Grace::BRIEF,
        };
        let earlier = std::mem::replace(&mut execution.changes, self.watch_changes(grace).await?);
        if execution.changes.is_empty() {
            execution.changes = earlier;
        }
        Ok(())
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

fn timed(mut execution: Execution, elapsed: Duration) -> Execution {
    execution.elapsed_ms = elapsed.as_micros() as f64 / 1000.0;
    execution
}

fn from_response(mut response: Value) -> Execution {
    let said = response["errorText"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    if response["status"] == "Completed" || response["status"] == "Success" {
        Execution::returned(response["output"].take())
    } else if said.contains("cross-origin navigation") {
        let mut execution = Execution::new(Status::Completed);
        execution
            .changes
            .push(Change::new("url", "went to another origin"));
        execution
    } else if response["exception"].is_object() {
        Execution::stopped(
            Status::Threw,
            format!("it threw {}", describe_exception(&response["exception"])),
        )
    } else {
        Execution::stopped(
            Status::Threw,
            if said.is_empty() {
                format!("the browser reports {}", response["status"])
            } else {
                said
            },
        )
    }
}
