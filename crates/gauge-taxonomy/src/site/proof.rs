//! What the experiments of a check have shown.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Behaviour;
use crate::json::is_default;
use crate::page::Source;

/// What a check has shown of a tool, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolStatus {
    /// A call of it failed as no working page does.
    Fault,
    /// No call of it could be judged.
    NotMeasured,
    /// It ran without failure, and nothing showed that it works.
    Unproven,
    /// Its answer follows its arguments or the app's state, or its change was seen.
    Proven,
}

impl std::fmt::Display for ToolStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Fault => "fault",
            Self::NotMeasured => "not measured",
            Self::Unproven => "unproven",
            Self::Proven => "proven",
        })
    }
}

/// What shows that one tool does its job.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Proof {
    /// The id of the tool's case.
    pub case: String,
    /// A sentence for each observation that shows it. Empty when the tool is unproven.
    pub evidence: Vec<String>,
    /// What was tried, each in a few words.
    pub tried: Vec<String>,
    /// What all its calls had in common.
    #[serde(skip_serializing_if = "is_default")]
    pub behaviour: Behaviour,
    /// The fields and the requests that only some of its calls had, the changes that only one made, and what only one of two looks has seen.
    #[serde(skip_serializing_if = "is_default")]
    pub at_times: Behaviour,
    /// The arguments that were given other values, and made no difference.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_arguments: BTreeSet<String>,
    /// The wrong calls that it took or crashed on, as [`Behaviour::refuses`] words them.
    #[serde(skip_serializing_if = "is_default")]
    pub unrefused_calls: BTreeSet<String>,
    /// What each kind of call was seen not to do, as [`Behaviour::effects`] words it.
    #[serde(skip_serializing_if = "is_default")]
    pub absent_effects: BTreeMap<String, BTreeSet<String>>,
    /// The readers that answered the same before and after its write.
    #[serde(skip_serializing_if = "is_default")]
    pub unmoved_readers: BTreeSet<String>,
    /// True if its write is always the same, so that the server may have had it from an earlier check.
    #[serde(skip_serializing_if = "is_default")]
    pub may_be_done_already: bool,
    /// True if its experiments could not all be made.
    #[serde(skip_serializing_if = "is_default")]
    pub ended_early: bool,
}

/// The sort of thing that an experiment has found. Each has a rule in `gauge-lint`, which says what it means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the rules document them")]
pub enum SymptomKind {
    Crash,
    RefusedValue,
    MisnamedArgument,
    IgnoredArgument,
    WrongItem,
    NoEffect,
    StaleReader,
    StalePage,
    ReturnsEarly,
    AlwaysEmpty,
    MissingValue,
    MissingEndpoint,
    HiddenFailure,
    FailureWithEffect,
    ErrorOnPage,
    ToolLost,
    ToolOutlivesView,
    RegisteredAgain,
    IgnoresCancel,
    NeedsSecondArgument,
    DeadExample,
    Secret,
    UnmarkedText,
    /// One that a later release stored.
    #[default]
    #[serde(other)]
    Unknown,
}

impl SymptomKind {
    /// True if a tool with this symptom cannot count as proven, whatever else was seen.
    pub fn voids_a_proof(self) -> bool {
        matches!(
            self,
            Self::IgnoredArgument
                | Self::WrongItem
                | Self::NoEffect
                | Self::StaleReader
                | Self::StalePage
                | Self::AlwaysEmpty
                | Self::ErrorOnPage
                | Self::MissingEndpoint
        )
    }
}

/// One thing that an experiment has found, and has seen again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Symptom {
    /// What sort of thing it is.
    pub kind: SymptomKind,
    /// The tools that it is about, the likeliest culprit first.
    pub tools: Vec<String>,
    /// What was seen, with the call that shows it. It quotes no result that a report may not show.
    pub message: String,
    /// The address of the page, if that is not where the first tool was found.
    #[serde(skip_serializing_if = "is_default")]
    pub page: Option<String>,
    /// The line that threw.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Source>,
    /// The code on that line.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// Advice that is more to the point than the rule's.
    #[serde(skip_serializing_if = "is_default")]
    pub fix: Option<String>,
    /// Symptoms of one kind that have the same cause become one finding.
    #[serde(skip_serializing_if = "is_default")]
    pub cause: Option<String>,
    /// The tool whose experiment saw it, where that is none of `tools`.
    #[serde(skip_serializing_if = "is_default")]
    pub seen_with: Option<String>,
}

impl Symptom {
    /// A symptom of one tool.
    pub fn new(kind: SymptomKind, tool: &str, message: String) -> Self {
        Self {
            kind,
            tools: vec![tool.to_owned()],
            message,
            ..Self::default()
        }
    }
}
