//! The tools that a page offers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::is_default;

/// The tools that a page offers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// In the order in which a judge sees them.
    pub tools: Vec<Tool>,
}

impl Manifest {
    /// A manifest of these tools.
    pub fn new(tools: Vec<Tool>) -> Self {
        Self { tools }
    }

    /// The first tool of this name.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

/// One tool, as an agent sees it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Tool {
    /// Empty when the source has none.
    pub name: String,
    /// A label for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Empty when the source has none.
    pub description: String,
    /// The JSON Schema of its arguments. One that came as JSON text is parsed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Value>,
    /// How the schema came.
    pub input_schema_wire: SchemaWire,
    /// Whether DevTools gave no schema, so that this one is from the page's `getTools()`.
    #[serde(skip_serializing_if = "is_default")]
    pub schema_from_page: bool,
    /// The JSON Schema of its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    /// Hints under the names that a page uses, such as `readOnlyHint`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub annotations: Map<String, Value>,
    /// What the page wrote and the browser does not pass on, such as `parameters`. A hint that is unknown or `false` is `annotations.NAME`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped_keys: Vec<String>,
    /// Set when the tool is a `<form toolname>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    /// The origin of the frame that registered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// Whether that frame is embedded in the page.
    #[serde(skip_serializing_if = "is_default")]
    pub embedded: bool,
    /// Where the page's own source defines it, through source maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Where a manifest file declares it.
    #[serde(skip)]
    pub declaration: Option<Declaration>,
}

impl Tool {
    /// A tool with no arguments and no hints.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            ..Self::default()
        }
    }

    /// Sets the schema, which may be a JSON value or JSON text.
    #[must_use]
    pub fn with_schema(mut self, schema: Value) -> Self {
        (self.input_schema, self.input_schema_wire) = match schema {
            Value::Null => (None, SchemaWire::Absent),
            Value::String(text) => match crate::text::parse_foreign_json(&text) {
                Some(parsed) => (Some(parsed), SchemaWire::String),
                None => (Some(Value::String(text)), SchemaWire::UnparseableString),
            },
            other => (Some(other), SchemaWire::Object),
        };
        self
    }

    /// Sets a hint, such as `readOnlyHint`.
    #[must_use]
    pub fn with_hint(mut self, hint: &str) -> Self {
        self.annotations.insert(hint.to_owned(), Value::Bool(true));
        self
    }

    /// The names of the hints that are `true`, sorted.
    pub fn hints(&self) -> Vec<&str> {
        let set = self.annotations.iter().filter(|(_, value)| **value == true);
        let mut hints: Vec<_> = set.map(|(name, _)| name.as_str()).collect();
        hints.sort_unstable();
        hints
    }

    /// Whether it is marked `debugging`, which end users' agents hide.
    pub fn is_for_debugging(&self) -> bool {
        self.annotations.get("debugging") == Some(&Value::Bool(true))
    }

    /// Whether the page says that calling it changes nothing.
    pub fn is_read_only(&self) -> bool {
        self.annotations.get("readOnlyHint") == Some(&Value::Bool(true))
    }
}

/// A tool's name as every provider accepts it: up to 64 of `A-Za-z0-9_-`, starting with a letter or `_`.
pub fn portable_name(name: &str) -> String {
    let start = (!name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')).then_some('_');
    let rest = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    start.into_iter().chain(rest.chars()).take(64).collect()
}

/// The shape in which a tool's schema came.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SchemaWire {
    /// There is none.
    #[default]
    Absent,
    /// As a JSON value.
    Object,
    /// As JSON text.
    String,
    /// As text that is not JSON.
    UnparseableString,
}

/// What is particular to a `<form toolname>`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Form {
    /// Whether a call submits the form, or leaves that to the user.
    pub auto_submit: bool,
}

impl Form {
    /// A form with or without `toolautosubmit`.
    pub fn new(auto_submit: bool) -> Self {
        Self { auto_submit }
    }
}

/// A place in a page's script.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The address of the script, or of the file that it was built from.
    pub url: String,
    /// Counts from 1.
    pub line: u64,
    /// Counts from 1.
    pub column: u64,
}

impl Source {
    /// A place whose line and column count from 1.
    pub fn new(url: impl Into<String>, line: u64, column: u64) -> Self {
        Self {
            url: url.into(),
            line,
            column,
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.url, self.line, self.column)
    }
}

/// A tool's place in a manifest file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// The JSON Pointer of the tool's object.
    pub pointer: String,
    /// The key that holds its schema: `inputSchema`, `input_schema` or `parameters`.
    pub schema_key: String,
    /// The entry as written, which may be malformed.
    pub written: Value,
}
