//! What a check stores of a site, beside its trials.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::page::{Capture, Manifest, without_ids};
use crate::site::{Baseline, Proof, Symptom};
use crate::trial::Unmeasured;

/// The pages of a site. Addresses are relative to the one that the check began at.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Site {
    /// In the order in which they were reached.
    pub pages: Vec<SitePage>,
    /// What was linked to, and not checked.
    pub left_out: Vec<LeftOut>,
    /// Every address that the check itself asked for as a page.
    #[serde(skip_serializing_if = "is_default")]
    pub requested: Vec<String>,
    /// The calls that wrote to a server, and that the check could not undo.
    #[serde(skip_serializing_if = "is_default")]
    pub left_behind: Vec<LeftBehind>,
    /// What shows that each tool works.
    #[serde(skip_serializing_if = "is_default")]
    pub proofs: Vec<Proof>,
    /// What the experiments have found.
    #[serde(skip_serializing_if = "is_default")]
    pub symptoms: Vec<Symptom>,
    /// The user's file behind the address of each page and script, or else that address.
    pub files: BTreeMap<String, String>,
    /// Why the check ended early, if it did.
    #[serde(skip_serializing_if = "is_default")]
    pub stopped: Option<Unmeasured>,
    /// What its report needs of the way in which it was asked for.
    pub options: Options,
}

impl Site {
    /// Drops titles, arguments, and the ids and queries of addresses, in which a signed-in site may name its user.
    pub fn hide_personal_data(&mut self) {
        let hide = |text: &mut String| *text = without_ids(text);
        for page in &mut self.pages {
            page.capture.title.clear();
            let address = page
                .capture
                .url
                .split(['?', '#'])
                .next()
                .unwrap_or_default()
                .to_owned();
            // The place of an inline script is the page's address.
            let mut capture = serde_json::json!(page.capture);
            hide_in_texts(&mut capture, &address);
            page.capture = serde_json::from_value(capture).unwrap_or_default();
            page.capture.uncaught.iter_mut().for_each(hide);
            hide(&mut page.url);
        }
        for left_out in &mut self.left_out {
            let cause = left_out.failure.as_mut().map(|failure| &mut failure.cause);
            [&mut left_out.url, &mut left_out.why]
                .into_iter()
                .chain(cause)
                .for_each(hide);
        }
        self.requested.iter_mut().for_each(hide);
        self.options
            .arguments
            .values_mut()
            .for_each(|given| *given = serde_json::Value::Null);
        for left in &mut self.left_behind {
            left.arguments = serde_json::Value::Null;
        }
    }

    /// How many links were not followed because the check is signed in, and has no consent.
    pub fn links_needing_consent(&self) -> usize {
        let left = self
            .left_out
            .iter()
            .filter(|left_out| left_out.needs_consent);
        left.map(|left_out| 1 + left_out.more).sum()
    }

    /// The first tool of each name, and the address of each one that is not on the first page.
    pub fn tools(&self) -> (Manifest, HashMap<String, String>) {
        let (mut all, mut urls) = (Manifest::default(), HashMap::new());
        for (index, page) in self.pages.iter().enumerate() {
            for tool in &page.capture.manifest.tools {
                if all.tool(&tool.name).is_none() {
                    all.tools.push(tool.clone());
                    urls.extend((index > 0).then(|| (tool.name.clone(), page.url.clone())));
                }
            }
        }
        (all, urls)
    }
}

fn hide_in_texts(value: &mut serde_json::Value, address: &str) {
    match value {
        serde_json::Value::String(text) if text.contains(address) => *text = without_ids(text),
        serde_json::Value::Array(items) => items
            .iter_mut()
            .for_each(|item| hide_in_texts(item, address)),
        serde_json::Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| hide_in_texts(field, address)),
        _ => {}
    }
}

