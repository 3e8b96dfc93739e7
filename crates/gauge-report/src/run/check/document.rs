//! A check as people read it: what to fix, then the tools, then the pages.

use gauge_taxonomy::site::{FailOn, Site};
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::TrialRecord;

use super::{evidence, tool_names};
use crate::Document;
use crate::document::{Cell, Issue, Part, Tone};
use crate::run::Report;
use crate::words::counted;
use gauge_lint::{Finding, Severity, ToolStatus};

const MOST_ON_A_SCREEN: usize = 12;

fn issue(finding: &Finding, trial: Option<&TrialRecord>) -> Issue {
    let (tone, label) = match finding.severity {
        Severity::Error => (Tone::Bad, "error"),
        Severity::NotMeasured => (Tone::Unknown, "not measured"),
        Severity::Warning => (Tone::Unknown, "warning"),
        _ => (Tone::Plain, "note"),
    };
    let mut place = format!(
        "{}:{}:{}",
        finding.place.file, finding.place.line, finding.place.column
    );
    if let Some(code) = &finding.code {
        place += &format!("  {code}");
    }
    Issue {
        tone,
        label,
        rule: finding.rule.clone(),
        title: finding.message.clone(),
        place,
        fix: finding.fix.clone(),
        command: finding.repeat.clone(),
        evidence: trial.map(evidence::lines).unwrap_or_default(),
        picture: trial.and_then(|trial| trial.picture.clone()),
    }
}

impl Report<'_> {
    /// `is_whole` is whether it has every finding, and the stamps. Otherwise it is for a terminal, and ends with the verdict.
    pub(in crate::run) fn site_document(&self, site: &Site, is_whole: bool) -> Document {
        let mut document = Document::new(self.title(), self.stamp_line());
        if is_whole {
            document.push(self.gate.banner());
        }
        let is_shown = |finding: &&Finding| {
            finding.severity > Severity::Note || site.options.fail_on == FailOn::Note
        };
        let most = if is_whole {
            usize::MAX
        } else {
            MOST_ON_A_SCREEN
        };
        let (shown, notes): (Vec<_>, Vec<_>) = self.findings().iter().partition(is_shown);
        let (stood, mut urgent): (Vec<_>, Vec<_>) =
            shown.into_iter().partition(|finding| finding.has_stood());
        urgent.truncate(most);
        let list = |document: &mut Document, findings: &[&Finding]| {
            if !findings.is_empty() {
                document.push(Part::Issues(
                    findings
                        .iter()
                        .map(|finding| issue(finding, self.trial_of(finding)))
                        .collect(),
                ));
            }
        };
        let heading = match &site.options.baseline {
            Some(_) if site.options.updates_baseline => "Newly accepted",
            Some(_) => "New since the baseline",
            None => "What to fix",
        };
        document.section(heading, |section| list(section, &urgent));
        document.section("Other changes", |section| {
            section.list(self.checked.changes.iter().take(most).cloned().collect())
        });
        document.section("Stood already", |section| {
            let line = |finding: &&Finding| {
                format!(
                    "{} `{}`: {}",
                    finding.severity,
                    finding.rule,
                    abbreviate(&finding.message, 160)
                )
            };
            section.list(stood.iter().take(most).map(line).collect());
        });
        document.section("Tools", |section| self.tools_called(section));
        document.section("Pages", |section| {
            let rows = site.pages.iter().map(|page| {
                let after = page.after.as_ref().map(|tool| format!(" (after {tool})"));
                vec![
                    Cell::name(abbreviate(&page.url, 60) + &after.unwrap_or_default()),
                    Cell::text(tool_names(page).join(", ")),
                ]
            });
            section.table(&["Page", "Tools"], rows);
        });
        document.section("Left out", |section| {
            let left_out = site
                .left_out
                .iter()
                .filter(|left_out| left_out.failure.is_none());
            let lines = left_out.map(ToString::to_string);
            section.list(lines.take(most).collect());
        });
        document.section("Left on the server", |section| {
            let calls = site.left_behind.iter().map(|left| match &left.arguments {
                serde_json::Value::Null => format!("`{}`", left.tool),
                arguments => format!(
                    "`{}` with {}",
                    left.tool,
                    abbreviate(&arguments.to_string(), 160)
                ),
            });
            section.list(calls.take(most).collect());
        });
        if is_whole {
            document.section("Addresses asked for", |section| {
                section.list(
                    site.requested
                        .iter()
                        .map(|url| format!("`{url}`"))
                        .collect(),
                );
            });
            document.section("Notes", |section| {
                list(section, &notes);
                section.list(self.caveats());
            });
            document.section("Stamps", |section| section.push(Part::Facts(self.facts())));
        } else {
            let rest = self.findings().len() - urgent.len() - stood.len().min(most);
            if rest > 0 {
                document.prose(format!(
                    "The report has {}.",
                    counted(
                        rest,
                        if rest == notes.len() {
                            "note"
                        } else {
                            "more finding"
                        }
                    )
                ));
            }
            document.push(self.gate.banner());
        }
        document
    }

    fn tools_called(&self, section: &mut Document) {
        let mut tools = Vec::from_iter(&self.checked.tools);
        tools.sort_by_key(|tool| tool.status);
        let rows = tools.into_iter().map(|tool| {
            // The findings above say what is wrong with the others.
            let (tone, evidence) = match tool.status {
                ToolStatus::Proven => (Tone::Good, tool.evidence.first().cloned()),
                ToolStatus::Unproven => (
                    Tone::Plain,
                    tool.evidence.first().map(|tried| abbreviate(tried, 200)),
                ),
                ToolStatus::Fault => (Tone::Bad, self.how_it_was_called(&tool.case)),
                _ => (Tone::Unknown, self.how_it_was_called(&tool.case)),
            };
            vec![
                Cell::name(&tool.name),
                Cell::Badge(tone, tool.status.to_string()),
                Cell::text(evidence.unwrap_or_default()),
            ]
        });
        section.table(&["Tool", "Status", "Evidence"], rows);
    }

    fn how_it_was_called(&self, case: &str) -> Option<String> {
        let record = self
            .run
            .records()
            .find(|record| record.key.case == case && !record.passes())?;
        let mut calls = Vec::from_iter(record.made().map(|made| &made.call));
        let own = calls.pop_if(|call| Some(&call.tool) == record.expected_tool.as_ref())?;
        let mut how = "Called".to_owned();
        // A signed-in user's arguments come from their results.
        if !self.run.header().settings.hides_results() {
            how += &format!(" with {}", abbreviate(&own.arguments.to_string(), 160));
        }
        if !calls.is_empty() {
            how += &format!(
                " after {}",
                Vec::from_iter(calls.iter().map(|call| call.tool.as_str())).join(", ")
            );
        }
        Some(how)
    }
}
