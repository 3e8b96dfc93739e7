//! The whole report, section by section.

use super::Report;
use super::rates::Rate;
use crate::Document;
use crate::document::{Card, Cell, Part};
use crate::words::interval;

impl Report<'_> {
    /// Everything but the single trials, as in `report.md`.
    pub fn overview(&self) -> Document {
        if let Some(site) = self.site() {
            return self.site_document(site, true);
        }
        let mut document = Document::new(self.title(), self.stamp_line());
        document.push(self.gate.banner());
        let fixes = self.fixes();
        document.section("Most worth fixing", |section| {
            let card = |fix: &super::fixes::Fix| Card {
                title: fix.title.clone(),
                text: format!("{} {}", fix.count(), fix.advice),
                quote: gauge_taxonomy::text::abbreviate(fix.example, 200),
            };
            if !fixes.is_empty() {
                section.push(Part::Cards(fixes.iter().take(3).map(card).collect()));
            }
        });
        document.section("Rates", |section| self.rates(section));
        document.section("Tasks", |section| self.task_paths(section));
        document.section("Not measured", |section| self.not_measured(section));
        document.section("Outcomes", |section| self.outcomes(section));
        document.section("Failures and lint", |section| {
            self.failures_beside_lint(section, &fixes)
        });
        document.section("Confusion", |section| self.confusion(section));
        document.section("Phrasing", |section| {
            let tags = self.tally.tool_cases().by_tag();
            let rows = tags.iter().map(|(tag, group)| {
                let rate = Rate::of(group, gauge_taxonomy::trial::TrialRecord::passes);
                vec![Cell::text(tag), self.rate_cell(&rate), rate.fraction()]
            });
            section.table(&["Phrasing", "Rate and 95% interval", "Passed"], rows);
        });
        document.section("Controls", |section| self.controls_by_class(section));
        document.section("Worst utterances", |section| {
            self.worst_utterances(section, 10)
        });
        document.section("Consistency", |section| self.consistency(section));
        document.section("Cost", |section| self.cost(section));
        document.section("Stamps", |section| section.push(Part::Facts(self.facts())));
        document
    }

    /// The overview and every trial, as in `report.html`.
    pub fn document(&self) -> Document {
        let mut document = self.overview();
        document.push(Part::Trials(self.trials_json()));
        document
    }

    fn rates(&self, section: &mut Document) {
        let row = |name: Cell, rate: &Rate, first_call: &Rate| {
            let pooled = rate
                .pooled
                .low
                .zip(rate.pooled.high)
                .map(|(low, high)| interval(low, high));
            let first_call = first_call.rate.map(crate::words::percent);
            vec![
                name,
                self.rate_cell(rate),
                rate.fraction(),
                Cell::maybe(first_call),
                Cell::maybe(pooled),
            ]
        };
        let tools = self.tools_worst_first();
        let tools = tools.iter().map(|tool| {
            row(
                Cell::name(tool.marked_name()),
                &tool.invocation,
                &tool.first_call,
            )
        });
        let all = row(
            Cell::text("All tools"),
            &self.invocation.overall,
            &self.invocation.first_call,
        );
        section.table(
            &[
                "Tool",
                "Rate and 95% interval",
                "Passed",
                "At first call",
                "For these exact utterances",
            ],
            tools.chain(
                (self.tasks.is_none() || !self.invocation.per_tool.is_empty()).then_some(all),
            ),
        );
        section.prose("The interval is for new utterances like these: asking one again counts for less than asking another.");
        section.list(self.caveats());
    }
}
