//! Whether a run passes.

use std::collections::{BTreeSet, HashSet};

use gauge_taxonomy::run::{BreachWatch, Run};
use gauge_taxonomy::{Hint, Wording};
use serde::Serialize;

use super::breach::Breach;
use super::rates::{Controls, Invocation, Rate};
use super::slips::WithSlips;
use super::tasks::Tasks;
use super::{Metric, explained};
use crate::document::{Part, Tone};
use crate::words::{commonest, counted, exact_percent, some_of};
use gauge_taxonomy::suite::Case;

/// The mean of many fractions can miss the threshold that it equals by a rounding error.
const ROUNDING: f64 = 1e-12;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Gate {
    pub(super) code: u8,
    status: &'static str,
    pub(super) summary: String,
    /// Whether the run stopped at a breach, with trials left.
    pub(super) partial: bool,
    pub(super) breaches: Vec<Breach>,
    pub(super) fail_under: Option<f64>,
    max_false_positive_rate: Option<f64>,
    gated_tools: usize,
    pub(super) missing_trials: u64,
    outstanding_failures: usize,
    tools_without_cases: Vec<String>,
}

impl Gate {
    pub(super) fn of(
        run: &Run,
        metric: Metric,
        invocation: &Invocation,
        controls: Option<&Controls>,
        tasks: Option<&Tasks>,
        wording: Wording,
    ) -> Self {
        let header = run.header();
        let gates = &header.settings.gates;
        let mut gate = Self::open(run);
        // A shard applies no gate.
        if header.plan.shard.is_none() {
            gate.fail_under = if metric == Metric::Smoke {
                Some(1.0)
            } else {
                gates.fail_under
            };
            if metric != Metric::Baseline {
                gate.max_false_positive_rate = gates.max_false_positive_rate;
            }
        }
        gate.find_breaches(invocation, controls, tasks);
        let (code, summary) = match gate.stopped_at_a_breach(run, metric, invocation, wording) {
            Some(summary) => (1, summary),
            None => gate.decide(run, metric, invocation, controls, tasks, wording),
        };
        gate.close(code, summary);
        if !gate.tools_without_cases.is_empty()
            && (tasks.is_none() || !invocation.per_tool.is_empty())
        {
            let names = some_of(gate.tools_without_cases.iter().map(String::as_str));
            gate.summary += &format!(" Not measured, as the suite has no cases for them: {names}.");
        }
        gate
    }

    /// The findings of a check have decided its `code`.
    pub(super) fn of_check(run: &Run, invocation: &Invocation, code: u8, summary: String) -> Self {
        let mut gate = Self {
            fail_under: Some(1.0),
            ..Self::open(run)
        };
        gate.find_breaches(invocation, None, None);
        gate.close(code, summary);
        gate
    }

    /// A gate with no thresholds and no answer yet.
    fn open(run: &Run) -> Self {
        Self {
            code: 0,
            status: "",
            summary: String::new(),
            partial: false,
            breaches: Vec::new(),
            fail_under: None,
            max_false_positive_rate: None,
            gated_tools: 0,
            missing_trials: run.coverage().missing(),
            outstanding_failures: run
                .records()
                .filter(|record| record.verdict().is_none())
                .count(),
            tools_without_cases: tools_without_cases(run),
        }
    }

    fn close(&mut self, code: u8, summary: String) {
        self.code = code;
        self.status = ["pass", "breach", "incomplete"][usize::from(code)];
        self.summary = summary;
    }

    /// A rate breaches its threshold only if it does so however its slips are counted.
    fn find_breaches(
        &mut self,
        invocation: &Invocation,
        controls: Option<&Controls>,
        tasks: Option<&Tasks>,
    ) {
        if let Some(floor) = self.fail_under {
            self.gated_tools = invocation.per_tool.len();
            let tools = invocation
                .per_tool
                .iter()
                .map(|tool| (tool.tool, &tool.invocation));
            let tasks: Option<(&str, &Rate)> = tasks.map(|tasks| (Case::TASKS, &tasks.overall));
            for (name, rate) in tools.chain(tasks) {
                let Some(figures) = rate.figures() else {
                    continue;
                };
                let at_best = rate.with_slips.map_or(figures.0, |slips| slips.highest);
                if at_best < floor - ROUNDING {
                    self.breaches
                        .push(Breach::new(Some(name), figures, rate.trials, floor));
                }
            }
        }
        if let Some((controls, ceiling)) = controls.zip(self.max_false_positive_rate)
            && let (Some(rate), Some(low), Some(high)) =
                (controls.false_positive_rate, controls.low, controls.high)
            && controls.with_slips.map_or(rate, |slips| slips.lowest) > ceiling + ROUNDING
        {
            self.breaches.push(Breach::new(
                None,
                (rate, low, high),
                controls.trials,
                ceiling,
            ));
        }
    }

