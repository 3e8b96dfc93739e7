//! Runs the user's shell commands.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

pub(crate) const KEPT_BYTES: usize = 4000;

/// With no input, and with its errors piped.
pub(crate) fn command(line: &str, folder: Option<&Path>) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    // `cmd` has quoting of its own: with /s it drops the outer quotes and reads the rest as typed.
    #[cfg(windows)]
    command.raw_arg(format!("/d /s /c \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command.stdin(Stdio::null()).stderr(Stdio::piped());
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    command
}

/// The end of what a program writes within `limit`.
pub(crate) async fn tail(pipe: Option<impl AsyncRead + Unpin>, limit: Duration) -> String {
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

/// A program and all that it starts, which end when this is dropped.
pub(crate) struct Group {
    pub(crate) child: Box<dyn ChildWrapper>,
    pub(crate) is_left_running: bool,
}

impl Group {
    pub(crate) fn spawn(command: Command) -> std::io::Result<Self> {
        Self::of(CommandWrap::from(command))
    }

    /// One that is never left running, not even on Windows when we are killed: only this wrapper ties the job to us.
    pub(crate) fn spawn_tied(command: Command) -> std::io::Result<Self> {
        let mut command = CommandWrap::from(command);
        command.wrap(process_wrap::tokio::KillOnDrop);
        Self::of(command)
    }

    fn of(mut command: CommandWrap) -> std::io::Result<Self> {
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        // CREATE_NEW_PROCESS_GROUP, so that Ctrl-C reaches us alone.
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::CreationFlags(0x200))
            .wrap(process_wrap::tokio::JobObject);
        Ok(Self {
            child: command.spawn()?,
            is_left_running: false,
        })
    }

    /// Waits for the program alone.
    pub(crate) async fn wait(&mut self) -> std::io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_left_running {
            // It fails when all have ended already.
            let _ = self.child.start_kill();
        }
    }
}
