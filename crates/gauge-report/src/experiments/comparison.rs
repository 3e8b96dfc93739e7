//! Two runs, side by side.

use gauge_bench::Verdict;
use gauge_bench::compare::{Agreement, Comparison, Cost, Estimate};
use gauge_taxonomy::text::abbreviate;

use super::{BASELINE, badge, tone};
use crate::Document;
use crate::document::{Cell, Diff, Part};
use crate::words::{counted, interval, percent, points, some_of};

const MAX_LISTED: usize = 20;

impl Document {
    /// The rates of two runs side by side under these column names, and the verdict.
    pub fn of_comparison_in_brief(comparison: &Comparison, names: [&str; 2]) -> Self {
        let title = format!("{} against {}", names[1], names[0]);
        let pages = match comparison.base == comparison.head {
            true => comparison.base.clone(),
            false => format!("{} → {}", comparison.base, comparison.head),
        };
        let mut document = Self::new(title, pages);
        document.push(Part::Banner(
            tone(comparison.verdict),
            comparison.verdict.to_string(),
            sentence(comparison),
        ));
        document.differences(&comparison.differences, names);
        let left_out = [
            (names[0], &comparison.only_in_base),
            (names[1], &comparison.only_in_head),
        ];
        let left_out =
            left_out
                .into_iter()
                .filter(|(_, ids)| !ids.is_empty())
                .map(|(side, ids)| {
                    format!(
                        "Left out, as only {side} asks them in this form: {}.",
                        some_of(ids.iter().map(String::as_str))
                    )
                });
        let slipped = &comparison.left_out_for_slips;
        let slips = (!slipped.is_empty()).then(|| {
            format!(
                "Left out, as the judge slipped on them: {} ({}).",
                counted(slipped.len(), "utterance"),
                some_of(slipped.iter().map(String::as_str))
            )
        });
        let baseline = comparison.baseline.then(|| BASELINE.to_owned());
        document.list(
            comparison
                .warnings
                .iter()
                .map(|warning| format!("Warning: {warning}"))
                .chain(left_out)
                .chain(slips)
                .chain(baseline)
                .collect(),
        );
        document
    }

    /// A comparison, with the utterances that flipped and what changed in the manifest.
    pub fn of_comparison(comparison: &Comparison) -> Self {
        let mut document = Self::of_comparison_in_brief(comparison, ["base", "head"]);
        document.section("Agreement", |section| {
            section.list(comparison.agreement.iter().flat_map(agreement).collect())
        });
        document.section("Utterances that flipped", |section| {
            let rows = comparison.flipped.iter().take(MAX_LISTED).map(|flip| {
                vec![
                    Cell::name(abbreviate(&flip.id, 40)),
                    Cell::number(percent(flip.base)),
                    Cell::number(percent(flip.head)),
                    Cell::text(flip.failure.as_deref().unwrap_or_default()),
                    Cell::text(abbreviate(&flip.text, 200)),
                ]
            });
            section.table(&["utterance", "base", "head", "failure", "text"], rows);
            section.and_more(comparison.flipped.len());
        });
        document.section("What changed in the manifest", |section| {
            let cut = |text: &Option<String>| text.as_ref().map(|text| abbreviate(text, 400));
            for change in comparison.manifest_changes.iter().take(MAX_LISTED) {
                let title = format!("`{}`: {}", change.tool, change.kind);
                section.push(Part::Diff(Diff {
                    title,
                    before: cut(&change.before),
                    after: cut(&change.after),
                }));
            }
            section.and_more(comparison.manifest_changes.len());
        });
        document.section("Cost, which decides nothing", |section| {
            let costs = [
                ("tool latency, ms", &comparison.tool_latency),
                ("judge tokens", &comparison.judge_tokens),
            ];
            let rows = costs
                .into_iter()
                .filter_map(|(name, cost)| Some(cost_row(name, cost.as_ref()?)));
            section.table(
                &["median per trial", "base", "head", "base ÷ head", "verdict"],
                rows,
            );
        });
        document
    }

    fn and_more(&mut self, count: usize) {
        if count > MAX_LISTED {
            self.prose(format!(
                "And {} more, which the JSON lists.",
                count - MAX_LISTED
            ));
        }
    }
}

