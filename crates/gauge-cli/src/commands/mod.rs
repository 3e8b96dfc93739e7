//! One module for each command.

pub(crate) mod ablate;
pub(crate) mod bench;
pub(crate) mod census;
pub(crate) mod compare;
pub(crate) mod demo;
pub(crate) mod doctor;
mod harvest;
pub(crate) mod init;
mod judges;
pub(crate) mod lint;
pub(crate) mod manifest;
pub(crate) mod merge;
pub(crate) mod probe;
pub(crate) mod repair;
pub(crate) mod report;
pub(crate) mod run;
mod set_up;
pub(crate) mod suite;
mod sweep;
pub(crate) mod trial;
pub(crate) mod watch;

use crate::args::Command;
use crate::defaults::Config;
use crate::failure::Result;

/// Runs a command, and gives its exit code.
pub(crate) async fn run(command: Command, config: Config) -> Result<u8> {
    match command {
        Command::Demo(args) => demo::run(args).await,
        Command::Doctor(args) => doctor::run(args).await,
        Command::Lint(args) => lint::run(args, &config).await,
        Command::Manifest(args) => manifest::run(args).await,
        Command::Init(args) => init::run(args).await,
        Command::Suite(command) => suite::run(command).await,
        Command::Smoke(args) => run::smoke(args).await,
        Command::Run(args) => run::run(args, None).await,
        Command::Session(args) => run::run(args.run, Some(args.session)).await,
        Command::Trial(args) => trial::run(args).await,
        Command::Watch(args) => watch::run(args).await,
        Command::Report(args) => report::run(&args, &config),
        Command::Merge(args) => merge::run(&args, &config),
        Command::Compare(args) => compare::run(&args),
        Command::Ablate(args) => ablate::run(args).await,
        Command::Repair(args) => repair::run(args).await,
        Command::Bench(args) => bench::run(&args),
        Command::Probe(command) => probe::run(command).await,
        Command::Census(args) => census::run(args, &config).await,
        Command::Model(args) => set_up::model(&args).await,
        Command::Completions { shell } => set_up::completions(shell),
        Command::Man { out } => set_up::man(out.as_deref()),
    }
}
