//! What is measured: a page in a browser, or a manifest that stands for one.

mod address;
mod browser;
mod dev_server;
mod lent;
mod listener;
mod live;
mod login;
mod reset;
mod sources;

mod watch;

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

use gauge_taxonomy::page::{Capture, Manifest};
use gauge_taxonomy::run::Subject;
use gauge_taxonomy::suite::Suite;

pub(crate) use self::sources::files_in;
use crate::target::{self, Target};
use crate::{Error, files};
pub(crate) use live::LivePage;
pub use {
    address::{is_in_folder, is_on_this_machine, is_same_origin, parse_address},
    browser::BrowserSource,
    dev_server::DevServer,
    gauge_cdp::{Launch, PageOptions, SignIn},
    lent::{LentCall, LentTab},
    reset::Reset,
    watch::Watcher,
};

/// A page, and how to open it. Nothing is started until it is used, and clones share its server.
#[derive(Clone)]
pub struct Page {
    source: Source,
    pub(crate) name: Option<String>,
    /// Whether a manifest was given a setting that only a live page can take.
    has_live_settings: bool,
}

#[derive(Clone)]
enum Source {
    /// With the name of its file.
    Manifest(Manifest, String),
    Live(Box<LivePage>),
}

impl Page {
    /// Tools with no browser behind them, so that only choices and arguments are measured. `label` names their file.
    pub fn manifest(tools: Manifest, label: impl Into<String>) -> Self {
        Self {
            source: Source::Manifest(tools, label.into()),
            name: None,
            has_live_settings: false,
        }
    }

    /// The same, for the tools in a file, or for one variant of them.
    ///
    /// # Errors
    /// When the file cannot be read, or holds no such manifest.
    pub fn manifest_file(path: &Path, variant: Option<&str>) -> Result<Self, Error> {
        let mut label = path.file_name().unwrap_or_default().display().to_string();
        label.extend(variant.map(|variant| format!("#{variant}")));
        Ok(Self::manifest(
            files::read_manifest(path, variant)?.0,
            label,
        ))
    }

    /// Its name in reports. By default it has the suite's, or else its address.
    #[must_use]
    pub fn named(mut self, name: impl Into<Option<String>>) -> Self {
        self.name = name.into().or(self.name);
        self
    }

    /// Takes the name, and the path inside a served folder, that this page leaves open.
    #[must_use]
    pub fn or_as_in(mut self, suite: &Suite) -> Self {
        self.name = self.name.or(suite.name.clone());
        if let Source::Live(page) = &mut self.source {
            page.or_path(suite.url.as_deref());
        }
        self
    }

    /// How runs and reports identify it, whatever port it is served on.
    ///
    /// # Errors
    /// When its folder is missing, or its path is a whole address.
    pub fn subject(&self) -> Result<Subject, Error> {
        let mut subject = Subject::default();
        match &self.source {
            Source::Manifest(..) if self.has_live_settings => {
                let why = "a manifest has no server, so it takes no sign-in, reset or dev server";
                return Err(Error::Invalid {
                    why: why.to_owned(),
                    hint: Some(gauge_taxonomy::Hint::NameLivePage),
                });
            }
            Source::Manifest(tools, label) => {
                subject.url = label.clone();
                subject.manifest_digest = Some(tools.digest());
            }
            Source::Live(page) => (subject.url, subject.served_from) = page.identity()?,
        }
        subject.name = self.name.clone().unwrap_or(subject.url.clone());
        Ok(subject)
    }

    /// The tokens in its address, its sign-in, its reset and its browser's address.
    pub fn secrets(&self) -> Vec<String> {
        match &self.source {
            Source::Manifest(..) => Vec::new(),
            Source::Live(page) => page.secrets(),
        }
    }

    /// Loads it once, and gives what it offers, with what went wrong as it registered its tools.
    ///
    /// # Errors
    /// When there is no browser, or the page does not load or settle.
    pub async fn capture(&self) -> Result<Capture, Error> {
        match &self.source {
            Source::Manifest(tools, _) => Ok(Capture::of(tools.clone())),
            Source::Live(page) => Ok(page.captures(&[None]).await?.swap_remove(0)),
        }
    }

    /// Loads each of these addresses, which are relative to the page's own as those in a suite are.
    ///
    /// # Errors
    /// As [`Page::capture`].
    pub async fn captures_at(&self, urls: &[&str]) -> Result<Vec<Capture>, Error> {
        match &self.source {
            Source::Manifest(tools, _) => Ok(vec![Capture::of(tools.clone()); urls.len()]),
            Source::Live(page) => {
                page.captures(&Vec::from_iter(urls.iter().copied().map(Some)))
                    .await
            }
        }
    }

    /// Its tools.
    ///
    /// # Errors
    /// As [`Page::capture`], and when it has none.
    pub async fn tools(&self) -> Result<Manifest, Error> {
        let capture = self.capture().await?;
        match capture.settled && !capture.manifest.tools.is_empty() {
            true => Ok(capture.manifest),
            false => Err(self.lacks_tools(&capture)),
        }
    }

    /// The tools on each page that a suite's cases begin on, by its `url`. Under `None` are this page's own.
    ///
    /// # Errors
    /// As [`Page::tools`].
    pub async fn tools_for(
        &self,
        suite: &Suite,
    ) -> Result<BTreeMap<Option<String>, Manifest>, Error> {
        let (mut pages, urls) = (BTreeMap::new(), suite.urls());
        if suite.cases.iter().any(|case| case.url.is_none()) {
            pages.insert(None, self.tools().await?);
        }
        for (url, capture) in urls.iter().zip(self.captures_at(&urls).await?) {
            pages.insert(Some((*url).to_owned()), capture.manifest);
        }
        Ok(pages)
    }

    /// The same, with this page's own even where no case begins on it.
    ///
    /// # Errors
    /// As [`Page::tools`].
    pub async fn tools_around(
        &self,
        suite: &Suite,
    ) -> Result<BTreeMap<Option<String>, Manifest>, Error> {
        let mut pages = self.tools_for(suite).await?;
        if let Entry::Vacant(own) = pages.entry(None) {
            own.insert(self.capture().await?.manifest);
        }
        Ok(pages)
    }

    pub(crate) fn is_a_manifest(&self) -> bool {
        matches!(self.source, Source::Manifest(..))
    }

    pub(crate) fn lacks_tools(&self, capture: &Capture) -> Error {
        let hidden = "the browser shows agents none of the page's tools; `lint` says why";
        let why = capture.why_no_tools().unwrap_or(hidden.to_owned());
        self.subject().map_or_else(
            |error| error,
            |subject| Error::invalid(format!("{}: {why}", subject.url)),
        )
    }

    pub(crate) async fn target(&self, secrets: &crate::Secrets) -> Result<Box<dyn Target>, Error> {
        match &self.source {
            Source::Manifest(tools, _) => Ok(target::of_manifest(tools.clone())),
            Source::Live(page) => Ok(Box::new(crate::chrome::Chrome::new(
                page.served().await?,
                secrets,
            ))),
        }
    }

    /// The page at its whole address, with its server running.
    pub(crate) async fn served(&self) -> Result<LivePage, Error> {
        let no_page = || {
            Error::hinted(
                "this needs a page, which a manifest file is not",
                gauge_taxonomy::Hint::NameLivePage,
            )
        };
        self.live().ok_or_else(no_page)?.served().await
    }

    pub(crate) fn live(&self) -> Option<&LivePage> {
        match &self.source {
            Source::Live(page) => Some(page),
            Source::Manifest(..) => None,
        }
    }
}

/// An address may hold a token, and is left out.
impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Page")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
