//! `webmcp-gauge`: flags, environment, signals and the exit code.
//!
//! Each module uses only those after it: `commands`, `setup` and `publish`, `context`, `settings`, `args`, `console`.

mod args;
mod commands;
mod console;
mod context;
mod exit;
mod hints;
#[cfg(test)]
#[path = "../tests/it/manual/options_for_npm.rs"]
mod options_for_npm;
mod progress;
mod publish;
mod settings;
mod setup;
mod signals;
mod usage;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::FromArgMatches;

use commands::Cli;
use console::Console;
use context::Context;
use exit::Exit;

fn main() -> ExitCode {
    let console = Console::default();
    // A panic would exit 101, and an `Err` 1, which means that the page is at fault.
    let exit = std::panic::catch_unwind(|| run(&console));
    let exit =
        exit.unwrap_or_else(|_| Err(anyhow!("this is a fault of webmcp-gauge, not of the page")));
    ExitCode::from(exit.unwrap_or_else(|error| {
        console.error(&hints::explain(&error));
        Exit::NoAnswer
    }) as u8)
}

fn run(console: &Console) -> Result<Exit> {
    let Some(typed) = usage::parse(commands::definition(), console)? else {
        return Ok(Exit::Pass);
    };
    console.start_log(typed.get_flag("verbose"))?;
    let settings = settings::resolve(commands::definition(), &typed, console)?;
    let cli = Cli::from_arg_matches(&settings.matches)?;
    let cx = Context::new(console.clone(), settings);
    if cli.trust {
        cx.accept(None);
    }
    let runtime = tokio::runtime::Runtime::new()?;
    let exit = runtime.block_on(cx.interrupt.guard(commands::run(cli.command, &cx)));
    // A thread that waits for input would hold the exit up.
    runtime.shutdown_timeout(std::time::Duration::from_millis(500));
    exit
}
