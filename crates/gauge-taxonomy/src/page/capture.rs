//! What a browser showed of one page.

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::page::{Manifest, Source, Tool};

/// A page's tools, and everything about their registration that only a live page shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Capture {
    /// The address after redirects.
    pub url: String,
    /// The document's title.
    pub title: String,
    /// The HTTP status of the document.
    pub status: Option<u16>,
    /// Whether the page may use WebMCP.
    pub support: Support,
    /// What an agent is offered: the browser's view, or the page's where the browser shows none.
    pub manifest: Manifest,
    /// Whether the browser showed its own view.
    pub browser_view: bool,
    /// Tools that the page lists and the browser does not.
    pub page_only: Vec<Tool>,
    /// Whether the tools stopped changing before the deadline.
    pub settled: bool,
    /// Milliseconds from the load event to the last change in the tools.
    pub settled_at_ms: u64,
    /// Registrations that the browser refused.
    pub rejections: Vec<Rejection>,
    /// Uses of APIs that browsers have removed.
    pub removed_apis: Vec<RemovedApiUse>,
    /// The tools that the page registers only where those APIs exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_tools: Vec<String>,
    /// APIs and attributes that it uses, and that only look like WebMCP.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub look_alikes: Vec<String>,
    /// Faults in its forms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub form_faults: Vec<FormFault>,
    /// The tools that the browser has registered and keeps from its own agent, by the reason that it gives.
    #[serde(skip_serializing_if = "is_default")]
    pub withheld: std::collections::BTreeMap<String, Vec<String>>,
    /// Whether it told agents to wait, with `waitForToolsUntil()`.
    #[serde(skip_serializing_if = "is_default")]
    pub declares_wait: bool,
    /// Whether a script put its own object in the place of `document.modelContext`.
    pub stand_in: bool,
    /// Whether that object lists its tools, so that any which it hides are in `page_only`.
    #[serde(skip_serializing_if = "is_default")]
    pub stand_in_lists: bool,
    /// Whether a launch switch turned WebMCP on, which a visitor's browser will not have.
    pub forced: bool,
    /// The browser's verdict on the page's WebMCP origin-trial token, if it has one.
    pub origin_trial: Option<String>,
    /// What that token says, if it can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial_token: Option<TrialToken>,
    /// The first request for a script or for data that failed, as in `GET /app.js got 404`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_request: Option<String>,
    /// The first exception that the page did not catch, with its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncaught: Option<String>,
}

impl Capture {
    /// A settled page that offers these tools.
    pub fn of(manifest: Manifest) -> Self {
        Self {
            manifest,
            settled: true,
            ..Self::default()
        }
    }

    /// Why there are no tools to judge, if there are none.
    pub fn why_no_tools(&self) -> Option<String> {
        if !self.settled {
            Some("the page's tools did not settle".to_owned())
        } else if self.manifest.tools.is_empty() && self.page_only.is_empty() {
            let removed = self
                .removed_apis
                .iter()
                .find(|used| !used.is_fallback)
                .map(|used| format!("it uses {}, which the browser no longer has", used.api));
            let rejected = self
                .rejections
                .first()
                .map(|_| "the browser rejected what it registered".to_owned());
            let thrown = self
                .uncaught
                .as_ref()
                .map(|error| format!("a script threw {error}"));
            let troubles = Vec::from_iter(self.failed_request.clone().into_iter().chain(thrown));
            let trouble = (!troubles.is_empty()).then(|| troubles.join(", and "));
            let why = self.support.denial().or(removed).or(rejected).or(trouble);
            Some(format!(
                "the page has no tools{}",
                why.map(|why| format!(": {why}")).unwrap_or_default()
            ))
        } else {
            None
        }
    }
}

/// Whether a page may use WebMCP.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Support {
    /// It may.
    #[default]
    Available,
    /// Its origin is not a secure context.
    InsecureOrigin,
    /// A header or a policy denies it, for the reason that the browser gave.
    Blocked(String),
}

impl Support {
    /// Why the page is denied WebMCP, if it is.
    pub fn denial(&self) -> Option<String> {
        match self {
            Self::Available => None,
            Self::InsecureOrigin => Some(
                "the origin is not a secure context; serve it over HTTPS or from localhost"
                    .to_owned(),
            ),
            Self::Blocked(reason) => Some(format!("a response header blocks WebMCP ({reason})")),
        }
    }
}

/// A registration that the browser refused.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Rejection {
    /// The name that the page tried.
    pub tool: String,
    /// The exception's name and message.
    pub error: String,
    /// The call of `registerTool`.
    pub source: Option<Source>,
    /// Whether the page had that very definition registered already.
    #[serde(rename = "repeatsLiveTool", skip_serializing_if = "is_default")]
    pub repeats_live_tool: bool,
}

/// A page's use of an API that browsers have removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct RemovedApiUse {
    /// Such as `navigator.modelContext`.
    pub api: String,
    /// Its first use.
    pub source: Option<Source>,
    /// Whether it was seen to lose no tool, and is beside a use of today's API or in another site's script.
    #[serde(skip_serializing_if = "is_default")]
    pub is_fallback: bool,
}

/// A fault in a form that is, or is meant to be, a tool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FormFault {
    /// What is wrong.
    pub kind: FormFaultKind,
    /// The form's `toolname`, or its `tooldescription` where it has none.
    pub form: String,
    /// The label of the field at fault, if it is a field.
    pub field: String,
    /// Where the form is written.
    pub source: Option<Source>,
}

/// What is wrong with a form.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FormFaultKind {
    /// It has a `tooldescription` and no `toolname`.
    #[default]
    NoToolName,
    /// A field has no `name`.
    UnnamedField,
    /// A field is `required`, and has no `name`.
    UnnamedRequiredField,
    /// Its handler calls `preventDefault()`, and never `respondWith()`.
    NoResponse,
}

/// A token for the WebMCP origin trial.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct TrialToken {
    /// The origin that it was issued for.
    pub origin: String,
    /// Its last day, in UTC.
    pub expires: String,
    /// Whole days from the capture to then. Negative once it has run out.
    pub days_left: i64,
}
