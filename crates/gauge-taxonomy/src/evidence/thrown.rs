//! An exception that was thrown during a call.

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::page::Source;
use crate::words::is_network_error;

/// The classes of error that JavaScript itself raises.
const ENGINE_CLASSES: [&str; 6] = [
    "TypeError",
    "ReferenceError",
    "RangeError",
    "SyntaxError",
    "URIError",
    "EvalError",
];

/// What became of an exception.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    /// The call ended with it.
    EndedTheCall,
    /// It reached the console.
    Uncaught,
    /// The page caught it.
    #[default]
    #[serde(other)]
    Caught,
}

/// One exception.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Thrown {
    /// Such as `TypeError`. Empty when what was thrown is no object.
    pub class: String,
    /// Its first line, without the class.
    pub message: String,
    /// What became of it.
    pub fate: Fate,
    /// True if the page made the error with `new`, and false if the engine or the browser raised it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_deliberate: bool,
    /// True if it was thrown in another site's script, or in a package.
    #[serde(skip_serializing_if = "is_default")]
    pub in_library: bool,
    /// The innermost place in the page's own code. A check follows source maps for it.
    #[serde(skip_serializing_if = "is_default")]
    pub place: Option<Source>,
    /// The code at that place.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<String>,
}

impl Thrown {
    /// An error that the engine raised.
    pub fn new(class: &str, message: &str, fate: Fate) -> Self {
        Self {
            class: class.to_owned(),
            message: message.to_owned(),
            fate,
            ..Self::default()
        }
    }

    /// True if the code did what JavaScript forbids, such as reading a field of `undefined`. A lost request is no such error.
    pub fn is_engine_error(&self) -> bool {
        let is_misused_api =
            self.class == "DOMException" && self.message.starts_with("Failed to execute");
        !self.is_deliberate
            && !is_network_error(&self.message)
            && (ENGINE_CLASSES.contains(&self.class.as_str())
                || is_misused_api && self.fate != Fate::Caught)
    }
}

impl std::fmt::Display for Thrown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.class.is_empty() {
            write!(f, "{}: ", self.class)?;
        }
        f.write_str(&self.message)
    }
}
