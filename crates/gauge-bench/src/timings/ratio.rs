//! The ratio, its intervals and the verdict table.

use gauge_stats::{Confidence, hodges_lehmann, median};

use super::check::invalid;
use super::result::SCHEMA;
use super::{
    Bench, BenchResult, BudgetResult, Cap, Direction, ErrorRatesResult, Guardrail, RatioEstimate,
};
use crate::{Error, Verdict};

/// Two samples lie wholly above two others of the same kind one time in six, and a bootstrap of
/// them would call that certain.
const FEWEST_FOR_AN_INTERVAL: usize = 3;

#[derive(Default)]
struct Ratio {
    of_medians: Option<f64>,
    bootstrap: Option<[f64; 2]>,
    rank: Option<RatioEstimate>,
}

impl Ratio {
    fn rank_bounds(&self) -> Option<[f64; 2]> {
        self.rank.as_ref()?.ci95
    }

    fn bounds(&self) -> Option<[f64; 2]> {
        let [low, high] = self.bootstrap?;
        let [rank_low, rank_high] = self.rank_bounds().unwrap_or([low, high]);
        Some([low.min(rank_low), high.min(rank_high)])
    }
}

impl Bench {
    /// Gives the verdicts. The same input and seed always give the same result.
    pub fn evaluate(&self) -> Result<BenchResult, Error> {
        self.check()?;
        let [baseline, candidate] = self
            .arms()
            .map(|(_, samples)| samples.figures(self.quantile));
        let baseline_median = median(&baseline).ok_or_else(|| invalid("baseline", "no median"))?;
        let candidate_median =
            median(&candidate).ok_or_else(|| invalid("candidate", "no median"))?;
        let ratio = match self.direction {
            Direction::LowerIsBetter => self.ratio(&baseline, &candidate),
            Direction::HigherIsBetter => self.ratio(&candidate, &baseline),
        }
        .unwrap_or_default();

        let lacks_rank_bounds = ratio.of_medians.is_some() && ratio.rank_bounds().is_none();
        let (caps, mut notes): (Vec<Cap>, Vec<String>) =
            self.caps(lacks_rank_bounds).into_iter().unzip();
        let (bounds, capped) = (ratio.bounds(), !caps.is_empty());
        let verdict = ratio
            .of_medians
            .map_or(Verdict::NoRatio, |_| self.verdict(bounds, capped));
        let saturated = caps.contains(&Cap::Saturation);
        let budget = self.budget.as_ref().map(|budget| {
            budget.judge(
                &candidate,
                self.direction,
                saturated || caps.contains(&Cap::TooFewRequests),
            )
        });
        let error_rates = (self.error_rates.as_ref()).and_then(|rates| {
            rates.judge(&self.bootstrap(), self.requests_per_invocation, saturated)
        });
        notes.extend(self.note(verdict, bounds, capped));
        notes.extend(budget.as_ref().and_then(BudgetResult::note));
        notes.extend(error_rates.as_ref().and_then(ErrorRatesResult::note));

        Ok(BenchResult {
            schema: SCHEMA,
            verdict,
            direction: self.direction,
            ratio: ratio.of_medians,
            ci95: ratio.bootstrap,
            hodges_lehmann: ratio.rank,
            bounds,
            baseline_median,
            candidate_median,
            baseline_samples: baseline.len(),
            candidate_samples: candidate.len(),
            quantile: self.quantile,
            target: self.target,
            materiality: self.materiality,
            resamples: self.resamples,
            seed: self.seed,
            guardrail: self
                .tolerance
                .map(|tolerance| guardrail(tolerance, bounds, capped)),
            budget,
            error_rates,
            caps,
            notes,
        })
    }

    fn ratio(&self, numerator: &[f64], denominator: &[f64]) -> Option<Ratio> {
        let resolved = |values| median(values).filter(|&middle| middle > self.resolution);
        let of_medians = Some(resolved(numerator)? / resolved(denominator)?)
            .filter(|ratio| ratio.is_normal())?;
        // A resample's median may be zero or less where the sample's is not. Its ratio is then 0 or infinite.
        let floored =
            |values: &[f64]| median(values).map(|middle| if middle > 0.0 { middle } else { 0.0 });
        let bootstrap = (numerator.len().min(denominator.len()) >= FEWEST_FOR_AN_INTERVAL)
            .then(|| {
                self.bootstrap()
                    .two_samples(numerator, denominator, |above, below| {
                        Some(floored(above)? / floored(below)?)
                    })
            })
            .flatten();
        let rank = hodges_lehmann(numerator, denominator, Confidence::TWO_SIDED_95).map(|rank| {
            RatioEstimate {
                estimate: rank.estimate,
                ci95: rank.interval.map(|interval| [interval.low, interval.high]),
            }
        });
        Some(Ratio {
            of_medians: Some(of_medians),
            bootstrap: bootstrap.map(|interval| [interval.low, interval.high]),
            rank,
        })
    }

    fn verdict(&self, bounds: Option<[f64; 2]>, capped: bool) -> Verdict {
        let Some([lower, upper]) = bounds else {
            return Verdict::Inconclusive;
        };
        let has_target = self.target > 1.0;
        let improved = lower > 1.0 && lower >= self.materiality;
        if upper < 1.0 {
            Verdict::Regression
        } else if capped {
            Verdict::Inconclusive
        } else if has_target && lower >= self.target {
            Verdict::SupportsTarget
        } else if has_target && improved {
            Verdict::ImprovementBelowTarget
        } else if improved {
            Verdict::Improvement
        } else {
            Verdict::Inconclusive
        }
    }

    fn note(&self, verdict: Verdict, bounds: Option<[f64; 2]>, capped: bool) -> Option<String> {
        Some(match verdict {
            Verdict::NoRatio => format!(
                "No ratio: a median is at or under the resolution of {}, or too far from the other to divide. Time more work in each invocation.",
                self.resolution
            ),
            Verdict::Inconclusive if capped => return None,
            Verdict::Inconclusive if bounds?[0] > 1.0 => {
                format!(
                    "The candidate is better, but is not shown to reach the materiality of {}.",
                    self.materiality
                )
            }
            Verdict::Inconclusive => {
                "The interval allows both a gain and a loss. More invocations would narrow it."
                    .into()
            }
            _ => return None,
        })
    }
}

fn guardrail(tolerance: f64, bounds: Option<[f64; 2]>, capped: bool) -> Guardrail {
    let threshold = 1.0 / (1.0 + tolerance);
    let verdict = match bounds {
        Some([_, upper]) if upper < threshold => Verdict::Regression,
        Some([lower, _]) if lower >= threshold && !capped => Verdict::NonInferior,
        _ => Verdict::Inconclusive,
    };
    Guardrail {
        verdict,
        tolerance,
        threshold,
    }
}
