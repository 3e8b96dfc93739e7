//! Calls a tool, or hears another client call one, and gathers the evidence.

use std::time::{Duration, Instant};

use gauge_taxonomy::{Change, Effect, Execution, Manifest, Status, ToolCall};
use serde_json::{Value, json};

use super::Page;
use super::observe::Grace;
use super::state::State;
use super::tab::{describe_exception, script_call};
use crate::error::{Error, ErrorKind, Result};

/// How long a form that waits for the user has to refuse its arguments, or to submit itself.
const FORM_GRACE: Duration = Duration::from_millis(300);
const AWAITS_SUBMIT: &str = "the form is filled in, and waits for the user to submit it";

/// A call that some client made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Heard {
    /// The call.
    pub call: ToolCall,
    /// The page's tools at that moment.
    pub offered: Manifest,
    pending: Pending,
}

#[derive(Debug, Clone)]
struct Pending {
    id: String,
    session: String,
    started: Instant,
    waits_for_user: bool,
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
        self.tab.state().invocations = Some(Vec::new());
        self.mark().await
    }

    /// The next call that a client makes within `timeout`.
    ///
    /// # Errors
    /// When the page or the browser is gone.
    pub async fn next_call(&self, timeout: Duration) -> Result<Option<Heard>> {
        let take = |state: &mut State| {
            let heard = state
                .invocations
                .as_mut()
                .filter(|heard| !heard.is_empty())?
                .remove(0);
            let session = state
                .locate(&heard.tool)
                .map_or_else(|| state.session.clone(), |(session, ..)| session);
            let waits_for_user = heard
                .offered
                .tool(&heard.tool)
                .and_then(|tool| tool.form.as_ref())
                .is_some_and(|form| !form.auto_submit);
            let pending = Pending {
                id: heard.id,
                session,
                started: heard.at,
                waits_for_user,
            };
            Some(Heard {
                call: ToolCall::from_text(heard.tool, &heard.input),
                offered: heard.offered,
                pending,
            })
        };
        self.tab.until(Instant::now() + timeout, take).await
    }

    /// Waits for a call that was heard, and gathers its evidence.
    ///
    /// # Errors
    /// As [`Page::invoke`].
    pub async fn follow(&mut self, heard: &Heard, effect: Option<&Effect>) -> Result<Execution> {
        let answer = self.await_response(&heard.pending).await;
        let is_read_only = heard
            .offered
            .tool(&heard.call.tool)
            .is_some_and(|tool| tool.is_read_only());
        let execution = self
            .gather(answer, heard.pending.started, is_read_only, effect)
            .await?;
        // A later call that has already begun keeps its changes.
        let is_last = self
            .tab
            .state()
            .invocations
            .as_ref()
            .is_none_or(Vec::is_empty);
        if is_last && execution.status == Status::Completed {
            self.mark().await?;
        }
        Ok(execution)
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
        })
        .await
    }

    async fn await_response(&self, pending: &Pending) -> Result<Execution> {
        let find = |state: &mut State| match state.responses.remove(&pending.id) {
            Some((at, response)) => Some(timed(
                from_response(response),
                at.saturating_duration_since(pending.started),
            )),
            None if state.crashed.contains(&pending.session) => {
                Some(Execution::stopped(Status::Crashed, "it crashed the page"))
            }
            None => state
                .asked_user
                .as_ref()
                .filter(|_| self.tab.is_attended)
                .map(|_| Execution::new(Status::AwaitingUser)),
        };
        if pending.waits_for_user {
            let answer = self.tab.until(pending.started + FORM_GRACE, find).await?;
            // On a busy machine the form may not have been reached yet; it has once the page answers.
            self.is_busy().await?;
            return Ok(answer
                .or_else(|| find(&mut self.tab.state()))
                .unwrap_or_else(|| Execution::stopped(Status::AwaitingUser, AWAITS_SUBMIT)));
        }
        match self
            .tab
            .until(pending.started + self.tab.options.tool_timeout, find)
            .await?
        {
            Some(execution) => Ok(execution),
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
        let answer =
            match tokio::time::timeout(timeout, self.tab.evaluate(frame, &expression, 2 * timeout))
                .await
            {
                Err(_) if waits_for_user => {
                    return Ok(Execution::stopped(Status::AwaitingUser, AWAITS_SUBMIT));
                }
                Err(_) => {
                    let session = self.tab.state().session.clone();
                    return Ok(self.give_up(&session, None).await);
                }
                // The call navigated, and its answer went with the document.
                Ok(Err(error)) if error.kind() == ErrorKind::Refused => {
                    return Ok(Execution::new(Status::Completed));
                }
                Ok(answer) => answer?.map_err(|thrown| Error::new(ErrorKind::Refused, thrown))?,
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

    async fn gather(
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
            let state = self.tab.state();
            (state.closed, state.asked_user.clone())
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
