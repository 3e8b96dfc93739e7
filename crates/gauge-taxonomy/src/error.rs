//! The one error type of this crate.

/// Why an input was refused. The message names the place and the cure.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The sort of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not the JSON, YAML or CSV that it should be.
    Syntax,
    /// The text parses, but does not say what it must.
    Invalid,
    /// The input is past a documented limit.
    Limit,
    /// Two runs that should be the same experiment are not.
    Mismatch,
    /// A later release wrote the file.
    Version,
    /// The reader failed.
    Io,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
