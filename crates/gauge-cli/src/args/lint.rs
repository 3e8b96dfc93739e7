//! Options that choose rules and their thresholds.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use gauge_lint::Config as Rules;

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(crate) struct RuleArgs {
    /// The set of rules. `classic` is the fourteen of webmcp-gauge 0.1
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = ["default", "classic"])]
    pub(crate) preset: String,
    /// Switch this rule off. Can be repeated
    #[arg(long, value_name = "RULE")]
    pub(crate) disable: Vec<String>,
    #[command(flatten)]
    pub(crate) thresholds: Thresholds,
}

/// A flag for each threshold that the linter has.
pub(crate) struct Thresholds(pub(crate) Vec<(&'static str, f64)>);

impl Args for Thresholds {
    fn augment_args(command: Command) -> Command {
        let flag = |(name, default): (&'static str, f64)| {
            let help = format!("{} [default: {default}]", Rules::describe(name));
            Arg::new(name)
                .long(name)
                .value_name("N")
                .value_parser(value_parser!(f64))
                .allow_negative_numbers(true)
                .help(help)
                .hide_short_help(true)
                .help_heading("Thresholds")
        };
        command.args(Rules::default().thresholds().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Thresholds {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(name, _): (&'static str, f64)| Some((name, *matches.get_one(name)?));
        Ok(Self(
            Rules::default().thresholds().filter_map(given).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
