//! Results go to stdout and notes to stderr, with no secret in either.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use gauge_report::{Terminal, printable};
use gauge_sweep::Secrets;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::environment::variable;
use crate::failure::Result;

static SECRETS: LazyLock<Mutex<Secrets>> = LazyLock::new(Mutex::default);

pub(crate) fn keep_secret(values: impl IntoIterator<Item = String>) {
    with_secrets(|secrets| secrets.extend(values));
}

pub(crate) fn with_secrets<T>(change: impl FnOnce(&mut Secrets) -> T) -> T {
    change(&mut SECRETS.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Text with no secret in it, that is already safe to show.
pub(crate) fn masked(text: &str) -> String {
    with_secrets(|secrets| secrets.redact(text).into_owned())
}

pub(crate) fn secrets() -> Secrets {
    with_secrets(|secrets| secrets.clone())
}

/// What came from a page or a judge, without any secret that it echoed.
pub(crate) fn redacted<T: Serialize + DeserializeOwned>(value: &T) -> Result<T> {
    Ok(serde_json::from_str(&secrets().to_json(value))?)
}

pub(crate) fn wants_colour() -> bool {
    variable("NO_COLOR").is_none() && variable("TERM").is_none_or(|term| term != "dumb")
}

pub(crate) fn terminal() -> Terminal {
    let mut terminal = Terminal::default();
    if std::io::stdout().is_terminal() {
        terminal.colour = wants_colour();
        terminal.width = terminal_size::terminal_size().map(|(width, _)| width.0.into());
    }
    terminal
}

/// A reader that has gone, such as `head`, changes no verdict.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}").into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    print(&gauge_report::pretty_json(value))
}

/// Text that is safe to show.
pub(crate) fn shown(text: &str) -> String {
    printable(&masked(text))
}

pub(crate) fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", shown(text.trim_end()));
}

pub(crate) fn error(text: &str) {
    note(&format!(
        "error: {}",
        text.strip_prefix("error: ").unwrap_or(text)
    ));
}
