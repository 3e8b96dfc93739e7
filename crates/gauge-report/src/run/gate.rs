//! Whether a run passes.

use std::collections::{BTreeSet, HashSet};

use gauge_taxonomy::run::{BreachWatch, Run};
use gauge_taxonomy::{Hint, Wording};
use serde::Serialize;

use super::rates::{Controls, Invocation};
use super::slips::WithSlips;
use super::{Metric, explained};
use crate::document::{Part, Tone};
use crate::words::{commonest, counted, exact_percent, interval, some_of};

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Breach {
    /// `None` for the controls.
    pub(super) tool: Option<String>,
    rate: f64,
    low: f64,
    high: f64,
    trials: u64,
    threshold: f64,
    threshold_inside_interval: bool,
    /// In a partial run, the rate if every remaining trial passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    at_best: Option<f64>,
}

impl Breach {
    fn new(
        tool: Option<&str>,
        (rate, low, high): (f64, f64, f64),
        trials: u64,
        threshold: f64,
    ) -> Self {
        let threshold_inside_interval = (low..=high).contains(&threshold);
        Self {
            tool: tool.map(str::to_owned),
            rate,
            low,
            high,
            trials,
            threshold,
            threshold_inside_interval,
            at_best: None,
        }
    }

    pub(super) fn sentence(&self) -> String {
        let (rate, threshold) = (exact_percent(self.rate), exact_percent(self.threshold));
        match (&self.tool, self.at_best.map(exact_percent)) {
            (Some(tool), Some(best)) => {
                return format!("`{tool}` can reach at most {best}, under {threshold}");
            }
            (None, Some(best)) => {
                return format!(
                    "the controls have at least {best} false positives, over {threshold}"
                );
            }
            _ => {}
        }
        let range = interval(self.low, self.high);
        let doubt = match self.threshold_inside_interval {
            true => format!(" (the threshold lies inside its interval, {range})"),
            false => String::new(),
        };
        match &self.tool {
            Some(tool) => format!("`{tool}` is at {rate}, under {threshold}{doubt}"),
            None => format!("the controls have {rate} false positives, over {threshold}{doubt}"),
        }
    }
}

impl Gate {
    pub(super) fn of(
        run: &Run,
        metric: Metric,
        invocation: &Invocation,
        controls: Option<&Controls>,
        wording: Wording,
    ) -> Self {
        let header = run.header();
        let is_whole = header.plan.shard.is_none();
        let gates = &header.settings.gates;
        let fail_under = if metric == Metric::Smoke {
            Some(1.0)
        } else {
            gates.fail_under
        }
        .filter(|_| is_whole);
        let ceiling = gates
            .max_false_positive_rate
            .filter(|_| is_whole && metric != Metric::Baseline);
        let low_tools = invocation.per_tool.iter().filter_map(|tool| {
            let (figures, floor) = tool.invocation.figures().zip(fail_under)?;
            let at_best = tool
                .invocation
                .with_slips
                .map_or(figures.0, |slips| slips.highest);
            (at_best < floor - ROUNDING)
                .then(|| Breach::new(Some(tool.tool), figures, tool.invocation.trials, floor))
        });
        let eager = controls.zip(ceiling).and_then(|(controls, ceiling)| {
            let figures = (controls.false_positive_rate?, controls.low?, controls.high?);
            let at_best = controls.with_slips.map_or(figures.0, |slips| slips.lowest);
            (at_best > ceiling + ROUNDING)
                .then(|| Breach::new(None, figures, controls.trials, ceiling))
        });
        let mut gate = Self {
            code: 0,
            status: "pass",
            summary: String::new(),
            partial: false,
            breaches: low_tools.chain(eager).collect(),
            fail_under,
            max_false_positive_rate: ceiling,
            gated_tools: fail_under.map_or(0, |_| invocation.per_tool.len()),
            missing_trials: run.coverage().missing(),
            outstanding_failures: run
                .records()
                .filter(|record| record.verdict().is_none())
                .count(),
            tools_without_cases: tools_without_cases(run),
        };
        let watch = match header.settings.fail_fast {
            true => BreachWatch::of(run),
            false => BreachWatch::default(),
        };
        let lost = watch.breached();
        gate.partial =
            run.coverage().outstanding() > 0 && !lost.is_empty() && run.edited_tool().is_none();
        (gate.code, gate.status, gate.summary) = if gate.partial {
            gate.breaches
                .retain(|breach| lost.contains(&breach.tool.as_deref()));
            for breach in &mut gate.breaches {
                let failed = watch.share_failed(&breach.tool);
                breach.at_best = Some(breach.tool.as_ref().map_or(failed, |_| 1.0 - failed));
            }
            let coverage = run.coverage();
            let summary = format!(
                "{} The run is partial: it stopped after {} of {}, as the gate would fail even if the rest passed. To complete it, {}.",
                gate.what_breached(metric, invocation),
                coverage.measured,
                counted(coverage.expected, "trial"),
                wording(Hint::Complete)
            );
            (1, "breach", summary)
        } else if run.coverage().outstanding() > 0 {
            (2, "incomplete", what_is_missing(run, wording))
        } else if let Some(tool) = run.edited_tool() {
            let why = format!(
                "The definition of `{tool}` was edited during the run, so its rates mix two versions of the page. Start a new run."
            );
            (2, "incomplete", why)
        } else if metric == Metric::Baseline
            && is_whole
            && !gates.accepts_baseline
            && fail_under.or(gates.max_false_positive_rate).is_some()
        {
            let fix = wording(Hint::GateBaseline);
            (
                2,
                "incomplete",
                format!("No judge was set, and the embedded one gives only a baseline; {fix}."),
            )
        } else if !gate.breaches.is_empty() {
            (1, "breach", gate.what_breached(metric, invocation))
        } else if let Some(why) = gate.undecided(run, invocation, controls, wording) {
            (2, "incomplete", why)
        } else if fail_under.is_some() && invocation.overall.trials == 0 {
            (
                2,
                "incomplete",
                "No case expects a tool, so there is no rate to hold to a threshold.".to_owned(),
            )
        } else if let Some(why) = gates
            .max_false_positive_rate
            .filter(|_| is_whole)
            .and_then(|_| unseen_controls(run, metric))
        {
            (
                2,
                "incomplete",
                format!("{why}, so the gate on false positives has no answer."),
            )
        } else {
            (0, "pass", gate.what_held(run, metric))
        };
        if !gate.tools_without_cases.is_empty() {
            let names = some_of(gate.tools_without_cases.iter().map(String::as_str));
            gate.summary += &format!(" Not measured, as the suite has no cases for them: {names}.");
        }
        gate
    }

    /// A check has a verdict of its own, in which lint counts too.
    pub(super) fn overrule(&mut self, (code, summary): (u8, String)) {
        self.status = ["pass", "breach", "incomplete"][usize::from(code)];
        (self.code, self.summary) = (code, summary);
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

    fn what_held(&self, run: &Run, metric: Metric) -> String {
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
                format!(
                    "every measured tool is at {} or above",
                    exact_percent(floor)
                )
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
    let controls = || {
        run.records()
            .filter(|record| record.expected_tool.is_none())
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
