//! A browser, launched or attached.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gauge_taxonomy::trial::BrowserStamp;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, watch};

use crate::error::{Error, ErrorKind, Result};
use crate::hold::{OnSend, Policy, Proxy, Route, Router};
use crate::launch::{HOW_TO_GET_ONE, Process, none_found};
use crate::wire::{BROWSER, Wire};
use crate::{Launch, Page, PageOptions, endpoint};

const OLDEST_WITH_WEBMCP: u32 = 151;

/// `url` may lack its start, but is never part of a name: `/shop` is not `/shop-admin`, nor port 80 port 8080.
fn is_below(address: &str, url: &str) -> bool {
    let path_end = address.find(['?', '#']).unwrap_or(address.len());
    address.match_indices(url).any(|(start, _)| {
        let (before, after) = (&address[..start], &address[start + url.len()..]);
        let is_a_part = !url.contains("://")
            && start < path_end
            && (before.ends_with('/') || url.starts_with('/'));
        (start == 0 || is_a_part)
            && (after.is_empty() || url.ends_with('/') || after.starts_with(['/', '?', '#', '&']))
    })
}

/// A connection to a browser. One that was launched ends with [`Browser::close`] or its last clone.
#[derive(Debug, Clone)]
pub struct Browser(Arc<Connected>);

#[derive(Debug)]
struct Connected {
    wire: Wire,
    url: String,
    stamp: BrowserStamp,
    user_agent: String,
    forced: bool,
    has_webmcp: OnceCell<bool>,
    page_size: OnceCell<Value>,
    route: Arc<Route>,
    router: OnceCell<Arc<Router>>,
    reaches_this_machine: OnceCell<bool>,
    has_unfiltered_channels: bool,
    process: Mutex<Option<Process>>,
}

impl Drop for Connected {
    fn drop(&mut self) {
        self.wire.close();
    }
}

impl Browser {
    /// Starts a browser on a cold profile. On Unix it ends with this process, even one that is killed.
    ///
    /// # Errors
    /// When none is found, none starts, or all that were found are too old.
    pub async fn launch(launch: &Launch) -> Result<Self> {
        let mut failures = Vec::new();
        for program in launch.candidates() {
            match Self::start(launch, &program).await {
                Ok(browser) => return Ok(browser),
                Err(error) => failures.push(error),
            }
        }
        // "Get another browser" is no help to one who has.
        let is_unfit = |error: &Error| error.hint() == Some(gauge_taxonomy::Hint::NameBrowser);
        Err(failures
            .into_iter()
            .min_by_key(is_unfit)
            .unwrap_or_else(none_found))
    }

    async fn start(launch: &Launch, program: &Path) -> Result<Self> {
        let (process, url) = Process::start(launch, program).await?;
        let mut connected = within(launch.timeout, connect(url)).await.map_err(|why| {
            Error::new(
                ErrorKind::Launch,
                format!("cannot talk to {}: {why}", program.display()),
            )
        })?;
        let build = &connected.stamp.build;
        let major = build
            .rsplit('/')
            .next()
            .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        if launch.program.is_none() && major.is_some_and(|major| major < OLDEST_WITH_WEBMCP) {
            return Err(Error::new(
                ErrorKind::Launch,
                format!(
                    "{} is {build}, too old for WebMCP; {HOW_TO_GET_ONE}",
                    program.display()
                ),
            )
            .with_hint(gauge_taxonomy::Hint::NameBrowser));
        }
        connected.stamp.binary = program
            .file_name()
            .map(|name| name.to_string_lossy().into_owned());
        connected.stamp.isolated = true;
        connected.forced = launch.webmcp;
        connected.route = Arc::new(Route::of(&launch.arguments));
        connected.reaches_this_machine = OnceCell::from(true);
        connected.has_unfiltered_channels = launch.unfiltered_channels;
        tracing::debug!("started {} ({build})", program.display());
        connected.process = Mutex::new(Some(process));
        Ok(Self(Arc::new(connected)))
    }

