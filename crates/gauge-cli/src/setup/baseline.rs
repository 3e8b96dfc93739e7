//! The baseline that a check is held to.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_report::Report;
use gauge_sweep::files;
use gauge_taxonomy::run::Run;
use gauge_taxonomy::site::{Baseline, Options};

use crate::context::Context;

/// `place` is where `run` was read from.
pub(crate) fn baseline_of(run: &Run, place: &Path) -> Result<Baseline> {
    let baseline = Report::new(run).baseline().cloned();
    baseline.with_context(|| {
        format!(
            "{} is not a finished check, so it can be no baseline",
            place.display()
        )
    })
}

impl Context {
    /// The file that is named, or else the one beside the settings.
    pub(crate) fn baseline_path(&self, named: Option<&Path>) -> PathBuf {
        named.map_or_else(
            || self.settings.file.folder().join(Baseline::FILE),
            Path::to_owned,
        )
    }

    /// The baseline for a check with these `options`. Only one that is named, and is not about to be written, has to exist.
    pub(crate) fn baseline(
        &self,
        named: Option<&Path>,
        options: &Options,
    ) -> Result<Option<Baseline>> {
        let path = self.baseline_path(named);
        let is_a_check = path.is_dir()
            || files::journal_of(&path)
                .extension()
                .is_some_and(|ending| ending == "jsonl");
        if is_a_check && options.updates_baseline {
            bail!(
                "--update-baseline writes a file, and {} is a check; name another --baseline",
                path.display()
            );
        }
        if is_a_check {
            return baseline_of(&files::read_run(&path)?, &path).map(Some);
        }
        if path.exists() || named.is_some() && !options.updates_baseline {
            return Ok(Some(files::read_baseline(&path)?));
        }
        Ok(options.updates_baseline.then(Baseline::default))
    }
}
