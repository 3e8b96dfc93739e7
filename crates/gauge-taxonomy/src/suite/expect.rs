//! What a case expects.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::{even_null, is_default};
use crate::page::{Tool, Violation, argument_violations};
use crate::suite::ToolCall;
use crate::suite::matcher::{Leeway, try_match_with};

/// A call, or a group of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Expectation {
    /// One call.
    Call(Box<ExpectedCall>),
    /// All of these, in this order.
    Ordered(Vec<Expectation>),
    /// All of these, in any order. A group inside is finished once it is begun.
    Unordered(Vec<Expectation>),
}

impl Expectation {
    pub(crate) fn collect_calls<'a>(&'a self, calls: &mut Vec<&'a ExpectedCall>) {
        match self {
            Self::Call(call) => calls.push(call),
            Self::Ordered(nodes) | Self::Unordered(nodes) => {
                nodes.iter().for_each(|node| node.collect_calls(calls))
            }
        }
    }
}

/// One call that a case expects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct ExpectedCall {
    /// The tool's name.
    pub tool: String,
    /// Other tools that would serve as well.
    #[serde(skip_serializing_if = "is_default")]
    pub acceptable_tools: Vec<String>,
    /// The page that the visitor goes to before this call, relative to the run's.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The CSS selectors of the tabs, menus or disclosures that the visitor then opens. `:root` scrolls to the end of the page.
    #[serde(skip_serializing_if = "is_default")]
    pub open: Vec<String>,
    /// Whether it may be left out.
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// A pattern for the arguments, as in [`crate::suite::value_matches`].
    #[serde(skip_serializing_if = "is_default")]
    pub arguments: Option<Value>,
    /// Whether spaces around a top-level string are ignored, and the letter case of free text, as utterance files have it.
    #[serde(skip_serializing_if = "is_default")]
    pub trims: bool,
    /// Arguments that must be there, with any value.
    #[serde(skip_serializing_if = "is_default")]
    pub required_keys: Vec<String>,
    /// Arguments that must not be there.
    #[serde(skip_serializing_if = "is_default")]
    pub forbidden_keys: Vec<String>,
    /// Patterns that arguments must match when they are there.
    #[serde(skip_serializing_if = "is_default")]
    pub constraints: BTreeMap<String, Value>,
    /// The arguments to use where no model supplies any.
    #[serde(skip_serializing_if = "is_default")]
    pub example_arguments: Option<Value>,
    /// A pattern for the output.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "even_null")]
    pub result: Option<Value>,
    /// What must come about on the page.
    #[serde(skip_serializing_if = "is_default")]
    pub effect: Option<Effect>,
    /// The output where there is no page to give one.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "even_null")]
    pub mock_output: Option<Value>,
}

impl ExpectedCall {
    /// True if the visitor goes to another page, or opens a view, before this call.
    pub fn is_elsewhere(&self) -> bool {
        self.url.is_some() || !self.open.is_empty()
    }

    /// A call of this tool, with any arguments that its schema allows.
    pub fn new(tool: impl Into<String>) -> Self {
        Self {
            tool: tool.into(),
            ..Self::default()
        }
    }

    /// Whether a call of this name is the expected tool, or one that serves as well.
    pub fn accepts(&self, name: &str) -> bool {
        self.tool == name || self.acceptable_tools.iter().any(|tool| tool == name)
    }

    /// A pattern for each argument, unless the arguments are constrained as a whole.
    pub(crate) fn argument_patterns(&self) -> Option<&Map<String, Value>> {
        let pattern = self.arguments.as_ref();
        pattern
            .filter(|pattern| !crate::suite::matcher::is_constraint(pattern))?
            .as_object()
    }

    /// How a call's arguments break its tool's schema or miss this expectation.
    ///
    /// An acceptable tool is held only to the expected arguments that it declares.
    pub fn violations(&self, call: &ToolCall, tool: Option<&Tool>) -> Vec<Violation> {
        let mut found = call.violations(tool);
        let Some(given) = call.arguments.as_object() else {
            return found;
        };
        let schema = tool.and_then(|tool| tool.input_schema.as_ref());
        let applies = |key: &str| {
            call.tool == self.tool
                || schema.is_some_and(|schema| schema["properties"].get(key).is_some())
        };
        let leeway = match schema.filter(|_| self.trims) {
            Some(schema) => Leeway::FreeText(schema, vec![schema]),
            None if self.trims => Leeway::Case,
            None => Leeway::None,
        };
        let mismatch = |kind, key: &str, wanted: &Value, value: &Value| {
            let leeway = if key.is_empty() {
                leeway.clone()
            } else {
                leeway.below(Some(key))
            };
            let trimmed = |value: &Value| {
                value
                    .as_str()
                    .filter(|_| self.trims && wanted.is_string())
                    .map(|text| Value::from(text.trim()))
            };
            let is_match = |wanted, value| try_match_with(wanted, value, &leeway);
            let trimmed = trimmed(wanted).zip(trimmed(value));
            match trimmed.as_ref().map_or_else(
                || is_match(wanted, value),
                |(wanted, value)| is_match(wanted, value),
            ) {
                Ok(true) => None,
                Ok(false) => Some(Violation::new(kind, key, difference(wanted, value))),
                Err(slow) => Some(Violation::new(SLOW_PATTERN, key, slow.to_string())),
            }
        };
        match (self.argument_patterns(), &self.arguments) {
            (Some(wanted), _) => {
                for (key, wanted) in wanted.iter().filter(|(key, _)| applies(key)) {
                    match given.get(key) {
                        None => found.push(Violation::new(
                            "missing_expected_key",
                            key,
                            format!("missing, expected {wanted}"),
                        )),
                        Some(value) => found.extend(mismatch("wrong_value", key, wanted, value)),
                    }
                }
            }
            (None, Some(pattern)) => {
                found.extend(mismatch("wrong_value", "", pattern, &call.arguments))
            }
            _ => {}
        }
        for key in self
            .required_keys
            .iter()
            .filter(|key| applies(key) && !given.contains_key(*key))
        {
            found.push(Violation::new(
                "missing_required_key",
                key,
                "missing, and the case requires it",
            ));
        }
        for (key, bound) in &self.constraints {
            found.extend(
                given
                    .get(key)
                    .and_then(|value| mismatch("constraint_violated", key, bound, value)),
            );
        }
        for key in self
            .forbidden_keys
            .iter()
            .filter(|key| given.contains_key(*key))
        {
            found.push(Violation::new("forbidden_key", key, "the case forbids it"));
        }
        found
    }

