//! Parses the command line. An option that it lacks comes from a variable, or else from `webmcp-gauge.toml`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, FromArgMatches};
use serde::Deserialize;
use toml::{Table, Value};

use crate::args::{self, Cli, Command};
use crate::environment::{self, variable};
use crate::failure::{At, Result};
use crate::resolve::page::are_of_different_origins;
use crate::{console, files};

const FILE: &str = "webmcp-gauge.toml";
const VARIABLES: [(&str, &str); 5] = [
    ("judge", "WEBMCP_GAUGE_JUDGE_MODEL"),
    ("base-url", "WEBMCP_GAUGE_JUDGE_BASE_URL"),
    ("judge-shape", "WEBMCP_GAUGE_JUDGE_SHAPE"),
    // Of two that conflict the first wins: a port asks to attach, a path only says what to launch.
    ("port", "CDP_PORT"),
    ("browser", "WEBMCP_GAUGE_CHROME"),
];
const PATHS: [&str; 6] = [
    "suite",
    "serve",
    "manifest",
    "out",
    "storage-state",
    "model-dir",
];
/// Options of `[run]` that mean something else to other commands.
const FOR_SWEEPS_ONLY: [&str; 9] = [
    "out",
    "resume",
    "json",
    "format",
    "shard",
    "sessions",
    "repeats",
    "fail-under",
    "max-false-positive-rate",
];

/// The project's settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    version: Option<u64>,
    run: Table,
    pub(crate) lint: LintTable,
    #[serde(skip)]
    pub(crate) path: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct LintTable {
    /// Rules that are off everywhere.
    pub(crate) disable: Vec<String>,
    /// Rules that are off for one tool.
    pub(crate) tools: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    options: Table,
}

/// An option's value, and where it is from.
struct Fallback {
    option: String,
    arguments: Vec<String>,
    place: String,
}

/// `None` when help or the version was asked for, and has been printed.
pub(crate) fn parse() -> Result<Option<(Command, Config)>> {
    let mut line: Vec<OsString> = std::env::args_os().collect();
    let given = match args::command().try_get_matches_from(&line) {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() => {
            return Err(without_header_values(args::explain(&error), &line).into());
        }
        Err(help) => {
            let text = if console::terminal().colour {
                help.render().ansi().to_string()
            } else {
                help.to_string()
            };
            return console::print(&text).map(|()| None);
        }
    };
    let Some(name) = given.subcommand_name() else {
        return console::print(&args::command().render_help().to_string()).map(|()| None);
    };
    environment::load()?;
    let config = Config::load(given.get_one::<PathBuf>("config"))?;
    let (mut definition, mut leaf) = (args::command(), &given);
    while let Some((inner, matches)) = leaf.subcommand() {
        (definition, leaf) = (
            definition
                .find_subcommand(inner)
                .cloned()
                .unwrap_or_default(),
            matches,
        );
    }
    let names_an_address = ["url", "page"]
        .iter()
        .any(|id| text_of(leaf, id).is_some_and(|url| url.contains("://")));
    let typed = ["url", "page"].iter().find_map(|id| text_of(leaf, id));
    let configured = config.run.get("url").and_then(Value::as_str);
    let is_another_site = typed
        .zip(configured)
        .is_some_and(|(typed, configured)| are_of_different_origins(typed, configured));
    let (mut matches, mut taken) = (given.clone(), Vec::new());
    for fallback in config.fallbacks(name)? {
        let argument = definition
            .get_arguments()
            .find(|argument| argument.get_long() == Some(&fallback.option));
        let is_open = argument.is_some_and(|argument| {
            leaf.value_source(argument.get_id().as_str()) != Some(ValueSource::CommandLine)
        });
        if !is_open
            || taken.contains(&fallback.option)
            || (fallback.option == "serve" && names_an_address)
            || (fallback.option == "header" && is_another_site)
        {
            continue;
        }
        let end = line
            .iter()
            .position(|word| word == "--")
            .unwrap_or(line.len());
        let mut longer = line.clone();
        longer.splice(end..end, fallback.arguments.iter().map(OsString::from));
        match args::command().try_get_matches_from(&longer) {
            Ok(fuller) => (line, matches) = (longer, fuller),
            Err(error) if error.kind() == ErrorKind::ArgumentConflict => {}
            Err(error) => return Err(first_paragraph(&error)).at(fallback.place),
        }
        taken.push(fallback.option);
    }
    Ok(Cli::from_arg_matches(&matches)?
        .command
        .map(|command| (command, config)))
}

fn text_of<'a>(matches: &'a ArgMatches, id: &str) -> Option<&'a String> {
    matches.try_get_one(id).ok().flatten()
}

