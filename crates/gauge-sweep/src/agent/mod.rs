//! Scores a real agent by the calls that the browser reports.

mod command_line;

use std::pin::Pin;
use std::process::Stdio;
use std::time::Duration;

use gauge_cdp::{Heard, Page};
use gauge_taxonomy::{Cause, Ending, Made, Reply, Role, Step, Unmeasured, abbreviate};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use url::{Position, Url};

use crate::target::Handle;
use crate::trial::Trial;

/// For a call that was on its way as the agent ended.
const LAST_CALL: Duration = Duration::from_millis(150);
/// For an agent to end by itself once its trial is decided.
const FAREWELL: Duration = Duration::from_secs(2);
const KEPT_BYTES: usize = 4000;

/// What an agent is to do, and where.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Errand {
    /// What the user says.
    pub utterance: String,
    /// The browser's DevTools WebSocket.
    pub cdp_url: String,
    /// The address of the page, which is open.
    pub page_url: String,
}

/// Something that acts on a page by itself: a program, or a person with an assistant.
pub trait Agent: Send + Sync {
    /// Its name in reports.
    fn name(&self) -> String;

    /// How long it may go on once its trial is decided.
    fn farewell(&self) -> Duration {
        FAREWELL
    }

    /// Resolves when it has finished, with what it said or why it failed. Dropping the future ends it.
    fn act(
        &self,
        errand: Errand,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>>;
}

/// A shell command that is started once for each trial. The errand is in its environment.
#[derive(Debug, Clone)]
pub struct CommandAgent {
    command: String,
    timeout: Duration,
}

impl CommandAgent {
    /// An agent that has `timeout` for each errand.
    pub fn new(command: impl Into<String>, timeout: Duration) -> Self {
        Self {
            command: command.into(),
            timeout,
        }
    }

    /// The keys in its command line and its environment, which it may echo.
    pub fn secrets(&self) -> Vec<String> {
        command_line::secrets(&self.command)
    }

    async fn run(&self, errand: Errand) -> Result<String, String> {
        let (shell, flag) = if cfg!(windows) {
            ("cmd", "/C")
        } else {
            ("sh", "-c")
        };
        let mut command = Command::new(shell);
        command
            .args([flag, &self.command])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
            .env("WEBMCP_GAUGE_UTTERANCE", errand.utterance)
            .env("WEBMCP_GAUGE_CDP_URL", errand.cdp_url)
            .env("WEBMCP_GAUGE_PAGE_URL", errand.page_url);
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command
            .spawn()
            .map_err(|error| format!("it did not start: {error}"))?;
        let group = Group(child.id());
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let ended = async {
            let status = tokio::time::timeout(self.timeout, child.wait()).await;
            // Its children would hold the pipes open.
            drop(group);
            status
        };
        let limit = self.timeout + FAREWELL;
        let (status, said, complained) =
            tokio::join!(ended, tail(stdout, limit), tail(stderr, limit));
        match status {
            Ok(Ok(status)) if status.success() => Ok(said),
            Ok(Ok(status)) => Err(format!(
                "it ended with {status}: {}",
                abbreviate(complained.lines().last().unwrap_or_default(), 300)
            )),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err(format!(
                "it was still running after {:.0?}; raise --judge-timeout if it is only slow",
                self.timeout
            )),
        }
    }
}

async fn tail(pipe: Option<impl AsyncRead + Unpin>, limit: Duration) -> String {
    let Some(mut pipe) = pipe else {
        return String::new();
    };
    let mut kept = Vec::new();
    let read = async {
        while pipe
            .read_buf(&mut kept)
            .await
            .is_ok_and(|length| length > 0)
        {
            kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        }
    };
    // A process that left the group may keep the pipe open for good.
    let _ = tokio::time::timeout(limit, read).await;
    String::from_utf8_lossy(&kept).trim().to_owned()
}

/// Ends an agent's process group.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self
            .0
            .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

impl Agent for CommandAgent {
    fn name(&self) -> String {
        command_line::name(&self.command)
    }

