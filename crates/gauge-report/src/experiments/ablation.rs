//! What each change to a manifest cost.

use gauge_bench::Verdict;
use gauge_bench::ablate::{Ablation, ArmCost};

use super::{BASELINE, badge, change};
use crate::Document;
use crate::document::{Cell, Part, Tone};
use crate::words::{counted, percent, points, some_of};

const MAX_PAIRS: usize = 10;

impl Document {
    /// The cost of each change, alone and with another.
    pub fn of_ablation(ablation: &Ablation) -> Self {
        let mut document = Self::new(
            "What each change costs",
            format!("{} · judge {}", ablation.subject, ablation.judge),
        );
        let (mut alone, mut together): (Vec<_>, Vec<_>) = ablation
            .arms
            .iter()
            .partition(|arm| arm.combines.is_empty());
        alone.sort_by(|a, b| worst(a).total_cmp(&worst(b)));
        together.sort_by(|a, b| {
            let interaction = |arm: &ArmCost| arm.interaction.unwrap_or(0.0);
            b.only_together
                .cmp(&a.only_together)
                .then(interaction(a).total_cmp(&interaction(b)))
        });
        document.push(banner(&alone, &together));
        let head = [
            "change",
            "all tools: points, 95% interval",
            "worst tool",
            "its points",
            "verdict",
        ];
        document.section("Alone", |section| {
            section.table(&head, alone.iter().map(|arm| row(arm)))
        });
        document.section("Together", |section| {
            let rows = together.iter().take(MAX_PAIRS).map(|arm| {
                let mut cells = row(arm);
                cells.insert(2, Cell::maybe(arm.interaction.map(points)));
                cells
            });
            section.table(
                &[
                    head[0],
                    head[1],
                    "beyond the sum",
                    head[2],
                    head[3],
                    head[4],
                ],
                rows,
            );
            if together.len() > MAX_PAIRS {
                section.prose(format!(
                    "Of {} combinations these make each other worst; ablation.json has them all.",
                    together.len()
                ));
            }
        });
        let chance = (ablation.arms.len() > 1).then(|| {
            format!("Each verdict allows for the tests within its arm, not for the {}: confirm a narrow one by itself.", counted(ablation.arms.len(), "arm"))
        });
        document.list(
            chance
                .into_iter()
                .chain(ablation.baseline.then(|| BASELINE.to_owned()))
                .collect(),
        );
        document
    }

    /// The overall rate in each arm, in the order of the plan, for arms that differ by degree.
    pub fn of_ablation_as_curve(title: &str, ablation: &Ablation) -> Self {
        let mut document = Self::new(
            title,
            format!("{} · judge {}", ablation.subject, ablation.judge),
        );
        let plot = |rate: f64| {
            Cell::text(format!(
                "{:░<20}",
                "█".repeat((rate * 20.0).round() as usize)
            ))
        };
        let arms = ablation
            .arms
            .iter()
            .filter_map(|arm| Some((arm, arm.differences.overall.as_ref()?)));
        let page = arms.clone().take(1).map(|(_, overall)| {
            vec![
                Cell::text("the page as it is"),
                Cell::number(percent(overall.base)),
                plot(overall.base),
                Cell::text(""),
                Cell::text(""),
            ]
        });
        let rows = arms.map(|(arm, overall)| {
            vec![
                Cell::text(&arm.arm),
                Cell::number(percent(overall.head)),
                plot(overall.head),
                change(overall),
                badge(arm.verdict),
            ]
        });
        document.table(
            &["arm", "rate", "", "points, 95% interval", "verdict"],
            page.chain(rows),
        );
        document.list(Vec::from_iter(
            ablation.baseline.then(|| BASELINE.to_owned()),
        ));
        document
    }
}

fn worst(arm: &ArmCost) -> f64 {
    arm.differences
        .worst_tool()
        .map_or(0.0, |tool| tool.difference)
}

fn row(arm: &ArmCost) -> Vec<Cell> {
    let hurt = arm
        .differences
        .worst_tool()
        .filter(|tool| tool.difference < 0.0);
    vec![
        Cell::text(&arm.arm),
        arm.differences
            .overall
            .as_ref()
            .map_or(Cell::text("n/a"), change),
        Cell::name(
            hurt.and_then(|tool| tool.tool.as_deref())
                .unwrap_or_default(),
        ),
        Cell::number(hurt.map(|tool| points(tool.difference)).unwrap_or_default()),
        badge(arm.verdict),
    ]
}

fn banner(alone: &[&ArmCost], together: &[&ArmCost]) -> Part {
    let costly = some_of(
        alone
            .iter()
            .filter(|arm| arm.verdict == Verdict::Regression)
            .map(|arm| arm.arm.as_str()),
    );
    let joint = some_of(
        together
            .iter()
            .filter(|arm| arm.only_together)
            .map(|arm| arm.arm.as_str()),
    );
    let findings = [("Alone", costly), ("Only together", joint)]
        .into_iter()
        .filter(|(_, arms)| !arms.is_empty());
    let findings: Vec<_> = findings
        .map(|(how, arms)| format!("{how}: {arms}."))
        .collect();
    let in_sum = some_of(
        together
            .iter()
            .filter(|arm| arm.verdict == Verdict::Regression)
            .map(|arm| arm.arm.as_str()),
    );
    if findings.is_empty() && !in_sum.is_empty() {
        let text =
            format!("No change was shown to cost alone, but their costs add up in {in_sum}.");
        return Part::Banner(Tone::Bad, "THESE COST".to_owned(), text);
    }
    if findings.is_empty() {
        let text =
            "No change was shown to cost. The intervals say how large a cost could still be.";
        return Part::Banner(Tone::Unknown, "NO COST SHOWN".to_owned(), text.to_owned());
    }
    Part::Banner(Tone::Bad, "THESE COST".to_owned(), findings.join(" "))
}
