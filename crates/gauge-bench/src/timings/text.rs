use std::fmt;

use super::{BenchResult, Direction};

impl fmt::Display for BenchResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.verdict)?;
        let mut row = |label: &str, text: String| writeln!(f, "  {label:<16}{text}");
        let of = self
            .quantile
            .map(|quantile| format!(" of quantile {quantile}"))
            .unwrap_or_default();
        for (label, median, samples) in [
            ("baseline", self.baseline_median, self.baseline_samples),
            ("candidate", self.candidate_median, self.candidate_samples),
        ] {
            row(
                label,
                format!("median{of} {}, n = {samples}", figure(median)),
            )?;
        }
        if let Some(ratio) = self.ratio {
            let quotient = match self.direction {
                Direction::LowerIsBetter => "baseline / candidate",
                Direction::HigherIsBetter => "candidate / baseline",
            };
            row(
                "ratio",
                format!(
                    "{} ({}); {quotient}, above 1 is better",
                    figure(ratio),
                    interval(self.ci95)
                ),
            )?;
        }
        if let Some(rank) = &self.hodges_lehmann {
            row(
                "Hodges-Lehmann",
                format!("{} ({})", figure(rank.estimate), interval(rank.ci95)),
            )?;
        }
        if self.target > 1.0 {
            row("target", figure(self.target))?;
        }
        if let Some(guardrail) = &self.guardrail {
            row(
                "guardrail",
                format!(
                    "{}: the ratio may fall to {}",
                    guardrail.verdict,
                    figure(guardrail.threshold)
                ),
            )?;
        }
        if let Some(budget) = &self.budget {
            let [estimate, low, high] = [budget.estimate, budget.low, budget.high]
                .map(|value| value.map_or("unknown".into(), figure));
            row(
                "budget",
                format!(
                    "{}: quantile {} is {estimate} ({low} to {high}), against {}",
                    budget.verdict,
                    budget.quantile,
                    figure(budget.value)
                ),
            )?;
        }
        if let Some(rates) = &self.error_rates {
            let [baseline, candidate, tolerance] =
                [rates.baseline, rates.candidate, rates.tolerance].map(figure);
            row(
                "error rate",
                format!(
                    "{}: from {baseline} to {candidate}; it may rise by {tolerance}",
                    rates.verdict
                ),
            )?;
            row(
                "",
                format!(
                    "rise by bootstrap, {}; by Newcombe, {}",
                    interval(rates.bootstrap_ci95),
                    interval(rates.newcombe_ci95)
                ),
            )?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note: {note}"))
    }
}

fn interval(bounds: Option<[f64; 2]>) -> String {
    bounds.map_or("no interval".into(), |[low, high]| {
        format!("95%: {} to {}", figure(low), figure(high))
    })
}

/// Four significant digits, and every digit before the point.
fn figure(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    let magnitude = value.abs().log10().floor();
    if !(-6.0..15.0).contains(&magnitude) {
        return format!("{value:.3e}");
    }
    let text = format!("{value:.*}", (3.0 - magnitude).max(1.0) as usize);
    text.trim_end_matches('0').trim_end_matches('.').into()
}
