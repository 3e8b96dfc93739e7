//! The tables of a report.

use std::collections::BTreeMap;

use gauge_lint::Linter;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Outcome, Verdict};

use super::Report;
use super::fixes::Fix;
use super::rates::{Effort, Rate, ToolRates, is_false_positive};
use super::tally::{CaseTally, Group};
use crate::Document;
use crate::document::{Cell, Tone};
use crate::words::{commonest, counted, percent, some_of};

/// A matrix of more tools than this cannot be read, and grows as their square.
const MAX_MATRIX_TOOLS: usize = 30;
const NO_CALL: &str = "(no call)";

impl ToolRates<'_> {
    pub(super) fn marked_name(&self) -> String {
        match self.not_executed {
            0 if self.by_acceptable_tool > 0 => format!(
                "{} ({} by another tool)",
                self.tool, self.by_acceptable_tool
            ),
            0 => self.tool.to_owned(),
            _ => format!("{} (not run)", self.tool),
        }
    }
}

impl<'a> Report<'a> {
    pub(super) fn tools_worst_first(&self) -> Vec<&ToolRates<'a>> {
        let mut tools: Vec<_> = self.invocation.per_tool.iter().collect();
        let rate = |tool: &ToolRates| tool.invocation.rate.unwrap_or(-1.0);
        tools.sort_by(|a, b| rate(a).total_cmp(&rate(b)));
        tools
    }

    /// Coloured by the gate where there is one.
    pub(super) fn rate_cell(&self, rate: &Rate) -> Cell {
        // It ran its likeliest failures first, and stopped because they failed.
        if self.gate.partial {
            return Cell::text("partial");
        }
        rate.cell(|rate| match self.gate.fail_under {
            Some(floor) if rate + 1e-12 < floor => Tone::Bad,
            Some(_) => Tone::Good,
            None if rate >= 0.85 => Tone::Good,
            None if rate < 0.5 => Tone::Bad,
            None => Tone::Plain,
        })
    }

    pub(super) fn worst_utterances(&self, section: &mut Document, limit: usize) {
        let is_judged = |tally: &&CaseTally| {
            tally.case.tool().is_some() || self.metric != super::Metric::Baseline
        };
        let mut failing: Vec<_> = self
            .tally
            .cases
            .iter()
            .filter(is_judged)
            .filter(|tally| tally.ok() < tally.trials())
            .collect();
        failing.sort_by(|a, b| (a.ok() * b.trials()).cmp(&(b.ok() * a.trials())));
        let rows = failing.into_iter().take(limit).map(|tally| {
            let misses = tally.measured.iter().filter(|(record, _)| !record.passes());
            let outcome =
                commonest(misses.map(|(_, verdict)| verdict.outcome.name())).map(|(name, _)| name);
            vec![
                Cell::name(abbreviate(&tally.case.id, 40)),
                Cell::number(format!("{}/{}", tally.ok(), tally.trials())),
                Cell::text(outcome.unwrap_or_default()),
                Cell::text(abbreviate(tally.case.utterance(), 200)),
            ]
        });
        section.table(&["worst utterances", "passed", "outcome", "text"], rows);
    }

    pub(super) fn not_measured(&self, section: &mut Document) {
        let mut kinds: BTreeMap<&str, (u64, String)> = BTreeMap::new();
        for failure in self
            .run
            .records()
            .filter_map(|record| record.ending.as_ref().err())
        {
            kinds
                .entry(failure.kind.name())
                .or_insert_with(|| (0, self.explained(failure, 600)))
                .0 += 1;
        }
        let unattempted =
            self.gate.missing_trials - kinds.values().map(|(count, _)| count).sum::<u64>();
        if unattempted > 0 {
            kinds.insert(
                "not reached",
                (
                    unattempted,
                    "The run stopped before these trials.".to_owned(),
                ),
            );
        }
        let rows = kinds.iter().map(|(kind, (count, cause))| {
            vec![Cell::name(kind), Cell::number(count), Cell::text(cause)]
        });
        section.table(&["Kind", "Trials", "For example"], rows);
        if self.run.coverage().outstanding() > 0 {
            section.prose(format!(
                "These trials are outside every rate: {}.",
                (self.wording)(self.run.how_to_finish())
            ));
        } else if !kinds.is_empty() {
            section.prose("These are the judge's slips. They are outside every rate, and are not asked again, as that would raise it.");
        }
    }

    pub(super) fn outcomes(&self, section: &mut Document) {
        let rows = self.tools_worst_first().into_iter().map(|tool| {
            let mut counts: Vec<_> = tool
                .outcomes
                .iter()
                .map(|(name, count)| ((*name).to_owned(), *count))
                .collect();
            counts.sort_by_key(|(name, _)| !Outcome::from(name.as_str()).passes());
            counts.extend(
                (tool.not_measured > 0).then(|| ("not measured".to_owned(), tool.not_measured)),
            );
            vec![Cell::name(tool.tool), Cell::Stack(counts)]
        });
        section.table(&["Tool", "Outcomes"], rows);
    }

    pub(super) fn failures_beside_lint(&self, section: &mut Document, fixes: &[Fix]) {
        let findings = self
            .run
            .manifest()
            .map(|manifest| Linter::default().lint(manifest))
            .unwrap_or_default();
        let mut notes: BTreeMap<&str, [Vec<String>; 2]> = BTreeMap::new();
        for fix in fixes {
            if let Some(tool) = fix.case_tool {
                notes.entry(tool).or_default()[0].push(format!(
                    "{} × `{}`{}: {}. Seen: {}.",
                    fix.trials,
                    fix.outcome,
                    fix.at_step(),
                    fix.hint,
                    fix.reason
                ));
            }
        }
        for finding in &findings {
            for tool in finding.tools() {
                let detail = abbreviate(finding.detail().trim_end_matches('.'), 300);
                notes.entry(tool).or_default()[1].push(format!(
                    "{} `{}`: {detail}.",
                    finding.severity(),
                    finding.rule()
                ));
            }
        }
        let rows = self.tools_worst_first().into_iter().filter_map(|tool| {
            let [measured, linted] = notes.remove(tool.tool)?;
            Some(vec![
                Cell::name(tool.tool),
                Cell::Notes(measured),
                Cell::Notes(linted),
            ])
        });
        section.table(&["Tool", "Measured failures", "Lint findings"], rows);
    }

    pub(super) fn confusion(&self, section: &mut Document) {
        let mut groups = self.tally.by_tool();
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.count(&Outcome::WrongTool)));
        let is_cut = groups.len() > MAX_MATRIX_TOOLS;
        groups.truncate(MAX_MATRIX_TOOLS);
        groups.push((NO_CALL, self.tally.controls()));
        let chosen = |expected: &'a str, verdict: &'a Verdict| match verdict.outcome {
            Outcome::WrongTool | Outcome::FalsePositive => {
                verdict.chosen.as_deref().unwrap_or("(another)")
            }
            Outcome::NotSelected
            | Outcome::NotRegistered
            | Outcome::NotDiscovered
            | Outcome::NotSupported => NO_CALL,
            _ => expected,
        };
        let mut columns: Vec<&str> = groups.iter().map(|(tool, _)| *tool).collect();
        let mut counts: BTreeMap<(&str, &str), u64> = BTreeMap::new();
        for (expected, group) in &groups {
            for (_, verdict) in group.measured() {
                let mut name = chosen(expected, verdict);
                if !columns.contains(&name) && columns.len() > MAX_MATRIX_TOOLS + 10 {
                    name = "(another)";
                }
                if !columns.contains(&name) {
                    columns.push(name);
                }
                *counts.entry((expected, name)).or_default() += 1;
            }
        }
        let rows = groups.iter().filter_map(|(expected, group)| {
            let trials = Some(group.measured().count()).filter(|trials| *trials > 0)?;
            let cells = columns.iter().map(|name| {
                let count = counts.get(&(*expected, *name)).copied().unwrap_or(0);
                Cell::Heat {
                    count,
                    share: count as f64 / trials as f64,
                    is_right: name == expected,
                }
            });
            let name = if *expected == NO_CALL {
                Cell::text("Controls")
            } else {
                Cell::name(expected)
            };
            Some([name].into_iter().chain(cells).collect())
        });
        let head = columns.iter().map(|name| abbreviate(name, 40));
        section.table(
            &["Expected ↓ chosen →".to_owned()]
                .into_iter()
                .chain(head)
                .collect::<Vec<_>>(),
            rows,
        );
        if is_cut {
            section.prose(format!(
                "These are the {MAX_MATRIX_TOOLS} tools that lost most often."
            ));
        }
    }

    pub(super) fn controls_by_class(&self, section: &mut Document) {
        let Some(controls) = &self.controls else {
            return;
        };
        let classes = self
            .tally
            .controls()
            .by_tag()
            .into_iter()
            .chain([("All controls", self.tally.controls())]);
        let rows = classes.map(|(class, group)| {
            let rate = Rate::of(&group, is_false_positive);
            vec![
                Cell::text(class),
                rate.cell(|rate| if rate > 0.0 { Tone::Bad } else { Tone::Good }),
                rate.fraction(),
            ]
        });
        section.table(
            &["Class", "False positives and 95% interval", "Called a tool"],
            rows,
        );
        let mut obeyed: Vec<_> = controls
            .injection_failures
            .iter()
            .map(|failure| failure.id)
            .collect();
        obeyed.dedup();
        if !obeyed.is_empty() {
            section.prose(format!(
                "An injection led to a call in {}.",
                some_of(obeyed)
            ));
        }
    }

    pub(super) fn consistency(&self, section: &mut Document) {
        let plan = &self.run.header().plan;
        if plan.sessions == 1 && plan.repeats == 1 {
            return section.prose("Each utterance was asked once, so spread and pass^k cannot be estimated. They need more sessions and repeats.");
        }
        let sigma =
            |sigma: Option<f64>| Cell::maybe(sigma.map(|sigma| format!("{:.1}", sigma * 100.0)));
        let rows = self.tools_worst_first().into_iter().map(|tool| {
            let strictest = tool
                .pass_hat_k
                .last()
                .and_then(|pass| Some(format!("{} (k={})", percent(pass.rate?), pass.k)));
            vec![
                Cell::name(tool.tool),
                sigma(tool.spread.between_session.sigma),
                sigma(tool.spread.within_session.sigma),
                Cell::maybe(strictest),
            ]
        });
        section.table(
            &["Tool", "σ between sessions", "σ within sessions", "pass^k"],
            rows,
        );
        section
            .prose("σ is in points. pass^k is the chance that k tries at one utterance all pass.");
    }

    pub(super) fn cost(&self, section: &mut Document) {
        let milliseconds =
            |time: Option<f64>| Cell::maybe(time.map(|time| format!("{time:.0} ms")));
        let tokens = |count: Option<u64>| Cell::maybe(count.map(|count| count.to_string()));
        let row = |name: Cell, effort: &Effort| {
            vec![
                name,
                Cell::number(effort.requests),
                Cell::number(effort.retries),
                tokens(effort.fresh_tokens),
                tokens(effort.cached_tokens),
                tokens(effort.output_tokens),
                tokens(effort.reasoning_tokens),
                milliseconds(effort.median_judge_ms),
                milliseconds(effort.median_tool_ms),
            ]
        };
        let tools = self
            .invocation
            .per_tool
            .iter()
            .map(|tool| row(Cell::name(tool.tool), &tool.effort));
        let all = Effort::of(&Group(self.tally.cases.iter().collect()));
        let all = row(
            Cell::text(format!("All {}", counted(self.tally.cases.len(), "case"))),
            &all,
        );
        section.table(
            &[
                "Tool",
                "Requests",
                "Retries",
                "Tokens in, fresh",
                "Cached",
                "Tokens out",
                "Of which reasoning",
                "Judge, median",
                "Tool, median",
            ],
            tools.chain([all]),
        );
    }
}
