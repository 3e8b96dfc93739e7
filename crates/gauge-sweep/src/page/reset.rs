//! Restores a server's state before a trial.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use gauge_taxonomy::secrets::KEY_VARIABLES;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Cause, Unmeasured};
use url::Url;

use crate::http;
use crate::shell::{self, Group};

const TIMEOUT: Duration = Duration::from_secs(120);

/// A shell command to run, or an address to POST to. Its `Debug` form shows neither, as they may hold a key.
#[derive(Clone)]
pub struct Reset {
    action: String,
    folder: Option<PathBuf>,
}

impl Reset {
    /// What starts with `http://` or `https://` is an address, and anything else a command.
    pub fn new(action: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            folder: None,
        }
    }

    /// Runs a command in this folder. `None` is the working one.
    #[must_use]
    pub fn in_folder(mut self, folder: Option<PathBuf>) -> Self {
        self.folder = folder;
        self
    }

    pub(super) fn secrets(&self) -> Vec<String> {
        [
            crate::secrets::in_address(&self.action),
            crate::command_line::secrets(&self.action),
        ]
        .concat()
    }

    /// `headers` are the user's, for the origin of `page` only.
    pub(crate) async fn run(
        &self,
        page: &str,
        headers: &[(String, String)],
    ) -> Result<(), Unmeasured> {
        let reset = async {
            match Url::parse(&self.action)
                .ok()
                .filter(|url| url.scheme().starts_with("http"))
            {
                Some(url) => {
                    let is_home = Url::parse(page).is_ok_and(|page| page.origin() == url.origin());
                    post(url, if is_home { headers } else { &[] }).await
                }
                None => self.run_command().await,
            }
        };
        let too_slow = |_| Err(format!("it did not finish in {TIMEOUT:.0?}"));
        let reset = tokio::time::timeout(TIMEOUT, reset)
            .await
            .unwrap_or_else(too_slow);
        reset.map_err(|why| Unmeasured::new(Cause::ResetFailed, format!("the reset failed: {why}")))
    }

    async fn run_command(&self) -> Result<(), String> {
        let mut command = shell::command(&self.action, self.folder.as_deref());
        for name in KEY_VARIABLES {
            command.env_remove(name);
        }
        command.stdout(Stdio::null());
        let mut group =
            Group::spawn(command).map_err(|error| format!("it did not start: {error}"))?;
        // It goes on reading, as a server that the command has restarted holds the pipe.
        let complaints = tokio::spawn(shell::tail(group.child.stderr().take(), Duration::MAX));
        let status = group.wait().await.map_err(|error| error.to_string())?;
        if status.success() {
            group.is_left_running = true;
            return Ok(());
        }
        drop(group);
        let said = tokio::time::timeout(Duration::from_secs(1), complaints).await;
        let said = said.ok().and_then(Result::ok).unwrap_or_default();
        let said = crate::command_line::without_its_words(&self.action, &said);
        let last = abbreviate(said.lines().last().unwrap_or("it said nothing"), 300);
        Err(format!("it ended with {status}: {last}"))
    }
}

async fn post(url: Url, headers: &[(String, String)]) -> Result<(), String> {
    let client = http::client(&url).redirect(reqwest::redirect::Policy::none());
    let place = format!("POST {}", gauge_taxonomy::page::without_ids(url.path()));
    let unreached = |error: reqwest::Error| {
        let why = http::innermost(&error.without_url());
        format!("{place} got no answer ({why}); check that its server runs")
    };
    let request = client
        .build()
        .map_err(unreached)?
        .post(url)
        .header("content-length", 0);
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(name, value)
    });
    match request.send().await.map_err(unreached)?.status().as_u16() {
        200..300 | 303 => Ok(()),
        status => Err(format!("{place} got {status}")),
    }
}

impl std::fmt::Debug for Reset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reset").finish_non_exhaustive()
    }
}
