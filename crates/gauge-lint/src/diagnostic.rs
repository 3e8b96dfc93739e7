//! One finding.

use gauge_taxonomy::page::Source;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{Position, RuleInfo};

/// How much a finding matters. An error is the greatest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// Advice.
    Note,
    /// A major provider or agent cannot use it, it was measured to cost, or it puts the user at risk.
    Warning,
    /// A check could not tell whether a tool or a page works.
    NotMeasured,
    /// A tool or its parameters never reach an agent, the schema is not a valid object schema, or two tools cannot be told apart.
    Error,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::NotMeasured => "not measured",
            Self::Error => "error",
        })
    }
}

/// The id of a finding of `rule` on these tools, such as `name/too-long:5f3a91c2`. `part` tells apart several of that kind.
pub fn finding_id(rule: &str, tools: &[impl AsRef<str>], part: &str) -> String {
    let mut tools: Vec<_> = tools.iter().map(AsRef::as_ref).collect();
    tools.sort_unstable();
    // FNV-1a, as the standard library's hash may change from release to release.
    let bytes = tools
        .into_iter()
        .chain([part])
        .flat_map(|text| text.bytes().chain([0]));
    let hash = bytes.fold(0x811C_9DC5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{rule}:{hash:08x}")
}

/// One finding. Its texts quote the page, so escape them for wherever they are shown.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub(crate) id: String,
    pub(crate) rule: &'static RuleInfo,
    pub(crate) severity: Severity,
    pub(crate) tools: Vec<String>,
    pub(crate) detail: String,
    pub(crate) pointer: Option<String>,
    pub(crate) source: Option<Source>,
    pub(crate) position: Option<Position>,
}

impl Diagnostic {
    /// It is the only one with this id in its list, and keeps it when lines, counts or the page's address change.
    pub fn id(&self) -> &str {
        &self.id
    }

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
    pub fn fix(&self) -> &'static str {
        self.rule.fix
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

    /// Its line and column: in the text given to [`Linter::lint_json`](crate::Linter::lint_json), or in [`Diagnostic::source`].
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// What is wrong, in one sentence that names its tools.
    pub fn message(&self) -> String {
        // A name may be shown cut short or escaped, but always between backticks.
        match self.tools.is_empty() || self.detail.contains('`') {
            true => self.detail.clone(),
            false => format!("{}: {}", crate::rule::listed(&self.tools), self.detail),
        }
    }
}

/// One line, such as `2:3: error[name/duplicate]: …`, with any control character escaped.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = self
            .source
            .as_ref()
            .map(ToString::to_string)
            .or(self.position.as_ref().map(ToString::to_string));
        let place = place.map(|place| place + ": ").unwrap_or_default();
        let line = format!(
            "{place}{}[{}]: {}",
            self.severity,
            self.rule.id,
            self.message()
        );
        line.chars()
            .try_for_each(|letter| match letter.is_control() {
                true => write!(f, "{}", letter.escape_default()),
                false => write!(f, "{letter}"),
            })
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Diagnostic", 10)?;
        fields.serialize_field("id", &self.id)?;
        fields.serialize_field("rule", self.rule.id)?;
        fields.serialize_field("severity", &self.severity)?;
        fields.serialize_field("tools", &self.tools)?;
        fields.serialize_field("detail", &self.detail)?;
        fields.serialize_field("fix", self.rule.fix)?;
        fields.serialize_field("evidence", self.rule.evidence)?;
        fields.serialize_field("pointer", &self.pointer)?;
        fields.serialize_field("source", &self.source)?;
        fields.serialize_field("position", &self.position)?;
        fields.end()
    }
}
