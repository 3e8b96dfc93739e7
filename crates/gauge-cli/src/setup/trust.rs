//! Asks before a file's setting starts a program or takes a key. The rules are `gauge_sweep::trust`'s.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::Path;

use anyhow::{Result, bail};
use gauge_report::printable;
use gauge_sweep::trust::{Guard, Setting, Untrusted};

use crate::console::read_line;
use crate::context::Context;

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
        if !(stdin().is_terminal() && stderr().is_terminal()) {
            let secrets = untrusted.settings.iter().flat_map(Setting::secrets);
            self.console.secrets.extend(secrets);
            bail!("{untrusted}\nRead the file. To accept these values, run again with --trust.");
        }
        // Not masked: the file could hide part of a command by calling it a secret.
        let problem = printable(&untrusted.to_string());
        let _ = write!(stderr(), "{problem}\nTrust it? [y/N] ");
        let runtime = tokio::runtime::Handle::current();
        let answer = self.interrupt.0.run_until_cancelled(read_line());
        let answer = tokio::task::block_in_place(|| runtime.block_on(answer)).flatten();
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => self.accept(Some(&untrusted.file)),
            _ => bail!("{} is not trusted", untrusted.file.display()),
        }
        Ok(())
    }
}
