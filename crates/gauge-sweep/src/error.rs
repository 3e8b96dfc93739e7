//! The one error type of this crate.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use gauge_taxonomy::trial::Unmeasured;
use gauge_taxonomy::{Hint, Wording};

/// Why a run could not begin, could not keep its records, or could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of each variant are in its message")]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    /// A file or a folder could not be written. `is_resumable` is whether a journal survives.
    #[error("cannot write {}", path.display())]
    Write {
        path: PathBuf,
        source: io::Error,
        is_resumable: bool,
    },
    /// A file does not hold what it should.
    #[error("cannot use {}", path.display())]
    File {
        path: PathBuf,
        source: gauge_taxonomy::Error,
    },
    /// Something is there already, and would be lost.
    #[error("{} {by}", path.display())]
    Occupied { path: PathBuf, by: Occupant },
    /// The stored run is another experiment.
    #[error("cannot resume {}: {why}", path.display())]
    Mismatch {
        path: PathBuf,
        why: String,
        hint: Hint,
    },
    /// Resuming would give an old verdict as today's.
    #[error("the run in {} is complete, so resuming it would measure nothing", folder.display())]
    Complete { folder: PathBuf },
    /// Going on would only have repeated this failure.
    #[error("stopped: {}", .0.cause)]
    Stopped(Unmeasured),
    /// A folder was named as a page's address.
    #[error("{0} is a folder, not a page")]
    PageIsAFolder(String),
    /// What was asked for cannot be done.
    #[error("{why}")]
    Invalid { why: String, hint: Option<Hint> },
    /// The suite or the plan is unusable.
    #[error(transparent)]
    Plan(#[from] gauge_taxonomy::Error),
    /// The browser or the page failed.
    #[error(transparent)]
    Browser(#[from] gauge_cdp::Error),
}

/// What is in the way of a write.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Occupant {
    /// A run that could be resumed.
    #[error("holds a run already")]
    UnfinishedRun,
    /// A run that is complete.
    #[error("holds a run already")]
    FinishedRun,
    /// A census.
    #[error("holds a census already")]
    Census,
    /// A run of several judges, with this one that is not named now.
    #[error("holds a run with the judge `{0}`")]
    OtherJudge(String),
    /// Another process.
    #[error("is in use, as another run is writing to it")]
    Writer,
    /// This, which is never replaced.
    #[error("{0}")]
    Other(&'static str),
}

impl Error {
    pub(crate) fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid {
            why: why.into(),
            hint: None,
        }
    }

    pub(crate) fn hinted(why: impl Into<String>, hint: Hint) -> Self {
        Self::Invalid {
            why: why.into(),
            hint: Some(hint),
        }
    }

    pub(crate) fn occupied(path: &Path, by: Occupant) -> Self {
        Self::Occupied {
            path: path.to_owned(),
            by,
        }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write {
            path: path.to_owned(),
            source,
            is_resumable: false,
        }
    }

    pub(crate) fn in_file(path: &Path) -> impl Fn(gauge_taxonomy::Error) -> Self {
        |source| Self::File {
            path: path.to_owned(),
            source,
        }
    }

    /// The change of a setting that would help, if one would.
    pub fn hint(&self) -> Option<Hint> {
        match self {
            Self::Read { .. } => None,
            Self::Write {
                source,
                is_resumable,
                ..
            } => Some(match source.kind() {
                _ if *is_resumable => Hint::FreeSpaceAndResume,
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    Hint::FreeSpace
                }
                _ => Hint::ChooseFolder,
            }),
            Self::File { source, .. } | Self::Plan(source) => source.hint(),
            Self::Occupied { by, .. } => Some(match by {
                Occupant::UnfinishedRun => Hint::ResumeOrOverwrite,
                Occupant::FinishedRun => Hint::Overwrite,
                Occupant::Census => Hint::Resume,
                Occupant::OtherJudge(_) => Hint::NameAllJudges,
                Occupant::Writer | Occupant::Other(_) => Hint::ChooseFolder,
            }),
            Self::Mismatch { hint, .. } => Some(*hint),
            Self::Complete { .. } => Some(Hint::ReportOrOverwrite),
            Self::PageIsAFolder(_) => Some(Hint::ServeFolder),
            Self::Stopped(failure) => failure.hint,
            Self::Invalid { hint, .. } => *hint,
            Self::Browser(error) => error.hint(),
        }
    }

    /// What happened, with its sources, and what would help.
    pub fn explain(&self, wording: Wording) -> String {
        let chain = std::iter::successors(Some(self as &dyn std::error::Error), |error| {
            (*error).source()
        });
        let what = Vec::from_iter(chain.map(ToString::to_string)).join(": ");
        self.hint()
            .map_or(what.clone(), |hint| format!("{what}; {}", wording(hint)))
    }
}
