//! Options that choose rules and their thresholds.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use gauge_lint::{Config as Rules, Linter};

use crate::defaults::Config;
use crate::failure::{At, Result};

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(crate) struct RuleArgs {
    /// `classic` is the fourteen rules of the Node tool, exactly
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = ["default", "classic"])]
    preset: String,
    /// Switch this rule off. Can be repeated
    #[arg(long, value_name = "RULE")]
    disable: Vec<String>,
    #[command(flatten)]
    thresholds: Thresholds,
}

impl RuleArgs {
    pub(crate) fn linter(&self, config: &Config) -> Result<Linter> {
        let mut rules = Rules::preset(&self.preset)?;
        for (name, value) in &self.thresholds.0 {
            rules = rules.set(name, *value)?;
        }
        for rule in &self.disable {
            rules = rules.disable(rule).at("--disable")?;
        }
        let file = config.path.display();
        for rule in &config.lint.disable {
            rules = rules
                .disable(rule)
                .at(format!("{file}, `disable` under [lint]"))?;
        }
        for (tool, rule) in config
            .lint
            .tools
            .iter()
            .flat_map(|(tool, off)| off.iter().map(move |rule| (tool, rule)))
        {
            rules = rules
                .disable_for(tool, rule)
                .at(format!("{file}, `{tool}` under [lint.tools]"))?;
        }
        Ok(Linter::new(rules))
    }
}

/// A flag for each threshold that the linter has.
struct Thresholds(Vec<(&'static str, f64)>);

fn meaning(threshold: &str) -> &'static str {
    match threshold {
        "min-description" => "The fewest characters in a description",
        "max-description" => "The most characters in a description",
        "max-properties" => "The most parameters of a tool",
        "max-property-description" => "The most characters in a parameter's description",
        "max-name" => "The most characters in a name",
        "max-depth" => "The deepest nesting of a schema",
        "max-tools" => "The most tools that are advised",
        "max-manifest-tokens" => "The most tokens in all the tools together",
        "budget-warn" => "The count of tools that providers refuse",
        "budget-break" => "The count of tools at which discovery is said to break",
        "near-duplicate" => "The similarity, from 0 to 1, of descriptions that are too alike",
        "name-similarity" => "The similarity, from 0 to 1, of names that are alike",
        "late-ms" => "The milliseconds after which a registration is late",
        _ => "A threshold",
    }
}

impl Args for Thresholds {
    fn augment_args(command: Command) -> Command {
        let flag = |(name, default): (&'static str, f64)| {
            let help = format!("{} [default: {default}]", meaning(name));
            Arg::new(name)
                .long(name)
                .value_name("N")
                .value_parser(value_parser!(f64))
                .allow_negative_numbers(true)
                .help(help)
                .help_heading("Thresholds")
        };
        command.args(Rules::default().thresholds().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Thresholds {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |(name, _): (&'static str, f64)| Some((name, *matches.get_one(name)?));
        Ok(Self(
            Rules::default().thresholds().filter_map(given).collect(),
        ))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
