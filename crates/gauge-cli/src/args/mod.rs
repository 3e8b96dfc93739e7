//! The commands, and the groups of options that they share.

mod hints;
mod judge;
mod lint;
mod page;
mod sweep;
mod values;

use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, CommandFactory, Parser, Subcommand, ValueEnum};

pub(crate) use self::hints::explain;
pub(crate) use self::judge::{AuthorArgs, JudgeArgs, ModelArgs, Shape};
pub(crate) use self::lint::RuleArgs;
pub(crate) use self::page::{BrowserArgs, DeadlineArgs, LaunchArgs, PageArgs};
pub(crate) use self::sweep::{AgentArgs, GateArgs, PlanArgs, SweepArgs, TrialArgs};
pub(crate) use self::values::{rate, seconds};
use crate::commands::{
    ablate, bench, census, compare, demo, doctor, init, lint as linting, manifest, merge, probe,
    repair, report, run, suite, trial, watch,
};

const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Start",
        &["demo", "doctor", "lint", "manifest", "init", "suite"],
    ),
    (
        "Measure",
        &[
            "smoke", "run", "session", "trial", "watch", "report", "merge",
        ],
    ),
    ("Improve", &["compare", "ablate", "repair", "bench"]),
    ("Survey", &["probe", "census"]),
    ("Set up", &["model", "completions", "man"]),
];

const FOOTER: &str = "\
Exit codes:
  0  All was measured, and nothing crossed a threshold
  1  All was measured, and the page is at fault
  2  No answer: something was not measured, or the arguments are wrong

Example:
  webmcp-gauge demo

