use gauge_stats::MAX_PAIRS;
use serde::Serialize;

use super::{Bench, Side};

pub(super) const FEWEST_SAMPLES: usize = 10;

/// Requests that must lie beyond a quantile for it to mean anything.
const FEWEST_IN_TAIL: f64 = 10.0;

const MOST_LEAD_PERCENT: u128 = 30;
const LEAST_COMPLETED_PERCENT: f64 = 98.0;

/// A weakness of the experiment. It withholds every favourable verdict that it bears on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cap {
    /// An arm has under ten samples.
    TooFewSamples,
    /// The order of the runs was not given.
    NoOrder,
    /// At some point one arm was over 30% of its runs ahead.
    NotInterleaved,
    /// There are no Hodges-Lehmann bounds.
    NoHodgesLehmann,
    /// An invocation made too few requests for the quantile.
    TooFewRequests,
    /// An arm completed under 98% of the load.
    Saturation,
}

impl Bench {
    /// Each cap that applies, with a sentence that explains it.
    pub(super) fn caps(&self, lacks_rank_bounds: bool) -> Vec<(Cap, String)> {
        let sizes = [self.baseline.len(), self.candidate.len()];
        let mut caps = Vec::new();
        if sizes.iter().any(|&size| size < FEWEST_SAMPLES) {
            caps.push((
                Cap::TooFewSamples,
                format!(
                    "Too few samples: {} and {}. Each arm needs {FEWEST_SAMPLES}.",
                    sizes[0], sizes[1]
                ),
            ));
        }
        match &self.order {
            None => caps.push((Cap::NoOrder, "No `order` is given, so drift of the machine could pass for a change. Alternate the arms and list them as run.".into())),
            Some(order) if !is_interleaved(order, sizes) => caps.push((Cap::NotInterleaved, format!("The arms were not interleaved: one was over {MOST_LEAD_PERCENT}% of its runs ahead, so drift of the machine could pass for a change. Alternate them."))),
            Some(_) => {}
        }
        if lacks_rank_bounds {
            caps.push((Cap::NoHodgesLehmann, format!("No Hodges-Lehmann bounds: they need enough samples, all above zero, and at most {MAX_PAIRS} pairs.")));
        }
        caps.extend(self.thin_tail().map(|note| (Cap::TooFewRequests, note)));
        caps.extend(self.saturation().map(|note| (Cap::Saturation, note)));
        caps
    }

    fn thin_tail(&self) -> Option<String> {
        let quantile = self.quantile?;
        // 10 / (1 - 0.9) is a hair over 100 in floating point.
        let needed = (FEWEST_IN_TAIL / (1.0 - quantile) * (1.0 - 1e-9)).ceil() as u64;
        let requests = self
            .arms()
            .map(|(_, samples)| samples.fewest_requests(self.requests_per_invocation));
        let fewest = requests.into_iter().flatten().min()?;
        (fewest < needed).then(|| format!("Too few requests: quantile {quantile} needs {needed} per invocation, and one has {fewest}."))
    }

    fn saturation(&self) -> Option<String> {
        let mut loads = self.arms().into_iter().zip(self.load.as_ref()?);
        let ((name, _), load) = loads
            .find(|(_, load)| load.completed / load.offered < LEAST_COMPLETED_PERCENT / 100.0)?;
        Some(format!(
            "Saturation: the {name} completed {} of {} offered, under {LEAST_COMPLETED_PERCENT}%. Lower the load.",
            load.completed, load.offered
        ))
    }
}

fn is_interleaved(order: &[Side], sizes: [usize; 2]) -> bool {
    let [baselines, candidates] = sizes.map(|size| size as u128);
    // Each arm's progress, in units of 1 / (baselines x candidates).
    let (mut baseline, mut candidate) = (0, 0);
    order.iter().all(|side| {
        match side {
            Side::Baseline => baseline += candidates,
            Side::Candidate => candidate += baselines,
        }
        100 * u128::abs_diff(baseline, candidate) <= MOST_LEAD_PERCENT * baselines * candidates
    })
}
