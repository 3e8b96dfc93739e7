//! `webmcp-gauge`: flags, environment, signals and the exit code.

mod args;
mod commands;
mod console;
mod defaults;
mod environment;
mod failure;
mod files;
mod folder;
mod progress;
mod publish;
mod resolve;
mod signals;
mod trust;
mod twin;

use std::process::ExitCode;

use failure::{NO_ANSWER, Result};

fn main() -> ExitCode {
    // A panic would exit 101, and an `Err` 1, which means that the page is at fault.
    let code = std::panic::catch_unwind(run)
        .unwrap_or_else(|_| Err("this is a fault of webmcp-gauge, not of the page".into()));
    ExitCode::from(code.unwrap_or_else(|failure| {
        console::error(&failure.to_string());
        NO_ANSWER
    }))
}

fn run() -> Result<u8> {
    let Some((command, config)) = defaults::parse()? else {
        return Ok(0);
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let code = runtime.block_on(signals::guard(async {
        trust::check_commands()?;
        commands::run(command, config).await
    }));
    // A thread that waits for input would hold the exit up.
    runtime.shutdown_timeout(std::time::Duration::from_millis(500));
    code
}