    /// The summary of a run that stopped early, as no remaining trial could have saved its gate.
    fn stopped_at_a_breach(
        &mut self,
        run: &Run,
        metric: Metric,
        invocation: &Invocation,
        wording: Wording,
    ) -> Option<String> {
        let coverage = run.coverage();
        if !run.header().settings.fail_fast
            || coverage.outstanding() == 0
            || run.edited_tool().is_some()
        {
            return None;
        }
        let watch = BreachWatch::of(run);
        let lost = watch.breached();
        if lost.is_empty() {
            return None;
        }
        self.partial = true;
        self.breaches
            .retain(|breach| lost.contains(&breach.tool.as_deref()));
        for breach in &mut self.breaches {
            let failed = watch.share_failed(&breach.tool);
            breach.at_best = Some(if breach.tool.is_some() {
                1.0 - failed
            } else {
                failed
            });
        }
        Some(format!(
            "{} The run is partial: it stopped after {} of {}, as the gate would fail even if the rest passed. To complete it, {}.",
            self.what_breached(metric, invocation),
            coverage.measured,
            counted(coverage.expected, "trial"),
            wording(Hint::Complete)
        ))
    }

    /// The exit code, and why.
    fn decide(
        &self,
        run: &Run,
        metric: Metric,
        invocation: &Invocation,
        controls: Option<&Controls>,
        tasks: Option<&Tasks>,
        wording: Wording,
    ) -> (u8, String) {
        let gates = &run.header().settings.gates;
        let is_whole = run.header().plan.shard.is_none();
        if run.coverage().outstanding() > 0 {
            return (2, what_is_missing(run, wording));
        }
        if let Some(tool) = run.edited_tool() {
            return (
                2,
                format!(
                    "The definition of `{tool}` was edited during the run, so its rates mix two versions of the page. Start a new run."
                ),
            );
        }
        let is_gated = is_whole && gates.fail_under.or(gates.max_false_positive_rate).is_some();
        if metric == Metric::Baseline && is_gated && !gates.accepts_baseline {
            return (
                2,
                format!(
                    "No judge was set, and the embedded one gives only a baseline; {}.",
                    wording(Hint::GateBaseline)
                ),
            );
        }
        if !self.breaches.is_empty() {
            return (1, self.what_breached(metric, invocation));
        }
        if let Some(why) = self.undecided(run, invocation, controls, wording) {
            return (2, why);
        }
        if let Some((floor, tasks)) = self.fail_under.zip(tasks) {
            let lowest = tasks
                .overall
                .with_slips
                .map(|slips| slips.lowest)
                .or(tasks.overall.rate);
            if lowest.is_none_or(|lowest| lowest < floor - ROUNDING) {
                let why = "The tasks pass the gate only if their slips (the judge's unusable replies) count as passes, so it has no answer.";
                return (2, why.to_owned());
            }
        } else if self.fail_under.is_some() && invocation.overall.trials == 0 {
            return (
                2,
                "No case expects a tool, so there is no rate to hold to a threshold.".to_owned(),
            );
        }
        if is_whole
            && gates.max_false_positive_rate.is_some()
            && let Some(why) = unseen_controls(run, metric)
        {
            return (
                2,
                format!("{why}, so the gate on false positives has no answer."),
            );
        }
        (0, self.what_held(run, metric, tasks))
    }

    /// Why what was measured, and has breached nothing, is still no pass.
    fn undecided(
        &self,
        run: &Run,
        invocation: &Invocation,
        controls: Option<&Controls>,
        wording: Wording,
    ) -> Option<String> {
        let between = |slips: WithSlips| {
            format!(
                "{} and {}",
                exact_percent(slips.lowest),
                exact_percent(slips.highest)
            )
        };
        let tools = invocation.per_tool.iter().find_map(|tool| {
            let (floor, name) = (self.fail_under?, tool.tool);
            match tool.invocation.with_slips {
                Some(slips) if slips.lowest < floor - ROUNDING => {
                    Some(format!("`{name}` is between {}, as its slips (the judge's unusable replies) count as misses or passes, so the gate has no answer.", between(slips)))
                }
                _ if tool.by_acceptable_tool > 0 && tool.invocation.rate.is_none() => Some(format!(
                    "`{name}` has no rate to gate, as every trial passed by one of its `acceptableTools`. Add cases that only it serves."
                )),
                _ => None,
            }
        });
        let controls = controls
            .and_then(|controls| controls.with_slips)
            .zip(self.max_false_positive_rate);
        let controls = controls.filter(|(slips, ceiling)| slips.highest > ceiling + ROUNDING).map(|(slips, _)| {
            format!("False positives are between {}, as the slips (the judge's unusable replies) are counted or not, so the gate has no answer.", between(slips))
        });
        let coverage = run.coverage();
        let is_ungated = self.fail_under.or(self.max_false_positive_rate).is_none()
            && run.header().plan.shard.is_none();
        let too_many = (is_ungated && coverage.slips * 10 > coverage.expected).then(|| {
            format!(
                "Over a tenth of the judge's replies were slips. {}",
                what_is_missing(run, wording)
            )
        });
        tools.or(controls).or(too_many)
    }

