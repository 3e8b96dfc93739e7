//! The report in one screen.

use gauge_taxonomy::suite::Case;

use super::Report;
use crate::Document;
use crate::document::Cell;
use crate::words::{commonest, counted, percent};

const MAX_TOOLS: usize = 12;

impl Report<'_> {
    /// Whether so much is not measured that the overall rate must not be shown as the page's.
    pub(super) fn lacks_trials(&self) -> bool {
        self.gate.missing_trials > 0 && self.gate.code == 2 || self.gate.partial
    }

    pub(super) fn declined(&self) -> super::rates::Rate {
        super::rates::Rate::of(
            &self.tally.controls(),
            gauge_taxonomy::trial::TrialRecord::passes,
        )
    }

    pub(super) fn title(&self) -> String {
        let subject = &self.run.header().subject;
        let name = if subject.name.is_empty() {
            &subject.url
        } else {
            &subject.name
        };
        match self
            .invocation
            .overall
            .rate
            .filter(|_| !self.lacks_trials())
        {
            _ if self.site().is_some() => format!("{name}: check"),
            Some(rate) => format!("{name}: {} {}", self.metric.noun(), percent(rate)),
            None if let Some(rate) = self.tasks.as_ref().and_then(|tasks| tasks.overall.rate)
                && !self.lacks_trials() =>
            {
                format!("{name}: task rate {}", percent(rate))
            }
            None if self.gate.partial => format!("{name}: {}, partial", self.metric.noun()),
            None => format!("{name}: {}, no answer", self.metric.noun()),
        }
    }

    /// What fits one screen: each tool's rate and commonest failure, the worst utterances, the gate.
    pub fn summary(&self) -> Document {
        if let Some(site) = self.site() {
            return self.site_document(site, false);
        }
        let mut document = Document::new(self.title(), self.stamp_line());
        let (fixes, tools) = (self.fixes(), self.tools_worst_first());
        let failure = |tool: Option<&str>| {
            let fix = fixes.iter().find(|fix| fix.case_tool == tool);
            let unadvised = || {
                let cases = self
                    .tally
                    .cases
                    .iter()
                    .filter(|tally| tally.case.group() == tool);
                let misses = cases
                    .flat_map(|tally| &tally.measured)
                    .filter(|(record, _)| !record.passes());
                let miss = commonest(misses.map(|(_, verdict)| verdict.outcome.name()));
                miss.map_or(String::new(), |(outcome, trials)| {
                    format!("{trials} {outcome}")
                })
            };
            Cell::text(fix.map_or_else(unadvised, |fix| {
                format!(
                    "{} {}{}: {}",
                    fix.trials,
                    fix.outcome,
                    fix.at_step().replace('`', ""),
                    fix.hint
                )
            }))
        };
        let row = |name: &str, rate: &super::rates::Rate, last: Cell| {
            vec![
                Cell::name(name),
                self.rate_cell(rate),
                rate.fraction(),
                last,
            ]
        };
        let mut rows: Vec<_> = tools
            .iter()
            .take(MAX_TOOLS)
            .map(|tool| {
                row(
                    &tool.marked_name(),
                    &tool.invocation,
                    failure(Some(tool.tool)),
                )
            })
            .collect();
        if tools.len() > 1 {
            let unlisted = tools
                .len()
                .checked_sub(MAX_TOOLS)
                .filter(|count| *count > 0);
            let note = unlisted.map(|count| {
                format!(
                    "with {}, no worse, in the report",
                    counted(count, "more tool")
                )
            });
            rows.push(row(
                "all tools",
                &self.invocation.overall,
                Cell::text(note.unwrap_or_default()),
            ));
        }
        if let Some(tasks) = &self.tasks {
            let last = if tasks.overall.ok < tasks.overall.trials {
                failure(Some(Case::TASKS))
            } else {
                Cell::text(tasks.effort())
            };
            rows.push(row("tasks", &tasks.overall, last));
        }
        if self.controls.is_some() {
            rows.push(row("controls declined", &self.declined(), failure(None)));
        }
        document.table(
            &["tool", "rate  95% interval", "passed", "commonest failure"],
            rows,
        );
        // The table already says which tool was chosen instead.
        let explained = fixes
            .iter()
            .filter(|fix| fix.chosen.is_none())
            .take(MAX_TOOLS);
        let why = explained
            .filter_map(|fix| Some(format!("`{}`, {}: {}.", fix.tool?, fix.outcome, fix.reason)));
        document.list(why.collect());
        self.worst_utterances(&mut document, 3);
        document.list(self.caveats());
        document.push(self.gate.banner());
        document
    }
}