`webmcp-gauge COMMAND --help` gives a command's options and an example.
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
    pub(crate) command: Option<Command>,
    /// The settings file [default: webmcp-gauge.toml, in this folder or the nearest above it]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Accept, and remember, the programs and model addresses that the settings file and .env name
    #[arg(long, global = true)]
    trust: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Measure the built-in page, clean against degraded. Needs no key
    #[command(after_help = "Example:\n  webmcp-gauge demo")]
    Demo(demo::Args),
    /// Check that the browser has WebMCP and that the judge answers
    #[command(
        after_help = "Example:\n  webmcp-gauge doctor --judge MODEL --base-url http://127.0.0.1:8080/v1"
    )]
    Doctor(doctor::Args),
    /// Find what will stop agents from using a page's tools. Needs no judge
    #[command(after_help = "Example:\n  webmcp-gauge lint http://localhost:3000 --fail-on warning")]
    Lint(linting::Args),
    /// Print a page's tools as JSON
    #[command(after_help = "Example:\n  webmcp-gauge manifest http://localhost:3000 > tools.json")]
    Manifest(manifest::Args),
    /// Draft a suite for a page
    #[command(
        after_help = "Example:\n  webmcp-gauge init http://localhost:3000 --author MODEL --about \"A bike shop\""
    )]
    Init(init::Args),
    /// Check, freeze or audit a suite
    #[command(
        subcommand,
        arg_required_else_help = false,
        after_help = "Example:\n  webmcp-gauge suite check suite.yaml"
    )]
    Suite(suite::Command),
    /// Make each case's expected calls with no judge: does the page work at all?
    #[command(after_help = "Example:\n  webmcp-gauge smoke --serve dist --suite suite.yaml")]
    Smoke(run::SmokeArgs),
    /// Measure each tool's invocation rate
    #[command(
        after_help = "Example:\n  webmcp-gauge run http://localhost:3000 --suite suite.yaml --judge MODEL --fail-under 0.9"
    )]
    Run(run::Args),
    /// Run one session of a sweep that a scheduler spreads over hours
    #[command(
        after_help = "Example:\n  webmcp-gauge session --session 2 --suite suite.yaml --out nightly"
    )]
    Session(run::SessionArgs),
    /// Make one trial, and print all its evidence as JSON
    #[command(
        after_help = "Example:\n  webmcp-gauge trial --suite suite.yaml --utterance add_to_cart-03"
    )]
    Trial(trial::Args),
    /// Show or score what a real agent calls in a running browser
    #[command(
        after_help = "Example:\n  webmcp-gauge watch --port 9222 --url http://localhost:3000"
    )]
    Watch(watch::Args),
    /// Render a run again from its journal
    #[command(after_help = "Example:\n  webmcp-gauge report nightly --format markdown")]
    Report(report::Args),
    /// Join the shards of a run or a census
    #[command(after_help = "Example:\n  webmcp-gauge merge shard-1 shard-2 --out whole")]
    Merge(merge::Args),
    /// Say whether a run is better or worse than another
    #[command(after_help = "Example:\n  webmcp-gauge compare before after --format markdown")]
    Compare(compare::Args),
    /// Find which part of a manifest costs
    #[command(
        after_help = "Example:\n  webmcp-gauge ablate --manifest old.json --against new.json --suite suite.yaml"
    )]
    Ablate(ablate::Args),
    /// Have a model propose better descriptions, and prove them on held-out utterances
    #[command(
        after_help = "Example:\n  webmcp-gauge repair --suite suite.yaml --judge MODEL --author OTHER_MODEL"
    )]
    Repair(repair::Args),
    /// Give a verdict on two sets of timings
    #[command(after_help = "Example:\n  webmcp-gauge bench timings.json --json")]
    Bench(bench::Args),
    /// Experiment on browsers and judges
    #[command(
        subcommand,
        arg_required_else_help = false,
        after_help = "Example:\n  webmcp-gauge probe matrix --browser chromium --feature-off"
    )]
    Probe(probe::Command),
    /// Capture and lint many sites. Never runs a tool
    #[command(after_help = "Example:\n  webmcp-gauge census --targets sites.txt --out census")]
    Census(census::Args),
    /// Fetch the embedded judge's model ahead of time, and print its folder
    #[command(after_help = "Example:\n  webmcp-gauge model --model-dir models/minilm")]
    Model(ModelArgs),
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  webmcp-gauge completions bash > ~/.local/share/bash-completion/completions/webmcp-gauge"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for every command
    #[command(after_help = "Example:\n  webmcp-gauge man --out ~/.local/share/man/man1")]
    Man {
        /// Write the pages into this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

/// The definition, with its commands listed in groups.
pub(crate) fn command() -> clap::Command {
    let version = Arg::new("version")
        .short('v')
        .short_alias('V')
        .long("version")
        .action(ArgAction::Version)
        .help("Print the version");
    let command = Cli::command().arg(version);
    let line = |name: &&str| {
        let about = command
            .find_subcommand(name)
            .and_then(clap::Command::get_about);
        format!(
            "  {name:<12} {}\n",
            about.map(ToString::to_string).unwrap_or_default()
        )
    };
    let groups = GROUPS.map(|(title, names)| {
        format!("{title}:\n{}\n", names.iter().map(line).collect::<String>())
    });
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{FOOTER}",
        groups.concat()
    ))
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct FormatArgs {
    /// What is printed
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl FormatArgs {
    pub(crate) fn get(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_one_group_and_has_an_example() {
        let command = super::command();
        let mut grouped = super::GROUPS.map(|(_, names)| names).concat();
        let mut defined: Vec<_> = command
            .get_subcommands()
            .map(clap::Command::get_name)
            .collect();
        grouped.sort_unstable();
        defined.sort_unstable();
        assert_eq!(grouped, defined);
        assert!(
            command
                .get_subcommands()
                .all(|inner| inner.get_after_help().is_some())
        );
        command.debug_assert();
    }

    #[test]
    fn every_help_ends_in_an_example_and_repeats_no_heading() {
        let mut root = super::command();
        root.build();
        let mut commands = Vec::from_iter(root.get_subcommands());
        while let Some(command) = commands.pop() {
            if command.get_name() == "help" {
                continue;
            }
            commands.extend(command.get_subcommands());
            let help = command.clone().render_help().to_string();
            let is_heading = |line: &&str| line.ends_with(':') && !line.starts_with(' ');
            let headings: Vec<_> = help.lines().filter(is_heading).collect();
            let distinct = std::collections::HashSet::<_>::from_iter(&headings);
            assert_eq!(distinct.len(), headings.len(), "{help}");
            assert_eq!(headings.last(), Some(&"Example:"), "{help}");
        }
    }
}
