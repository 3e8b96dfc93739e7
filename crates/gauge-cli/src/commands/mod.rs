//! The commands. Each is a library call and a print.

mod ablate;
mod census;
mod check;
mod demo;
mod doctor;
mod init;
mod lint;
mod playwright;
mod probe;
mod repair;
mod report;
mod run;
mod set_up;
mod suite;
mod verdict;
mod watch;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgAction, CommandFactory, Parser, Subcommand};

use crate::args::{ModelArgs, PageArgs, example};
use crate::context::{Context, Exit};

/// Each command by an example, under its heading.
#[rustfmt::skip]
const GROUPS: [(&str, &[&str]); 5] = [
    ("Start", &[
        "check http://localhost:5173 --start \"npm run dev\"",
        "login http://localhost:3000 --out signed-in.json",
        "demo",
        "doctor --judge MODEL --base-url http://127.0.0.1:8080/v1",
        "lint http://localhost:3000 --fail-on warning",
        "manifest http://localhost:3000 > tools.json",
        "init http://localhost:3000 --author MODEL --about \"A bike shop\"",
        "suite check suite.yaml",
    ]),
    ("Measure", &[
        "smoke --serve dist --suite suite.yaml",
        "run http://localhost:3000 --suite suite.yaml --judge MODEL --fail-under 0.9",
        "session --session 2 --suite suite.yaml --out nightly",
        "trial --suite suite.yaml --utterance add_to_cart-03",
        "watch --port 9222 --url http://localhost:3000",
        "report nightly --format markdown",
        "merge shard-1 shard-2 --out whole",
    ]),
    ("Improve", &[
        "compare before after --format markdown",
        "ablate --manifest old.json --against new.json --suite suite.yaml",
        "repair --suite suite.yaml --judge MODEL --author OTHER_MODEL",
        "bench timings.json --json",
    ]),
    ("Survey", &[
        "probe matrix --browser chromium --feature-off",
        "census --targets sites.txt --out census",
    ]),
    ("Set up", &[
        "model --model-dir models/minilm",
        "completions bash > ~/.local/share/bash-completion/completions/webmcp-gauge",
        "man --out ~/.local/share/man/man1",
    ]),
];

/// The commands that `--help` lists, in its order. `help` lists them all.
const MAIN: [&str; 9] = [
    "check", "lint", "init", "run", "compare", "report", "login", "doctor", "demo",
];

const FOOTER: &str = "\
Exit codes:
  0  All was measured, and nothing crossed a threshold
  1  The page is at fault
  2  No answer: something was not measured, or the arguments are wrong

Example:
  webmcp-gauge check http://localhost:3000

`webmcp-gauge COMMAND --help` gives a command's options and an example.
`webmcp-gauge help` lists every command, and `webmcp-gauge help COMMAND` every option.
";

