//! What is asked: a [`Suite`] of [`Case`]s, the calls that each expects, and the files that hold them.

pub mod arguments;
pub(crate) mod expect;
#[cfg(feature = "import")]
mod file;
mod giveaway;
mod goal;
pub(crate) mod matcher;
pub(crate) mod pattern;
mod several;
pub(crate) mod starter;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::digest;
use crate::json::is_default;
use crate::page::Tool;
use crate::text::words;
pub use arguments::Example;
pub use expect::{Effect, EffectCheck, Expectation, ExpectedCall};
#[cfg(feature = "import")]
pub use file::{Problem, SuiteFile, suite_schema};
pub use goal::Goal;
pub use matcher::value_matches;

/// The cases of a sweep.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Suite {
    /// The version that its author gave it.
    pub version: Option<String>,
    /// Whether it is frozen.
    pub frozen: bool,
    /// The model that wrote it, which may not judge it.
    pub author: Option<String>,
    /// Who labelled it, such as `model-labelled`.
    pub labelling: Option<String>,
    /// The name of the page that it is for.
    pub name: Option<String>,
    /// The address of that page.
    pub url: Option<String>,
    /// In the order of the file.
    pub cases: Vec<Case>,
}

impl Suite {
    /// A suite of these cases.
    pub fn new(cases: Vec<Case>) -> Self {
        Self {
            cases,
            ..Self::default()
        }
    }

    /// A fingerprint of the cases.
    pub fn digest(&self) -> String {
        digest::of(&self.cases.iter().map(digest::of).collect::<Vec<_>>())
    }

    /// Each case by its id.
    pub fn by_id(&self) -> std::collections::HashMap<&String, &Case> {
        self.cases.iter().map(|case| (&case.id, case)).collect()
    }

    /// The other pages that cases start on, in order of first use.
    pub fn urls(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let urls = self.cases.iter().filter_map(|case| case.url.as_deref());
        urls.filter(|url| seen.insert(*url)).collect()
    }

    /// The tools that cases count for, in order of first use.
    pub fn tools(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.cases
            .iter()
            .filter_map(Case::tool)
            .filter(|tool| seen.insert(*tool))
            .collect()
    }
}

/// One request, and what a good answer to it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Case {
    /// Unique in its suite.
    pub id: String,
    /// Its phrasing, or a control's class.
    #[serde(skip_serializing_if = "is_default")]
    pub tag: Option<String>,
    /// What the judge is shown. History is never replayed on the page.
    pub messages: Vec<Message>,
    /// The calls, in order. With no required call and no goal, the case is a control.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<Expectation>,
    /// A call that prepares the page. It is never scored or shown.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: Option<ToolCall>,
    /// The page that it starts on, relative to the run's.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// Tools that may be called first, whatever they change on the page.
    #[serde(skip_serializing_if = "is_default")]
    pub look_ups: Vec<String>,
    /// What the user says next, each time that the judge answers in words.
    #[serde(skip_serializing_if = "is_default")]
    pub replies: Vec<String>,
    /// What must hold in the end, if it is a task. A task names no calls.
    #[serde(skip_serializing_if = "is_default")]
    pub goal: Option<Goal>,
}

impl Case {
    /// The [group](Case::group) of the tasks. No tool can have this name.
    pub const TASKS: &'static str = "(tasks)";

    /// How many turns a judge gets: `max_steps`, or else the replies and the expected calls, plus 2. A task counts as 6 calls.
    pub fn turns(&self, max_steps: Option<u32>) -> u32 {
        let calls = if self.is_task() {
            6
        } else {
            self.calls().len()
        };
        max_steps.unwrap_or((calls + self.replies.len()) as u32 + 2)
    }

    /// One request that any calls may serve, as long as they reach `goal`.
    pub fn task(id: impl Into<String>, text: impl Into<String>, goal: Goal) -> Self {
        Self {
            goal: Some(goal),
            ..Self::control(id, text)
        }
    }

    /// True if it has a goal, and names no calls.
    pub fn is_task(&self) -> bool {
        self.goal.is_some()
    }

    /// True if it should lead to no call.
    pub fn is_control(&self) -> bool {
        self.group().is_none()
    }

    /// The rate that it counts for: its tool's, or [`Case::TASKS`]. `None` for a control.
    pub fn group(&self) -> Option<&str> {
        if self.is_task() {
            Some(Self::TASKS)
        } else {
            self.tool()
        }
    }

