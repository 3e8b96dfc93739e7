//! What DevTools shows of a load or a call: requests, exceptions and console errors.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::page::split_address;

/// What a request is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestKind {
    /// `fetch`, `XMLHttpRequest` or an event stream.
    #[default]
    Data,
    /// A navigation, or a form's submission.
    Document,
    /// A script.
    Script,
    /// A module that another imports, and cannot run without.
    Import,
    /// `sendBeacon`, a ping or a report.
    Beacon,
    /// A message on a WebSocket.
    Socket,
    /// A channel that cannot be filtered, and so was cut. The method names it, as `WebTransport`.
    Cut,
    /// An image, a font, a style sheet and the like.
    #[serde(other)]
    Asset,
}

/// One request. With neither a status nor an error, it was not answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Request {
    /// In capitals.
    pub method: String,
    /// Without its query, which may hold a secret.
    pub url: String,
    /// Tells apart requests to one address whose queries or bodies differ.
    #[serde(skip_serializing_if = "is_default")]
    pub variant: u32,
    /// What it is for.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: RequestKind,
    /// The HTTP status.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<u16>,
    /// The network error, when no status came.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// Where the server redirected it.
    #[serde(skip_serializing_if = "is_default")]
    pub redirect: Option<String>,
    /// Whether it went to another site.
    #[serde(skip_serializing_if = "is_default")]
    pub third_party: bool,
    /// Whether the same happens on a load of the page on which nothing is called.
    #[serde(skip_serializing_if = "is_default")]
    pub idle: bool,
    /// Whether the call's own code sent it, and it ended before the call returned.
    #[serde(skip_serializing_if = "is_default")]
    pub awaited: bool,
    /// Whether it was kept from reaching its host.
    #[serde(skip_serializing_if = "is_default")]
    pub held_back: bool,
    /// Of a held request: whether a script of another site sent it, as analytics does.
    #[serde(skip_serializing_if = "is_default")]
    pub by_another_site: bool,
    /// Whether its address or its body holds a value that the call was given.
    #[serde(skip_serializing_if = "is_default")]
    pub carries_arguments: bool,
    /// Of a held request: whether the page's own scripts read from its host too, as they do from their API.
    #[serde(skip_serializing_if = "is_default")]
    pub to_own_api: bool,
    /// Whether its status is a success, and its body says that it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub says_it_failed: bool,
    /// Whether the server answered with a page of HTML.
    #[serde(skip_serializing_if = "is_default")]
    pub got_html: bool,
    /// Whether the server answered with the app's own document, as it does for any unknown route.
    #[serde(skip_serializing_if = "is_default")]
    pub got_app_shell: bool,
    /// The start of its body, if it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub sent: Option<String>,
    /// The start of the response's body, if it failed or got the app's shell.
    #[serde(skip_serializing_if = "is_default")]
    pub received: Option<String>,
}

impl Request {
    /// A `fetch` that is not yet answered.
    pub fn new(method: impl Into<String>, url: impl Into<String>) -> Self {
        Self {
            method: method.into(),
            url: url.into(),
            ..Self::default()
        }
    }

    /// Whether its method may change something on a server.
    pub fn is_write(&self) -> bool {
        !["GET", "HEAD", "OPTIONS"].contains(&self.method.as_str())
    }

    /// Whether it got a status under 400, and no body that says otherwise.
    pub fn has_succeeded(&self) -> bool {
        self.status.is_some_and(|status| status < 400) && !self.says_it_failed
    }

