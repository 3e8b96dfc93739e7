//! What happened when a call ran.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::json::{depth, even_null, is_default};
use crate::limits::MAX_DEPTH;

pub(crate) const MAX_STORED_BYTES: usize = 1 << 20;

/// What Chromium reports in the place of `undefined` and of `""`.
const STAND_INS: [&str; 2] = ["undefined", "Operation succeeded"];

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It returned.
    Completed,
    /// It threw, or the browser refused it.
    Threw,
    /// It did not return in time.
    TimedOut,
    /// It crashed the page.
    Crashed,
    /// It filled a form, or opened a dialog, that waits for the user.
    AwaitingUser,
    /// There is no page: the output is the case's mock.
    Mocked,
}

/// One thing that changed on the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// One of `dom`, `form`, `focus`, `scroll`, `url`, `storage`, `cookies`, `tools`, `download`,
    /// `request` and `dialog`.
    pub kind: String,
    /// What changed, for people. It never holds a stored value or a cookie.
    pub detail: String,
}

impl Change {
    /// A change of this kind.
    pub fn new(kind: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            detail: detail.into(),
        }
    }
}

/// The evidence of one call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Execution {
    /// How it ended.
    pub status: Status,
    /// What it returned.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "even_null"
    )]
    pub output: Option<Value>,
    /// Whether the output is stored cut short or as text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_cut: bool,
    /// The exception, or what it waits for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// What changed on the page because of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes: Vec<Change>,
    /// The check of the case's `effect` that did not come to hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect_missed: Option<String>,
    /// From the call to its answer.
    #[serde(default)]
    pub elapsed_ms: f64,
}

impl Execution {
    /// A call that ended so, with no output.
    pub fn new(status: Status) -> Self {
        Self {
            status,
            output: None,
            output_cut: false,
            error: None,
            changes: Vec::new(),
            effect_missed: None,
            elapsed_ms: 0.0,
        }
    }

    /// A call that returned this.
    pub fn returned(output: Value) -> Self {
        Self {
            output: Some(output),
            ..Self::new(Status::Completed)
        }
    }

    /// A call that ended so, for this reason.
    pub fn stopped(status: Status, reason: impl Into<String>) -> Self {
        Self {
            error: Some(reason.into()),
            ..Self::new(status)
        }
    }

    /// Whether the output says nothing. `[]`, `0` and `false` are answers.
    pub fn is_empty(&self) -> bool {
        match self.output.as_ref().map(parsed) {
            None | Some(Value::Null) => true,
            Some(Value::String(text)) => {
                text.trim().is_empty() || STAND_INS.contains(&text.as_str())
            }
            Some(Value::Object(fields)) if fields.is_empty() => true,
            Some(output) => {
                let says_nothing = |text: &str| text.trim().is_empty();
                mcp_texts(&output).is_some_and(|texts| texts.into_iter().all(says_nothing))
                    && output["structuredContent"].is_null()
            }
        }
    }

    /// Why the call failed: it threw, timed out, crashed, or returned an error shape.
    pub fn failure(&self) -> Option<String> {
        if matches!(
            self.status,
            Status::Threw | Status::TimedOut | Status::Crashed
        ) {
            return Some(self.error.clone().unwrap_or_else(|| "it failed".to_owned()));
        }
        let outputs = [parsed(self.output.as_ref()?), self.normalised()];
        let is_error = |output: &Value| {
            output["isError"] == true
                || is_truthy(&output["error"])
                || output["success"] == false
                || output["ok"] == false
        };
        outputs.iter().any(is_error).then(|| {
            format!(
                "it returned {}",
                crate::abbreviate(&outputs[1].to_string(), 300)
            )
        })
    }

    /// The output as `webmcp-evals` sees it. This is what a case's `result` is matched against,
    /// and what the judge is told.
    pub fn normalised(&self) -> Value {
        let output = match (self.status, &self.output) {
            (Status::AwaitingUser, _) => return "pending form submission".into(),
            (Status::Threw | Status::TimedOut | Status::Crashed, _) => {
                return json!({ "error": self.error });
            }
            (_, None) => Value::Null,
            (Status::Mocked, Some(mock)) => return mock.clone(),
            (_, Some(output)) => parsed(output),
        };
        let text =
            mcp_texts(&output).and_then(|texts| texts.first().map(|text| Value::from(*text)));
        match text {
            text if output["isError"] == true => json!({ "error": text.unwrap_or(output) }),
            Some(text) => parsed(&text),
            None if output.is_null()
                || output == ""
                || STAND_INS.iter().any(|text| output == *text) =>
            {
                "Success".into()
            }
            None => output,
        }
    }

    /// Turns an output that is over `bytes` long, or over 64 levels deep, into text that is not.
    pub(crate) fn cut(&mut self, bytes: usize) {
        if let Some(error) = &mut self.error {
            error.truncate(error.floor_char_boundary(bytes));
        }
        let Some(output) = &self.output else { return };
        let mut text = output
            .as_str()
            .map_or_else(|| output.to_string(), str::to_owned);
        if text.len() > bytes || depth(output) > MAX_DEPTH {
            text.truncate(text.floor_char_boundary(bytes));
            text.shrink_to_fit();
            (self.output, self.output_cut) = (Some(text.into()), true);
        }
    }
}

fn parsed(output: &Value) -> Value {
    output
        .as_str()
        .and_then(crate::parse_foreign_json)
        .unwrap_or_else(|| output.clone())
}

/// The texts of an MCP result. `None` for anything else, such as a page of search hits under `content`.
fn mcp_texts(output: &Value) -> Option<Vec<&str>> {
    let parts = output.get("content")?.as_array()?;
    let only_mcp_keys = output
        .as_object()?
        .keys()
        .all(|key| ["content", "isError", "structuredContent", "_meta"].contains(&key.as_str()));
    let is_mcp = parts
        .iter()
        .all(|part| part["type"].is_string() || part["text"].is_string())
        && (only_mcp_keys || parts.iter().any(|part| part["type"] == "text"));
    is_mcp.then(|| {
        parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect()
    })
}

fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}
