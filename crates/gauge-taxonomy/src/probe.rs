//! What experiments on a browser or a judge found.

use serde::Serialize;

/// Whether something holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Holds {
    /// It does.
    Yes,
    /// It does not.
    No,
    /// The experiment could not be made.
    #[default]
    #[strum(to_string = "could not measure")]
    CouldNotMeasure,
}

impl From<Option<bool>> for Holds {
    fn from(holds: Option<bool>) -> Self {
        match holds {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::CouldNotMeasure,
        }
    }
}

/// One question about a browser or a judge, and its answer.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProbeResult {
    /// A stable name, such as `api/present`.
    pub id: &'static str,
    /// The question, for people.
    pub question: &'static str,
    /// Whether measuring needs a yes. A healthy browser says no to some of the others.
    pub required: bool,
    /// The answer.
    pub verdict: Holds,
    /// What was seen, or why nothing was.
    pub detail: String,
    /// What to do about a no.
    pub fix: Option<&'static str>,
}

impl ProbeResult {
    /// The answer to a question whose yes is required. `holds` is `None` when it could not be told.
    pub fn new(
        (id, question, fix): (&'static str, &'static str, &'static str),
        holds: Option<bool>,
        detail: impl Into<String>,
    ) -> Self {
        Self {
            id,
            question,
            required: true,
            verdict: holds.into(),
            detail: detail.into(),
            fix: (holds == Some(false)).then_some(fix),
        }
    }
}

/// One browser's answers to the questions that all are asked.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BrowserResults {
    /// A short name.
    #[serde(skip)]
    pub heading: String,
    /// Its build and program.
    pub name: String,
    /// Why it could not be asked.
    pub error: Option<String>,
    /// In the order of the questions.
    pub answers: Vec<ProbeResult>,
}

/// How many tools a page can offer in a browser.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolLimit {
    /// Where the search was told to stop.
    pub maximum: usize,
    /// The largest count that held, or 0.
    pub largest: usize,
    /// The smallest count that did not.
    pub breaks_at: Option<usize>,
    /// False when a count could not be measured, so that `largest` is only a lower bound.
    pub complete: bool,
    /// Each count, in the order tried.
    pub attempts: Vec<ToolCountResult>,
}

/// One fresh page with so many tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolCountResult {
    /// How many were registered.
    pub count: usize,
    /// Whether every view listed them all, and the last one could be called.
    pub verdict: Holds,
    /// How many the page listed, if it can.
    pub in_page: Option<usize>,
    /// How many the browser listed, if it can.
    pub in_browser: Option<usize>,
    /// What was seen, or why nothing was.
    pub detail: String,
    /// From opening the page to the verdict.
    pub elapsed_ms: u64,
}
