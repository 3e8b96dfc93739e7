//! Runs the rules.

use gauge_taxonomy::page::{Capture, Manifest, Tool};

use crate::position::Positions;
use crate::rule::{Check, Findings};
use crate::rules::{ALL, classic};
use crate::{Config, Diagnostic, ManifestError, RuleInfo};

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

    /// Every rule.
    pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
        ALL.iter().flat_map(|family| family.iter().copied())
    }

    /// The findings on a list of tools: errors first, then by rule.
    pub fn lint(&self, manifest: &Manifest) -> Vec<Diagnostic> {
        self.run(&manifest.tools, None)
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
        self.run(
            &[&capture.manifest.tools[..], &capture.page_only].concat(),
            Some(capture),
        )
    }

    fn run(&self, tools: &[Tool], capture: Option<&Capture>) -> Vec<Diagnostic> {
        let rules: Vec<_> = match self.config.is_classic {
            true => classic::RULES
                .iter()
                .map(|classic| (classic.rule, classic.severity, classic.check))
                .collect(),
            false => Self::rules()
                .map(|rule| (rule, rule.severity, rule.check))
                .collect(),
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
            }
        }
        found.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.rule.id));
        found
    }
}
