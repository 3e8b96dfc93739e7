//! The browser to launch or attach to.

use std::path::PathBuf;
use std::time::Duration;

use gauge_cdp::{Launch, PageOptions};
use gauge_sweep::BrowserSource;

use crate::args::{BrowserArgs, DeadlineArgs, LaunchArgs};
use crate::environment::variable;
use crate::failure::{At, Result};
use crate::trust;

const LAUNCH_TIMEOUT: &str = "WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS";

impl BrowserArgs {
    pub(crate) fn source(&self) -> Result<BrowserSource> {
        Ok(match (&self.cdp_url, self.port) {
            (Some(address), _) => attached(address),
            (None, Some(port)) => at_port(port),
            (None, None) => BrowserSource::Launch(self.launch.of(self.browser.clone())?),
        })
    }
}

pub(crate) fn at_port(port: u16) -> BrowserSource {
    BrowserSource::Attach(format!("http://127.0.0.1:{port}"))
}

/// A hosted browser's address holds its token.
pub(crate) fn attached(address: &str) -> BrowserSource {
    if let Ok(url) = url::Url::parse(address) {
        crate::console::keep_secret(
            url.query()
                .into_iter()
                .chain(url.password())
                .map(str::to_owned),
        );
    }
    BrowserSource::Attach(address.to_owned())
}

impl LaunchArgs {
    pub(crate) fn of(&self, program: Option<PathBuf>) -> Result<Launch> {
        trust::check_program("browser")?;
        trust::check_program("browser-arg")?;
        let mut launch = Launch::default();
        launch.program = program;
        launch.arguments = self.browser_arg.clone();
        launch.headful = self.headful;
        launch.log = variable("WEBMCP_GAUGE_CHROME_LOG")
            .is_some_and(|value| !["0", "false"].contains(&value.as_str()));
        if let Some(text) = variable(LAUNCH_TIMEOUT) {
            let milliseconds: u32 = text
                .trim()
                .parse()
                .map_err(|_| "write a whole number of milliseconds, such as 90000")
                .at(LAUNCH_TIMEOUT)?;
            launch.timeout = Duration::from_millis(milliseconds.into());
        }
        Ok(launch)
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
