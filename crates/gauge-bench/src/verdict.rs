use serde::Serialize;

/// The answer of a comparison. Each result says which of these it can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Verdict {
    /// Shown to be worse.
    Regression,
    /// The data allow more than one answer. This is not "no change".
    Inconclusive,
    /// Shown to be no worse than the tolerance allows.
    NonInferior,
    /// Shown to be better.
    Improvement,
    /// Shown to be better, but not by as much as the target.
    ImprovementBelowTarget,
    /// Shown to be better by at least the target.
    SupportsTarget,
    /// A median is too small to divide by.
    NoRatio,
    /// Shown to be within its limit.
    Pass,
    /// Shown to be past its limit.
    Fail,
    /// So few samples could never show a pass.
    InsufficientData,
    /// Samples that were declared deterministic differ.
    Nondeterministic,
}