/// Measures whether AI agents pick a page's WebMCP tools, call them correctly and get a working result
#[derive(Parser)]
#[command(
    name = "webmcp-gauge",
    bin_name = "webmcp-gauge",
    version,
    disable_version_flag = true,
    max_term_width = 110
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// The settings file [default: webmcp-gauge.toml, in this folder or the nearest above it]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Accept, and remember, the programs and model addresses that the settings file and .env name
    #[arg(long, global = true)]
    pub(crate) trust: bool,
    /// Log what was decided and why, on stderr [env: RUST_LOG]
    #[arg(long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Walk a site, then lint and call every tool. Needs no suite and no judge
    Check(check::Args),
    /// Open a browser to sign in, and save the state for --storage-state
    Login(check::LoginArgs),
    /// Measure a built-in page with good and with poor descriptions. Needs no key
    Demo(demo::Args),
    /// Check that the browser has WebMCP and that the judge answers
    Doctor(doctor::Args),
    /// Find what will stop agents from using a page's tools. Needs no judge
    Lint(lint::Args),
    /// Print a page's tools as JSON
    Manifest(PageArgs),
    /// Draft a suite of test cases for a page
    Init(init::Args),
    /// Check, freeze or audit a suite
    #[command(subcommand, arg_required_else_help = false)]
    Suite(suite::Command),
    /// Call each tool as its cases expect, with no judge, to see that it works
    Smoke(run::SmokeArgs),
    /// Measure each tool's invocation rate
    Run(run::Args),
    /// Run one session of a run that a scheduler spreads over hours
    Session(run::SessionArgs),
    /// Run one trial, and print all its evidence as JSON
    Trial(run::OneTrialArgs),
    /// Show or score what a real agent calls in a running browser
    Watch(watch::Args),
    /// Serve the npm package's Playwright fixture, in one test's tab
    #[command(hide = true)]
    Playwright(playwright::Args),
    /// Write a run's reports again, or gate it anew
    Report(report::Args),
    /// Join the shards of a run or a census
    Merge(report::MergeArgs),
    /// Say whether a run is better or worse than another
    Compare(verdict::CompareArgs),
    /// Find which change to the tools lowered the rate
    Ablate(ablate::Args),
    /// Have a model write better descriptions, and test them on held-out utterances
    Repair(repair::Args),
    /// Say whether one set of timings is faster than another
    Bench(verdict::BenchArgs),
    /// Test what browsers support, and how judges react to more tools or to hints
    #[command(subcommand, arg_required_else_help = false)]
    Probe(probe::Command),
    /// Capture and lint many sites. Never runs a tool
    Census(census::Args),
    /// Fetch the embedded judge's model ahead of time, and print its folder
    Model(ModelArgs),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for every command
    Man {
        /// Write the pages into this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

/// The definition, with its commands listed in groups.
pub(crate) fn definition() -> clap::Command {
    let version = Arg::new("version")
        .short('v')
        .short_alias('V')
        .long("version")
        .action(ArgAction::Version)
        .help("Print the version");
    let help = Arg::new("help")
        .short('h')
        .long("help")
        .action(ArgAction::HelpShort)
        .global(true)
        .help("Print help");
    let mut root = Cli::command()
        .disable_help_flag(true)
        .args([help, version])
        .subcommand_required(false)
        .arg_required_else_help(false);
    let line = |root: &clap::Command, name: &str| {
        let about = root
            .find_subcommand(name)
            .and_then(clap::Command::get_about);
        format!("  {name:<12} {}\n", about.cloned().unwrap_or_default())
    };
    let mut all = String::new();
    for (title, examples) in GROUPS {
        all += &format!("{title}:\n");
        for words in examples {
            let name = words.split(' ').next().unwrap_or_default();
            all += &line(&root, name);
            root = root.mut_subcommand(name, |command| command.after_help(example(words)));
        }
        all += "\n";
    }
    let main = String::from_iter(MAIN.map(|name| line(&root, name)));
    root.after_help(format!("Commands:\n{main}\n{FOOTER}"))
        .after_long_help(all + FOOTER)
        .help_template("{about}\n\n{usage-heading} {usage}{after-help}")
}

pub(crate) async fn run(command: Command, cx: &Context) -> Result<Exit> {
    match command {
        Command::Check(args) => check::run(&args, cx).await,
        Command::Login(args) => check::login(args, cx).await,
        Command::Demo(args) => demo::run(&args, cx).await,
        Command::Doctor(args) => doctor::run(&args, cx).await,
        Command::Lint(args) => lint::run(&args, cx).await,
        Command::Manifest(args) => lint::manifest(&args, cx).await,
        Command::Init(args) => init::run(&args, cx).await,
        Command::Suite(command) => suite::run(command, cx).await,
        Command::Smoke(args) => run::smoke(args, cx).await,
        Command::Run(args) => run::run(args, None, cx).await,
        Command::Session(args) => run::run(args.run, Some(args.session), cx).await,
        Command::Trial(args) => run::trial(&args, cx).await,
        Command::Watch(args) => watch::run(args, cx).await,
        Command::Playwright(args) => playwright::run(&args, cx).await,
        Command::Report(args) => report::run(&args, cx),
        Command::Merge(args) => report::merge(&args, cx),
        Command::Compare(args) => verdict::compare(&args, cx),
        Command::Ablate(args) => ablate::run(&args, cx).await,
        Command::Repair(args) => repair::run(&args, cx).await,
        Command::Bench(args) => verdict::bench(&args, cx),
        Command::Probe(command) => probe::run(&command, cx).await,
        Command::Census(args) => census::run(args, cx).await,
        Command::Model(args) => set_up::model(&args, cx).await,
        Command::Completions { shell } => set_up::completions(definition(), shell, cx),
        Command::Man { out } => set_up::man(definition(), out.as_deref(), cx),
    }
}
