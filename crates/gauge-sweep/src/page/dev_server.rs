//! Starts the server of a page, and ends it afterwards.

use std::io::{BufRead, BufReader, PipeReader};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gauge_taxonomy::Hint;
use gauge_taxonomy::secrets::KEY_VARIABLES;

use tokio::sync::{OnceCell, oneshot};

use url::Url;

use super::listener::Listeners;
use crate::shell::{self, Group};
use crate::{Error, http};

const POLL: Duration = Duration::from_millis(100);
/// A server that has taken a request may be compiling its page.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
const KEPT_LINES: usize = 20;
/// How long a server has to clean up after SIGTERM.
#[cfg(unix)]
const CLEAN_UP: Duration = Duration::from_secs(5);

/// A shell command that serves a page. It runs until the last clone of this is dropped.
#[derive(Clone)]
pub struct DevServer {
    command: String,
    folder: Option<PathBuf>,
    timeout: Duration,
    reuses: bool,
    running: Arc<OnceCell<(String, Option<Process>)>>,
}

#[cfg_attr(not(unix), expect(dead_code))]
struct Process {
    id: u32,
    group: Group,
    watchdog: Option<tokio::process::Child>,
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
            reuses: false,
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

    /// Has it measure a server that answers at the page's address already. By default that is an error, as it may be another app.
    #[must_use]
    pub fn reusing(mut self) -> Self {
        self.reuses = true;
        self
    }

    /// The keys in its command.
    pub fn secrets(&self) -> Vec<String> {
        crate::command_line::secrets(&self.command)
    }

    /// Starts it, and waits until `url` answers. With no `url`, it is the local address that the command prints and serves.
    ///
    /// # Errors
    /// When `url` answers already. With its last output, when it ends or does not answer in time.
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
            && answer_of(url).await != Answer::None
        {
            if !self.reuses {
                let why = format!(
                    "{} answers already, so no server was started: it may be another app",
                    url.origin().ascii_serialization()
                );
                return Err(Error::hinted(why, Hint::ReuseServer));
            }
            tracing::debug!("the page answers already, so no server is started");
            return Ok((url.to_string(), None));
        }
        let mut command = shell::command(&self.command, self.folder.as_deref());
        for name in KEY_VARIABLES {
            command.env_remove(name);
        }
        let unstarted = |error| Error::invalid(format!("the server did not start: {error}"));
        let (printed, stdout) = std::io::pipe().map_err(unstarted)?;
        command.env("BROWSER", "none").env("PYTHONUNBUFFERED", "1");
        command
            .stderr(stdout.try_clone().map_err(unstarted)?)
            .stdout(stdout);
        let listeners = url.is_none().then(Listeners::now);
        let group = Group::spawn_tied(command).map_err(unstarted)?;
        let id = group.child.id().unwrap_or_default();
        let watchdog = group.child.id().and_then(gauge_cdp::watch_over);
        let mut process = Process {
            id,
            group,
            watchdog,
        };
        let output = Arc::<Mutex<Output>>::default();
        let has_ended = read(printed, &output);
        let seen = || output.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = async {
            loop {
                if let Some(url) = &url
                    && matches!(answer_of(url).await, Answer::Page | Answer::Other)
                {
                    return url.to_string();
                }
                let printed = seen().addresses.clone();
                for url in printed {
                    // Another app's address is not even asked, and the command's own API is no page.
                    let port = url.port_or_known_default().unwrap_or_default();
                    let is_its_own = listeners
                        .as_ref()
                        .is_some_and(|before| before.is_served_by(port, id));
                    if is_its_own && answer_of(&url).await == Answer::Page {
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
                None => format!("the server printed no local address at which it serves a page in {timeout:.0?}; name the page"),
            }, Some(Hint::RaiseStartTimeout)),
        };
        drop(process);
        let _ = tokio::time::timeout(Duration::from_secs(1), has_ended).await;
        let said = String::from_iter(seen().lines.iter().map(|line| format!("\n  {line}")));
        let said = crate::command_line::without_its_words(&self.command, &said);
        let why = match said.is_empty() {
            true => format!("{why}. It printed nothing"),
            false => format!(
                "{why}. Its last output:{said}\nFix what that names, or the command, or the address"
            ),
        };
        Err(Error::Invalid { why, hint })
    }
}

/// What an address answers.
#[derive(PartialEq)]
enum Answer {
    /// Nothing listens there, or only a proxy does, which answers 502 to 504 while what is behind it starts.
    None,
    /// Something has taken the request, and has not answered in time.
    Slow,
    Page,
    Other,
}

async fn answer_of(url: &Url) -> Answer {
    let client = http::client(url)
        .redirect(reqwest::redirect::Policy::none())
        .timeout(FIRST_ANSWER);
    // Nothing is sent or read, and whether the certificate is to be trusted is for the browser to say.
    let Ok(client) = client.tls_danger_accept_invalid_certs(true).build() else {
        return Answer::None;
    };
    let mut bare = url.clone();
    let _ = bare.set_username("").and(bare.set_password(None));
    bare.set_query(None);
    let answer = client.get(bare).header("accept", "text/html").send().await;
    let answer = match answer {
        Ok(answer) => answer,
        Err(error) if error.is_timeout() && !error.is_connect() => return Answer::Slow,
        Err(_) => return Answer::None,
    };
    let (status, kind) = (answer.status(), answer.headers().get("content-type"));
    let is_html = kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/html"));
    if (502..=504).contains(&status.as_u16()) {
        Answer::None
    } else if status.is_redirection() || is_html && status != 404 {
        Answer::Page
    } else {
        Answer::Other
    }
}

/// Reads on a thread of its own, which outlasts the runtime: a server that logs as it cleans up would die of a closed pipe.
/// What it gives resolves at the end of the output.
fn read(pipe: PipeReader, output: &Arc<Mutex<Output>>) -> oneshot::Receiver<()> {
    let (output, (ended, has_ended)) = (output.clone(), oneshot::channel());
    std::thread::spawn(move || {
        for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            let line = anstream::adapter::strip_bytes(&line).into_vec();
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
        let _ = ended.send(());
    });
    has_ended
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

/// Gives the server time to clean up, before its group is killed. The shell that started it ends at once.
#[cfg(unix)]
impl Drop for Process {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

        let Some(group) = i32::try_from(self.id).ok().and_then(Pid::from_raw) else {
            return;
        };
        let deadline = Instant::now() + CLEAN_UP;
        let mut is_alive = kill_process_group(group, Signal::TERM).is_ok();
        while is_alive && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
            // Our own children count as members until they are reaped.
            let _ = self.group.child.inner_mut().try_wait();
            let _ = self.watchdog.as_mut().map(tokio::process::Child::try_wait);
            is_alive = test_kill_process_group(group).is_ok();
        }
    }
}

/// The command may hold a key.
impl std::fmt::Debug for DevServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DevServer").finish_non_exhaustive()
    }
}