    /// Attaches to a running browser at `ws://…`, `http://HOST:PORT` or `HOST:PORT`.
    ///
    /// # Errors
    /// When no browser answers there in time.
    pub async fn attach(address: &str, timeout: Duration) -> Result<Self> {
        let attempt = async { connect(endpoint::websocket_url(address).await?).await };
        let connected = within(timeout, attempt).await;
        connected.map(|connected| Self(Arc::new(connected))).map_err(|why| {
            // A hosted browser's address may hold a token.
            let place = address.split('?').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
            Error::new(
                ErrorKind::Launch,
                format!("cannot attach to {place}: {why}; start the browser with --remote-debugging-port=PORT --enable-features=WebMCP, or press Allow if it asks"),
            )
        })
    }

    /// What it is, for a record.
    pub fn stamp(&self) -> &BrowserStamp {
        &self.0.stamp
    }

    /// The address at which another DevTools client reaches it.
    pub fn websocket_url(&self) -> &str {
        &self.0.url
    }

    /// What it tells servers that it is.
    pub(crate) fn user_agent(&self) -> &str {
        &self.0.user_agent
    }

    /// The id of its process, if it was launched and has not been closed.
    pub fn process_id(&self) -> Option<u32> {
        self.0
            .process
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()?
            .id()
    }

    /// Whether the connection stands.
    pub fn is_alive(&self) -> bool {
        self.0.wire.is_open()
    }

    /// Loads a page in a context of its own.
    ///
    /// # Errors
    /// When the page does not load or answers 400 or above, or the browser is gone.
    pub async fn open(&self, url: &str, options: &PageOptions) -> Result<Page> {
        Page::open(self, url, options).await
    }

    /// Listens to a tab that is already open: the one at `url`, or else the first below it.
    ///
    /// # Errors
    /// When there is no such tab.
    pub async fn join(&self, url: &str, options: &PageOptions) -> Result<Page> {
        let tabs = self.tabs().await?;
        let exact = tabs
            .iter()
            .find(|(_, address)| address.trim_end_matches('/') == url.trim_end_matches('/'));
        match exact.or_else(|| tabs.iter().find(|(_, address)| is_below(address, url))) {
            Some((target, _)) => Page::join(self, target, options).await,
            None => Err(Error::new(
                ErrorKind::Page,
                format!(
                    "none of the browser's {} tabs is at {url}; open it there first",
                    tabs.len()
                ),
            )),
        }
    }

    /// Each tab's id and address.
    pub(crate) async fn tabs(&self) -> Result<Vec<(String, String)>> {
        let targets = self
            .0
            .wire
            .ask_browser("Target.getTargets", json!({}))
            .await?;
        let targets = targets["targetInfos"].as_array().into_iter().flatten();
        Ok(targets
            .filter(|target| target["type"] == "page" || target["type"] == "webview")
            .filter_map(|tab| {
                Some((
                    tab["targetId"].as_str()?.into(),
                    tab["url"].as_str()?.into(),
                ))
            })
            .collect())
    }

    /// Disconnects, and ends the browser if it was launched.
    pub fn close(&self) {
        self.0.wire.close();
        self.0
            .process
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
    }

    /// Whether a secure page gets WebMCP here. An insecure page cannot tell.
    pub(crate) async fn has_webmcp(&self) -> Result<bool> {
        self.0
            .has_webmcp
            .get_or_try_init(|| Page::secure_page_has_webmcp(self))
            .await
            .copied()
    }

    pub(crate) fn lacks_webmcp(&self) -> Error {
        let fix = if self.stamp().isolated {
            HOW_TO_GET_ONE
        } else {
            "start it with --enable-features=WebMCP; it must be version 151 or later"
        };
        Error::new(
            ErrorKind::NoWebmcp,
            format!("the browser ({}) has no WebMCP; {fix}", self.stamp().build),
        )
        .with_hint(
            self.stamp()
                .isolated
                .then_some(gauge_taxonomy::Hint::NameBrowser),
        )
    }

    pub(crate) async fn router(&self) -> Result<Arc<Router>> {
        let start = || Router::start(&self.0.wire, self.stamp().isolated);
        self.0.router.get_or_try_init(start).await.cloned()
    }

