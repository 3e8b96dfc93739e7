//! One list of all that a check found, by lint and by calling.

use std::collections::HashMap;

use crate::linter;
use gauge_lint::{Severity, finding_id};
use gauge_taxonomy::page::{Source, Tool};
use gauge_taxonomy::site::{Site, SitePage};
use serde::Serialize;

use crate::Place;
use crate::run::Report;

/// The worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::run) enum Level {
    Error,
    NotMeasured,
    Warning,
    Note,
}

#[derive(Serialize)]
pub(in crate::run) struct Finding {
    pub(super) id: String,
    pub(super) rule: String,
    pub(super) severity: Level,
    pub(super) tools: Vec<String>,
    pub(super) page: String,
    pub(super) message: String,
    pub(super) place: Place,
    pub(super) fix: String,
    pub(super) repeat: Option<String>,
}

/// A finding that is yet to be placed.
pub(super) struct Remark {
    pub(super) rule: String,
    pub(super) level: Level,
    pub(super) message: String,
    pub(super) fix: String,
}

impl Remark {
    pub(super) fn new(
        rule: impl Into<String>,
        level: Level,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            rule: rule.into(),
            level,
            message: message.into(),
            fix: fix.into(),
        }
    }
}

/// The page on which the `nth` distinct tool of this name was first seen.
pub(super) fn home_of<'s>(
    site: &'s Site,
    name: &str,
    nth: usize,
) -> Option<(&'s SitePage, &'s Tool)> {
    let mut homes: Vec<(&SitePage, &Tool)> = Vec::new();
    for page in &site.pages {
        let is_new = |tool: &&Tool| homes.iter().all(|(_, known)| !known.is_alike(tool));
        homes.extend(
            page.capture
                .manifest
                .tool(name)
                .filter(is_new)
                .map(|tool| (page, tool)),
        );
    }
    homes.get(nth).or(homes.first()).copied()
}

impl Report<'_> {
    pub(in crate::run) fn findings_on(&self, site: &Site) -> Vec<Finding> {
        let place = |remark: Remark,
                     tools: &[String],
                     (url, address): (&str, &str),
                     source: Option<&Source>| {
            let file_of = |address: &str| {
                site.files
                    .get(address)
                    .map_or(address, String::as_str)
                    .to_owned()
            };
            let is_called = |tool: &&String| {
                self.tally
                    .cases
                    .iter()
                    .any(|tally| tally.case.tool() == Some(tool))
            };
            let for_tool = site
                .options
                .command_for_tool
                .as_ref()
                .zip(tools.first().filter(is_called));
            Finding {
                id: finding_id(&remark.rule, tools, if tools.is_empty() { url } else { "" }),
                rule: remark.rule,
                severity: remark.level,
                tools: tools.to_vec(),
                page: url.to_owned(),
                message: remark.message,
                place: Place::of(source, address, file_of),
                fix: remark.fix,
                repeat: for_tool
                    .map(|(command, tool)| format!("{command}{tool}"))
                    .or(site.options.command.clone()),
            }
        };
        let mut all = Vec::new();
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        for tally in &self.tally.cases {
            let name = tally.case.tool().unwrap_or_default();
            let nth = *numbers.entry(name).and_modify(|nth| *nth += 1).or_default();
            let Some(((page, tool), record)) = home_of(site, name, nth).zip(tally.attempts.last())
            else {
                continue;
            };
            for remark in self.remarks_on(tool, record) {
                let mut finding = place(
                    remark,
                    &[name.to_owned()],
                    (&page.url, &page.capture.url),
                    tool.source.as_ref(),
                );
                finding.id += &(if nth > 0 {
                    format!("-{}", nth + 1)
                } else {
                    String::new()
                });
                all.push(finding);
            }
        }
        for left_out in &site.left_out {
            if let Some(failure) = &left_out.failure {
                let message = format!(
                    "`{}` was not checked: {}",
                    left_out.url,
                    self.explained(failure, 500)
                );
                let remark = Remark::new(
                    "page/not-measured",
                    Level::NotMeasured,
                    message,
                    "have the page load whole, so that its tools can be seen",
                );
                all.push(place(remark, &[], (&left_out.url, &left_out.url), None));
            }
        }
        for page in site.pages.iter().filter(|page| page.throws_at_load) {
            if let Some(error) = &page.capture.uncaught {
                let (level, loss) = match page.capture.manifest.tools.is_empty() {
                    true => (Level::Error, "and has no tools"),
                    false => (Level::Warning, "which may have cost it tools"),
                };
                let message = format!("`{}` throws as it loads, {loss}: {error}", page.url);
                let remark = Remark::new(
                    "page/throws-at-load",
                    level,
                    message,
                    "fix the exception, which stops the rest of its script",
                );
                all.push(place(remark, &[], (&page.url, &page.capture.url), None));
            }
        }
        for (capture, found) in
            linter(&site.options).lint_pages(site.pages.iter().map(|page| &page.capture))
        {
            let page = site
                .pages
                .iter()
                .find(|page| std::ptr::eq(&page.capture, capture));
            let level = match found.severity() {
                Severity::Error => Level::Error,
                Severity::Warning => Level::Warning,
                _ => Level::Note,
            };
            let remark = Remark::new(found.rule(), level, found.message(), found.fix());
            let url = page.map_or("", |page| &page.url);
            let finding = place(remark, found.tools(), (url, &capture.url), found.source());
            all.push(Finding {
                id: found.id().to_owned(),
                ..finding
            });
        }
        all.retain(|finding| {
            finding.tools.is_empty() || finding.tools.iter().any(|tool| site.options.covers(tool))
        });
        all.sort_by_key(|finding| finding.severity);
        all
    }
}
