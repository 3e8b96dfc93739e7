//! Ctrl-C and SIGTERM. Every command ends its browser and exits 2; a sweep writes its report first.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::watch::Sender;

use crate::failure::{NO_ANSWER, Result};

/// How long work that cannot be cancelled may hold the exit up.
const PATIENCE: Duration = Duration::from_secs(10);

static INTERRUPTED: LazyLock<Sender<bool>> = LazyLock::new(|| Sender::new(false));

pub(crate) async fn interrupt() {
    let _ = INTERRUPTED
        .subscribe()
        .wait_for(|is_interrupted| *is_interrupted)
        .await;
}

/// Runs a command until it ends or is interrupted. The command is polled first, so one that waits
/// on [`interrupt`] itself gets to do all that it can without waiting again.
pub(crate) async fn guard(command: impl Future<Output = Result<u8>>) -> Result<u8> {
    let mut signals = Signals::listen()?;
    tokio::spawn(async move {
        signals.next().await;
        INTERRUPTED.send_replace(true);
        tokio::time::sleep(PATIENCE).await;
        std::process::exit(NO_ANSWER.into());
    });
    let wind_down = async {
        interrupt().await;
        // The signal may have come between the two polls.
        tokio::task::yield_now().await;
    };
    let code = tokio::select! {
        biased;
        code = command => code?,
        () = wind_down => return Err("interrupted".into()),
    };
    Ok(if *INTERRUPTED.borrow() {
        NO_ANSWER
    } else {
        code
    })
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // With a handler, which stays, a limit on the size of files is an error and not a sudden death.
        drop(signal(SignalKind::from_raw(
            rustix::process::Signal::XFSZ.as_raw(),
        ))?);
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