    /// The call with only the arguments that the case or the schema asks for, if it has others.
    pub fn own_part_of(&self, call: &ToolCall, tool: &Tool) -> Option<ToolCall> {
        let required = tool
            .input_schema
            .as_ref()
            .and_then(|schema| schema["required"].as_array());
        let is_asked_for = |key: &String| {
            self.arguments
                .as_ref()
                .is_some_and(|wanted| wanted.get(key).is_some())
                || self.required_keys.contains(key)
                || self.constraints.contains_key(key)
                || required.is_some_and(|names| names.iter().any(|name| name == key))
        };
        let mut own = call.clone();
        own.arguments
            .as_object_mut()?
            .retain(|key, _| is_asked_for(key));
        (own != *call && self.violations(&own, Some(tool)).is_empty()).then_some(own)
    }
}

pub(crate) const SLOW_PATTERN: &str = "slow_pattern";

fn difference(wanted: &Value, value: &Value) -> String {
    let matches = |leeway| try_match_with(wanted, value, &leeway).unwrap_or(false);
    let only = if matches(Leeway::Case) {
        "; only the letter case differs"
    } else if matches(Leeway::CaseAndOrder) {
        "; only the order differs, or the letter case too"
    } else {
        ""
    };
    let [wanted, value] =
        [wanted, value].map(|value| crate::text::abbreviate(&value.to_string(), 110));
    format!("expected {wanted}, got {value}{only}")
}

impl ToolCall {
    /// Without each null that the schema forbids, as if the argument were left out.
    pub(crate) fn without_optional_nulls(&self, tool: Option<&Tool>) -> Cow<'_, Self> {
        let mut call = Cow::Borrowed(self);
        if !self.arguments.to_string().contains("null") {
            return call;
        }
        for violation in self
            .violations(tool)
            .iter()
            .filter(|violation| violation.kind == "schema")
        {
            let pointer = format!("/{}", violation.key.replace('.', "/"));
            let Some((parent, key)) = pointer
                .rsplit_once('/')
                .filter(|_| self.arguments.pointer(&pointer) == Some(&Value::Null))
            else {
                continue;
            };
            let fields = call
                .to_mut()
                .arguments
                .pointer_mut(parent)
                .and_then(Value::as_object_mut);
            fields.map(|fields| fields.remove(key));
        }
        // A null for a required argument is best described as it was sent.
        if call.violations(tool).is_empty() {
            call
        } else {
            Cow::Borrowed(self)
        }
    }

    /// How its arguments are not JSON, not an object, or not what the tool's schema allows.
    pub fn violations(&self, tool: Option<&Tool>) -> Vec<Violation> {
        if self.unparsed {
            let text = self.arguments.as_str().unwrap_or_default();
            return vec![Violation::new(
                "invalid_json",
                "",
                format!("the arguments are not valid JSON: {text}"),
            )];
        }
        match tool {
            Some(tool) => argument_violations(tool.input_schema.as_ref(), &self.arguments),
            None => argument_violations(Some(&Value::Bool(true)), &self.arguments),
        }
    }
}

/// What a call must bring about on the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Effect {
    /// Any change.
    Changed,
    /// All of these.
    Checks(Vec<EffectCheck>),
}

/// One thing that must hold on the page: a selector, an address, a script, or the value of an argument.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EffectCheck {
    /// A CSS selector that must match.
    #[serde(skip_serializing_if = "is_default")]
    pub selector: Option<String>,
    /// Text that a match must hold.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The exact number of matches.
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u64>,
    /// Text that the page's address must hold.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// A JavaScript expression that must be truthy.
    #[serde(skip_serializing_if = "is_default")]
    pub js: Option<String>,
    /// An argument of the call, whose value the page must show.
    #[serde(skip_serializing_if = "is_default")]
    pub shows: Option<String>,
}

impl EffectCheck {
    /// The page's text must hold `text`.
    pub fn of_text(text: impl Into<String>) -> Self {
        Self {
            selector: Some("body".to_owned()),
            text: Some(text.into()),
            ..Self::default()
        }
    }
}

impl Effect {
    /// The page must show the value of this argument.
    pub fn showing(argument: &str) -> Self {
        Self::Checks(vec![EffectCheck {
            shows: Some(argument.to_owned()),
            ..EffectCheck::default()
        }])
    }

    /// With the value that `call` gives in the place of each `shows`. An argument that was left out has nothing to show.
    #[must_use]
    pub fn of_call(&self, call: &ToolCall) -> Self {
        let Self::Checks(checks) = self else {
            return self.clone();
        };
        let resolved = checks.iter().filter_map(|check| match &check.shows {
            Some(argument) => {
                super::matcher::part(&call.arguments[argument]).map(EffectCheck::of_text)
            }
            None => Some(check.clone()),
        });
        Self::Checks(resolved.collect())
    }
}