/// One page, as it loads or as a call leaves it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct SitePage {
    /// Its address.
    pub url: String,
    /// The tool whose call brought new tools onto it, or the click that did.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    /// Its tools.
    pub capture: Capture,
    /// Whether it uses WebMCP, and one of its own scripts threw as it loaded.
    #[serde(skip_serializing_if = "is_default")]
    pub throws_at_load: bool,
}

impl SitePage {
    /// The page at this address, as it loads.
    pub fn new(url: impl Into<String>, capture: Capture) -> Self {
        Self {
            url: url.into(),
            capture,
            ..Self::default()
        }
    }
}

/// A call whose write is still on the server.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct LeftBehind {
    /// The tool.
    pub tool: String,
    /// What it was called with.
    pub arguments: serde_json::Value,
}

impl LeftBehind {
    /// The write that this call made.
    pub fn of(call: &crate::suite::ToolCall) -> Self {
        Self {
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
        }
    }
}

/// An address that was not checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct LeftOut {
    /// The address, or the first of several that are alike.
    pub url: String,
    /// Why.
    pub why: String,
    /// How many more like it were left out.
    #[serde(skip_serializing_if = "is_default")]
    pub more: usize,
    /// Set when it should have loaded and did not, so that the site has no verdict.
    #[serde(skip_serializing_if = "is_default")]
    pub failure: Option<Unmeasured>,
    /// Whether it was not followed because the check is signed in, and a link can act. The site then has no verdict.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_consent: bool,
    /// Whether it lay past the limit on pages. The site then has no verdict.
    #[serde(skip_serializing_if = "is_default")]
    pub over_limit: bool,
}

impl LeftOut {
    /// One that takes nothing from the verdict.
    pub fn new(url: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            why: why.into(),
            ..Self::default()
        }
    }
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.more {
            0 => write!(f, "`{}` is left out: {}.", self.url, self.why),
            more => write!(
                f,
                "`{}` and {more} more are left out: {}.",
                self.url, self.why
            ),
        }
    }
}

/// The lowest level of a finding that fails a check.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FailOn {
    /// Errors.
    #[default]
    Error,
    /// Warnings too.
    Warning,
    /// Notes too.
    Note,
}

/// A finding that the user has overruled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ignore {
    /// Its rule, where a `*` stands for any text. With none, every rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule: Option<String>,
    /// Its tool, in the same way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    /// Why it is no fault.
    pub reason: String,
}

/// Which tools a check covers, how it is linted and gated, and how to repeat it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Options {
    /// The only tools that count, where a `*` stands for any text. Others are called as far as these need them. Empty for all.
    pub tools: Vec<String>,
    /// Tools that are never called.
    pub skipped_tools: Vec<String>,
    /// Paths that are never loaded, where a `*` stands for any text.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped_pages: Vec<String>,
    /// Whether a signed-in check follows links that load a document, with no consent to write.
    #[serde(skip_serializing_if = "is_default")]
    pub crawl: bool,
    /// The lowest level of a finding that fails the check.
    pub fail_on: FailOn,
    /// Lint's preset, if it is not the default one.
    pub preset: Option<String>,
    /// Lint's thresholds that were changed.
    pub thresholds: BTreeMap<String, f64>,
    /// Lint's rules that are off, each for one tool or for all.
    pub disabled: Vec<(Option<String>, String)>,
    /// The findings that the user has overruled.
    #[serde(skip_serializing_if = "is_default")]
    pub ignores: Vec<Ignore>,
    /// For each tool, values that the user knows to work.
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: BTreeMap<String, serde_json::Value>,
    /// What the check is held to.
    #[serde(skip_serializing_if = "is_default")]
    pub baseline: Option<Baseline>,
    /// Whether all that it finds is accepted, as the next baseline.
    #[serde(skip_serializing_if = "is_default")]
    pub updates_baseline: bool,
    /// The command that repeats the check.
    pub command: Option<String>,
    /// The same for one tool, whose name is to follow it.
    pub command_for_tool: Option<String>,
}
