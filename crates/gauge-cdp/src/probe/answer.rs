//! What a probe found.

use serde::Serialize;

use super::questions::Question;
use crate::error::Result;

/// The three answers that a probe can give.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It holds.
    Yes,
    /// It does not.
    No,
    /// The experiment could not be made.
    CouldNotMeasure,
}

impl Verdict {
    pub(super) fn of(holds: Option<bool>) -> Self {
        match holds {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::CouldNotMeasure,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::CouldNotMeasure => "could not measure",
        })
    }
}

/// One question about a browser, and its answer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// A stable name, such as `api/present`.
    pub id: &'static str,
    /// The question, for people.
    pub question: &'static str,
    /// Whether measuring needs a yes. A healthy browser says no to some of the others.
    pub required: bool,
    /// The answer.
    pub verdict: Verdict,
    /// What was seen, or why nothing was.
    pub detail: String,
    /// What to do about a no.
    pub cure: Option<&'static str>,
}

/// Whether something holds, if that can be told, and the detail.
pub(super) type Finding = (Option<bool>, String);

impl Answer {
    pub(super) fn new(question: &Question, finding: Result<Finding>) -> Self {
        let (holds, detail) = finding.unwrap_or_else(|error| (None, error.to_string()));
        Self {
            id: question.id,
            question: question.text,
            required: question.required,
            verdict: Verdict::of(holds),
            detail,
            cure: (holds == Some(false)).then_some(question.cure),
        }
    }
}
