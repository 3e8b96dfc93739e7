//! What a call's result says by its shape.

use serde_json::Value;

use crate::evidence::output::{self, STAND_INS, outline, parsed};
use crate::suite::value_matches;
use crate::text::abbreviate;
use crate::trial::{Execution, Status};
use crate::verdict::message::Message;
use crate::words::{Vocabulary, announces_a_failed_action, announces_an_error, stems};

/// An object with nothing but one of these keys only wraps its value.
const WRAPPERS: [&str; 5] = ["result", "message", "text", "content", "output"];

/// What a tool is for, as far as that changes the meaning of its result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It reads, so that `status: "failed"` may be the state of what it read.
    Reading,
    Acting,
    Unknown,
}

impl Execution {
    /// Why the call failed, whatever its tool is for: it threw, timed out or crashed, or its result announces a failure.
    pub fn failure(&self) -> Option<String> {
        Some(self.announced_failure(Purpose::Unknown)?.full)
    }

    /// True if it returned what `pattern` describes. A text is a regular expression for the result's text or JSON.
    pub fn has_result_like(&self, pattern: &Value) -> bool {
        let result = crate::trial::values::result_of(self);
        if self.status != Status::Completed {
            return false;
        }
        if !pattern.is_string() {
            return value_matches(pattern, &result);
        }
        let text = result
            .as_str()
            .map_or_else(|| result.to_string(), str::to_owned);
        value_matches(&serde_json::json!({ "$pattern": pattern }), &text.into())
    }

    pub(super) fn announced_failure(&self, purpose: Purpose) -> Option<Message> {
        match self.status {
            Status::Threw | Status::TimedOut | Status::Crashed => {
                return Some(self.error.as_deref().unwrap_or("it failed").into());
            }
            Status::AwaitingUser => return None,
            Status::Completed | Status::Mocked => {}
        }
        let output = outline(self.output.as_ref()?);
        let says_so = |output: &Value| {
            readings(output)
                .iter()
                .any(|reading| announces_failure(reading, purpose))
        };
        if !says_so(&output) && !self.is_a_known_failure {
            return None;
        }
        let shown = match output.get("structuredContent") {
            Some(structured) if says_so(structured) => structured.clone(),
            _ => output::normalised(output),
        };
        Some(Message::returned(&abbreviate(&shown.to_string(), 300)))
    }

    /// The tool's own words, if its result is a text or an object with little but a message.
    pub fn remark(&self) -> Option<String> {
        if self.status != Status::Completed {
            return None;
        }
        let result = output::normalised(outline(self.output.as_ref()?));
        let text = match &result {
            Value::Object(fields) if fields.len() <= 3 => ["message", "result", "status"]
                .iter()
                .find_map(|key| fields.get(*key)?.as_str()),
            other => other.as_str(),
        };
        text.map(str::to_owned)
    }

    /// How the output breaks an `outputSchema`, which may describe it or what its MCP envelope holds.
    pub(super) fn breach_of(&self, schema: &Value) -> Option<Message> {
        let validator = crate::page::schema::output_validator(schema)?;
        let output = parsed(self.output.as_ref()?);
        let describes_the_envelope =
            schema["properties"].get("content").is_some() && validator.is_valid(&output);
        if self.navigated && output.is_array() || describes_the_envelope {
            return None;
        }
        let mut possible = possible_returns(output);
        // Any text meets a schema that describes an object and gives no `type`.
        if schema.get("type").is_none()
            && ["properties", "required", "items"]
                .iter()
                .any(|keyword| schema.get(keyword).is_some())
        {
            possible.truncate(1);
        }
        if possible.iter().any(|value| validator.is_valid(value)) {
            return None;
        }
        let error = validator.validate(&possible[0]).err()?;
        let mut place = error.instance_path().to_string();
        if !place.is_empty() {
            place.insert_str(0, " at ");
        }
        let fault = abbreviate(&error.masked().to_string(), 200);
        let start = Message::from(format!(
            "the result breaks the tool's `outputSchema`{place}: {fault}; "
        ));
        Some(start.then(Message::returned(&abbreviate(
            &error.instance().to_string(),
            100,
        ))))
    }
}

/// Each value that the handler may have returned for the browser to report `output`, the likeliest first.
/// Chromium turns text that is JSON into its value, and puts a stand-in for `""` and for `undefined`.
fn possible_returns(mut output: Value) -> Vec<Value> {
    if let Some(structured) = output.get_mut("structuredContent") {
        return vec![structured.take()];
    }
    if output == STAND_INS[0] || output.is_null() {
        return vec![Value::Null];
    }
    if output == STAND_INS[1] || output == "" {
        return vec!["".into(), output];
    }
    let value = output::normalised(output);
    if value.is_string() {
        return vec![value];
    }
    let as_text = value.to_string().into();
    vec![value, as_text]
}

/// The output, and what it wraps.
fn readings(output: &Value) -> Vec<Value> {
    let mut readings = vec![
        output.clone(),
        output["structuredContent"].clone(),
        output::normalised(output.clone()),
    ];
    let wrapped = |reading: &Value| {
        let fields = reading.as_object().filter(|fields| fields.len() == 1)?;
        WRAPPERS.iter().find_map(|key| fields.get(*key)).cloned()
    };
    readings.extend(Vec::from_iter(readings.iter().filter_map(wrapped)));
    readings
}

fn announces_failure(reading: &Value, purpose: Purpose) -> bool {
    if let Value::String(text) = reading {
        return announces_an_error(text)
            || purpose == Purpose::Acting && announces_a_failed_action(text);
    }
    let has_status = |name: &str| {
        reading["status"]
            .as_str()
            .is_some_and(|status| status.eq_ignore_ascii_case(name))
    };
    let is_http_error = |value: &Value| {
        value
            .as_u64()
            .is_some_and(|status| (400..600).contains(&status))
    };
    if reading["isError"] == true
        || reading["success"] == false
        || reading["ok"] == false
        || has_only_errors(reading)
    {
        return true;
    }
    let (error, is_data) = (&reading["error"], has_data(reading));
    if purpose == Purpose::Acting {
        return is_truthy(error)
            || ["error", "failed", "failure", "fail"]
                .into_iter()
                .any(has_status)
            || is_http_error(&reading["status"])
            || is_http_error(&reading["statusCode"]);
    }
    let is_a_count = error.is_number() && (is_data || !is_http_error(error));
    is_truthy(error) && !is_a_count || has_status("error") && !is_data
}

fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

fn holds_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(holds_something),
        other => *other != "",
    }
}

/// True if the object has a field with something in it that does not describe a failure.
fn has_data(reading: &Value) -> bool {
    let describes_a_failure = |key: &str| {
        let words = stems(key);
        Vocabulary::AboutAnError.ends(&words) || Vocabulary::AboutAnError.has(&words.concat())
    };
    let mut fields = reading.as_object().into_iter().flatten();
    fields.any(|(key, value)| !describes_a_failure(key) && holds_something(value))
}

fn has_only_errors(reading: &Value) -> bool {
    let errors = &reading["errors"];
    !errors.is_number() && is_truthy(errors) && holds_something(errors) && !has_data(reading)
}
