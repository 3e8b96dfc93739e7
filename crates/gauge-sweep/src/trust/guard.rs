//! Checks a project's settings at the moment when one would start a program or take a key.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use super::{Environment, Setting, SettingsFile, Trust};
use crate::Error;

/// The settings that a command runs with, and what its user has accepted of them.
#[derive(Debug)]
pub struct Guard {
    trust: Trust,
    /// All that may need trust, used or not: a file is accepted as a whole.
    by_file: BTreeMap<PathBuf, Vec<Setting>>,
    sources: HashMap<String, Setting>,
}

/// A file that must be accepted first. It displays why, and all that would be accepted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Untrusted {
    /// The file.
    pub file: PathBuf,
    /// Its settings that need trust.
    pub settings: Vec<Setting>,
    harm: String,
}

impl fmt::Display for Untrusted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} is not trusted, and its {}. It sets:",
            self.file.display(),
            self.harm
        )?;
        self.settings
            .iter()
            .try_for_each(|setting| write!(f, "\n  {}", setting.summary()))
    }
}

impl Guard {
    /// `sources` has, for each option that the command line left open, the variable or key that filled it.
    pub fn new(
        trust: Trust,
        environment: &Environment,
        file: &SettingsFile,
        sources: HashMap<String, Setting>,
    ) -> Self {
        let options = file.options().map(|(_, setting, ..)| setting);
        let all = environment.in_files.iter().cloned().chain(options);
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for setting in all.filter(Setting::may_need_trust) {
            let file = setting.file().unwrap_or(Path::new("")).to_owned();
            by_file.entry(file).or_default().push(setting);
        }
        Self {
            trust,
            by_file,
            sources,
        }
    }

    /// What must be accepted before this option may start a program, or give consent.
    ///
    /// # Errors
    /// As [`Trust::allows_program`].
    pub fn program(&self, option: &str) -> Result<Option<Untrusted>, Error> {
        match self.sources.get(option) {
            Some(setting) if !self.trust.allows_program(setting)? => {
                let harm = if setting.gives_consent() {
                    "would decide whose data the tools can change"
                } else {
                    "would decide what runs on this machine"
                };
                Ok(Some(self.untrusted(setting, harm)))
            }
            _ => Ok(None),
        }
    }

    /// The next file that must be accepted before a model is sent its key and headers.
    /// `is_authors_own` is whether it is an author at an address of its own.
    ///
    /// # Errors
    /// As [`Trust::allows_program`].
    #[cfg(feature = "remote")]
    pub fn endpoint(
        &self,
        endpoint: &gauge_judge::Endpoint,
        is_authors_own: bool,
        environment: &Environment,
    ) -> Result<Option<Untrusted>, Error> {
        let source = |option: &str| self.sources.get(option).cloned();
        let key = endpoint
            .key_variable()
            .and_then(|name| environment.setting(name));
        let headers = endpoint.headers.first().map(|(name, _)| {
            source(super::setting::HEADER).unwrap_or(Setting::new(super::setting::HEADER, name))
        });
        // The judge's address decides whether an author gets the judge's key and headers.
        let follows_judge = !is_authors_own
            || headers.is_some()
            || endpoint.key_variable() == Some(gauge_judge::ModelChoice::JUDGE_KEY);
        let options = [
            ("author-base-url", is_authors_own),
            ("base-url", follows_judge),
        ];
        let options = options
            .into_iter()
            .filter(|(_, decides)| *decides)
            .filter_map(|(option, _)| source(option));
        let variables = endpoint
            .address_variables()
            .iter()
            .filter_map(|name| environment.setting(name));
        for route in options.chain(variables).chain(headers.clone()) {
            for secret in key.iter().chain(&headers) {
                if !self.trust.allows_address(&route, secret)? {
                    let harm = format!("would be sent {}", secret.name_and_source());
                    return Ok(Some(self.untrusted(&route, &harm)));
                }
            }
        }
        Ok(None)
    }

    /// Accepts one file, or all, and gives a sentence on each.
    pub fn accept(&mut self, only: Option<&Path>) -> Vec<String> {
        let files = self
            .by_file
            .iter()
            .filter(|(file, _)| only.is_none_or(|only| only == *file));
        let accept = |(file, settings): (&PathBuf, &Vec<Setting>)| {
            let names = Vec::from_iter(settings.iter().map(Setting::name)).join(", ");
            let accepted = format!("Trusted {names} in {}", file.display());
            match self.trust.accept(file, settings) {
                Ok(()) => format!("{accepted}."),
                Err(error) => format!("{accepted}, but only for this command: {error}"),
            }
        };
        files.map(accept).collect()
    }

    fn untrusted(&self, setting: &Setting, harm: &str) -> Untrusted {
        let file = setting.file().unwrap_or(Path::new("")).to_owned();
        Untrusted {
            settings: self.by_file.get(&file).cloned().unwrap_or_default(),
            harm: format!("`{}` {harm}", setting.name()),
            file,
        }
    }
}
