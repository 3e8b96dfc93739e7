//! A page in a real browser, at an address or served from a folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gauge_cdp::{Consent, PageOptions, Server, SignIn, is_local};
use gauge_taxonomy::page::Capture;
use gauge_taxonomy::run::{Execute, Settings};
use gauge_taxonomy::suite::Case;
use tokio::sync::OnceCell;
use url::Url;

use super::{BrowserSource, DevServer, Page, Reset, Source, parse_address};
use crate::{Error, secrets};

#[derive(Clone, Default)]
pub(crate) struct LivePage {
    /// The address; for a served folder, a path and query in it until the server has started.
    pub(crate) url: String,
    pub(super) folder: Option<(PathBuf, Arc<OnceCell<Server>>)>,
    /// The project's files, listed when one is first looked for.
    pub(super) sources: Arc<OnceLock<Vec<String>>>,
    pub(crate) browser: BrowserSource,
    pub(crate) options: PageOptions,
    pub(crate) in_open_tab: bool,
    /// The target id of a test's tab, in which all calls are made.
    pub(crate) lent_tab: Option<String>,
    pub(crate) reset: Option<Reset>,
    dev_server: Option<DevServer>,
    /// The tokens that the page obtained as it was captured.
    obtained: crate::Secrets,
}

/// The methods that set something up leave a [manifest](Page::manifest) as it is.
impl Page {
    /// The page at an address, as [`parse_address`] reads one.
    ///
    /// # Errors
    /// When it is no address.
    pub fn url(address: &str) -> Result<Self, Error> {
        Ok(Self::of(LivePage {
            url: parse_address(address)?,
            ..LivePage::default()
        }))
    }

    /// A folder that is served on loopback. The page is the suite's `url` in it, or else its `index.html`.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self::of(LivePage {
            folder: Some((folder.into(), Arc::default())),
            ..LivePage::default()
        })
    }

    fn of(page: LivePage) -> Self {
        Self {
            source: Source::Live(Box::new(page)),
            name: None,
            has_live_settings: false,
        }
    }

    fn with(mut self, change: impl FnOnce(&mut LivePage)) -> Self {
        if let Source::Live(page) = &mut self.source {
            change(page);
        }
        self
    }

    /// The path and query of the page in its [folder](Page::folder).
    #[must_use]
    pub fn at(self, path: &str) -> Self {
        self.with(|page| page.url = path.to_owned())
    }

    /// The browser. By default, the first one found is launched, headless.
    #[must_use]
    pub fn browser(self, browser: BrowserSource) -> Self {
        self.with(|page| page.browser = browser)
    }

    /// Its deadlines, and who is signed in.
    #[must_use]
    pub fn options(self, options: PageOptions) -> Self {
        self.with(|page| page.options = options)
    }

    /// Cookies, storage and headers. The headers go to the page's own origin only.
    #[must_use]
    pub fn sign_in(mut self, sign_in: SignIn) -> Self {
        self.has_live_settings |= !sign_in.is_empty();
        self.with(|page| page.options.sign_in = Arc::new(sign_in))
    }

    /// What restores its server's state before each trial. Trials then take turns.
    #[must_use]
    pub fn reset(mut self, reset: impl Into<Option<Reset>>) -> Self {
        let reset = reset.into();
        self.has_live_settings |= reset.is_some();
        self.with(|page| page.reset = reset)
    }

    /// What serves it, and is started when the page is first used.
    #[must_use]
    pub fn started_by(mut self, server: impl Into<Option<DevServer>>) -> Self {
        let server = server.into();
        self.has_live_settings |= server.is_some();
        self.with(|page| page.dev_server = server)
    }

    /// Adds to `secrets` the tokens that the page obtains as it is captured. A sweep and a check add them to their own.
    #[must_use]
    pub fn masked_by(self, secrets: &crate::Secrets) -> Self {
        self.with(|page| page.obtained = secrets.clone())
    }

    /// What consent to write is remembered for: its origin, or the folder that it is served from.
    pub fn origin(&self) -> Option<String> {
        let page = self.live()?;
        match &page.folder {
            Some((folder, _)) => Some(folder.canonicalize().ok()?.display().to_string()),
            None => gauge_cdp::origin_of(&page.url),
        }
    }

    /// Has trials take turns in the tab that a person has open at its address, reloaded for each.
    #[must_use]
    pub fn in_open_tab(self) -> Self {
        self.with(|page| page.in_open_tab = true)
    }

    pub(super) fn in_lent_tab(self, target: &str) -> Self {
        self.with(|page| page.lent_tab = Some(target.to_owned()))
    }
}

impl LivePage {
    /// The servers that calls of our own or a model's choosing may write to.
    pub(crate) fn consent(&self, settings: &Settings) -> Consent {
        if settings.execute == Execute::All {
            Consent::AnyHost
        } else if settings.allow_writes || self.reset.is_some() {
            Consent::Local
        } else {
            Consent::None
        }
    }

