//! The one error type of this crate.

use std::sync::Arc;

use gauge_taxonomy::Hint;

use gauge_taxonomy::trial::{Cause, Unmeasured};

/// A failure to observe or drive a page. It is never a finding about the page's tools.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Hint>,
    #[source]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    /// Whether the page did not load because nobody is signed in.
    pub(crate) is_signed_out: bool,
    pub(crate) status: Option<u16>,
    pub(crate) why_no_page: Option<String>,
}

/// The sort of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No browser could be found, started or reached.
    Launch,
    /// The browser died or stopped answering, or the page's process was killed from outside.
    Lost,
    /// The browser has no WebMCP.
    NoWebmcp,
    /// The page did not load, answered 400 or above, hung or crashed.
    Page,
    /// The page's tools, or what a call did, could not be made out.
    Unsettled,
    /// The browser refused a command.
    Refused,
    /// The browser does not know a command.
    Unsupported,
    /// A folder, a file or a check that was passed in is unusable.
    Invalid,
    /// A call was not made, as its writes could not have been held.
    HeldBack,
    /// Another client gave up on its call before the tool answered.
    Canceled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hint: None,
            source: None,
            is_signed_out: false,
            status: None,
            why_no_page: None,
        }
    }

    pub(crate) fn lost() -> Self {
        Self::new(ErrorKind::Lost, "the browser closed or died")
    }

    pub(crate) fn killed() -> Self {
        let why = "the page's process was killed, as it is when the machine runs out of memory";
        Self::new(ErrorKind::Lost, why)
    }

    pub(crate) fn closed() -> Self {
        Self::new(ErrorKind::Page, "the page was closed")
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

    /// The HTTP status, when that is why a page did not load.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// Set when the address leads to no page at all: to a download, a file that is not there, or round in a circle.
    pub fn why_no_page(&self) -> Option<&str> {
        self.why_no_page.as_deref()
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<Error> for Unmeasured {
    fn from(error: Error) -> Self {
        let cause = match error.kind {
            ErrorKind::Launch | ErrorKind::Lost | ErrorKind::Refused | ErrorKind::Unsupported => {
                Cause::BrowserLost
            }
            ErrorKind::NoWebmcp => Cause::NoWebmcp,
            ErrorKind::Page if error.is_signed_out => Cause::SignedOut,
            ErrorKind::Page => Cause::PageUnavailable,
            ErrorKind::Unsettled => Cause::Unsettled,
            ErrorKind::Invalid => Cause::BadCase,
            ErrorKind::Canceled => Cause::AgentFailed,
            ErrorKind::HeldBack => Cause::HeldBack,
        };
        let why = match error.source {
            Some(source) => format!("{}: {source}", error.message),
            None => error.message,
        };
        Self::new(cause, why).with_hint(error.hint)
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
