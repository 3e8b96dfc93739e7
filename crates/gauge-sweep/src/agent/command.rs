//! Runs a shell command as an agent.

use std::pin::Pin;
use std::process::Stdio;
use std::time::Duration;

use gauge_taxonomy::abbreviate;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::{Agent, Errand, FAREWELL, command_line};

const KEPT_BYTES: usize = 4000;

/// A shell command that is started once for each trial. The errand is in its environment.
#[derive(Clone)]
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
        let limit = self.timeout.saturating_add(FAREWELL);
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

impl std::fmt::Debug for CommandAgent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CommandAgent")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

async fn tail(pipe: Option<impl AsyncRead + Unpin>, limit: Duration) -> String {
    let Some(mut pipe) = pipe else {
        return String::new();
    };
    let (mut kept, mut is_cut) = (Vec::new(), false);
    let read = async {
        while pipe
            .read_buf(&mut kept)
            .await
            .is_ok_and(|length| length > 0)
        {
            is_cut |= kept.len() > KEPT_BYTES;
            kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        }
    };
    // A process that left the group may keep the pipe open for good.
    let _ = tokio::time::timeout(limit, read).await;
    // The end of a key would not be recognised, and so not masked.
    let is_in_word = |c: char| is_cut && (c.is_ascii_alphanumeric() || "-_./+=%~".contains(c));
    String::from_utf8_lossy(&kept)
        .trim_start_matches(is_in_word)
        .trim()
        .to_owned()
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    async fn said_by(command: &str, timeout: Duration) -> String {
        let (utterance, cdp_url, page_url) = Default::default();
        let errand = Errand {
            utterance,
            cdp_url,
            page_url,
        };
        CommandAgent::new(command, timeout)
            .act(errand)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn a_timeout_may_be_endless() {
        assert_eq!(said_by("echo done", Duration::MAX).await, "done");
    }

    #[tokio::test]
    async fn what_is_kept_of_long_output_begins_with_a_whole_word() {
        let command = format!("printf 'sk-Zq81mmWv0pL3x %0{}d' 0", KEPT_BYTES - 10);
        let said = said_by(&command, Duration::from_secs(600)).await;
        assert_eq!(said, "0".repeat(KEPT_BYTES - 10));
    }

    #[test]
    fn the_debug_form_holds_no_key() {
        let agent = CommandAgent::new("API_KEY=hunter2 sh agent.sh", FAREWELL);
        let shown = format!("{agent:?}");
        assert!(
            shown.contains("agent.sh") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}
