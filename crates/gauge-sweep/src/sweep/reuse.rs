//! Finds the journals whose replies a sweep reuses, and keeps one that the sweep replaces.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gauge_taxonomy::run::{Header, Replies};
use gauge_taxonomy::{ErrorKind, Hint};

use super::Sweep;
use crate::journal::last_header;
use crate::{Error, Journal, files, own_files};

impl Sweep {
    /// The journal that the judge at this index reuses.
    pub(super) fn reused_journal(&self, judge: usize, header: &Header) -> Option<PathBuf> {
        let inherited = header.settings.reuses.as_ref().map(PathBuf::from);
        let run = self.reused.clone().or(inherited)?;
        let names = files::judges_in(&run).into_iter().flatten();
        let is_its_own = |folder: &PathBuf| {
            last_header(folder).is_some_and(|earlier| earlier.judge.is_same(&header.judge))
        };
        // A run of several judges that was cut off has no report to list them.
        let by_name = self
            .folders_in(&run)
            .into_iter()
            .nth(judge)
            .filter(|folder| folder.is_dir());
        let folder = names.map(|name| run.join(name)).find(is_its_own);
        Some(files::journal_of(&folder.or(by_name).unwrap_or(run)))
    }

    /// What the run that is reused holds for the judge at this index.
    pub(super) fn replies_for(
        &self,
        judge: usize,
        header: &Header,
    ) -> Result<Option<Replies>, Error> {
        if header.settings.reuses.is_none() {
            return Ok(None);
        }
        let mut header = header.clone();
        self.secrets.redact_header(&mut header);
        let Some(journal) = self.reused_journal(judge, &header) else {
            return Ok(None);
        };
        let mut journals = match journal.parent() {
            Some(folder) if journal.ends_with(Journal::FILE) => set_aside_in(folder),
            _ => Vec::new(),
        };
        journals.extend(journal.is_file().then_some(journal));
        let (mut found, mut refusal) = (None, None);
        for journal in journals {
            match Replies::read(files::open(&journal)?, &header) {
                Ok(replies) => found = Some(replies.or(found.unwrap_or_default())),
                Err(error) if error.kind() == ErrorKind::Mismatch => {
                    refusal = Some(Error::in_file(&journal)(error));
                }
                Err(error) => return Err(Error::in_file(&journal)(error)),
            }
        }
        let missing = || {
            let run = header.settings.reuses.as_deref().unwrap_or_default();
            let why = format!("{run} holds no run of `{}` to reuse", header.judge.model);
            match self.reused {
                Some(_) => Error::hinted(why, Hint::ReuseAnother),
                None => Error::hinted(why, Hint::ReuseAgain),
            }
        };
        found
            .map(Some)
            .ok_or_else(|| refusal.unwrap_or_else(missing))
    }
}

fn name_aside(number: usize) -> String {
    format!("reused-{number}.jsonl")
}

/// The journals that were replaced by a run that reused them, oldest first.
fn set_aside_in(folder: &Path) -> Vec<PathBuf> {
    let paths = (1..).map(|number| folder.join(name_aside(number)));
    paths.take_while(|path| path.is_file()).collect()
}

fn remove_set_aside(folder: &Path) -> Result<(), Error> {
    let names = Vec::from_iter((1..=set_aside_in(folder).len()).map(name_aside));
    own_files::remove(folder, &Vec::from_iter(names.iter().map(String::as_str)))
}

/// Sets the journal in `folder` aside, if it is the one that is reused.
pub(super) fn before_overwriting(folder: &Path, reused: Option<&Path>) -> Result<(), Error> {
    let claimed = Journal::claim(folder, true)?;
    let journal = claimed
        .path()
        .canonicalize()
        .map_err(Error::writing(folder))?;
    drop(claimed);
    if reused
        .and_then(|reused| reused.canonicalize().ok())
        .as_ref()
        != Some(&journal)
    {
        return remove_set_aside(folder);
    }
    let aside = folder.join(name_aside(set_aside_in(folder).len() + 1));
    std::fs::rename(journal, &aside).map_err(Error::writing(&aside))
}

/// Removes the journals that were set aside, once `journal` needs none of their replies.
pub(super) fn clean_up(folder: &Path, journal: &Journal, reused: &Replies) -> Result<(), Error> {
    if set_aside_in(folder).is_empty() {
        return Ok(());
    }
    let own = Replies::read(files::open(&folder.join(Journal::FILE))?, journal.header());
    let own = own.unwrap_or_default();
    let (answered, offered) = (
        HashSet::<_>::from_iter(own.trials()),
        HashSet::<_>::from_iter(reused.trials()),
    );
    let mut planned = journal.header().plan.keys();
    if planned.any(|key| {
        offered.contains(&key) && !answered.contains(&key) && !journal.has_measured(&key)
    }) {
        return Ok(());
    }
    remove_set_aside(folder)
}
