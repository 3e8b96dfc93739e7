//! A snapshot of how each tool of a site behaves, which later checks are held to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ToolStatus;
use crate::Error;
use crate::json::is_default;

const FORMAT: &str = "webmcp-gauge/baseline/1";
const WRITE_AGAIN: &str = "restore it from Git, or delete it and write it again";

/// What a check has accepted. It holds no result's values, no secret and no origin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Baseline {
    format: String,
    /// By name. A second tool of one name, with another definition, is `NAME (2)`.
    pub tools: BTreeMap<String, ToolBaseline>,
    /// The findings that name none of those tools, by the address of their page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pages: BTreeMap<String, BTreeSet<String>>,
}

/// One tool of a [`Baseline`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolBaseline {
    /// What was shown of it.
    pub status: ToolStatus,
    /// The first few pages that offer it.
    #[serde(default)]
    pub pages: BTreeSet<String>,
    /// Its `inputSchema`, without the words for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Value,
    /// The calls that lead to it, and then its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<BaselineCall>,
    /// What it did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub behaviour: Behaviour,
    /// Its findings, each as a level and a rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: BTreeSet<String>,
}

/// A call, with each argument by its source and not by its value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BaselineCall {
    /// The tool's name.
    pub tool: String,
    /// The page to go to first.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// As a suite's `exampleArgs`, with `$any` for a value that may be the site's data.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Value,
}

/// How a tool behaves, whatever the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Behaviour {
    /// The type at each place of its result, such as `result.items[].name`.
    #[serde(skip_serializing_if = "is_default")]
    pub result: BTreeMap<String, String>,
    /// True if every list in every result was empty.
    #[serde(skip_serializing_if = "is_default")]
    pub empty: bool,
    /// The arguments that were seen to matter.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: BTreeSet<String>,
    /// The wrong calls that it refused, such as "`id` when unknown".
    #[serde(skip_serializing_if = "is_default")]
    pub refuses: BTreeSet<String>,
    /// `page`, `text` for the text of the page, `storage`, `download`, or `question` for a dialog or a modal that it waited for.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: BTreeSet<String>,
    /// The parts of the page whose text it changed, each by its id, such as `#cart`.
    #[serde(skip_serializing_if = "is_default")]
    pub parts: BTreeSet<String>,
    /// For each kind of call, such as "a call with another `id`", what every such call did, such as "change `#cart`".
    #[serde(skip_serializing_if = "is_default")]
    pub effects: BTreeMap<String, BTreeSet<String>>,
    /// The method and the route of each request to its own server.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: BTreeSet<String>,
    /// Of a writer, the readers that showed its change, and the writers that gave it something to change. Of a reader, the writers whose change it showed.
    #[serde(skip_serializing_if = "is_default")]
    pub witnesses: BTreeSet<String>,
}

impl Default for Baseline {
    fn default() -> Self {
        Self {
            format: FORMAT.to_owned(),
            tools: BTreeMap::new(),
            pages: BTreeMap::new(),
        }
    }
}

impl Baseline {
    /// The file that a check looks for, beside its settings.
    pub const FILE: &str = "webmcp-gauge.baseline.json";

    /// Reads a baseline's file.
    ///
    /// # Errors
    /// When it is damaged, has merge markers, or is from a later release.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            return Err(Error::invalid(format!(
                "line {} has a merge marker; take either side, and then update the baseline",
                line + 1
            )));
        }
        let damaged =
            |error| Error::invalid(format!("the baseline is damaged ({error}); {WRITE_AGAIN}"));
        let whole: Value = serde_json::from_str(text).map_err(damaged)?;
        match whole["format"].as_str() {
            Some(FORMAT) => serde_json::from_str(text).map_err(damaged),
            Some(later) if later.starts_with("webmcp-gauge/baseline/") => Err(Error::invalid(
                format!("this release reads {FORMAT}, not {later}; upgrade webmcp-gauge"),
            )),
            _ => Err(Error::invalid(format!(
                "this is no baseline, as its `format` is not {FORMAT}"
            ))),
        }
    }

    /// The file's text, with its keys in a fixed order.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are strings") + "\n"
    }

    /// The tool's name in a key of [`Self::tools`], which may end in a number that tells it from its namesakes.
    pub fn name_in(key: &str) -> &str {
        key.split(' ').next().unwrap_or(key)
    }

    /// The entry of each tool that has this name.
    pub fn entries_of(&self, name: &str) -> impl Iterator<Item = &ToolBaseline> {
        let tools = self.tools.iter();
        let named = tools.filter(move |(key, _)| Self::name_in(key) == name);
        named.map(|(_, entry)| entry)
    }

    /// The pages that a check must load to call `tool`, as far as their addresses hold no id.
    pub fn pages_for(&self, tool: &str) -> Vec<&str> {
        let Some(entry) = self.tools.get(tool) else {
            return Vec::new();
        };
        let mut pages = Vec::from_iter(entry.calls.iter().filter_map(|call| call.url.as_deref()));
        pages.retain(|url| !url.contains('…'));
        pages
    }
}

impl ToolBaseline {
    /// A tool of which only this is known.
    pub fn new(status: ToolStatus) -> Self {
        Self {
            status,
            pages: BTreeSet::new(),
            schema: Value::Null,
            calls: Vec::new(),
            behaviour: Behaviour::default(),
            findings: BTreeSet::new(),
        }
    }

    /// True if its usual call worked, even where an experiment has found a fault with another.
    pub fn works(&self) -> bool {
        self.status >= ToolStatus::Unproven || self.behaviour != Behaviour::default()
    }
}
