//! Finds the journal whose replies a sweep reuses, and keeps it when the sweep takes its place.

use std::path::{Path, PathBuf};

use gauge_taxonomy::Hint;
use gauge_taxonomy::run::{Header, Replies};

use super::Sweep;
use crate::journal::last_header;
use crate::{Error, Journal, files, own_files};

/// A journal that was overwritten by the run that reuses it. It stays for as long as that run may need it.
const REPLACED: &str = "reused.jsonl";

#[derive(Debug)]
pub(super) struct Reused {
    pub(super) replies: Replies,
    journal: PathBuf,
}

impl Sweep {
    /// What the run that is reused holds for the one in `folder`.
    pub(super) fn replies_for(
        &self,
        header: &Header,
        folder: Option<&Path>,
    ) -> Result<Option<Reused>, Error> {
        let inherited = header.settings.reuses.as_ref().map(PathBuf::from);
        let Some(run) = &self.reused.clone().or(inherited) else {
            return Ok(None);
        };
        let mut header = header.clone();
        self.secrets.redact_header(&mut header);
        let inner = files::judges_in(run)
            .into_iter()
            .flatten()
            .map(|name| run.join(name));
        let is_its_own = |folder: &PathBuf| {
            last_header(folder).is_some_and(|earlier| earlier.judge.is_same(&header.judge))
        };
        let journal = files::journal_of(&inner.into_iter().find(is_its_own).unwrap_or(run.clone()));
        if !journal.is_file() {
            let why = format!(
                "{} holds no run of `{}` to reuse",
                run.display(),
                header.judge.model
            );
            let hint = match self.reused {
                Some(_) => Hint::ReuseAnother,
                None => Hint::ReuseAgain,
            };
            return Err(Error::hinted(why, hint));
        }
        let replaced = journal.with_file_name(REPLACED);
        let journal = match folder {
            Some(folder) if replaced.is_file() && is_journal_of(folder, &journal) => replaced,
            _ => journal,
        };
        let replies = Replies::read(files::open(&journal)?, &header);
        let replies = replies.map_err(Error::in_file(&journal))?;
        Ok(Some(Reused { replies, journal }))
    }
}

/// Call it before the journal in `folder` is overwritten.
pub(super) fn set_aside(folder: &Path, reused: Option<&Reused>) -> Result<(), Error> {
    drop(Journal::claim(folder, true)?);
    let replaced = folder.join(REPLACED);
    match reused.map(|reused| &reused.journal) {
        Some(journal) if is_journal_of(folder, journal) => {
            std::fs::rename(journal, &replaced).map_err(Error::writing(&replaced))
        }
        Some(journal) if is_same_file(journal, &replaced) => Ok(()),
        _ => own_files::remove(folder, &[REPLACED]),
    }
}

/// Removes what [`set_aside`] kept, once it has no reply for a trial that `journal` lacks.
pub(super) fn clean_up(folder: &Path, journal: &Journal, replies: &Replies) -> Result<(), Error> {
    let planned = journal.header().plan.keys();
    if folder.join(REPLACED).exists()
        && !replies.serves_any(planned.filter(|key| !journal.has_measured(key)))
    {
        own_files::remove(folder, &[REPLACED])?;
    }
    Ok(())
}

fn is_journal_of(folder: &Path, journal: &Path) -> bool {
    is_same_file(journal, &folder.join(Journal::FILE))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let one = one.canonicalize();
    one.is_ok_and(|one| other.canonicalize().is_ok_and(|other| other == one))
}
