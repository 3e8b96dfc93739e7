//! Runs a shell command as an agent.

use std::path::PathBuf;
use std::pin::Pin;
use std::process::Stdio;
use std::time::Duration;

use gauge_taxonomy::text::abbreviate;

use super::{Agent, AgentTask, SHUTDOWN_GRACE};
use crate::command_line;
use crate::shell::{self, Group, tail};

/// A shell command that is started once for each trial. The task is in its environment.
#[derive(Clone)]
pub struct CommandAgent {
    command: String,
    timeout: Duration,
    folder: Option<PathBuf>,
}

impl CommandAgent {
    /// An agent that has `timeout` for each task.
    pub fn new(command: impl Into<String>, timeout: Duration) -> Self {
        Self {
            command: command.into(),
            timeout,
            folder: None,
        }
    }

    /// Runs it in this folder. `None` is the working one.
    #[must_use]
    pub fn in_folder(mut self, folder: Option<PathBuf>) -> Self {
        self.folder = folder;
        self
    }

    async fn run(&self, task: AgentTask) -> Result<String, String> {
        let mut command = shell::command(&self.command, self.folder.as_deref());
        command
            .stdout(Stdio::piped())
            .env("WEBMCP_GAUGE_UTTERANCE", task.utterance)
            .env("WEBMCP_GAUGE_CDP_URL", task.cdp_url)
            .env("WEBMCP_GAUGE_PAGE_URL", task.page_url);
        let mut group =
            Group::spawn_tied(command).map_err(|error| format!("it did not start: {error}"))?;
        let (stdout, stderr) = (group.child.stdout().take(), group.child.stderr().take());
        let ended = async {
            let status = tokio::time::timeout(self.timeout, group.wait()).await;
            // Its children would hold the pipes open.
            drop(group);
            status
        };
        let limit = self.timeout.saturating_add(SHUTDOWN_GRACE);
        let (status, said, complained) =
            tokio::join!(ended, tail(stdout, limit), tail(stderr, limit));
        let [said, complained] = [said, complained]
            .map(|output| command_line::without_its_words(&self.command, &output));
        match status {
            Ok(Ok(status)) if status.success() => Ok(said),
            Ok(Ok(status)) => Err(format!(
                "it ended with {status}: {}",
                abbreviate(complained.lines().last().unwrap_or_default(), 300)
            )),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err(format!(
                "it was still running after the judge's timeout of {:.0?}",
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

impl Agent for CommandAgent {
    fn name(&self) -> String {
        command_line::name(&self.command)
    }

    /// The keys in its command line and its environment.
    fn secrets(&self) -> Vec<String> {
        command_line::secrets(&self.command)
    }

    fn act(
        &self,
        task: AgentTask,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>> {
        Box::pin(self.run(task))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::shell::KEPT_BYTES;

    async fn said_by(command: &str, timeout: Duration) -> String {
        let (utterance, cdp_url, page_url) = Default::default();
        let task = AgentTask {
            utterance,
            cdp_url,
            page_url,
        };
        CommandAgent::new(command, timeout).act(task).await.unwrap()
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
        let agent = CommandAgent::new("API_KEY=hunter2 sh agent.sh", SHUTDOWN_GRACE);
        let shown = format!("{agent:?}");
        assert!(
            shown.contains("agent.sh") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}
