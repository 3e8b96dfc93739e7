//! Runs the rules.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::page::{Capture, Manifest, Tool};

use crate::position::Positions;
use crate::rule::{Check, Findings, listed, quoted};
use crate::rules::{ALL, classic};
use crate::{Config, Diagnostic, ManifestError, RuleInfo, finding_id};

/// Finds what will stop agents from using a page's tools.
#[derive(Debug, Clone, Default)]
pub struct Linter {
    config: Config,
}

impl Linter {
    /// A linter with these rules and thresholds.
    pub fn new(config: Config) -> Self {
        Self { config }
    }

    /// Its rules and thresholds.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Every rule on the definitions of tools and on their page.
    pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
        ALL.iter().flat_map(|family| family.iter().copied())
    }

    /// Those, and with the feature `calls` the rules of `check` too.
    pub fn all_rules() -> impl Iterator<Item = &'static RuleInfo> {
        let rules = Self::rules();
        #[cfg(feature = "calls")]
        let rules = rules.chain(Self::check_rules());
        rules
    }

    /// The findings on a list of tools: errors first, then by rule.
    pub fn lint(&self, manifest: &Manifest) -> Vec<Diagnostic> {
        let mut found = self.run(&manifest.tools, None);
        number_repeated_ids(&mut found);
        found
    }

    /// Reads a manifest in any shape that [`Manifest::from_json`] takes, and gives its findings with their positions.
    ///
    /// # Errors
    /// When the text is no manifest.
    pub fn lint_json(&self, json: &str) -> Result<Vec<Diagnostic>, ManifestError> {
        Ok(self.lint_in(json, &Manifest::from_json(json)?))
    }

    /// The findings on a manifest that was read from `json`, with their positions there.
    pub fn lint_in(&self, json: &str, manifest: &Manifest) -> Vec<Diagnostic> {
        let (positions, mut found) = (Positions::new(json), self.lint(manifest));
        for finding in &mut found {
            finding.position = finding
                .pointer()
                .and_then(|pointer| positions.find(pointer));
        }
        found
    }

    /// The findings on a live page, with those that only a browser shows.
    pub fn lint_page(&self, capture: &Capture) -> Vec<Diagnostic> {
        let found = self.lint_pages([capture]).into_iter();
        found.map(|(_, finding)| finding).collect()
    }

    /// The findings on the pages of a site, each with the first page that has it.
    pub fn lint_pages<'a>(
        &self,
        captures: impl IntoIterator<Item = &'a Capture>,
    ) -> Vec<(&'a Capture, Diagnostic)> {
        let (mut found, mut on_earlier_pages) = (Vec::new(), HashSet::new());
        let identity = |finding: &Diagnostic| {
            let place = finding.source().filter(|_| finding.tools.is_empty());
            (
                finding.id.clone(),
                finding.detail.clone(),
                place.map(ToString::to_string),
            )
        };
        for capture in captures {
            let tools = [&capture.manifest.tools[..], &capture.page_only].concat();
            let mut own = self.run(&tools, Some(capture));
            own.retain(|finding| !on_earlier_pages.contains(&identity(finding)));
            on_earlier_pages.extend(own.iter().map(identity));
            found.extend(own.into_iter().map(|finding| (capture, finding)));
        }
        found.sort_by_key(|(_, finding)| order(finding));
        number_repeated_ids(found.iter_mut().map(|(_, finding)| finding));
        found
    }

    fn run(&self, tools: &[Tool], capture: Option<&Capture>) -> Vec<Diagnostic> {
        let rules: Vec<_> = if self.config.is_classic {
            classic::RULES
                .iter()
                .map(|classic| (classic.rule, classic.severity, classic.check))
                .collect()
        } else {
            Self::rules()
                .map(|rule| (rule, rule.severity, rule.check))
                .collect()
        };
        let mut found = Vec::new();
        for (rule, severity, check) in rules
            .into_iter()
            .filter(|(rule, ..)| !self.config.is_off(rule.id, None))
        {
            let findings = &mut Findings {
                config: &self.config,
                rule,
                severity,
                found: &mut found,
            };
            match check {
                Check::EachTool(check) => tools
                    .iter()
                    .filter(|tool| self.config.is_classic || !crate::rules::is_no_tool(tool))
                    .for_each(|tool| check(tool, findings)),
                Check::AllTools(check) => check(tools, findings),
                Check::Page(check) => capture
                    .into_iter()
                    .for_each(|capture| check(capture, findings)),
                #[cfg(feature = "calls")]
                Check::Call(..)
                | Check::Site(..)
                | Check::Symptom(..)
                | Check::Baseline(..)
                | Check::Settings => {}
            }
        }
        if !self.config.is_classic {
            found = merge_alike(found);
        }
        for finding in &mut found {
            finding.severity = self
                .config
                .level_of(finding.rule.id)
                .unwrap_or(finding.severity);
        }
        found.sort_by_key(order);
        found
    }
}

/// Findings that differ only in their tool have one cause, such as a helper or a habit. Three or more become one.
fn merge_alike(found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut groups, mut places) = (Vec::<(String, Vec<Diagnostic>)>::new(), HashMap::new());
    for finding in found {
        let wording = match finding.tools.as_slice() {
            [tool] if finding.detail.contains(&quoted(tool)) && !tool.is_empty() => {
                finding.detail.replace(&quoted(tool), "")
            }
            _ => groups.len().to_string(),
        };
        let place = *places
            .entry((finding.rule.id, wording.clone()))
            .or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), (wording, Vec::new()));
        groups[place].1.push(finding);
    }
    let merge = |(wording, mut group): (String, Vec<Diagnostic>)| {
        if group.len() >= 3 {
            let others = Vec::from_iter(group.drain(1..).flat_map(|finding| finding.tools));
            let first = &mut group[0];
            first.id = finding_id(first.rule.id, &[""], &wording);
            first.detail += &format!("; the same goes for {}", listed(&others));
            first.tools.extend(others);
        }
        group
    };
    groups.into_iter().flat_map(merge).collect()
}

fn order(finding: &Diagnostic) -> impl Ord + use<> {
    (std::cmp::Reverse(finding.severity), finding.rule.id)
}

fn number_repeated_ids<'a>(findings: impl IntoIterator<Item = &'a mut Diagnostic>) {
    let mut counts = HashMap::new();
    for finding in findings {
        let count = counts.entry(finding.id.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            finding.id += &format!("-{count}");
        }
    }
}
