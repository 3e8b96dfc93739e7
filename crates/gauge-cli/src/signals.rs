//! Ctrl-C, SIGTERM and a terminal that closes. Every command ends its browser and exits 2; a sweep writes its report first.

use std::time::Duration;

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use crate::exit::Exit;

/// How long work that cannot be cancelled may hold the exit up.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Interrupt(pub(crate) CancellationToken);

impl Interrupt {
    pub(crate) async fn wait(&self) {
        self.0.cancelled().await;
    }

    /// Runs a command until it ends or is interrupted. The command is polled first, so one that
    /// [waits](Self::wait) itself gets to do all that it can without waiting again.
    pub(crate) async fn guard(&self, command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
        let (signal, token) = (listen()?, self.0.clone());
        tokio::spawn(async move {
            signal.await;
            token.cancel();
            tokio::time::sleep(SHUTDOWN_GRACE).await;
            std::process::exit(Exit::NoAnswer as i32);
        });
        let wind_down = async {
            self.wait().await;
            // The signal may have come between the two polls.
            tokio::task::yield_now().await;
        };
        tokio::select! {
            biased;
            exit = command => if self.0.is_cancelled() { exit.map(|_| Exit::NoAnswer) } else { exit },
            () = wind_down => bail!("interrupted"),
        }
    }
}

/// Listens from now on, and resolves at the first signal.
#[cfg(unix)]
fn listen() -> std::io::Result<impl Future<Output = Option<()>>> {
    use tokio::signal::unix::{SignalKind, signal};
    // With a handler, which stays, a limit on the size of files is an error and not a sudden death.
    drop(signal(rustix::process::Signal::XFSZ.as_raw().into())?);
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // A handler would undo `nohup`, under which stderr is never a terminal.
    let is_on_a_terminal = std::io::IsTerminal::is_terminal(&std::io::stderr());
    let mut hangup = is_on_a_terminal
        .then(|| signal(SignalKind::hangup()))
        .transpose()?;
    Ok(async move {
        tokio::select! {
                    got = interrupt.recv() => got,
                    got = terminate.recv() => got,
                    Some(()) = async { hangup.as_mut()?.recv().await } => Some(()),
        Some(()) = launcher_has_died() => Some(()),
                }
    })
}

/// The npm package names its own process in this variable, as it can pass no SIGKILL on. On Windows, Node ends its children itself.
#[cfg(unix)]
async fn launcher_has_died() -> Option<()> {
    let launcher: u32 = std::env::var("WEBMCP_GAUGE_LAUNCHER").ok()?.parse().ok()?;
    // A program that we start inherits the variable, and may start another of us.
    if std::os::unix::process::parent_id() != launcher {
        return None;
    }
    while std::os::unix::process::parent_id() == launcher {
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
    Some(())
}

#[cfg(windows)]
fn listen() -> std::io::Result<impl Future<Output = Option<()>>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut pause, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! { got = interrupt.recv() => got, got = pause.recv() => got, got = close.recv() => got }
    })
}