    /// What its id begins with, unless it was given one.
    pub(crate) fn id_stem(&self) -> &str {
        self.tool()
            .unwrap_or(if self.is_task() { "task" } else { "control" })
    }

    /// One utterance that should lead to one call.
    pub fn new(id: impl Into<String>, text: impl Into<String>, call: ExpectedCall) -> Self {
        Self {
            expected: vec![Expectation::Call(Box::new(call))],
            ..Self::control(id, text)
        }
    }

    /// One utterance that should lead to no call.
    pub fn control(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            messages: vec![Message::User(text.into())],
            ..Self::default()
        }
    }

    /// Every expected call, optional ones too, in written order.
    pub fn calls(&self) -> Vec<&ExpectedCall> {
        let mut calls = Vec::new();
        self.expected
            .iter()
            .for_each(|node| node.collect_calls(&mut calls));
        calls
    }

    /// The calls that must be made, in written order.
    pub fn required_calls(&self) -> Vec<&ExpectedCall> {
        self.calls()
            .into_iter()
            .filter(|call| !call.optional)
            .collect()
    }

    /// The tool that it counts for: its last required one. `None` for a control and for a task.
    pub fn tool(&self) -> Option<&str> {
        self.required_calls().last().map(|call| call.tool.as_str())
    }

    /// The user's last message.
    pub fn utterance(&self) -> &str {
        let spoken = self
            .messages
            .iter()
            .rev()
            .find_map(|message| match message {
                Message::User(text) => Some(text.as_str()),
                _ => None,
            });
        spoken.unwrap_or_default()
    }

    /// Whether two cases ask and expect the same, whatever their ids and tags.
    pub fn is_same_question(&self, other: &Self) -> bool {
        (&self.messages, &self.expected, &self.seed, &self.url)
            == (&other.messages, &other.expected, &other.seed, &other.url)
            && (&self.look_ups, &self.replies, &self.goal)
                == (&other.look_ups, &other.replies, &other.goal)
    }

    /// The required parameters of `tool` that the user has not given, as far as the case and the judge's `question` show.
    pub fn values_lacking<'a>(&self, tool: &'a Tool, question: &str) -> Vec<&'a str> {
        let said = words(&[self.utterance(), &self.replies.join(" ")].join(" "));
        let calls = self.calls();
        let expected = calls
            .iter()
            .find(|call| call.tool == tool.name)
            .and_then(|call| call.arguments.as_ref());
        let is_said = |name: &&str| {
            let value = expected
                .and_then(|expected| expected.get(name))
                .filter(|value| !value.is_object());
            value.is_some_and(|value| {
                words(&value.to_string())
                    .iter()
                    .all(|word| said.contains(word))
            })
        };
        let required = tool
            .input_schema
            .as_ref()
            .and_then(|schema| schema["required"].as_array());
        let open: Vec<_> = required
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .filter(|name| !is_said(name))
            .collect();
        let asked = words(question);
        let named: Vec<_> = open
            .iter()
            .copied()
            .filter(|name| words(name).iter().any(|word| asked.contains(word)))
            .collect();
        if named.is_empty() { open } else { named }
    }
}

/// One turn of a case's conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Message {
    /// What the user said.
    User(String),
    /// What the model said.
    Assistant(String),
    /// A call that the model made earlier.
    Call(ToolCall),
    /// What that call gave.
    Result(ToolResult),
}

/// A call of a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name on the page.
    pub tool: String,
    /// The arguments, or their text when [`ToolCall::unparsed`].
    pub arguments: Value,
    /// Whether the arguments were not JSON.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unparsed: bool,
}

impl ToolCall {
    /// A call with these arguments. `null` means `{}`.
    pub fn new(tool: impl Into<String>, arguments: Value) -> Self {
        let arguments = if arguments.is_null() {
            Value::Object(Map::new())
        } else {
            arguments
        };
        Self {
            tool: tool.into(),
            arguments,
            unparsed: false,
        }
    }

    /// A call whose arguments are JSON text. Blank means `{}`.
    pub fn from_text(tool: impl Into<String>, arguments: &str) -> Self {
        match crate::text::parse_foreign_json(arguments) {
            Some(parsed) => Self::new(tool, parsed),
            None if arguments.trim().is_empty() => Self::new(tool, Value::Null),
            None => Self {
                unparsed: true,
                ..Self::new(tool, arguments.into())
            },
        }
    }
}

/// What a call in a case's history gave.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The tool's name.
    pub tool: String,
    /// Its output.
    pub output: Value,
}
