//! What a check stores of a site, beside its trials.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::page::{Capture, Manifest};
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
    /// The user's file behind the address of each page and script, or else that address.
    pub files: BTreeMap<String, String>,
    /// Why the check ended early, if it did.
    #[serde(skip_serializing_if = "is_default")]
    pub stopped: Option<Unmeasured>,
    /// What its report needs of the way in which it was asked for.
    pub options: Options,
}

impl Site {
    /// Drops titles and queries, in which a signed-in site may name its user.
    pub fn hide_personal_data(&mut self) {
        let hide = |text: &mut String| {
            let words = text.split(' ').map(|word| match word.split_once('?') {
                Some((start, query)) if start.contains('/') && !query.is_empty() => {
                    format!("{start}?…")
                }
                _ => word.to_owned(),
            });
            *text = Vec::from_iter(words).join(" ");
        };
        for page in &mut self.pages {
            page.capture.title.clear();
            [&mut page.url, &mut page.capture.url]
                .into_iter()
                .for_each(hide);
        }
        for left_out in &mut self.left_out {
            let cause = left_out.failure.as_mut().map(|failure| &mut failure.cause);
            [&mut left_out.url, &mut left_out.why]
                .into_iter()
                .chain(cause)
                .for_each(hide);
        }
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

/// One page, as it loads or as a call leaves it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct SitePage {
    /// Its address.
    pub url: String,
    /// The tool whose call brought new tools onto it.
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

/// Which tools a check covers, how it is linted and gated, and how to repeat it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Options {
    /// The only tools that count. Others are called as far as these need them. Empty for all.
    pub tools: Vec<String>,
    /// Tools that are never called.
    pub skipped_tools: Vec<String>,
    /// The lowest level of a finding that fails the check.
    pub fail_on: FailOn,
    /// Lint's preset, if it is not the default one.
    pub preset: Option<String>,
    /// Lint's thresholds that were changed.
    pub thresholds: BTreeMap<String, f64>,
    /// Lint's rules that are off, each for one tool or for all.
    pub disabled: Vec<(Option<String>, String)>,
    /// The command that repeats the check.
    pub command: Option<String>,
    /// The same for one tool, whose name is to follow it.
    pub command_for_tool: Option<String>,
}

impl Options {
    /// Whether a tool counts for the verdict.
    pub fn covers(&self, tool: &str) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|name| name == tool)
    }
}