fn sentence(comparison: &Comparison) -> String {
    let differences = &comparison.differences;
    let Some(first) = differences.overall.as_ref().or(differences.tasks.as_ref()) else {
        return "The runs share only controls, so no tool was compared.".to_owned();
    };
    let moved = format!(
        "Overall {} points ({} to {}).",
        points(first.difference),
        points(first.low),
        points(first.high)
    );
    let meaning = match comparison.verdict {
        _ if comparison.verdict == Verdict::Improvement && !comparison.revived_tools.is_empty() => {
            format!(
                "What failed before works now: {}.",
                some_of(comparison.revived_tools.iter().map(String::as_str))
            )
        }
        _ if !comparison.dead_tools.is_empty() => format!(
            "Worked before, and now missing or failing in every call: {}.",
            some_of(comparison.dead_tools.iter().map(String::as_str))
        ),
        Verdict::Regression => {
            let fallen = differences
                .per_tool
                .iter()
                .filter(|tool| tool.verdict == Verdict::Regression);
            let tools = some_of(fallen.filter_map(|tool| tool.tool.as_deref()));
            let controls = differences
                .controls
                .as_ref()
                .is_some_and(|controls| controls.verdict == Verdict::Regression);
            let tasks = differences
                .tasks
                .as_ref()
                .is_some_and(|tasks| tasks.verdict == Verdict::Regression);
            let tools = match (tasks, tools.is_empty()) {
                (true, true) => "the tasks".to_owned(),
                (true, false) => format!("{tools}, the tasks"),
                (false, _) => tools,
            };
            match (tools.is_empty(), controls && !comparison.baseline) {
                (true, false) => "The fall is spread over the tools.".to_owned(),
                (true, true) => "The controls are worse.".to_owned(),
                (false, false) => format!("Worse: {tools}."),
                (false, true) => format!("Worse: {tools}, and the controls."),
            }
        }
        Verdict::Improvement => "No tool or control was shown to be worse.".to_owned(),
        Verdict::NonInferior => format!(
            "Any fall is within the tolerance of {:.1} points.",
            comparison.tolerance.unwrap_or(0.0) * 100.0
        ),
        _ => match first.utterances_to_settle {
            Some(needed) => format!(
                "These {} cannot tell; about {needed} in all would settle it.",
                counted(first.utterances, "utterance")
            ),
            None if comparison.tolerance.is_some() => format!(
                "These {} cannot tell.",
                counted(first.utterances, "utterance")
            ),
            None => format!(
                "These {} show neither a gain nor a loss, and more like them would not; a tolerance of 0.05 asks whether any fall is within five points.",
                counted(first.utterances, "utterance")
            ),
        },
    };
    format!("{moved} {meaning}")
}

fn agreement(agreement: &Agreement) -> [String; 2] {
    let Estimate {
        estimate,
        low,
        high,
        ..
    } = agreement.share;
    let correlation = match &agreement.correlation {
        Some(Estimate {
            estimate,
            low: Some(low),
            high: Some(high),
            ..
        }) => format!("{estimate:.2} ({low:.2} to {high:.2})"),
        Some(found) => format!("{:.2}, with too few tools for an interval", found.estimate),
        None => "cannot be estimated, as the rates are too few or do not vary".to_owned(),
    };
    [
        format!(
            "The two agree on {} of {}: {} ({}).",
            agreement.agreed,
            counted(agreement.utterances, "utterance"),
            percent(estimate),
            interval(low.unwrap_or(0.0), high.unwrap_or(1.0))
        ),
        format!("Correlation of the tools' rates: {correlation}."),
    ]
}

fn cost_row(name: &str, cost: &Cost) -> Vec<Cell> {
    let ratio = cost.ratio.map(|ratio| match cost.ci95 {
        Some([low, high]) => format!("{ratio:.2} ({low:.2} to {high:.2})"),
        None => format!("{ratio:.2}"),
    });
    let figure = |value: f64| Cell::number(format!("{value:.1}"));
    vec![
        Cell::text(name),
        figure(cost.base),
        figure(cost.head),
        Cell::maybe(ratio),
        badge(cost.verdict),
    ]
}