    pub(super) fn or_path(&mut self, path: Option<&str>) {
        if let Some(path) = path.filter(|path| self.url.is_empty() && !path.contains("://")) {
            self.url = path.to_owned();
        }
    }

    /// Its address without credentials; or its path, and its folder's name.
    pub(super) fn identity(&self) -> Result<(String, Option<String>), Error> {
        let Some((folder, _)) = &self.folder else {
            let mut url =
                Url::parse(&self.url).map_err(|error| Error::invalid(error.to_string()))?;
            let _ = url.set_username("").and(url.set_password(None));
            return Ok((url.into(), None));
        };
        if self
            .url
            .split('?')
            .next()
            .is_some_and(|path| path.contains("://"))
        {
            return Err(Error::invalid(
                "with a served folder, the page is a path inside that folder, such as index.html",
            ));
        }
        let real = folder.canonicalize().ok().filter(|real| real.is_dir());
        let real = real.ok_or_else(|| {
            Error::invalid(format!(
                "cannot serve {}: it is not a folder",
                folder.display()
            ))
        })?;
        let path = self.url.trim_start_matches("./").trim_start_matches('/');
        let index = if path.is_empty() || path.starts_with(['?', '#']) {
            "index.html"
        } else {
            ""
        };
        Ok((
            format!("{index}{path}"),
            Path::file_name(&real).map(|name| name.to_string_lossy().into_owned()),
        ))
    }

    /// Its address, but for the port of a server that is yet to start.
    fn address(&self) -> String {
        match self.folder {
            Some(_) => format!("http://localhost/{}", self.url),
            None => self.url.clone(),
        }
    }

    /// The whole address for a `url` of a suite.
    pub(crate) fn address_of(&self, url: Option<&str>) -> String {
        let joined = |own: &str| {
            Url::parse(&self.address())
                .and_then(|base| base.join(own))
                .map_or(own.to_owned(), String::from)
        };
        url.map_or_else(|| self.address(), joined)
    }

    /// Whether the page, and every page that a case names, is on this machine.
    pub(crate) fn is_local(&self, cases: &[Case]) -> bool {
        let later = cases.iter().flat_map(Case::calls).map(|call| &call.url);
        let mut urls = cases.iter().map(|case| &case.url).chain(later);
        is_local(&self.address()) && urls.all(|url| is_local(&self.address_of(url.as_deref())))
    }

    /// An open tab is in a person's own browser.
    pub(crate) fn is_signed_in(&self) -> bool {
        self.in_open_tab
            || !self.options.sign_in.is_empty()
            || !secrets::in_address(&self.address()).is_empty()
    }

    pub(super) fn secrets(&self) -> Vec<String> {
        let sign_in = &self.options.sign_in;
        let reset = self.reset.as_ref().map(Reset::secrets).unwrap_or_default();
        let (stored, headers) = (
            secrets::in_stored(&sign_in.stored()),
            secrets::in_headers(sign_in.headers()),
        );
        [
            secrets::in_address(&self.address()),
            stored,
            headers,
            reset,
            self.dev_server
                .as_ref()
                .map(DevServer::secrets)
                .unwrap_or_default(),
            self.browser.secrets(),
        ]
        .concat()
    }

    /// The page at its whole address, with its headers confined to that origin. The server lasts as long as `self`.
    pub(super) async fn served(&self) -> Result<Self, Error> {
        let mut page = Self {
            folder: None,
            ..self.clone()
        };
        if let Some((folder, server)) = &self.folder {
            self.identity()?;
            page.url = server
                .get_or_try_init(|| Server::folder(folder))
                .await?
                .url(&self.url);
            // Our own server keeps nothing that it is sent.
            let origin = gauge_cdp::origin_of(&page.url).unwrap_or_default();
            page.options
                .allowed_hosts
                .extend(gauge_cdp::parse_host(&origin));
        }
        if let Some(server) = &self.dev_server {
            server.start(Some(&page.url)).await?;
        }
        Arc::make_mut(&mut page.options.sign_in).confine_to(&page.url);
        Ok(page)
    }

    pub(super) async fn captures(&self, urls: &[Option<&str>]) -> Result<Vec<Capture>, Error> {
        if urls.is_empty() {
            return Ok(Vec::new());
        }
        let mut served = self.served().await?;
        served.options.diagnose = true;
        served.options.only_looks = true;
        let browser = served.browser.connect().await?;
        let capture = async |url: &Option<&str>| {
            let mut page = browser
                .open(&served.address_of(*url), &served.options)
                .await?;
            let settled = page.settle(&[]).await;
            self.obtained.extend(secrets::in_handled(
                &page.handled_values().await,
                self.is_signed_in(),
            ));
            page.close().await;
            Ok::<_, Error>(Capture::clone(settled?.capture()))
        };
        let mut captures = Vec::new();
        for some in urls.chunks(4) {
            captures.extend(futures_util::future::try_join_all(some.iter().map(capture)).await?);
        }
        browser.close();
        Ok(captures)
    }
}
