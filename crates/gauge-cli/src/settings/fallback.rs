//! Options' values in variables and in the settings file.

use anyhow::{Result, bail};
use clap::error::ContextKind;
use clap::{ArgAction, Command};
use gauge_sweep::trust::{Environment, Setting, SettingsFile, Written};

const VARIABLES: [(&str, &str); 5] = [
    ("judge", "WEBMCP_GAUGE_JUDGE_MODEL"),
    ("base-url", "WEBMCP_GAUGE_JUDGE_BASE_URL"),
    ("judge-shape", "WEBMCP_GAUGE_JUDGE_SHAPE"),
    // Of two that conflict the first wins: a port asks to attach, a path only says what to launch.
    ("port", "CDP_PORT"),
    ("browser", "WEBMCP_GAUGE_CHROME"),
];

pub(super) struct Fallback {
    /// Empty for a variable.
    pub(super) table: &'static str,
    pub(super) option: String,
    pub(super) values: Vec<String>,
    pub(super) place: String,
    pub(super) source: Setting,
}

/// The strongest first. The file's are checked against the command that names their table.
pub(super) fn all(env: &Environment, file: &SettingsFile, root: &Command) -> Result<Vec<Fallback>> {
    let variables = VARIABLES.into_iter().filter_map(|(option, name)| {
        let source = env.setting(name)?;
        let values = vec![source.value().to_owned()];
        Some(("", source, None, values, option.to_owned()))
    });
    let options = file.options().map(|(table, source, written, values)| {
        let option = source.name().to_owned();
        (table, source, Some(written), values, option)
    });
    let fallback = |(table, source, written, values, option): (_, Setting, _, _, String)| {
        let mut place = source.name_and_source();
        if let Some((written, command)) = Option::zip(written, root.find_subcommand(table)) {
            place = format!("{}, `{option}` under [{table}]", file.path().display());
            check(command, &option, written, &place)?;
        }
        Ok(Fallback {
            table,
            option,
            values,
            place,
            source,
        })
    };
    variables.chain(options).map(fallback).collect()
}

fn check(command: &Command, key: &str, written: Written, place: &str) -> Result<()> {
    let mut options = command.get_arguments();
    let Some(option) = options.find(|option| option.get_long() == Some(key)) else {
        let error = command
            .clone()
            .try_get_matches_from(["", &format!("--{key}")])
            .err();
        match error.and_then(|error| Some(error.get(ContextKind::SuggestedArg)?.to_string())) {
            Some(flag) => bail!("{place}: there is no such option; write `{}`", &flag[2..]),
            None => {
                bail!("{place}: there is no such option; `webmcp-gauge {command} -h` lists them")
            }
        }
    };
    match (option.get_action(), written) {
        (ArgAction::SetTrue, Written::Switch) => Ok(()),
        (ArgAction::SetTrue, _) => bail!("{place}: write true or false, with no quotes"),
        (_, Written::Switch) => bail!("{place}: it takes a value, not true or false"),
        (ArgAction::Set, Written::List) => bail!("{place}: it takes one value, not a list"),
        _ => Ok(()),
    }
}
