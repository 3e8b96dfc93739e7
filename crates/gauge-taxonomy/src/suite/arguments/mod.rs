//! Makes arguments for a call where no model supplies them.

mod made_up;
mod maker;
mod number;
pub mod references;
mod sample;
mod slots;
mod text;

use serde_json::{Map, Value, json};

use crate::page::Tool;
use crate::suite::{ExpectedCall, ToolCall};
pub use made_up::{Confidence, MadeUp};
use maker::Maker;
pub use slots::Slot;
use text::has_placeholder;

/// A call that fits both a case and its tool's schema.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The call.
    pub call: ToolCall,
    /// Whether a value was invented. If the page refuses such a call, the page may be right.
    pub guessed: bool,
}

impl Example {
    /// The case's `exampleArgs`, else its expected arguments with each constraint made concrete:
    /// a pattern by its first match in the utterance, a free date by `tomorrow` (`YYYY-MM-DD`).
    /// A required date that `exampleArgs` leaves out is tomorrow too, and an argument that it gives
    /// as `{"$any": true}` is made as if there were no `exampleArgs`.
    ///
    /// # Errors
    /// With the reason, when no arguments can be made that fit. Its kind is `Limit` when a `$pattern` takes too long.
    pub fn make(
        expected: &ExpectedCall,
        tool: &Tool,
        utterance: &str,
        tomorrow: &str,
    ) -> Result<Self, crate::Error> {
        let mut maker = Maker::new(tool, utterance, tomorrow);
        let given = expected.example_arguments.as_ref();
        let given = given.map(|given| references::with_dates(given, tomorrow));
        let given = given.map(|given| references::with_mark(&given, references::SAMPLE_MARK));
        let given = given.as_ref();
        let mut guessed = given.is_some_and(has_placeholder);
        let mut arguments = given
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        let mut wanted = wanted(expected, tool);
        for (key, _) in arguments.iter().filter(|(_, value)| **value == any()) {
            wanted.entry(key).or_insert_with(any);
        }
        for made in maker.arguments(&wanted) {
            let is_open = match arguments.get(&made.key) {
                Some(value) => *value == any(),
                None => given.is_none() || is_on(tomorrow, &made.value),
            };
            if is_open {
                guessed |= made.guessed;
                arguments.insert(made.key, made.value);
            }
        }
        let call = ToolCall::new(&tool.name, arguments.into());
        match expected.violations(&call, Some(tool)).first() {
            None => Ok(Self { call, guessed }),
            Some(violation) if violation.kind == crate::suite::expect::SLOW_PATTERN => Err(
                crate::Error::new(crate::ErrorKind::Limit, violation.to_string()),
            ),
            Some(violation) => Err(crate::Error::invalid(format!(
                "no arguments for `{}` fit both the case and the schema ({violation}); give the case `exampleArgs` that do",
                tool.name
            ))),
        }
    }
}

/// The `exampleArgs` of a starter suite, written so that a guess is still one when they are read back.
pub(crate) fn draft_arguments(tool: &Tool, tomorrow: &str) -> Option<Value> {
    Example::make(&ExpectedCall::new(&tool.name), tool, "", tomorrow).ok()?;
    let made = Maker::new(tool, "", tomorrow).arguments(&Map::new());
    // A written date would soon be past. Left out, it is tomorrow at every run.
    let undated = made
        .into_iter()
        .filter(|made| !is_on(tomorrow, &made.value));
    let written = undated.map(|made| match made.guessed && !has_placeholder(&made.value) {
        true => (made.key, any()),
        false => (made.key, made.value),
    });
    Some(written.collect())
}

/// A pattern for each argument that the case asks for.
fn wanted(expected: &ExpectedCall, tool: &Tool) -> Map<String, Value> {
    let root = tool.input_schema.as_ref().unwrap_or(&Value::Null);
    let whole = || {
        crate::suite::matcher::alternatives(expected.arguments.as_ref()?)?
            .first()?
            .as_object()
    };
    let mut wanted = expected
        .argument_patterns()
        .or_else(whole)
        .cloned()
        .unwrap_or_default();
    for key in &expected.required_keys {
        wanted.entry(key).or_insert_with(any);
    }
    for (key, constraint) in &expected.constraints {
        let is_needed = root["required"]
            .as_array()
            .is_some_and(|keys| keys.iter().any(|name| name == key))
            || expected
                .example_arguments
                .as_ref()
                .is_some_and(|given| given[key] == any());
        if wanted
            .get(key)
            .map_or(is_needed, |pattern| pattern.get("$any").is_some())
        {
            wanted.insert(key.clone(), constraint.clone());
        }
    }
    if tool.name != expected.tool {
        wanted.retain(|key, _| root["properties"].get(key).is_some());
    }
    wanted
}

/// The constraint that any value meets.
pub fn any() -> Value {
    json!({ "$any": true })
}

fn is_on(day: &str, value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(day))
}
