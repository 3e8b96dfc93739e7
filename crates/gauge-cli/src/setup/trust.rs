//! Asks before a file's setting starts a program or takes a key, and before a check writes. The rules are `gauge_sweep::trust`'s.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gauge_report::printable;
use gauge_sweep::schedule::{ConsentQuestion, Event, Observer};
use gauge_sweep::trust::{Guard, Setting, Trust, Untrusted};
use gauge_sweep::{Page, Sweep};
use tokio_util::sync::CancellationToken;

use crate::console::read_line;
use crate::context::Context;
use crate::progress::Progress;

impl Context {
    pub(super) fn check_program(&self, option: &str) -> Result<()> {
        self.check_trust(|guard| guard.program(option))
    }

    /// Passes once the person has accepted each file that `next` names.
    pub(super) fn check_trust(
        &self,
        next: impl Fn(&Guard) -> Result<Option<Untrusted>, gauge_sweep::Error>,
    ) -> Result<()> {
        let next = || next(&self.guard.borrow());
        while let Some(untrusted) = next()? {
            self.ask(&untrusted)?;
        }
        Ok(())
    }

    /// Accepts one file, or all.
    pub(crate) fn accept(&self, only: Option<&Path>) {
        for accepted in self.guard.borrow_mut().accept(only) {
            self.note(&accepted);
        }
    }

    fn ask(&self, untrusted: &Untrusted) -> Result<()> {
        if !is_on_a_terminal() {
            let secrets = untrusted.settings.iter().flat_map(Setting::secrets);
            self.console.secrets.extend(secrets);
            bail!("{untrusted}\nRead the file. To accept these values, run again with --trust.");
        }
        // Not masked: the file could hide part of a command by calling it a secret.
        if !says_yes(&format!("{untrusted}\nTrust it?"), &self.interrupt.0) {
            bail!("{} is not trusted", untrusted.file.display());
        }
        self.accept(Some(&untrusted.file));
        Ok(())
    }

    /// Passes once the settings that give consent are trusted.
    pub(super) fn check_consent(&self) -> Result<()> {
        ["execute", "allow-host", "allow-writes", "reads"]
            .into_iter()
            .try_for_each(|option| self.check_program(option))
    }

    /// With the consent that its tasks need, if that is remembered or the person gives it now.
    pub(super) async fn with_consent(&self, sweep: Sweep) -> Result<Sweep> {
        if !sweep.lacks_consent() {
            return Ok(sweep);
        }
        let (project, origin) = (
            self.settings.file.folder(),
            sweep.page().origin().unwrap_or_default(),
        );
        if !Trust::of_user().allows_writes(project, &origin)? {
            if !is_on_a_terminal() {
                return Ok(sweep);
            }
            let tools = sweep.page().capture().await?.manifest.tools;
            let writers = Vec::from_iter(
                tools
                    .iter()
                    .filter(|tool| !tool.is_read_only())
                    .map(|tool| &*tool.name),
            );
            let question = format!(
                "In a task the model may call any tool of {origin}, such as: {}.\nLet it write to servers on this machine?",
                writers.join(", ")
            );
            if !says_yes(&question, &self.interrupt.0) {
                return Ok(sweep);
            }
            self.note(&remember(project, &origin));
        }
        Ok(sweep.configure(|settings| settings.allow_writes = true))
    }

    /// Shows a check's progress, and asks for consent on a terminal.
    pub(crate) fn check_observer(&self, page: &Page, unit: &'static str) -> CheckObserver {
        CheckObserver {
            progress: Progress::new(&self.console, unit, false),
            project: self.settings.file.folder().to_owned(),
            origin: page.origin().unwrap_or_default(),
            interrupt: self.interrupt.0.clone(),
        }
    }
}

pub(crate) struct CheckObserver {
    progress: Progress,
    project: PathBuf,
    origin: String,
    interrupt: CancellationToken,
}

impl Observer for CheckObserver {
    fn notice(&self, event: Event<'_>) {
        self.progress.notice(event);
    }

    fn consents(&self, question: &ConsentQuestion) -> bool {
        let ask = || says_yes(&question.to_string(), &self.interrupt);
        if !is_on_a_terminal() || !self.progress.suspend(ask) {
            return false;
        }
        self.progress.note(&remember(&self.project, &self.origin));
        true
    }
}

/// Stores a consent, and says for how long it holds.
fn remember(project: &Path, origin: &str) -> String {
    match Trust::of_user().allow_writes(project, origin) {
        Ok(()) => format!("That is remembered for this folder and {origin}."),
        Err(error) => format!("That holds only for this command: {error}"),
    }
}

fn is_on_a_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

fn says_yes(question: &str, interrupt: &CancellationToken) -> bool {
    let _ = write!(stderr(), "{} [y/N] ", printable(question));
    let runtime = tokio::runtime::Handle::current();
    let answer = interrupt.run_until_cancelled(read_line());
    let answer = tokio::task::block_in_place(|| runtime.block_on(answer)).flatten();
    ["y", "yes"].contains(&answer.unwrap_or_default().trim().to_lowercase().as_str())
}
