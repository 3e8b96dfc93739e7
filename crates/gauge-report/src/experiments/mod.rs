//! Documents of comparisons and experiments.

mod ablation;
mod audit;
mod comparison;
mod repair;

use gauge_bench::Verdict;
use gauge_bench::compare::{Difference, Differences};

use crate::Document;
use crate::document::{Cell, Tone};
use crate::words::percent;

const BASELINE: &str = "The embedded judge made these figures: they are baselines, not invocation rates, and its controls decide nothing.";

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Regression => Tone::Bad,
        Verdict::Improvement | Verdict::NonInferior => Tone::Good,
        _ => Tone::Unknown,
    }
}

fn badge(verdict: Verdict) -> Cell {
    Cell::Badge(tone(verdict), verdict.to_string())
}

fn change(difference: &Difference) -> Cell {
    let tone = if difference.verdict == Verdict::Inconclusive {
        Tone::Plain
    } else {
        tone(difference.verdict)
    };
    Cell::difference(tone, difference.difference, difference.low, difference.high)
}

impl Document {
    fn differences(&mut self, differences: &Differences, names: [&str; 2]) {
        self.table_of_differences(differences, names, badge);
    }

    /// Between two judges, of which neither is the one that came before.
    pub(crate) fn paired(&mut self, differences: &Differences, names: [&str; 2]) {
        self.table_of_differences(differences, names, |verdict| {
            let word = match verdict {
                Verdict::Regression => "lower",
                Verdict::Improvement => "higher",
                _ => "cannot tell",
            };
            Cell::Badge(tone(verdict), word.to_owned())
        });
    }

    fn table_of_differences(
        &mut self,
        differences: &Differences,
        [base, head]: [&str; 2],
        badge: fn(Verdict) -> Cell,
    ) {
        let row = |name: Cell, difference: &Difference| {
            vec![
                name,
                Cell::number(difference.utterances),
                Cell::number(percent(difference.base)),
                Cell::number(percent(difference.head)),
                change(difference),
                badge(difference.verdict),
            ]
        };
        let mut tools: Vec<_> = differences.per_tool.iter().collect();
        tools.sort_by(|a, b| a.difference.total_cmp(&b.difference));
        let rows = (tools
            .into_iter()
            .map(|tool| row(Cell::name(tool.tool.as_deref().unwrap_or_default()), tool)))
        .chain(
            differences
                .overall
                .iter()
                .map(|overall| row(Cell::text("all tools"), overall)),
        )
        .chain(
            differences
                .tasks
                .iter()
                .map(|tasks| row(Cell::text("tasks"), tasks)),
        )
        .chain(
            differences
                .controls
                .iter()
                .map(|controls| row(Cell::text("controls declined"), controls)),
        );
        self.table(
            &[
                "tool",
                "utterances",
                base,
                head,
                "points, 95% interval",
                "verdict",
            ],
            rows,
        );
    }
}
