//! What happened when a call ran.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::json::{depth, even_null, is_default};
use crate::limits::MAX_DEPTH;
use crate::page::Tool;
use crate::text::abbreviate;
use crate::trial::Activity;
use crate::trial::output::{self, outline, parsed};

pub(crate) const MAX_STORED_BYTES: usize = 1 << 20;

/// In a reason, whatever quotes a result comes last, after these words.
pub(crate) const RETURNED: &str = "it returned ";

/// A reason or a cause, without the result that it quotes, and without the ids in its addresses.
pub fn without_result(reason: &str) -> String {
    let reason = &crate::page::without_ids(reason);
    match reason.split_once(RETURNED) {
        Some((start, _)) => format!("{start}{RETURNED}a result that is not shown"),
        None => reason.to_owned(),
    }
}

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
    /// `request`, `dialog`, `canvas`, `style` and `media`.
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
    /// What it returned. A large result is kept as its JSON text.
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
    /// Whether those checks held before the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect_held_before: bool,
    /// The requests and errors from the call on.
    #[serde(flatten)]
    pub activity: Activity,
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
            effect_held_before: false,
            activity: Activity::default(),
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
        let output = self.output.as_ref();
        output.is_none_or(|output| output::is_empty(&outline(output)))
    }

    /// Why the call failed: it threw, timed out, crashed, or its result says so whatever the tool is for.
    pub fn failure(&self) -> Option<String> {
        self.failure_when(output::says_it_failed)
    }

    /// As [`Execution::failure`], and with the refusals that are failures only from a tool that acts.
    pub(crate) fn failure_of(&self, tool: Option<&Tool>) -> Option<String> {
        const READING: [&str; 10] = [
            "get", "list", "search", "find", "check", "read", "lookup", "query", "validate",
            "verify",
        ];
        let is_read_only = tool.is_some_and(Tool::is_read_only);
        // Most tools that only read lack the hint.
        let sounds_read_only = tool.is_some_and(|tool| {
            let words = crate::text::words(&tool.name);
            words.iter().any(|word| READING.contains(&word.as_str()))
        });
        let may_have_worked = sounds_read_only || !self.changes.is_empty();
        self.failure_when(|output| {
            output::says_it_failed(output)
                || !is_read_only && output::is_refusal(output, may_have_worked)
        })
    }

    /// The result, quoted, when nothing changed and it says that what was asked for is not there.
    pub fn rebuff(&self) -> Option<String> {
        self.failure_when(output::knows_no_such_thing)
            .filter(|_| self.changes.is_empty())
    }

    fn failure_when(&self, is_failure: impl Fn(&Value) -> bool) -> Option<String> {
        if matches!(
            self.status,
            Status::Threw | Status::TimedOut | Status::Crashed
        ) {
            return Some(self.error.clone().unwrap_or_else(|| "it failed".to_owned()));
        }
        let output = outline(
            self.output
                .as_ref()
                .filter(|_| self.status != Status::AwaitingUser)?,
        );
        is_failure(&output).then(|| {
            let structured = output
                .get("structuredContent")
                .filter(|part| is_failure(part));
            let shown = structured
                .cloned()
                .unwrap_or_else(|| output::normalised(output));
            format!("{RETURNED}{}", abbreviate(&shown.to_string(), 300))
        })
    }

    /// How the output breaks an `outputSchema`, which may describe it or what its MCP envelope holds.
    pub(crate) fn breach_of(&self, schema: &Value) -> Option<String> {
        let validator = crate::page::schema::output_validator(schema)?;
        // A call that navigates is answered by the browser.
        let has_navigated = self
            .changes
            .iter()
            .any(|change| change.kind == "url" && change.detail.starts_with("went to"));
        let mut output = parsed(self.output.as_ref()?);
        if has_navigated && output.is_array()
            || output.get("content").is_some()
                && validator.is_valid(&output)
                && schema["properties"].get("content").is_some()
        {
            return None;
        }
        let result = match output.get_mut("structuredContent").map(Value::take) {
            Some(structured) => structured,
            None if output::is_empty(&output) && !output.is_object() => Value::Null,
            None => output::normalised(output),
        };
        let error = validator.validate(&result).err()?;
        // The browser turns text that is JSON into its value.
        if schema["type"] == "string"
            && validator.is_valid(&result.to_string().into())
            && !result.is_null()
            && !result.is_object()
            && !result.is_array()
        {
            return None;
        }
        let place = error.instance_path().to_string();
        Some(format!(
            "the result breaks the tool's `outputSchema`{}: {}; {RETURNED}{}",
            if place.is_empty() {
                place
            } else {
                format!(" at {place}")
            },
            abbreviate(&error.masked().to_string(), 200),
            abbreviate(&error.instance().to_string(), 100)
        ))
    }

    /// Whether it sent the page's own server something that it may have kept.
    pub fn has_written(&self) -> bool {
        self.activity
            .writes()
            .any(|write| !write.has_failed() || write.is_aborted())
            || self.changes.iter().any(|change| change.kind == "request")
    }

    /// The output as `webmcp-evals` sees it. This is what a case's `result` is matched against,
    /// and what the judge is told.
    pub fn normalised(&self) -> Value {
        match (self.status, &self.output) {
            (Status::AwaitingUser, _) => "pending form submission".into(),
            (Status::Threw | Status::TimedOut | Status::Crashed, _) => {
                json!({ "error": self.error })
            }
            (_, None) => output::normalised(Value::Null),
            (Status::Mocked, Some(mock)) => mock.clone(),
            (_, Some(output)) => output::normalised(parsed(output)),
        }
    }

    /// Takes out an output of over 1 MiB, and leaves enough of it to tell whether it is empty or a failure.
    pub fn take_large_output(&mut self) -> Option<String> {
        let output = self.output.as_mut()?;
        output
            .as_str()
            .filter(|text| text.len() > MAX_STORED_BYTES)?;
        let top = outline(output);
        match std::mem::replace(output, top) {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Turns an output that is over `bytes` long, or over 64 levels deep, into text that is not.
    pub(crate) fn cut(&mut self, bytes: usize) {
        if let Some(error) = &mut self.error {
            error.truncate(error.floor_char_boundary(bytes));
        }
        let Some(output) = &self.output else { return };
        let text = output
            .as_str()
            .map_or_else(|| output.to_string().into(), std::borrow::Cow::from);
        if text.len() > bytes || depth(output) > MAX_DEPTH {
            let start = text[..text.floor_char_boundary(bytes)].into();
            (self.output, self.output_cut) = (Some(start), true);
        }
    }
}
