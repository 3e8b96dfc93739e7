//! Finds and reads `webmcp-gauge.toml`.

use gauge_taxonomy::site::Ignore;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use super::Setting;
use crate::{Error, files};

const FILE: &str = "webmcp-gauge.toml";

/// A project's settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsFile {
    version: Option<u64>,
    run: Table,
    check: CheckTable,
    lint: LintTable,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LintTable {
    disable: Vec<String>,
    tools: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    options: Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckTable {
    ignore: Vec<Ignore>,
    arguments: BTreeMap<String, Table>,
    failure: Option<Value>,
    #[serde(flatten)]
    options: Table,
}

impl CheckTable {
    fn mistake(&self) -> Option<&'static str> {
        let is_a_pattern = |failure: &Value| match failure {
            Value::String(text) => !text.is_empty(),
            Value::Table(fields) => !fields.is_empty(),
            _ => false,
        };
        if self
            .ignore
            .iter()
            .any(|ignore| ignore.reason.trim().is_empty())
        {
            Some("each [[check.ignore]] needs a `reason` that says why its finding is no fault")
        } else if self
            .ignore
            .iter()
            .any(|ignore| ignore.rule.is_none() && ignore.tool.is_none())
        {
            Some("each [[check.ignore]] needs a `rule`, a `tool` or both")
        } else if !self.failure.iter().all(is_a_pattern) {
            Some(
                "`failure` under [check] is a regular expression, or a table such as { state = \"denied\" }",
            )
        } else {
            None
        }
    }
}

/// A date with no quotes is a value of its own in TOML, and text in JSON.
fn json_of(value: &Value) -> serde_json::Value {
    match value {
        Value::Datetime(date) => date.to_string().into(),
        Value::Array(items) => items.iter().map(json_of).collect(),
        Value::Table(fields) => fields
            .iter()
            .map(|(key, field)| (key, json_of(field)))
            .collect(),
        other => serde_json::json!(other),
    }
}

/// How a value was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Written {
    /// As `true` or `false`.
    Switch,
    /// As a list.
    List,
    /// As anything else.
    Single,
}

impl SettingsFile {
    /// The file that is named, or else the nearest in the working folder or above it. With none, no settings.
    ///
    /// # Errors
    /// When it cannot be read, or a later release wrote it.
    pub fn load(named: Option<&PathBuf>) -> Result<Self, Error> {
        let Some(path) = named.cloned().or_else(find) else {
            return Ok(Self::default());
        };
        let (text, place) = (files::read_text(&path)?, path.display());
        let file: Self = toml::from_str(&text).map_err(|error| {
            // The error's own excerpt could show a header's value.
            let line = text[..error.span().map_or(0, |span| span.start)]
                .split('\n')
                .count();
            let advice = match text.lines().nth(line - 1) {
                Some(row) if row.contains('\u{A0}') => "; the line holds a no-break space",
                _ => "",
            };
            Error::invalid(format!("{place}:{line}: {}{advice}", error.message()))
        })?;
        if let Some(version) = file.version.filter(|version| *version != 1) {
            return Err(Error::invalid(format!(
                "{place}: this release reads version 1, not {version}; upgrade webmcp-gauge"
            )));
        }
        if let Some(mistake) = file.check.mistake() {
            return Err(Error::invalid(format!("{place}: {mistake}")));
        }
        Ok(Self { path, ..file })
    }

    /// Where it is, relative to the working folder if it was found.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Empty for the working folder.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Each option under `[check]`, `[lint]` and then `[run]`: its table, itself, how it was written, and its values as text.
    pub fn options(&self) -> impl Iterator<Item = (&'static str, Setting, Written, Vec<String>)> {
        let tables = [
            ("check", &self.check.options),
            ("lint", &self.lint.options),
            ("run", &self.run),
        ]
        .into_iter();
        tables.flat_map(move |(name, table)| {
            table.iter().map(move |(key, value)| {
                let (written, values) = match value {
                    Value::Array(values) => (Written::List, values.iter().map(text_of).collect()),
                    Value::Boolean(_) => (Written::Switch, vec![text_of(value)]),
                    _ => (Written::Single, vec![text_of(value)]),
                };
                (
                    name,
                    Setting::new(key, text_of(value)).in_file(&self.path),
                    written,
                    values,
                )
            })
        })
    }

    /// Each `[[check.ignore]]`.
    pub fn ignores(&self) -> &[Ignore] {
        &self.check.ignore
    }

    /// Each `[check.arguments.TOOL]`.
    pub fn arguments(&self) -> BTreeMap<String, serde_json::Value> {
        let all = self.check.arguments.iter();
        all.map(|(tool, values)| (tool.clone(), json_of(&Value::Table(values.clone()))))
            .collect()
    }

    /// The pattern for the app's own errors.
    pub fn failure(&self) -> Option<serde_json::Value> {
        self.check.failure.as_ref().map(json_of)
    }

    /// Each lint rule that is switched off: for one tool, or for all.
    pub fn disabled_rules(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        let for_one = self.lint.tools.iter().flat_map(|(tool, off)| {
            off.iter()
                .map(move |rule| (Some(tool.as_str()), rule.as_str()))
        });
        self.lint
            .disable
            .iter()
            .map(|rule| (None, rule.as_str()))
            .chain(for_one)
    }
}

impl std::fmt::Debug for SettingsFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SettingsFile")
            .field("path", &self.path)
            .finish_non_exhaustive()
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
