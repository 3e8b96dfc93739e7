//! One finding.

use gauge_taxonomy::Source;

use crate::RuleInfo;

/// How much a finding matters. An error is the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Advice.
    Note,
    /// A major provider refuses it, it was measured to cost, or it puts the user at risk.
    Warning,
    /// The browser refuses it, the schema is not a valid object schema, or two tools cannot be told apart.
    Error,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One finding. Its texts quote the page, so escape them for wherever they are shown.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub(crate) rule: &'static RuleInfo,
    pub(crate) severity: Severity,
    pub(crate) tools: Vec<String>,
    pub(crate) detail: String,
    pub(crate) pointer: Option<String>,
    pub(crate) source: Option<Source>,
}

impl Diagnostic {
    /// The rule's id, such as `name/duplicate`.
    pub fn rule(&self) -> &'static str {
        self.rule.id
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The tools that it is about: none, one, or a group of alike ones.
    pub fn tools(&self) -> &[String] {
        &self.tools
    }

    /// What is wrong.
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// How to fix it.
    pub fn cure(&self) -> &'static str {
        self.rule.cure
    }

    /// Why the rule exists.
    pub fn evidence(&self) -> &'static str {
        self.rule.evidence
    }

    /// The JSON Pointer of the fault in a manifest file. What it points at may be absent.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }

    /// The script that registered a live tool.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }
}
