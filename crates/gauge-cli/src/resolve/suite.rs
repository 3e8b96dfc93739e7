//! The suite.

use std::path::Path;

use gauge_taxonomy::{Suite, SuiteFile};

use crate::args::TrialArgs;
use crate::failure::{At, Result};
use crate::{console, files};

const MAX_WARNINGS: usize = 5;

pub(crate) fn parse(path: &Path) -> Result<SuiteFile> {
    SuiteFile::parse(&files::bytes(path)?).at(path.display())
}

pub(crate) fn read(path: &Path) -> Result<Suite> {
    let file = parse(path)?;
    for problem in file
        .problems()
        .iter()
        .filter(|problem| !problem.is_error)
        .take(MAX_WARNINGS)
    {
        console::note(&format!(
            "{}:{}: warning: {}",
            path.display(),
            problem.line,
            problem.message
        ));
    }
    file.into_suite().at(path.display())
}

impl TrialArgs {
    pub(crate) fn read_suite(&self) -> Result<Suite> {
        read(self.suite.as_ref().ok_or(
            "no suite is named; pass --suite FILE, or draft one with `webmcp-gauge init URL`",
        )?)
    }
}
