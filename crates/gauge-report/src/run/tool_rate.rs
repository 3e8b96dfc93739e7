//! One tool's figures, for a program to assert on.

use super::Report;

/// How often a tool was chosen, called correctly and worked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ToolRate {
    rate: f64,
    interval: (f64, f64),
    trials: u64,
}

impl ToolRate {
    /// From 0 to 1.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The two ends of its 95% interval.
    pub fn interval(&self) -> (f64, f64) {
        self.interval
    }

    /// How many trials were measured.
    pub fn trials(&self) -> u64 {
        self.trials
    }
}

impl Report<'_> {
    /// A tool's rate. `None` when it has no cases, when any of its trials is not measured for
    /// another reason than a slip of the judge, or when the tools were edited during the run.
    pub fn tool(&self, name: &str) -> Option<ToolRate> {
        let tool = self
            .invocation
            .per_tool
            .iter()
            .find(|tool| tool.tool == name)?;
        let (rate, low, high) = tool.invocation.figures()?;
        let slips = tool.invocation.with_slips.map_or(0, |slips| slips.slips);
        let is_whole = tool.not_measured <= slips && self.run.edited_tool().is_none();
        is_whole.then_some(ToolRate {
            rate,
            interval: (low, high),
            trials: tool.invocation.trials,
        })
    }
}