    fn what_breached(&self, metric: Metric, invocation: &Invocation) -> String {
        let overall = &invocation.overall;
        if metric == Metric::Smoke {
            let tools = some_of(
                self.breaches
                    .iter()
                    .filter_map(|breach| breach.tool.as_deref()),
            );
            return format!(
                "{} of {} failed, in {tools}.",
                overall.trials - overall.ok,
                counted(overall.trials, "trial")
            );
        }
        let mut sentences: Vec<_> = self.breaches.iter().take(3).map(Breach::sentence).collect();
        if self.breaches.len() > 3 {
            sentences.push(format!("and {} more", self.breaches.len() - 3));
        }
        sentences.join("; ") + "."
    }

    fn what_held(&self, run: &Run, metric: Metric, tasks: Option<&Tasks>) -> String {
        let coverage = run.coverage();
        let measured = match coverage.slips {
            0 => format!("All {} measured", counted(coverage.expected, "trial")),
            slips => format!(
                "{} of {} measured, with {}",
                coverage.measured,
                counted(coverage.expected, "trial"),
                counted(slips, "slip")
            ),
        };
        if let Some(shard) = &run.header().plan.shard {
            return format!(
                "{measured} in shard {shard}. A shard applies no gate: join them all with `merge`."
            );
        }
        let held: Vec<_> = [
            self.fail_under.map(|floor| {
                let gated = match tasks {
                    None => "every measured tool is",
                    Some(_) if self.gated_tools == 0 => "the tasks are",
                    Some(_) => "every measured tool and the tasks are",
                };
                format!("{gated} at {} or above", exact_percent(floor))
            }),
            self.max_false_positive_rate
                .map(|ceiling| format!("false positives are within {}", exact_percent(ceiling))),
        ]
        .into_iter()
        .flatten()
        .collect();
        match metric {
            Metric::Smoke => format!("{measured}, and none failed."),
            _ if held.is_empty() => format!("{measured}. No threshold applies."),
            _ => format!("{measured}; {}.", held.join(" and ")),
        }
    }

    pub(super) fn banner(&self) -> Part {
        let (tone, label) = match self.code {
            0 if self.fail_under.or(self.max_false_positive_rate).is_none() => {
                (Tone::Plain, "MEASURED")
            }
            0 => (Tone::Good, "PASS"),
            1 => (Tone::Bad, "FAIL"),
            _ => (Tone::Unknown, "INCOMPLETE"),
        };
        Part::Banner(tone, label.to_owned(), self.summary.clone())
    }
}

/// The page's tools that no case of the suite needs.
fn tools_without_cases(run: &Run) -> Vec<String> {
    let cases = run.header().suite.cases.iter();
    let covered: HashSet<_> = cases
        .flat_map(|case| case.required_calls())
        .map(|call| &call.tool)
        .collect();
    let tools = run
        .manifests()
        .values()
        .flat_map(|manifest| &manifest.tools);
    let lacking = tools.filter(|tool| !covered.contains(&tool.name) && !tool.is_for_debugging());
    Vec::from_iter(BTreeSet::from_iter(lacking.map(|tool| tool.name.clone())))
}

/// Why the controls do not show what a model would do.
fn unseen_controls(run: &Run, metric: Metric) -> Option<String> {
    let cases = run.header().suite.by_id();
    let controls = || {
        run.records().filter(|record| {
            cases
                .get(&record.key.case)
                .is_some_and(|case| case.is_control())
        })
    };
    let unseen = controls()
        .filter_map(|record| run.manifests().get(record.manifest_digest.as_ref()?))
        .filter(|offered| offered.tools.is_empty())
        .count();
    if controls().next().is_none() {
        Some("The plan has no controls".to_owned())
    } else if metric == Metric::Baseline {
        Some("The embedded judge cannot decline as a model does".to_owned())
    } else {
        (unseen > 0).then(|| {
            format!(
                "No model saw {} of the controls, as the page offered no tools",
                counted(unseen, "trial")
            )
        })
    }
}

fn what_is_missing(run: &Run, wording: Wording) -> String {
    let coverage = run.coverage();
    let failures = || {
        run.records()
            .filter(|record| coverage.outstanding() == 0 || !run.is_slip(record))
            .filter_map(|record| record.ending.as_ref().err())
    };
    let example = commonest(failures().map(|failure| failure.kind.name()))
        .and_then(|(kind, _)| failures().find(|failure| failure.kind.name() == kind));
    let is_from_later_release = run
        .records()
        .any(|record| record.ending.is_ok() && record.verdict().is_none());
    let why = match example {
        Some(failure) => format!(
            " ({}: {})",
            failure.kind,
            explained(run, failure, 400, wording)
        ),
        None if is_from_later_release => {
            " (a later release wrote outcomes that this one does not know)".to_owned()
        }
        None => String::new(),
    };
    format!(
        "{} of {} not measured{why}. This is no verdict on the page: {}.",
        coverage.missing(),
        counted(coverage.expected, "trial"),
        wording(run.how_to_finish())
    )
}