    fn act(
        &self,
        errand: Errand,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>> {
        Box::pin(self.run(errand))
    }
}

pub(crate) async fn score(
    trial: &mut Trial<'_>,
    handle: &mut dyn Handle,
    agent: &dyn Agent,
) -> Ending {
    let page = handle
        .page()
        .ok_or_else(|| Unmeasured::new(Cause::BadCase, "an agent needs a page, not a manifest"))?;
    if trial.case.messages.len() > 1 {
        return Err(Unmeasured::new(
            Cause::BadCase,
            "the case has a history, and an agent is given one utterance; leave it out with --skip-case",
        ));
    }
    // The second page that this opens must be gone before the agent looks for its own.
    page.learn_noise().await?;
    page.listen().await?;
    let errand = Errand {
        utterance: trial.case.utterance().to_owned(),
        cdp_url: page.browser().websocket_url().to_owned(),
        page_url: page.url(),
    };
    let home = origin(&errand.page_url);
    let (ended, mut has_ended) = tokio::sync::watch::channel(None);
    let acting = async { drop(ended.send(Some(agent.act(errand).await))) };
    let listening = async {
        loop {
            let is_over = has_ended.borrow().is_some();
            let heard = tokio::select! {
                heard = page.next_call(if is_over { LAST_CALL } else { Duration::from_secs(3600) }) => heard?,
                _ = has_ended.changed(), if !is_over => continue,
            };
            match heard {
                Some(heard) => {
                    if let Some(ending) = take(trial, page, &heard).await? {
                        return ending.map(Some);
                    }
                }
                None if is_over => return Ok(None),
                None => {}
            }
        }
    };
    let decided = {
        tokio::pin!(acting, listening);
        tokio::select! {
            () = &mut acting => listening.await,
            decided = &mut listening => {
                let _ = tokio::time::timeout(agent.farewell(), acting).await;
                decided
            }
        }
    };
    let other_tabs = page.clear_other_tabs().await;
    if let Some(verdict) = decided? {
        return Ok(verdict);
    }
    if other_tabs?.iter().any(|address| origin(address) == home) {
        return Err(Unmeasured::new(
            Cause::AgentFailed,
            "the site was open in another tab, where calls are not heard; have the agent use the tab that is open, and close any other",
        ));
    }
    let said = ended.borrow().clone().unwrap_or(Ok(String::new()));
    let mut reply = Reply::default();
    reply.text = said.map_err(|why| {
        Unmeasured::new(
            Cause::AgentFailed,
            format!("the agent failed before it had finished: {why}"),
        )
    })?;
    let mut verdict = trial.referee.silence();
    if trial.finished.record.steps.is_empty()
        && let Some(change) = page
            .changes()
            .await?
            .iter()
            .find(|change| change.kind != "scroll" && change.kind != "focus")
    {
        verdict.bypassed = true;
        verdict.reason = format!(
            "the agent bypassed the tools, and changed the page: {}",
            change.detail
        );
    }
    trial.finished.record.steps.push(Step::new(reply));
    Ok(verdict)
}

/// All files count as one.
fn origin(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    Some(format!(
        "{}://{}",
        url.scheme(),
        &url[Position::BeforeHost..Position::AfterPort]
    ))
}

/// Each call is a turn of its own.
async fn take(
    trial: &mut Trial<'_>,
    page: &mut Page,
    heard: &Heard,
) -> Result<Option<Ending>, Unmeasured> {
    let reply = Reply::calling(vec![heard.call.clone()]);
    let ending = trial.referee.screen(&reply, &heard.offered);
    trial.finished.record.steps.push(Step::new(reply));
    if ending.is_some() {
        return Ok(ending);
    }
    let (role, effect) = match trial.referee.take(&heard.call, &heard.offered) {
        Ok(next) => (next.role, next.effect),
        Err(verdict) => return Ok(Some(Ok(verdict))),
    };
    let execution = page
        .follow(heard, effect.filter(|_| role == Role::Expected))
        .await?;
    let ending = trial
        .referee
        .observe(&heard.call, &heard.offered, Some(&execution));
    trial.note(Made::new(heard.call.clone(), role, Some(execution)));
    Ok(ending)
}
