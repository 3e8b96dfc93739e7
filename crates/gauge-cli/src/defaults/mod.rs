//! Parses the command line. An option that it lacks comes from a variable, or else from `webmcp-gauge.toml`.

mod config;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, FromArgMatches};
use gauge_sweep::Setting;

pub(crate) use self::config::Config;
use crate::args::{self, Cli, Command};
use crate::failure::{At, Result};
use crate::resolve::page::are_of_different_origins;
use crate::{console, environment, trust};

const VARIABLES: [(&str, &str); 5] = [
    ("judge", "WEBMCP_GAUGE_JUDGE_MODEL"),
    ("base-url", "WEBMCP_GAUGE_JUDGE_BASE_URL"),
    ("judge-shape", "WEBMCP_GAUGE_JUDGE_SHAPE"),
    // Of two that conflict the first wins: a port asks to attach, a path only says what to launch.
    ("port", "CDP_PORT"),
    ("browser", "WEBMCP_GAUGE_CHROME"),
];

static PARSED: OnceLock<Parsed> = OnceLock::new();

struct Parsed {
    /// For each option that was filled in, the variable or key that gave it.
    sources: HashMap<String, Setting>,
    is_dry_run: bool,
}

/// An option's value, and where it is from.
struct Fallback {
    option: String,
    arguments: Vec<String>,
    place: String,
    source: Setting,
}

/// `None` for an option that is on the command line, or is not set.
pub(crate) fn source_of(option: &str) -> Option<&'static Setting> {
    PARSED.get()?.sources.get(option)
}

/// The folder of the file that gave an option, when that is not the working folder.
pub(crate) fn folder_of(option: &str) -> Option<&'static Path> {
    source_of(option)?
        .file()?
        .parent()
        .filter(|folder| *folder != Path::new(""))
}

pub(crate) fn is_dry_run() -> bool {
    PARSED.get().is_some_and(|parsed| parsed.is_dry_run)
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
    let named = given.get_one::<PathBuf>("config");
    let config = Config::load(named)?;
    let variables = environment::load(config.folder())?;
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
    let configured = config.url();
    let is_another_site = typed
        .zip(configured)
        .is_some_and(|(typed, configured)| are_of_different_origins(typed, configured));
    let is_served = matches!(leaf.try_get_one::<PathBuf>("serve"), Ok(Some(_)));
    let (mut matches, mut taken, mut sources) = (given.clone(), Vec::new(), HashMap::new());
    for fallback in from_variables().chain(config.fallbacks(name, is_served)?) {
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
            Ok(fuller) => {
                (line, matches) = (longer, fuller);
                if !fallback.arguments.is_empty() {
                    sources.insert(fallback.option.clone(), fallback.source);
                }
            }
            Err(error) if error.kind() == ErrorKind::ArgumentConflict => {}
            Err(error) => return Err(first_paragraph(&error)).at(fallback.place),
        }
        taken.push(fallback.option);
    }
    let is_from_config = |source: &Setting| source.file() == Some(&config.path);
    if named.is_none() && config.folder() != Path::new("") && sources.values().any(is_from_config) {
        console::note(&format!("Using the settings in {}.", config.path.display()));
    }
    let is_dry_run = is_on(&matches, "dry_run");
    PARSED.get_or_init(|| Parsed {
        sources,
        is_dry_run,
    });
    let in_files = variables.iter().cloned().chain(config.settings());
    trust::load(in_files, given.get_flag("trust"));
    Ok(Cli::from_arg_matches(&matches)?
        .command
        .map(|command| (command, config)))
}

fn from_variables() -> impl Iterator<Item = Fallback> {
    VARIABLES.into_iter().filter_map(|(option, name)| {
        let source = environment::setting(name)?;
        let value = match source.file().and_then(Path::parent) {
            Some(folder) if option == "browser" => program_in(folder, source.value()),
            _ => source.value().to_owned(),
        };
        Some(Fallback {
            option: option.to_owned(),
            arguments: vec![format!("--{option}={value}")],
            place: source.file().map_or(name.to_owned(), |file| {
                format!("{}, {name}", file.display())
            }),
            source,
        })
    })
}

/// A program's path is relative to the file that names it. A bare name is looked up in `PATH`.
fn program_in(folder: &Path, program: &str) -> String {
    if program.contains(std::path::is_separator) {
        folder.join(program).display().to_string()
    } else {
        program.to_owned()
    }
}

fn is_on(matches: &ArgMatches, id: &str) -> bool {
    match matches.subcommand() {
        Some((_, inner)) => is_on(inner, id),
        None => matches!(matches.try_get_one(id), Ok(Some(true))),
    }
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
    let words = line.iter().filter_map(|word| word.to_str());
    let mut in_header = false;
    console::keep_secret(words.filter_map(|word| {
        if word.starts_with('-') {
            in_header = word.starts_with("--header") || word.starts_with("--judge-header");
            return None;
        }
        in_header.then(|| word.to_owned())
    }));
    message
}
