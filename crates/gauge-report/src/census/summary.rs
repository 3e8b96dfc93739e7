//! The totals of a census.

use gauge_stats::{Confidence, wilson};
use serde_json::{Value, json};

use super::site::severity_badge;
use super::{Census, RuleCount};
use crate::document::{Cell, Part, Tone};
use crate::words::counted;
use crate::{Document, Output};

struct Share(u64, u64);

impl Share {
    fn figures(&self) -> Option<(f64, f64, f64)> {
        let interval = wilson(self.0, self.1, Confidence::TWO_SIDED_95)?;
        Some((self.0 as f64 / self.1 as f64, interval.low, interval.high))
    }

    fn json(&self) -> Value {
        let figures = self.figures();
        json!({
            "sites": self.0, "of": self.1,
            "rate": figures.map(|all| all.0), "low": figures.map(|all| all.1), "high": figures.map(|all| all.2),
        })
    }

    fn cells(&self) -> [Cell; 2] {
        let bar = self
            .figures()
            .map_or(Cell::text("n/a"), |(rate, low, high)| {
                Cell::rate(Tone::Plain, rate, low, high)
            });
        [bar, Cell::number(format!("{}/{}", self.0, self.1))]
    }
}

impl Census {
    /// The summary, as `summary.json` and as a document.
    pub fn output(&self) -> Output {
        Output::new("summary", &self.summary(), self.document())
    }

    fn adopters(&self) -> u64 {
        self.tool_counts.values().sum()
    }

    fn adoption(&self) -> Share {
        Share(self.adopters(), self.captured - self.undetermined)
    }

    fn tools(&self) -> u64 {
        self.tool_counts
            .iter()
            .map(|(tools, sites)| *tools as u64 * sites)
            .sum()
    }

    fn lower_median_of_tools(&self) -> Option<usize> {
        let mut seen = 0;
        let middle = self.adopters().div_ceil(2);
        let reaches_middle = |(tools, sites): (&usize, &u64)| {
            seen += sites;
            (seen >= middle).then_some(*tools)
        };
        self.tool_counts.iter().find_map(reaches_middle)
    }

    fn rules_commonest_first(&self) -> Vec<(&str, &RuleCount)> {
        let mut rules: Vec<_> = self
            .rules
            .iter()
            .map(|(rule, count)| (*rule, count))
            .collect();
        rules.sort_by_key(|(_, count)| std::cmp::Reverse(count.sites));
        rules
    }

    /// What `summary.json` holds.
    pub fn summary(&self) -> Value {
        let rules = self.rules_commonest_first().into_iter().map(|(rule, count)| {
            let share = Share(count.sites, self.adopters()).json();
            json!({"rule": rule, "severity": count.severity.to_string(), "findings": count.findings, "share": share})
        });
        json!({
            "schema": "webmcp-gauge/census-summary/1",
            "preset": self.linter.config().preset_name(),
            "targets": self.listed,
            "notMeasured": self.missing(),
            "disallowed": self.disallowed,
            "unreachable": self.unreachable,
            "reachable": self.captured,
            "undetermined": self.undetermined,
            "usingWebmcp": self.adopters(),
            "adoption": self.adoption().json(),
            "tools": self.tools(),
            "medianTools": self.lower_median_of_tools(),
            "maxTools": self.tool_counts.keys().last(),
            "clean": self.clean,
            "withForms": self.with_forms,
            "withAnnotations": self.with_annotations,
            "withThirdPartyTools": self.with_third_party_tools,
            "onlyThirdPartyTools": self.only_third_party_tools,
            "onlyRemovedApi": self.on_removed_api,
            "rules": rules.collect::<Vec<_>>(),
        })
    }

    /// Adoption and each rule's share, with intervals.
    pub fn document(&self) -> Document {
        let visits = format!(
            "{} listed: {} reached, {} unreachable, {} closed to robots",
            counted(self.listed, "site"),
            self.captured,
            self.unreachable,
            self.disallowed
        );
        let mut document = Document::new("WebMCP census", visits);
        if self.missing() > 0 {
            let text = format!(
                "{} not measured, and outside every figure. Resume the census, or merge the other shards.",
                counted(self.missing(), "site")
            );
            document.push(Part::Banner(Tone::Unknown, "INCOMPLETE".to_owned(), text));
        }
        if self.captured == 0 && self.unreachable > 0 {
            let text = "If the fault is this machine's network, start again in a new folder: a resumed census keeps these answers. Each cause is in snapshot.jsonl.";
            document.push(Part::Banner(
                Tone::Unknown,
                "NO SITE REACHED".to_owned(),
                text.to_owned(),
            ));
        }
        document.section("Adoption", |section| {
            let adopters = self.adopters();
            let shares = [
                ("Have tools of their own", self.adoption()),
                (
                    "Embed another origin's tools",
                    Share(self.with_third_party_tools, self.captured),
                ),
                (
                    "Use only the removed API",
                    Share(self.on_removed_api, self.captured),
                ),
                (
                    "Of adopters: no error or warning",
                    Share(self.clean, adopters),
                ),
                (
                    "Of adopters: use annotations",
                    Share(self.with_annotations, adopters),
                ),
                ("Of adopters: use forms", Share(self.with_forms, adopters)),
            ];
            let rows = shares.iter().map(|(name, share)| {
                [Cell::text(name)]
                    .into_iter()
                    .chain(share.cells())
                    .collect()
            });
            section.table(&["sites", "share, 95% interval", "count"], rows);
            let sizes = self
                .lower_median_of_tools()
                .zip(self.tool_counts.keys().last());
            let notes = [
                sizes.map(|(median, most)| {
                    format!(
                        "{} in all; the median adopter has {median}, the largest {most}.",
                        counted(self.tools(), "tool")
                    )
                }),
                (self.undetermined > 0).then(|| {
                    format!(
                        "Left out of adoption: {} that had not settled and had no tool yet.",
                        counted(self.undetermined, "page")
                    )
                }),
                Some(
                    "The intervals hold for sites like those on the list, not for the web."
                        .to_owned(),
                ),
            ];
            section.list(notes.into_iter().flatten().collect());
        });
        document.section("Rules, among adopters", |section| {
            let rows = self
                .rules_commonest_first()
                .into_iter()
                .map(|(rule, count)| {
                    let [bar, sites] = Share(count.sites, self.adopters()).cells();
                    vec![
                        Cell::name(rule),
                        severity_badge(count.severity),
                        bar,
                        sites,
                        Cell::number(count.findings),
                    ]
                });
            section.table(
                &["rule", "level", "share, 95% interval", "sites", "findings"],
                rows,
            );
        });
        document
    }
}
