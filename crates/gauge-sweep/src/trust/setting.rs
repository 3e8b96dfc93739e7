//! A setting, and which ones can do harm.

use std::fmt;
use std::path::{Path, PathBuf};

use url::{Position, Url};

const PROGRAMS: [&str; 5] = [
    "browser",
    "browser-arg",
    "agent-cmd",
    "reset",
    "WEBMCP_GAUGE_CHROME",
];
const ADDRESSES: [&str; 5] = [
    "base-url",
    "author-base-url",
    "WEBMCP_GAUGE_JUDGE_BASE_URL",
    "OPENAI_BASE_URL",
    "ANTHROPIC_BASE_URL",
];
/// Each provider's key and origin.
const PROVIDERS: [(&str, &str); 2] = [
    ("OPENAI_API_KEY", "https://api.openai.com"),
    ("ANTHROPIC_API_KEY", "https://api.anthropic.com"),
];

/// An option or a variable, with the file that set it. Its `Debug` form leaves out the value.
#[derive(Clone, PartialEq, Eq)]
pub struct Setting {
    name: String,
    value: String,
    file: Option<PathBuf>,
}

impl Setting {
    /// One that the user gave, on the command line or in the shell. An option's name has no dashes in front.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            file: None,
        }
    }

    /// The same, as read from a file.
    #[must_use]
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self {
            file: Some(file.into()),
            ..self
        }
    }

    /// The option or variable.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value as it was written.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// `None` for the command line and the shell.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Whether a file names a program, a browser argument or a model's address with it.
    pub fn may_need_trust(&self) -> bool {
        self.file.is_some() && (self.names_a_program() || self.names_an_address())
    }

    /// The name and the value, for a person to judge. An address has no user, password or query.
    pub fn summary(&self) -> String {
        let url = Url::parse(&self.value).ok().filter(Url::has_host);
        let value = match url {
            _ if !self.names_an_address() => self.value.clone(),
            Some(url) => format!(
                "{}://{}",
                url.scheme(),
                &url[Position::BeforeHost..Position::AfterPath]
            ),
            None => "(not a valid address)".to_owned(),
        };
        format!("{} = {}", self.name, value.replace('\n', "\\n"))
    }

    pub(super) fn names_a_program(&self) -> bool {
        PROGRAMS.contains(&self.name())
    }

    fn names_an_address(&self) -> bool {
        ADDRESSES.contains(&self.name())
    }

    /// A provider's key belongs to that provider alone. Ours may be any provider's.
    pub(super) fn is_provider_of(&self, key: &Self) -> bool {
        let Ok(url) = Url::parse(&self.value) else {
            return false;
        };
        let origin = url.origin().ascii_serialization();
        match PROVIDERS.iter().find(|(name, _)| *name == key.name) {
            Some((_, own)) => *own == origin,
            None => PROVIDERS.iter().any(|(_, own)| *own == origin),
        }
    }
}

impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setting")
            .field("name", &self.name)
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}
