//! Results go to stdout, and notes and the log to stderr, with no secret in any.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use gauge_report::{Terminal, printable};
use gauge_sweep::Secrets;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Clone, Default)]
pub(crate) struct Console {
    pub(crate) secrets: Secrets,
}

impl Console {
    pub(crate) fn terminal(&self) -> Terminal {
        let mut terminal = Terminal::default();
        terminal.colour =
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        terminal.width =
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        terminal
    }

    /// Prints what is masked already. A reader that has gone, such as `head`, changes no verdict.
    pub(crate) fn print_as_is(&self, text: &str) -> Result<()> {
        // It passes every byte on, once it has had a Windows console accept colour codes.
        let mut stdout = anstream::AutoStream::always(io::stdout().lock());
        match stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
        {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the result"),
        }
    }

    /// Prints a rendered document.
    pub(crate) fn print(&self, text: &str) -> Result<()> {
        self.print_as_is(&self.secrets.redact_file(text))
    }

    /// Prints a line that may quote a page.
    pub(crate) fn say(&self, text: &str) -> Result<()> {
        self.print_as_is(&(printable(&self.secrets.redact(text.trim_end())) + "\n"))
    }

    pub(crate) fn note(&self, text: &str) {
        let _ = writeln!(
            io::stderr(),
            "{}",
            printable(&self.secrets.redact(text.trim_end()))
        );
    }

    pub(crate) fn error(&self, text: &str) {
        self.note(&format!(
            "error: {}",
            text.strip_prefix("error: ").unwrap_or(text)
        ));
    }

    pub(crate) fn start_log(&self, is_verbose: bool) -> Result<()> {
        // Other programs read RUST_LOG too, so a filter that only they know is no error.
        let asked = std::env::var("RUST_LOG")
            .ok()
            .filter(|filter| !filter.is_empty());
        let mut filter: Targets = asked
            .and_then(|filter| filter.parse().ok())
            .unwrap_or_default();
        if !filter.would_enable("gauge", &tracing::Level::WARN) {
            filter = filter.with_target("gauge", tracing::Level::WARN);
        }
        if is_verbose {
            filter = filter
                .with_targets(["gauge", "webmcp_gauge"].map(|ours| (ours, tracing::Level::DEBUG)));
        }
        let console = self.clone();
        let lines =
            tracing_subscriber::fmt::layer().with_timer(tracing_subscriber::fmt::time::uptime());
        let lines = lines
            .with_writer(move || console.clone())
            .with_filter(filter);
        Ok(tracing_subscriber::registry().with(lines).try_init()?)
    }
}

/// `None` at the end of the input.
pub(crate) async fn read_line() -> Option<String> {
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next());
    line.await.ok()??.ok()
}

/// The log writes each event whole, so no secret is split between two writes.
impl Write for Console {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.note(&String::from_utf8_lossy(event));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
