//! Starts a browser, and makes sure that it ends.

mod downloaded;
mod failure;
mod find;
mod process;
mod profile;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use find::{HOW_TO_GET_ONE, none_found};
pub(crate) use process::Process;
pub use process::watch_over;

const SWITCHES: [&str; 20] = [
    "--remote-debugging-port=0",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-in-process-stack-traces",
    "--disable-stack-profiler",
    "--disable-field-trial-config",
    "--disable-dev-shm-usage",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--window-size=1280,800",
];

/// The back/forward cache restores tools before it reports the navigation. Reports
/// are sent past `Fetch`, and so past the hold. On macOS a killed Chrome leaves a clone of its bundle behind.
/// On Windows random ports now and then give `ERR_NO_BUFFER_SPACE`. The rest cost CPU in every new context.
const DISABLED_FEATURES: &str = "BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,\
     MacAppCodeSignClone,TcpPortRandomizationWin,RenderDocument,Reporting,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication";

/// How to start a browser.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The browser. By default, the first one found that is new enough.
    pub program: Option<PathBuf>,
    /// More switches. Lists of features are merged with ours.
    pub arguments: Vec<String>,
    /// Whether it shows a window.
    pub headful: bool,
    /// Whether WebMCP is switched on.
    pub webmcp: bool,
    /// Whether pages have what no hold can filter: WebRTC over UDP, and Background Fetch.
    pub unfiltered_channels: bool,
    /// Whether its stderr is passed on.
    pub log: bool,
    /// How long it may take to start.
    pub timeout: Duration,
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            program: None,
            arguments: Vec::new(),
            headful: false,
            webmcp: true,
            unfiltered_channels: false,
            log: false,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Launch {
    /// The browsers that this would try, in order.
    pub fn candidates(&self) -> Vec<PathBuf> {
        self.program
            .clone()
            .map_or_else(|| find::installed(self.headful), |program| vec![program])
    }

    fn switches(&self, profile: &Path) -> Vec<String> {
        let mut switches: Vec<String> = SWITCHES.map(str::to_owned).into();
        switches.push(format!("--user-data-dir={}", profile.display()));
        switches.extend((!self.headful).then(|| "--headless".to_owned()));
        switches.extend(is_root().then(|| "--no-sandbox".to_owned()));
        if !self.unfiltered_channels {
            // Chrome knows the first switch, and the headless shell the second.
            switches.push("--webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned());
            switches.push("--force-webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned());
        }
        if cfg!(windows) {
            // Without these it may start itself anew, as it does in an elevated terminal, and we would lose its stderr.
            switches.extend(
                ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"].map(str::to_owned),
            );
        }
        // A second list of features would replace the first.
        let mut lists = [
            (
                "--enable-features=",
                if self.webmcp {
                    vec!["WebMCP", "WebMCPTesting"]
                } else {
                    Vec::new()
                },
            ),
            ("--disable-features=", vec![DISABLED_FEATURES]),
        ];
        if !self.unfiltered_channels {
            lists[1].1.push("BackgroundFetch");
        }
        for argument in &self.arguments {
            match lists
                .iter_mut()
                .find(|(switch, _)| argument.starts_with(switch))
            {
                Some((switch, list)) => list.push(&argument[switch.len()..]),
                None => switches.push(argument.clone()),
            }
        }
        if lists[1]
            .1
            .iter()
            .flat_map(|list| list.split(','))
            .any(|feature| feature == "WebMCP")
        {
            lists[0].1.retain(|feature| !feature.starts_with("WebMCP"));
        }
        switches.extend(
            lists
                .iter()
                .map(|(switch, list)| format!("{switch}{}", list.join(","))),
        );
        switches
    }
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}