    pub(crate) fn route(&self) -> &Route {
        &self.0.route
    }

    /// As [`Launch::unfiltered_channels`]. A browser that was running already has them.
    pub(crate) fn has_unfiltered_channels(&self) -> bool {
        self.0.has_unfiltered_channels
    }

    pub(crate) async fn proxy(
        &self,
        policy: watch::Receiver<Policy>,
        on_send: OnSend,
    ) -> Result<Proxy> {
        let started = Proxy::start(policy, self.0.route.clone(), on_send).await;
        started.map_err(|error| {
            Error::new(ErrorKind::Launch, "cannot listen on 127.0.0.1").caused_by(error)
        })
    }

    /// Whether it can use a proxy of ours. A browser in a container or on another machine cannot, whatever its address.
    pub(crate) async fn reaches_this_machine(&self) -> Result<bool> {
        const HOST: &str = "webmcp-gauge.invalid";
        let try_a_proxy = async || {
            let (_sender, policy) = watch::channel(Policy::default());
            let proxy = self.proxy(policy, Box::new(|_, _| {})).await?;
            let [server, _] = Proxy::rules(
                Some(&proxy),
                &Route::of(&["--no-proxy-server".to_owned()]),
                &PageOptions::default(),
            );
            let wire = &self.0.wire;
            let parameters = json!({ "disposeOnDetach": true, "proxyServer": server });
            let Ok(context) = wire
                .ask_browser("Target.createBrowserContext", parameters)
                .await
            else {
                return Ok(false);
            };
            let tab = json!({ "url": format!("https://{HOST}/"), "browserContextId": context["browserContextId"] });
            let opened = wire.ask_browser("Target.createTarget", tab).await;
            let deadline = Instant::now() + Duration::from_secs(5);
            while opened.is_ok() && proxy.failure_of(HOST).is_none() && Instant::now() < deadline {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            wire.ask_browser("Target.disposeBrowserContext", context)
                .await?;
            Ok(proxy.failure_of(HOST).is_some())
        };
        self.0
            .reaches_this_machine
            .get_or_try_init(try_a_proxy)
            .await
            .copied()
    }

    /// The width and height that it gives a new page.
    pub(crate) fn page_size(&self) -> &OnceCell<Value> {
        &self.0.page_size
    }

    pub(crate) fn wire(&self) -> &Wire {
        &self.0.wire
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.0.forced
    }
}

type Attempt = std::result::Result<Connected, String>;

async fn within(timeout: Duration, attempt: impl Future<Output = Attempt>) -> Attempt {
    tokio::time::timeout(timeout, attempt)
        .await
        .unwrap_or_else(|_| Err("no answer in time".to_owned()))
}

async fn connect(url: String) -> Attempt {
    let wire = Wire::connect(&url)
        .await
        .map_err(|error| error.to_string())?;
    let version = wire
        .ask_browser("Browser.getVersion", json!({}))
        .await
        .map_err(|error| error.to_string())?;
    // Only a client that discovers targets is told why a renderer died, and which context a popup or a worker is in.
    let kinds = ["page", "iframe", "shared_worker", "service_worker"];
    let discovery =
        json!({ "discover": true, "filter": kinds.map(|kind| json!({ "type": kind })) });
    wire.send(BROWSER, "Target.setDiscoverTargets", discovery);
    let user_agent = version["userAgent"].as_str().unwrap_or_default().to_owned();
    let mut stamp = BrowserStamp::default();
    stamp.build = version["product"].as_str().unwrap_or("unknown").to_owned();
    stamp.headless = user_agent.contains("Headless");
    Ok(Connected {
        wire,
        url,
        stamp,
        user_agent,
        forced: false,
        has_webmcp: OnceCell::new(),
        page_size: OnceCell::new(),
        route: Arc::new(Route::of(&[])),
        router: OnceCell::new(),
        reaches_this_machine: OnceCell::new(),
        has_unfiltered_channels: true,
        process: Mutex::new(None),
    })
}
