//! Options that name a page and a browser.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use gauge_sweep::Check;

use super::values::{page_count, seconds};

#[derive(Args)]
#[command(next_help_heading = "Page")]
pub(crate) struct PageArgs {
    /// The page; short for --url
    #[arg(value_name = "URL", conflicts_with = "url")]
    pub(crate) page: Option<String>,
    /// The page's address. With --serve, a path and query inside that folder
    #[arg(long)]
    pub(crate) url: Option<String>,
    /// Serve this folder on localhost
    #[arg(long, value_name = "DIR")]
    pub(crate) serve: Option<PathBuf>,
    /// Start the dev server with this command, and end it afterwards
    #[arg(long, value_name = "CMD", conflicts_with_all = ["serve", "manifest"], value_parser = NonEmptyStringValueParser::new())]
    pub(crate) start: Option<String>,
    /// With --start, measure a server that answers at the page's address already
    #[arg(long)]
    pub(crate) reuse_server: bool,
    /// Seconds to wait for that server
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    pub(crate) start_timeout: Duration,
    /// Read the tools from a file, with no browser
    #[arg(long, value_name = "FILE", conflicts_with_all = ["page", "url", "serve"])]
    pub(crate) manifest: Option<PathBuf>,
    /// Which variant to read, if the manifest holds several
    #[arg(long, value_name = "NAME", conflicts_with_all = ["page", "url", "serve"])]
    pub(crate) variant: Option<String>,
    /// Cookies and storage of a signed-in user, in Playwright's format
    #[arg(long, value_name = "FILE")]
    pub(crate) storage_state: Option<PathBuf>,
    /// A header for the page's origin only. Can be repeated
    #[arg(long, value_name = "K: V")]
    pub(crate) header: Vec<String>,
    /// The page's name in reports
    #[arg(long, value_name = "NAME")]
    pub(crate) subject: Option<String>,
    #[command(flatten)]
    pub(crate) browser: BrowserArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Page")]
pub(crate) struct CrawlArgs {
    /// Also take the pages that this one links to
    #[arg(long, conflicts_with = "manifest")]
    pub(crate) crawl: bool,
    /// With --crawl, the most pages to load
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = page_count)]
    max_pages: usize,
}

impl CrawlArgs {
    pub(crate) fn apply_to(&self, check: Check) -> Check {
        if self.crawl {
            check.max_pages(self.max_pages).crawl()
        } else {
            check.max_pages(1)
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Browser")]
pub(crate) struct BrowserArgs {
    /// The browser to launch [env: WEBMCP_GAUGE_CHROME] [default: the first one found]
    #[arg(long, value_name = "PATH", conflicts_with_all = ["port", "cdp_url"])]
    pub(crate) browser: Option<PathBuf>,
    /// Attach to the browser that listens on this local port [env: CDP_PORT]
    #[arg(long, value_name = "N", conflicts_with = "cdp_url")]
    pub(crate) port: Option<u16>,
    /// Attach to the browser at this ws:// or http:// address
    #[arg(long, value_name = "URL")]
    pub(crate) cdp_url: Option<String>,
    #[command(flatten)]
    pub(crate) launch: LaunchArgs,
    #[command(flatten)]
    pub(crate) deadlines: DeadlineArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Browser")]
pub(crate) struct LaunchArgs {
    /// An extra argument for the browser. Can be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub(crate) browser_arg: Vec<String>,
    /// Show the browser's window
    #[arg(long, alias = "headed")]
    pub(crate) headful: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Browser")]
pub(crate) struct DeadlineArgs {
    /// Seconds to wait for the page to load
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    pub(crate) load_timeout: Duration,
    /// Seconds to wait for its tools to stop changing
    #[arg(long, value_name = "S", default_value = "15", value_parser = seconds)]
    pub(crate) settle_timeout: Duration,
    /// Seconds to wait for a tool to return
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    pub(crate) tool_timeout: Duration,
}
