//! The one error type of this crate.

use std::path::Path;

/// Why a run could not begin, or could not keep its records.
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
    /// A file could not be read or written.
    Io,
    /// The folder holds a run already, or another process is writing to it.
    InUse,
    /// The journal belongs to another experiment.
    Mismatch,
    /// An input is unusable.
    Invalid,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn unwritable(path: &Path, error: &std::io::Error, then: &str) -> Self {
        Self::new(
            ErrorKind::Io,
            format!(
                "cannot write {}: {error}; free some space and {then}, or choose another --out",
                path.display()
            ),
        )
    }

    pub(crate) fn in_file(path: &Path, error: &gauge_taxonomy::Error) -> Self {
        Self::new(ErrorKind::Invalid, format!("{}: {error}", path.display()))
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
