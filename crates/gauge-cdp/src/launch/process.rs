//! A browser's process, which ends with its owner.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use gauge_taxonomy::Hint;
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::failure::LastWords;
use super::profile::Profile;
use super::{HOW_TO_GET_ONE, Launch};
use crate::error::{Error, ErrorKind, Result};

/// A Unix socket's whole path may have 108 bytes, and Chromium puts one under its temporary folder.
const LONGEST_TEMP_PATH: usize = 60;
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A running browser. Dropping it ends the browser and its children, and removes the profile.
#[derive(Debug)]
pub(crate) struct Process {
    child: Box<dyn ChildWrapper>,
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
                "no folder for its profile ({error}); set {} to one that is writable",
                if cfg!(windows) { "TMP" } else { "TMPDIR" }
            ))
        })?;
        let mut command = Command::new(program);
        command
            .args(launch.switches(profile.path()))
            .arg("about:blank");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        for name in gauge_taxonomy::secrets::KEY_VARIABLES {
            command.env_remove(name);
        }
        if profile.path().as_os_str().len() <= LONGEST_TEMP_PATH {
            command.env("TMPDIR", profile.path());
        }
        // Its own process group keeps Ctrl-C from reaching the browser first, and lets us end all of it.
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::CreationFlags(CREATE_NEW_PROCESS_GROUP))
            .wrap(process_wrap::tokio::JobObject);
        let mut child = command.wrap(KillOnDrop).spawn().map_err(|error| {
            failed(format!("{error}; {HOW_TO_GET_ONE}")).with_hint(Hint::NameBrowser)
        })?;
        let mut lines = BufReader::new(child.stderr().take().ok_or_else(Error::lost)?).split(b'\n');
        let mut process = Self {
            group: child.id(),
            watchdog: child.id().and_then(watch_over),
            child,
            _profile: profile,
        };
        let (log, mut last) = (launch.log, LastWords::default());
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
                last.hear(&line);
            }
            // Waiting for the group would wait for the watchdog.
            Err(process.child.inner_mut().wait().await.map_or_else(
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
            .map_err(|why| {
                let (explanation, hint) = last.explain(why);
                failed(explanation).with_hint(hint)
            })?;
        tokio::spawn(async move { while next_line().await.is_some() {} });
        Ok((process, url))
    }

    pub(crate) fn id(&self) -> Option<u32> {
        self.group
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.start_kill();
        for _ in 0..200 {
            let watchdog = self.watchdog.as_mut().map(Child::try_wait);
            let mut states = watchdog
                .into_iter()
                .chain([self.child.inner_mut().try_wait()]);
            if !states.any(|state| matches!(state, Ok(None))) {
                break;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Ends a process group once our end of a pipe closes, as it does however we die. Keep what this gives. A parent-death
/// signal would reach only the script that most distributions start their browser with.
pub fn watch_over(group: u32) -> Option<Child> {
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
