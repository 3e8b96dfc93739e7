//! Runs the user's shell commands.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

pub(crate) const KEPT_BYTES: usize = 4000;

/// In a process group of its own, with no input and with its errors piped.
pub(crate) fn command(line: &str, folder: Option<&Path>) -> Command {
    let (shell, flag) = if cfg!(windows) {
        ("cmd", "/C")
    } else {
        ("sh", "-c")
    };
    let mut command = Command::new(shell);
    command
        .args([flag, line])
        .stdin(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    #[cfg(unix)]
    command.process_group(0);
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

/// Ends a process group when it is dropped.
pub(crate) struct Group(pub(crate) Option<u32>);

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