    /// Whether it got a network error, a status of 400 or above, or a body that says that it failed.
    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.status >= Some(400) || self.says_it_failed
    }

    /// Whether it was sent, and got neither a status nor an error.
    pub fn is_unanswered(&self) -> bool {
        !self.held_back && self.status.is_none() && !self.has_failed()
    }

    /// Whether the page itself gave up on it.
    pub fn is_aborted(&self) -> bool {
        self.error.as_deref() == Some("net::ERR_ABORTED")
    }

    /// Whether it is the page's own site's, and carries data or a document.
    pub fn is_to_own_server(&self) -> bool {
        !self.third_party
            && !self.held_back
            && (matches!(self.kind, RequestKind::Data | RequestKind::Document)
                || self.says_it_failed)
    }

    /// True if it has the form of analytics: a beacon, or a POST to another site that is not the page's API.
    pub fn is_in_passing(&self) -> bool {
        self.kind == RequestKind::Beacon
            || self.kind == RequestKind::Data
                && self.third_party
                && !self.to_own_api
                && self.method == "POST"
    }

    /// The host, with its port.
    pub fn host(&self) -> &str {
        split_address(&self.url).map_or("", |(host, _)| host)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.method, &self.url, self.variant) == (&other.method, &other.url, other.variant)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The page's own host says nothing, and its port is often new on every run.
        let place = match split_address(&self.url) {
            Some((_, path)) if !self.third_party && !self.held_back => path,
            _ => &self.url,
        };
        write!(f, "{} {place} ", self.method)?;
        match (self.status, &self.error) {
            _ if self.kind == RequestKind::Cut => f.write_str("was cut"),
            _ if self.held_back => f.write_str("was held back"),
            (Some(status), _) if self.says_it_failed => {
                write!(f, "got a failure inside a {status}")
            }
            (Some(status), _) => write!(f, "got {status}"),
            _ if self.says_it_failed => f.write_str("was answered with a failure"),
            (None, Some(error)) => write!(f, "failed with {error}"),
            (None, None) => f.write_str("got no answer"),
        }
    }
}

/// How an error came to light.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PageErrorKind {
    /// An exception that nothing caught.
    #[default]
    Exception,
    /// A rejected promise that nothing handled.
    Rejection,
    /// `console.error`, or a failed `console.assert`. It is shown, and decides nothing.
    #[serde(other)]
    Console,
}

/// One red line of the console.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct PageError {
    /// How it came to light.
    pub kind: PageErrorKind,
    /// Its first line.
    pub message: String,
    /// The file and line, as in `app.js:12`.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// Whether another site's script raised it.
    #[serde(skip_serializing_if = "is_default")]
    pub third_party: bool,
    /// Whether the same happens on a load of the page on which nothing is called.
    #[serde(skip_serializing_if = "is_default")]
    pub idle: bool,
}

impl PageError {
    /// An error of the page's own.
    pub fn new(kind: PageErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            ..Self::default()
        }
    }
}

impl fmt::Display for PageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            PageErrorKind::Exception => "uncaught",
            PageErrorKind::Rejection => "unhandled rejection",
            PageErrorKind::Console => "console.error",
        };
        write!(f, "{kind} {}", self.message)?;
        self.source
            .iter()
            .try_for_each(|source| write!(f, " ({source})"))
    }
}

/// The requests and errors of a load or of a call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Activity {
    /// In the order in which they ended.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<Request>,
    /// In the order in which they came.
    #[serde(skip_serializing_if = "is_default")]
    pub errors: Vec<PageError>,
}

impl Activity {
    /// A line for each error and each request, with why it decides nothing where that is so.
    pub fn lines(&self) -> Vec<String> {
        let line = |what: &dyn fmt::Display, third_party, idle| match (third_party, idle) {
            (true, _) => format!("{what} [another site]"),
            (_, true) => format!("{what} [also when idle]"),
            _ => what.to_string(),
        };
        let errors = self.errors.iter();
        let errors = errors.map(|error| line(error, error.third_party, error.idle));
        let requests = self.requests.iter();
        let requests = requests.map(|request| line(request, request.third_party, request.idle));
        errors.chain(requests).collect()
    }
}

/// What happened as a page loaded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Load {
    /// Its errors, and its requests but for scripts and assets that arrived.
    #[serde(flatten)]
    pub activity: Activity,
    /// The address that it ended at, if that is not the one asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub redirected_to: Option<String>,
    /// Whether it shows a password field.
    #[serde(skip_serializing_if = "is_default")]
    pub password_form: bool,
}
