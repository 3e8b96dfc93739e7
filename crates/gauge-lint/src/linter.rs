//! Runs the rules.

use gauge_taxonomy::{Capture, Manifest, Tool};

use crate::rule::{Check, Findings};
use crate::rules::{ALL, classic};
use crate::{Config, Diagnostic, RuleInfo};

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
