use gauge_taxonomy::Hint;

/// Why a comparison was refused. The message names the place and the fix.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Hint>,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not JSON.
    Syntax,
    /// A value or an option is missing, unknown or impossible.
    Invalid,
    /// The work asked for is past a limit.
    Limit,
    /// A run has trials that were not measured.
    Incomplete,
}

impl Error {
    /// Messages quote files and pages, so control characters are spelled out.
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let mut printable = String::new();
        for character in message.as_ref().chars() {
            match character {
                '"' | '\'' | '\\' => printable.push(character),
                _ => printable.extend(character.escape_debug()),
            }
        }
        Self {
            kind,
            message: printable,
            hint: None,
        }
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// The change of a setting that would help, if one would.
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }

    /// What kind of fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
