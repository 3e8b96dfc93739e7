//! A rate that is on the wrong side of its threshold.

use gauge_taxonomy::suite::Case;
use serde::Serialize;

use crate::words::{exact_percent, interval};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Breach {
    /// `None` for the controls, and [`Case::TASKS`] for the tasks.
    pub(super) tool: Option<String>,
    rate: f64,
    low: f64,
    high: f64,
    trials: u64,
    threshold: f64,
    threshold_inside_interval: bool,
    /// In a partial run, the rate if every remaining trial passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) at_best: Option<f64>,
}

impl Breach {
    pub(super) fn new(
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
        let subject = self.tool.as_deref().map(|tool| match tool {
            Case::TASKS => "the rate of the tasks".to_owned(),
            tool => format!("`{tool}`"),
        });
        match (&subject, self.at_best.map(exact_percent)) {
            (Some(tool), Some(best)) => {
                return format!("{tool} can reach at most {best}, under {threshold}");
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
        match &subject {
            Some(tool) => format!("{tool} is at {rate}, under {threshold}{doubt}"),
            None => format!("the controls have {rate} false positives, over {threshold}{doubt}"),
        }
    }
}
