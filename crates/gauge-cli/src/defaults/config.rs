//! Finds and reads `webmcp-gauge.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ArgAction;
use gauge_sweep::Setting;
use serde::Deserialize;
use toml::{Table, Value};

use super::{Fallback, program_in};
use crate::failure::{At, Result};
use crate::{args, files};

const FILE: &str = "webmcp-gauge.toml";
const PATHS: [&str; 6] = [
    "suite",
    "serve",
    "manifest",
    "out",
    "storage-state",
    "model-dir",
];
/// Options of `[run]` that mean something else to other commands.
const FOR_SWEEPS_ONLY: [&str; 10] = [
    "out",
    "resume",
    "overwrite",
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

impl Config {
    pub(super) fn load(named: Option<&PathBuf>) -> Result<Self> {
        let Some(path) = named.cloned().or_else(find) else {
            return Ok(Self::default());
        };
        let text = files::text(&path)?;
        // The error's own excerpt could show a header's value.
        let config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| {
                text.bytes()
                    .take(span.start)
                    .filter(|byte| *byte == b'\n')
                    .count()
                    + 1
            });
            let advice = match text.lines().nth(line - 1) {
                Some(row) if row.contains('\u{A0}') => "; the line holds a no-break space",
                _ => "",
            };
            format!("{}:{line}: {}{advice}", path.display(), error.message())
        })?;
        if let Some(version) = config.version.filter(|version| *version != 1) {
            return Err(format!(
                "this release reads version 1, not {version}; upgrade webmcp-gauge"
            ))
            .at(path.display());
        }
        Ok(Self { path, ..config })
    }

    /// Empty for the working folder.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(super) fn url(&self) -> Option<&str> {
        self.run.get("url")?.as_str()
    }

    /// Every option in the file.
    pub(super) fn settings(&self) -> impl Iterator<Item = Setting> {
        let options = self.run.iter().chain(&self.lint.options);
        options.map(|(key, value)| self.setting(key, value))
    }

    fn setting(&self, key: &str, value: &Value) -> Setting {
        Setting::new(key, text_of(value)).in_file(&self.path)
    }

    /// The strongest first. `is_served` is whether the command line has `--serve`.
    pub(super) fn fallbacks(&self, command: &str, is_served: bool) -> Result<Vec<Fallback>> {
        let is_served = is_served || self.settings().any(|setting| setting.name() == "serve");
        let lint = self
            .table("lint", &self.lint.options, is_served)?
            .into_iter()
            .filter(|_| ["lint", "census", "report", "merge"].contains(&command));
        let run = self.table("run", &self.run, is_served)?.into_iter();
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
        Ok(lint.chain(run.filter(|_| is_about_the_project)).collect())
    }

    fn table(&self, command: &str, table: &Table, is_served: bool) -> Result<Vec<Fallback>> {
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
                .filter_map(|value| self.argument(key, value, is_served))
                .collect();
            Ok(Fallback {
                option: key.clone(),
                arguments,
                place,
                source: self.setting(key, value),
            })
        };
        table.iter().map(fallback).collect()
    }

    fn argument(&self, key: &str, value: &Value, is_served: bool) -> Option<String> {
        let folder = self.folder();
        let is_a_page = |path: &str| key == "url" && !is_served && folder.join(path).is_file();
        let text = match value {
            Value::Boolean(is_on) => return is_on.then(|| format!("--{key}")),
            Value::String(path) if PATHS.contains(&key) || is_a_page(path) => {
                folder.join(path).display().to_string()
            }
            Value::String(program) if key == "browser" => program_in(folder, program),
            other => text_of(other),
        };
        Some(format!("--{key}={text}"))
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => serde_json::json!(other).to_string(),
    }
}

/// The nearest, as a relative path: reports show paths that are joined to it.
fn find() -> Option<PathBuf> {
    let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
    std::iter::successors(Some(PathBuf::new()), |folder| Some(folder.join("..")))
        .take(depth)
        .map(|folder| folder.join(FILE))
        .find(|path| path.exists())
}
