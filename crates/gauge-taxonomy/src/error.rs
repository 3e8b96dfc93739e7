//! The one error type of this crate.

use std::sync::Arc;

use crate::Hint;

/// Why an input was refused. The message names the place and the fix.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Hint>,
    #[source]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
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
            hint: None,
            source: None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into();
        self
    }

    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.source = Some(Arc::new(source));
        self
    }

    /// The change of a setting that would help, if one would.
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
