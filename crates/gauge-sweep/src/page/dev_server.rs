//! Starts the server of a page, and ends it afterwards.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gauge_taxonomy::Hint;
use gauge_taxonomy::secrets::KEY_VARIABLES;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::OnceCell;
use tokio::task::JoinHandle;
use url::Url;

use crate::shell::{self, Group};
use crate::{Error, http};

const POLL: Duration = Duration::from_millis(100);
/// A server that has taken a request may be compiling its page.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
const KEPT_LINES: usize = 20;

/// A shell command that serves a page. It runs until the last clone of this is dropped.
#[derive(Clone)]
pub struct DevServer {
    command: String,
    folder: Option<PathBuf>,
    timeout: Duration,
    running: Arc<OnceCell<(String, Option<Process>)>>,
}

struct Process {
    group: Group,
    _watchdog: Option<tokio::process::Child>,
}

#[derive(Default)]
struct Output {
    lines: Vec<String>,
    /// The local addresses that it has printed.
    addresses: Vec<Url>,
}

impl DevServer {
    /// It has 60 s to answer.
    pub fn new(command: impl Into<String>) -> Self {
        Self {
            command: command.into(),
            folder: None,
            timeout: Duration::from_secs(60),
            running: Arc::default(),
        }
    }

    /// Runs it in this folder. `None` is the working one.
    #[must_use]
    pub fn in_folder(mut self, folder: Option<PathBuf>) -> Self {
        self.folder = folder;
        self
    }

    /// How long it has to answer.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The keys in its command.
    pub fn secrets(&self) -> Vec<String> {
        crate::command_line::secrets(&self.command)
    }

    /// Starts it, unless `url` answers already, and waits until it does. With no `url`, it is the local address that the server prints.
    ///
    /// # Errors
    /// With its last output, when it ends or does not answer in time.
    pub async fn start(&self, url: Option<&str>) -> Result<&str, Error> {
        let running = self.running.get_or_try_init(|| self.launch(url)).await?;
        Ok(&running.0)
    }

    async fn launch(&self, url: Option<&str>) -> Result<(String, Option<Process>), Error> {
        let not_http = || {
            Error::invalid(
                "a server that is started answers at an http address, such as http://localhost:3000",
            )
        };
        let parse = |url| {
            Url::parse(url)
                .ok()
                .filter(|url| url.scheme().starts_with("http"))
                .ok_or_else(not_http)
        };
        let url = url.map(parse).transpose()?;
        if let Some(url) = &url
            && answers(url, true).await
        {
            tracing::debug!("the page answers already, so no server is started");
            return Ok((url.to_string(), None));
        }
        let mut command = shell::command(&self.command, self.folder.as_deref());
        for name in KEY_VARIABLES {
            command.env_remove(name);
        }
        command
            .env("BROWSER", "none")
            .env("PYTHONUNBUFFERED", "1")
            .stdout(Stdio::piped());
        let group = Group::spawn(command);
        let group =
            group.map_err(|error| Error::invalid(format!("the server did not start: {error}")))?;
        let _watchdog = group.child.id().and_then(gauge_cdp::watch_over);
        let mut process = Process { group, _watchdog };
        let output = Arc::<Mutex<Output>>::default();
        let child = &mut process.group.child;
        let readers = [
            read(child.stdout().take(), &output),
            read(child.stderr().take(), &output),
        ];
        let seen = || output.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = async {
            loop {
                let printed = seen().addresses.clone();
                let is_given = url.is_some();
                for url in url.as_ref().map_or(&printed[..], std::slice::from_ref) {
                    if answers(url, is_given).await {
                        return url.to_string();
                    }
                }
                tokio::time::sleep(POLL).await;
            }
        };
        let (started, timeout) = (Instant::now(), self.timeout);
        let (why, hint) = tokio::select! {
            url = ready => {
                tracing::debug!("the server answers after {:.1?}", started.elapsed());
                return Ok((url, Some(process)));
            }
            status = process.group.wait() => {
                let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
                (format!("the server ended ({status}) before the page answered"), None)
            }
            () = tokio::time::sleep(timeout) => (match &url {
                Some(url) => format!("the server did not answer at {} in {timeout:.0?}", url.origin().ascii_serialization()),
                None => format!("the server printed no local address that gives a page in {timeout:.0?}; name the page"),
            }, Some(Hint::RaiseStartTimeout)),
        };
        drop(process);
        let _ = tokio::time::timeout(
            Duration::from_secs(1),
            futures_util::future::join_all(readers),
        )
        .await;
        let said = String::from_iter(seen().lines.iter().map(|line| format!("\n  {line}")));
        let why = match said.is_empty() {
            true => format!("{why}. It printed nothing"),
            false => format!(
                "{why}. Its last output:{said}\nFix what that names, or the command, or the address"
            ),
        };
        Err(Error::Invalid { why, hint })
    }
}

/// A proxy answers 502 to 504 while what is behind it starts. Any other status is the page's own.
/// An address that was only printed may be an API's, and must give a page.
async fn answers(url: &Url, is_given: bool) -> bool {
    let client = http::client(url)
        .redirect(reqwest::redirect::Policy::none())
        .timeout(FIRST_ANSWER);
    // Nothing is sent or read, and whether the certificate is to be trusted is for the browser to say.
    let Ok(client) = client.tls_danger_accept_invalid_certs(true).build() else {
        return false;
    };
    let mut bare = url.clone();
    let _ = bare.set_username("").and(bare.set_password(None));
    bare.set_query(None);
    let answer = client.get(bare).header("accept", "text/html").send().await;
    answer.is_ok_and(|answer| {
        let (status, kind) = (answer.status(), answer.headers().get("content-type"));
        let is_a_page = kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/html"));
        !(502..=504).contains(&status.as_u16())
            && (is_given || status.is_redirection() || is_a_page && status != 404)
    })
}

/// It goes on for as long as the server runs, which a full pipe would stop.
fn read(
    pipe: Option<impl AsyncRead + Unpin + Send + 'static>,
    output: &Arc<Mutex<Output>>,
) -> JoinHandle<Option<()>> {
    let output = output.clone();
    tokio::spawn(async move {
        let mut lines = BufReader::new(pipe?).split(b'\n');
        loop {
            let line =
                anstream::adapter::strip_bytes(&lines.next_segment().await.ok()??).into_vec();
            let line = String::from_utf8_lossy(&line);
            let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
            if output.addresses.len() < 10 {
                output.addresses.extend(local_address(&line));
            }
            if !line.trim().is_empty() {
                output
                    .lines
                    .push(gauge_taxonomy::text::abbreviate(line.trim_end(), 500));
            }
            let excess = output.lines.len().saturating_sub(KEPT_LINES);
            output.lines.drain(..excess);
        }
    })
}

fn local_address(line: &str) -> Option<Url> {
    let start = line.find("http://").or(line.find("https://"))?;
    let word = line[start..]
        .split([' ', ')', ',', '"', '\''])
        .next()?
        .trim_end_matches(['.', '\r']);
    let url = Url::parse(
        &word
            .replace("//0.0.0.0", "//localhost")
            .replace("//[::]", "//localhost"),
    )
    .ok()?;
    gauge_cdp::is_local(url.as_str()).then_some(url)
}

/// Gives the server a moment to clean up, before its group is killed.
impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.group.child.signal(15).is_ok() {
            let deadline = Instant::now() + Duration::from_secs(2);
            while Instant::now() < deadline
                && matches!(self.group.child.inner_mut().try_wait(), Ok(None))
            {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

/// The command may hold a key.
impl std::fmt::Debug for DevServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DevServer").finish_non_exhaustive()
    }
}
