//! A setting, and which ones can do harm.

use std::fmt;
use std::path::{Path, PathBuf};

use gauge_judge::Provider;
use url::{Position, Url};

const PROGRAMS: [&str; 6] = [
    "browser",
    "browser-arg",
    "agent-cmd",
    "reset",
    "start",
    "WEBMCP_GAUGE_CHROME",
];
/// These decide which servers are written to, or whose browser is driven.
const CONSENTS: [&str; 6] = [
    "execute",
    "allow-host",
    "allow-writes",
    "reads",
    "reuse-server",
    "cdp-url",
];
/// Besides each provider's own variable.
const ADDRESSES: [&str; 3] = ["base-url", "author-base-url", "WEBMCP_GAUGE_JUDGE_BASE_URL"];
/// It counts as an address, since a header can tell a gateway where to pass a key on to.
pub(super) const HEADER: &str = "judge-header";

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

    /// Whether a file names a program, a browser argument, or a model's address or header with it, or gives consent.
    pub fn may_need_trust(&self) -> bool {
        self.file.is_some()
            && (self.names_a_program() || self.gives_consent() || self.names_an_address())
    }

    /// The name and the value, for a person to judge. An address has no user, password or query,
    /// and a header no value.
    pub fn summary(&self) -> String {
        let url = if self.name == Provider::Ollama.address_variable() && !self.value.contains("://")
        {
            Url::parse(&format!("http://{}", self.value.trim()))
        } else {
            Url::parse(&self.value)
        };
        let value = match url.ok().filter(Url::has_host) {
            _ if self.name == HEADER => self.header_names(),
            _ if !self.names_an_address() && self.name != "cdp-url" => self.value.clone(),
            Some(url) => format!(
                "{}://{}",
                url.scheme(),
                &url[Position::BeforeHost..Position::AfterPath]
            ),
            None if self.name == "cdp-url" => self
                .value
                .split(['?', '@'])
                .next()
                .unwrap_or_default()
                .to_owned(),
            None => "(not a valid address)".to_owned(),
        };
        format!("{} = {}", self.name, value.replace('\n', "\\n"))
    }

    /// The keys that its value may hold, if that is a command.
    pub fn secrets(&self) -> Vec<String> {
        crate::command_line::secrets(&self.value)
    }

    /// Such as "OPENAI_API_KEY from the shell".
    pub fn name_and_source(&self) -> String {
        format!(
            "{} from {}",
            self.name,
            self.file().unwrap_or(Path::new("the shell")).display()
        )
    }

    /// The value is one header, or a list of them in JSON.
    fn header_names(&self) -> String {
        let headers: Vec<String> =
            serde_json::from_str(&self.value).unwrap_or_else(|_| vec![self.value.clone()]);
        let names = headers.iter().map(|header| match header.split_once(':') {
            Some((name, _)) => format!("{name}: …"),
            None => "…".to_owned(),
        });
        names.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn names_a_program(&self) -> bool {
        PROGRAMS.contains(&self.name())
    }

    /// A value that only narrows what may run gives none.
    pub(super) fn gives_consent(&self) -> bool {
        CONSENTS.contains(&self.name())
            && !["false", "none", "read-only", "[]"].contains(&self.value())
    }

    fn names_an_address(&self) -> bool {
        let mut providers = Provider::ALL.iter();
        ADDRESSES.contains(&self.name())
            || self.name == HEADER
            || providers.any(|provider| provider.address_variable() == self.name)
    }

    /// A provider's key belongs to that provider alone. Ours may be any provider's.
    pub(super) fn is_provider_of(&self, key: &Self) -> bool {
        let Ok(url) = Url::parse(&self.value) else {
            return false;
        };
        let is_home = |provider: &Provider| {
            let home = provider.home().and_then(|home| Url::parse(home).ok());
            home.is_some_and(|home| home.origin() == url.origin())
        };
        let owns_key = |provider: &&Provider| provider.key_variables().contains(&key.name());
        match Provider::ALL.iter().find(owns_key) {
            Some(owner) => is_home(owner),
            None => Provider::ALL.iter().any(is_home),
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
