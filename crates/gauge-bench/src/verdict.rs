use std::fmt;

use serde::{Serialize, Serializer};

/// The answer of a comparison. Each result says which of these it can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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

impl Verdict {
    /// The name in every output, such as `NON_INFERIOR`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regression => "REGRESSION",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::NonInferior => "NON_INFERIOR",
            Self::Improvement => "IMPROVEMENT",
            Self::ImprovementBelowTarget => "IMPROVEMENT_BELOW_TARGET",
            Self::SupportsTarget => "SUPPORTS_TARGET",
            Self::NoRatio => "NO_RATIO",
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::InsufficientData => "INSUFFICIENT_DATA",
            Self::Nondeterministic => "NONDETERMINISTIC",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
