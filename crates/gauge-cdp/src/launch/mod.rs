//! Starts a browser, and makes sure that it ends.

mod find;
mod profile;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::error::{Error, ErrorKind, Result};
pub(crate) use find::{HOW_TO_GET_ONE, none_found};
use profile::Profile;

const SWITCHES: [&str; 18] = [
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
    "--disable-dev-shm-usage",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--window-size=1280,800",
];

/// The back/forward cache restores tools before it reports the navigation. The rest cost CPU in every new context.
const DISABLED_FEATURES: &str = "BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,\
     RenderDocument,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication";

/// A Unix socket's whole path may have 108 bytes, and Chromium puts one under its temporary folder.
const LONGEST_TEMP_PATH: usize = 60;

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
            log: false,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Launch {
    /// The browsers that this would try, in order.
    pub(crate) fn candidates(&self) -> Vec<PathBuf> {
        self.program
            .clone()
            .map_or_else(|| find::installed(self.headful), |program| vec![program])
    }

    fn switches(&self, profile: &Path) -> Vec<String> {
        let mut switches: Vec<String> = SWITCHES.map(str::to_owned).into();
        switches.push(format!("--user-data-dir={}", profile.display()));
        switches.extend((!self.headful).then(|| "--headless".to_owned()));
        switches.extend(is_root().then(|| "--no-sandbox".to_owned()));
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

/// A running browser. Dropping it ends the browser and its children, and removes the profile.
#[derive(Debug)]
pub(crate) struct Process {
    child: Child,
    group: Option<u32>,
    watchdog: Option<Child>,
    _profile: Profile,
}

impl Process {
    /// Also gives the address of its DevTools.
    pub(crate) async fn start(launch: &Launch, program: &Path) -> Result<(Self, String)> {
        let failed = |why: String| {
            Error::new(
                ErrorKind::Launch,
                format!("cannot start {}: {why}", program.display()),
            )
        };
        let profile = Profile::new().map_err(|error| {
            failed(format!(
                "no folder for its profile ({error}); set TMPDIR to one that is writable"
            ))
        })?;
        let mut command = Command::new(program);
        command
            .args(launch.switches(profile.path()))
            .arg("about:blank");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        for name in gauge_taxonomy::KEY_VARIABLES {
            command.env_remove(name);
        }
        if profile.path().as_os_str().len() <= LONGEST_TEMP_PATH {
            command.env("TMPDIR", profile.path());
        }
        // Its own process group keeps Ctrl-C from reaching the browser first, and lets us end all of it.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command
            .spawn()
            .map_err(|error| failed(format!("{error}; {HOW_TO_GET_ONE}")))?;
        let mut lines = BufReader::new(child.stderr.take().ok_or_else(Error::lost)?).split(b'\n');
        let mut process = Self {
            group: child.id(),
            watchdog: child.id().and_then(watch_over),
            child,
            _profile: profile,
        };
        let (log, mut last) = (launch.log, VecDeque::new());
        let mut next_line = async move || {
            let line = String::from_utf8_lossy(&lines.next_segment().await.ok()??)
                .trim_end()
                .to_owned();
            if log {
                eprintln!("browser: {}", line.escape_debug());
            }
            Some(line)
        };
        let announced = tokio::time::timeout(launch.timeout, async {
            while let Some(line) = next_line().await {
                if let Some(url) = line.strip_prefix("DevTools listening on ") {
                    return Ok(url.to_owned());
                }
                last.push_back(gauge_taxonomy::abbreviate(&line, 300));
                last.drain(..last.len().saturating_sub(6));
            }
            Err(process.child.wait().await.map_or_else(
                |error| error.to_string(),
                |status| format!("it ended at once ({status})"),
            ))
        });
        let too_slow = || {
            Err(format!(
                "it did not open DevTools in {:?}; raise WEBMCP_GAUGE_LAUNCH_TIMEOUT_MS",
                launch.timeout
            ))
        };
        let url = announced
            .await
            .unwrap_or_else(|_| too_slow())
            .map_err(|why| failed(with_last_words(why, &last)))?;
        tokio::spawn(async move { while next_line().await.is_some() {} });
        Ok((process, url))
    }

    pub(crate) fn id(&self) -> Option<u32> {
        self.group
    }
}

fn with_last_words(why: String, last: &VecDeque<String>) -> String {
    let hint = last.iter().any(|line| line.to_lowercase().contains("sandbox")).then(|| {
        "This system does not let the browser build its sandbox. For pages that you trust, pass --browser-arg=--no-sandbox".to_owned()
    });
    last.iter()
        .cloned()
        .chain(hint)
        .fold(why, |message, line| format!("{message}\n  {line}"))
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self
            .group
            .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = self.child.start_kill();
        for _ in 0..200 {
            let mut children = self.watchdog.iter_mut().chain([&mut self.child]);
            if !children.any(|child| matches!(child.try_wait(), Ok(None))) {
                break;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

/// Ends a process group once our end of a pipe closes, as it does however we die. A parent-death
/// signal would reach only the script that most distributions start their browser with.
fn watch_over(group: u32) -> Option<Child> {
    #[cfg(unix)]
    return Command::new("/bin/sh")
        .args(["-c", "read -r line; kill -s KILL 0"])
        .env_clear()
        .process_group(group.try_into().ok()?)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok();
    #[cfg(not(unix))]
    {
        let _ = group;
        None
    }
}