fn first_paragraph(error: &clap::Error) -> String {
    error
        .to_string()
        .trim_start_matches("error: ")
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// An unquoted `--header K: V` leaves its value as a stray word, which the error would repeat.
fn without_header_values(message: String, line: &[OsString]) -> String {
    let words = line
        .iter()
        .filter_map(|word| word.to_str())
        .skip_while(|word| !word.starts_with("--header"));
    let mut in_header = false;
    console::keep_secret(words.filter_map(|word| {
        if word.starts_with('-') {
            in_header = word.starts_with("--header");
            return None;
        }
        in_header.then(|| word.to_owned())
    }));
    message
}

impl Config {
    fn load(named: Option<&PathBuf>) -> Result<Self> {
        let path = named.map_or(Path::new(FILE), PathBuf::as_path);
        if named.is_none() && !path.exists() {
            return Ok(Self::default());
        }
        let text = files::text(path)?;
        // The error's own excerpt could show a header's value.
        let config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| {
                text.bytes()
                    .take(span.start)
                    .filter(|byte| *byte == b'\n')
                    .count()
                    + 1
            });
            format!("{}:{line}: {}", path.display(), error.message())
        })?;
        if let Some(version) = config.version.filter(|version| *version != 1) {
            return Err(format!(
                "this release reads version 1, not {version}; upgrade webmcp-gauge"
            ))
            .at(path.display());
        }
        Ok(Self {
            path: path.to_owned(),
            ..config
        })
    }

    /// The strongest first.
    fn fallbacks(&self, command: &str) -> Result<Vec<Fallback>> {
        let variables = VARIABLES.into_iter().filter_map(|(option, name)| {
            Some(Fallback {
                option: option.to_owned(),
                arguments: vec![format!("--{option}={}", variable(name)?)],
                place: name.to_owned(),
            })
        });
        let lint = self
            .table("lint", &self.lint.options)?
            .into_iter()
            .filter(|_| ["lint", "census", "report", "merge"].contains(&command));
        let run = self.table("run", &self.run)?.into_iter();
        let is_sweep = ["run", "session"].contains(&command);
        let run =
            run.filter(|fallback| is_sweep || !FOR_SWEEPS_ONLY.contains(&fallback.option.as_str()));
        let is_about_the_project = !["demo", "census", "report", "merge"].contains(&command);
        let lint = lint.filter(|fallback| {
            is_about_the_project
                || !["url", "json", "format", "out"].contains(&fallback.option.as_str())
        });
        let run = run.map(|mut fallback| {
            // `init` writes the suite that the others read.
            if command == "init" && fallback.option == "suite" {
                fallback.option = "out".to_owned();
            }
            fallback
        });
        Ok(variables
            .chain(lint)
            .chain(run.filter(|_| is_about_the_project))
            .collect())
    }

    fn table(&self, command: &str, table: &Table) -> Result<Vec<Fallback>> {
        let fallback = |(key, value): (&String, &Value)| {
            let place = format!("{}, `{key}` under [{command}]", self.path.display());
            let definition = args::command();
            let mut known = definition
                .find_subcommand(command)
                .into_iter()
                .flat_map(clap::Command::get_arguments);
            let Some(option) = known.find(|argument| argument.get_long() == Some(key)) else {
                let error = args::command()
                    .try_get_matches_from(["", command, &format!("--{key}")])
                    .err();
                let similar = error.and_then(|error| {
                    error
                        .get(clap::error::ContextKind::SuggestedArg)
                        .map(ToString::to_string)
                });
                let cure = similar.map_or(
                    format!("`webmcp-gauge {command} --help` lists them"),
                    |flag| format!("write `{}`", flag.trim_start_matches('-')),
                );
                return Err(format!("there is no such option; {cure}")).at(place);
            };
            let fault = match (option.get_action(), value) {
                (ArgAction::SetTrue, Value::Boolean(_)) => None,
                (ArgAction::SetTrue, _) => Some("write true or false, with no quotes"),
                (_, Value::Boolean(_)) => Some("it takes a value, not true or false"),
                (ArgAction::Set, Value::Array(_)) => Some("it takes one value, not a list"),
                _ => None,
            };
            if let Some(fault) = fault {
                return Err(fault).at(place);
            }
            let values = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            let arguments = values
                .iter()
                .filter_map(|value| self.argument(key, value))
                .collect();
            Ok(Fallback {
                option: key.clone(),
                arguments,
                place,
            })
        };
        table.iter().map(fallback).collect()
    }

    fn argument(&self, key: &str, value: &Value) -> Option<String> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        match value {
            Value::Boolean(is_on) => is_on.then(|| format!("--{key}")),
            Value::String(path) if PATHS.contains(&key) => {
                Some(format!("--{key}={}", folder.join(path).display()))
            }
            Value::String(text) => Some(format!("--{key}={text}")),
            other => Some(format!("--{key}={}", serde_json::json!(other))),
        }
    }
}
