//! Asks before a file's setting starts a program or takes a key. The rules are `gauge_sweep::trust`'s.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::Path;

use anyhow::{Result, bail};
use gauge_report::printable;
use gauge_sweep::trust::Setting;

use crate::context::Context;

impl Context {
    /// Passes unless the option's value is from a file that is not trusted.
    pub(super) fn check_program(&self, option: &str) -> Result<()> {
        if let Some(setting) = self.settings.sources.get(option)
            && !self.trust.borrow().allows_program(setting)?
        {
            self.ask(setting, "would decide what runs on this machine")?;
        }
        Ok(())
    }

    pub(super) fn check_address(&self, address: &Setting, key: &Setting) -> Result<()> {
        if !self.trust.borrow().allows_address(address, key)? {
            self.ask(address, &format!("would be sent {}", key.name_and_source()))?;
        }
        Ok(())
    }

    /// Accepts one file, or all.
    pub(crate) fn accept(&self, only: Option<&Path>) {
        for (file, settings) in self.settings.environment.needing_trust(&self.settings.file) {
            if only.is_none_or(|only| only == file) {
                let names = Vec::from_iter(settings.iter().map(Setting::name)).join(", ");
                let accepted = format!("Trusted {names} in {}", file.display());
                self.note(&match self.trust.borrow_mut().accept(&file, &settings) {
                    Ok(()) => format!("{accepted}."),
                    Err(error) => format!("{accepted}, but only for this command: {error}"),
                });
            }
        }
    }

    /// Passes if the person accepts the setting's file.
    fn ask(&self, setting: &Setting, harm: &str) -> Result<()> {
        let (file, name) = (setting.file().unwrap_or(Path::new("")), setting.name());
        let mut files = self.settings.environment.needing_trust(&self.settings.file);
        let (all, path) = (files.remove(file).unwrap_or_default(), file.display());
        let list = String::from_iter(all.iter().map(|any| format!("\n  {}", any.summary())));
        let problem = format!("{path} is not trusted, and its `{name}` {harm}. It sets:{list}");
        if !(stdin().is_terminal() && stderr().is_terminal()) {
            let secrets = all.iter().flat_map(Setting::secrets);
            self.console.secrets.extend(secrets);
            bail!("{problem}\nRead the file. To accept these values, run again with --trust.");
        }
        // Not masked: the file could hide part of a command by calling it a secret.
        let _ = write!(stderr(), "{}\nTrust it? [y/N] ", printable(&problem));
        let line = tokio::task::spawn_blocking(|| stdin().lines().next());
        let answer = async {
            tokio::select! {
                line = line => line.ok()??.ok(),
                () = self.interrupt.wait() => None,
            }
        };
        let runtime = tokio::runtime::Handle::current();
        let answer = tokio::task::block_in_place(|| runtime.block_on(answer));
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => self.accept(Some(file)),
            _ => bail!("{path} is not trusted"),
        }
        Ok(())
    }
}
