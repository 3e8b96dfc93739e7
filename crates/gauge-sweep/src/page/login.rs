//! Lets a person sign in, and saves the storage state.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use gauge_cdp::{Login, SignIn};

use super::{BrowserSource, Page};
use crate::{Error, Occupant, files};

impl Page {
    /// Opens the page, and saves its cookies and storage to `file` once `done` resolves or the browser is closed.
    /// Only its owner can read the file. Give the page a browser with a window.
    ///
    /// # Errors
    /// When the page does not load, nothing was stored, or `file` is something other than a storage state.
    pub async fn log_in(&self, file: &Path, done: impl Future<Output = ()>) -> Result<(), Error> {
        let is_a_state =
            |text: String| text.is_empty() || SignIn::default().add_storage_state(&text).is_ok();
        if file.exists() && !files::read_text(file).is_ok_and(is_a_state) {
            return Err(Error::occupied(
                file,
                Occupant::Other("is no storage state, and is never replaced"),
            ));
        }
        let folder = file
            .parent()
            .filter(|folder| *folder != Path::new(""))
            .unwrap_or(Path::new("."));
        // A temporary file is its owner's alone from the start.
        let draft =
            std::fs::create_dir_all(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder));
        let mut draft = draft.map_err(Error::writing(file))?;
        let mut page = self.served().await?;
        if let BrowserSource::Launch(launch) = &mut page.browser {
            // With port 0 the browser sets `navigator.webdriver`, and sign-ins refuse it.
            let free = std::net::TcpListener::bind("127.0.0.1:0")
                .and_then(|listener| listener.local_addr());
            launch
                .arguments
                .extend(free.map(|address| format!("--remote-debugging-port={}", address.port())));
        }
        let browser = page.browser.connect().await.map_err(without_a_window)?;
        let mut login = Login::open(browser, &page.url, &page.options).await?;
        let mut done = std::pin::pin!(done);
        // A closed window takes its storage with it, so that is read all along.
        let mut is_done = false;
        while login.read().await && !is_done {
            is_done = tokio::time::timeout(Duration::from_millis(500), &mut done)
                .await
                .is_ok();
        }
        let nothing = || {
            Error::invalid(
                "the site stored no cookie and nothing else, so nobody is signed in; sign in before you finish",
            )
        };
        let state = login.storage_state().ok_or_else(nothing)?;
        draft
            .write_all(state.as_bytes())
            .map_err(Error::writing(file))?;
        gauge_judge::persist(draft, file).map_err(Error::writing(file))
    }
}

/// Says what to do on a machine that has no screen, such as a CI runner or a container.
fn without_a_window(error: gauge_cdp::Error) -> Error {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let lacks_a_browser = error.hint() == Some(gauge_taxonomy::Hint::NameBrowser);
    if lacks_a_browser
        || !cfg!(target_os = "linux")
        || is_set("DISPLAY")
        || is_set("WAYLAND_DISPLAY")
    {
        return error.into();
    }
    Error::invalid(
        "there is no display for the browser's window. Sign in from a Playwright set-up project, and save the state \
         with `page.context().storageState({ path, indexedDB: true })`; docs/playwright.md shows one",
    )
}
