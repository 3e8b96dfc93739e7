//! The page or its manifest, and the browser.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use gauge_sweep::page::{BrowserSource, DevServer, Launch, PageOptions, SignIn, parse_address};
use gauge_sweep::trust::Trust;
use gauge_sweep::{Check, Page, Suite, files, secrets};

use crate::args::{BrowserArgs, CallArgs, DeadlineArgs, LaunchArgs, PageArgs};
use crate::context::Context;

impl PageArgs {
    pub(crate) fn names_a_page(&self) -> bool {
        self.page.is_some() || self.url.is_some() || self.serve.is_some() || self.manifest.is_some()
    }
}

impl DeadlineArgs {
    pub(crate) fn options(&self) -> PageOptions {
        let mut options = PageOptions::default();
        options.load_timeout = self.load_timeout;
        options.settle_timeout = self.settle_timeout;
        options.tool_timeout = self.tool_timeout;
        options
    }
}

impl Context {
    /// The page that the options name, or else the suite does.
    pub(crate) fn page(&self, args: &PageArgs, suite: Option<&Suite>) -> Result<Page> {
        let page = match (&args.manifest, &args.variant) {
            (Some(path), variant) => Page::manifest_file(path, variant.as_deref())?,
            (None, Some(_)) => bail!("--variant picks from a file; add --manifest FILE"),
            (None, None) => {
                let in_suite = suite.and_then(|suite| suite.url.as_ref());
                let url = args.page.as_ref().or(args.url.as_ref());
                self.live_page(args, url.or(in_suite.filter(|_| args.serve.is_none())))?
            }
        };
        let page = suite
            .into_iter()
            .fold(page.named(args.subject.clone()), Page::or_as_in);
        self.console.secrets.extend(page.secrets());
        page.subject()?;
        Ok(page)
    }

    pub(crate) fn live_page(&self, args: &PageArgs, url: Option<&String>) -> Result<Page> {
        let mut sign_in = SignIn::default();
        if let Some(path) = &args.storage_state {
            let state = files::read_text(path)?;
            let place = path.display().to_string();
            sign_in.add_storage_state(&state).context(place)?;
        }
        // First, as the value of an unquoted header may stand where the address does.
        for header in &args.header {
            sign_in.add_header(header).context("--header")?;
        }
        self.console
            .secrets
            .extend(secrets::in_headers(sign_in.headers()));
        let page = match (&args.serve, url) {
            (Some(folder), path) => Page::folder(folder).at(path.map_or("", String::as_str)),
            (None, Some(url)) => Page::url(url)?.started_by(self.dev_server(args)?),
            (None, None) => {
                bail!("no page is named; give a URL, or --serve DIR, or --manifest FILE")
            }
        };
        let page = page
            .options(args.browser.deadlines.options())
            .sign_in(sign_in)
            .masked_by(&self.console.secrets);
        self.console.secrets.extend(page.secrets());
        Ok(page.browser(self.browser(&args.browser)?))
    }

    /// One for the whole command, which ends with it.
    fn dev_server(&self, args: &PageArgs) -> Result<Option<DevServer>> {
        let Some(command) = &args.start else {
            return Ok(None);
        };
        self.check_program("start")?;
        let server = DevServer::new(command).timeout(args.start_timeout);
        let mut server = server.in_folder(self.settings.folder_of("start"));
        if args.reuse_server {
            self.check_program("reuse-server")?;
            server = server.reusing();
        }
        self.console.secrets.extend(server.secrets());
        Ok(Some(self.dev_server.get_or_init(|| server).clone()))
    }

    /// The page, with its server running. Where no address is given, it is the one that the server prints.
    pub(crate) async fn running_page(&self, args: &PageArgs) -> Result<Page> {
        let Some(server) = self.dev_server(args)? else {
            return self.page(args, None);
        };
        let url = args.page.as_ref().or(args.url.as_ref());
        let url = url.map(|url| parse_address(url)).transpose()?;
        let url = server.start(url.as_deref()).await?.to_owned();
        let page = self.live_page(args, Some(&url))?;
        Ok(page.named(args.subject.clone()))
    }

    pub(crate) async fn check(&self, page: &PageArgs, calls: &CallArgs) -> Result<(Check, Page)> {
        self.check_consent()?;
        let page = self.running_page(page).await?.reset(self.reset(calls)?);
        let check = self
            .walk(&page)?
            .configure(|settings| calls.apply_to(settings));
        Ok((check, page))
    }

    /// A check of `page`, with the consent that is remembered for it.
    pub(crate) fn walk(&self, page: &Page) -> Result<Check> {
        let check = Check::new(page.clone()).secrets(&self.console.secrets);
        let origin = page.origin().unwrap_or_default();
        if Trust::of_user().allows_writes(self.settings.file.folder(), &origin)? {
            return Ok(check.allow_writes());
        }
        Ok(check)
    }

    pub(crate) fn browser(&self, args: &BrowserArgs) -> Result<BrowserSource> {
        self.check_program("cdp-url")?;
        Ok(match (&args.cdp_url, args.port) {
            (Some(address), _) => self.attach(address),
            (None, Some(port)) => BrowserSource::at_port(port),
            (None, None) => BrowserSource::Launch(self.launch(&args.launch, args.browser.clone())?),
        })
    }

    pub(crate) fn attach(&self, address: &str) -> BrowserSource {
        let source = BrowserSource::Attach(address.to_owned());
        self.console.secrets.extend(source.secrets());
        source
    }

    pub(crate) fn launch(&self, args: &LaunchArgs, program: Option<PathBuf>) -> Result<Launch> {
        self.check_program("browser")?;
        self.check_program("browser-arg")?;
        let mut launch = self.settings.environment.launch()?;
        (launch.program, launch.headful) = (program, args.headful);
        launch.arguments = args.browser_arg.clone();
        Ok(launch)
    }
}
