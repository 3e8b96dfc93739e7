//! Reads a project's settings, and keeps those of a cloned repository from starting a program or taking a key.

mod environment;
mod guard;
mod setting;
mod settings_file;
mod store;

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

pub use self::environment::Environment;
pub use self::guard::{Guard, Untrusted};
pub use self::setting::Setting;
pub use self::settings_file::{SettingsFile, Written};
use crate::Error;

/// The settings that a user has accepted.
#[derive(Debug, Clone)]
pub struct Trust {
    /// `None` when the user has no home folder.
    folder: Option<PathBuf>,
    accepts_all: bool,
    just_accepted: Vec<Setting>,
}

impl Trust {
    /// What is remembered in the user's configuration folder. With `CI=true`, everything is trusted.
    pub fn of_user() -> Self {
        let base = etcetera::choose_base_strategy().ok();
        Self {
            folder: base.map(|base| base.config_dir().join("webmcp-gauge").join("trust")),
            accepts_all: std::env::var("CI").is_ok_and(|ci| ci.eq_ignore_ascii_case("true")),
            just_accepted: Vec::new(),
        }
    }

    /// What is remembered in this folder, whatever the environment says.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
            accepts_all: false,
            just_accepted: Vec::new(),
        }
    }

    /// Whether the setting may be used: it names no program or browser argument and gives no consent, or is from no
    /// file, or has been accepted.
    ///
    /// # Errors
    /// When a later release wrote what is remembered of its file.
    pub fn allows_program(&self, setting: &Setting) -> Result<bool, Error> {
        Ok(
            !(setting.names_a_program() || setting.gives_consent())
                || self.has_accepted(setting)?,
        )
    }

    /// Whether `key` may be sent to `address`: the address is from no file, or from the key's own
    /// file, or is the provider's, or has been accepted.
    ///
    /// # Errors
    /// As [`Trust::allows_program`].
    pub fn allows_address(&self, address: &Setting, key: &Setting) -> Result<bool, Error> {
        Ok(address.file() == key.file()
            || address.is_provider_of(key)
            || self.has_accepted(address)?)
    }

    /// Accepts those of `settings` that are in `file` and [may need trust](Setting::may_need_trust),
    /// in place of what was accepted for that file before.
    ///
    /// # Errors
    /// When that cannot be remembered. They are accepted for as long as this value lasts all the same.
    pub fn accept(&mut self, file: &Path, settings: &[Setting]) -> Result<(), Error> {
        let own: Vec<_> = settings
            .iter()
            .filter(|setting| setting.file() == Some(file) && setting.may_need_trust())
            .cloned()
            .collect();
        self.just_accepted.extend_from_slice(&own);
        let folder = self
            .folder
            .as_ref()
            .ok_or_else(|| Error::invalid("there is no home folder to keep trust in"))?;
        store::write(folder, file, &own)
    }

    /// Whether a check that is started in `project` may write to local servers: under `CI=true`, or after a yes for this `origin`.
    ///
    /// # Errors
    /// As [`Trust::allows_program`].
    pub fn allows_writes(&self, project: &Path, origin: &str) -> Result<bool, Error> {
        self.has_accepted(&consent(project, origin))
    }

    /// Remembers a yes for that folder and origin.
    ///
    /// # Errors
    /// As [`Trust::accept`].
    pub fn allow_writes(&mut self, project: &Path, origin: &str) -> Result<(), Error> {
        let consent = consent(project, origin);
        self.accept(
            consent.file().unwrap_or(project),
            std::slice::from_ref(&consent),
        )
    }

    fn has_accepted(&self, setting: &Setting) -> Result<bool, Error> {
        let Some(file) = setting.file() else {
            return Ok(true);
        };
        if self.accepts_all || self.just_accepted.contains(setting) {
            return Ok(true);
        }
        match &self.folder {
            Some(folder) => store::holds(folder, file, setting),
            None => Ok(false),
        }
    }
}

/// Consent is kept as if a file in the project, named after the origin, had given it.
fn consent(project: &Path, origin: &str) -> Setting {
    let name = gauge_taxonomy::run::folder_name(origin);
    Setting::new("allow-writes", origin).in_file(project.join(format!("writes-to-{name}")))
}
