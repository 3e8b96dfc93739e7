//! Runs a sweep, and keeps its journals.

use std::path::{Path, PathBuf};

use gauge_taxonomy::Hint;
use gauge_taxonomy::run::{Header, Replies, Run};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::TrialRecord;
use tempfile::TempDir;

use super::{Existing, Sweep, reuse};
use crate::schedule::{Event, Observer, Scheduler, Stop};
use crate::{Error, Journal, Occupant, files, own_files};

/// A sweep whose journals are open. No other process can write them while this lasts.
#[derive(Debug)]
pub struct Recording<'a> {
    sweep: &'a Sweep,
    journals: Vec<Journal>,
    folders: Vec<PathBuf>,
    /// For each judge, those of the run that is reused.
    replies: Vec<Option<Replies>>,
    _temporary: Option<TempDir>,
}

impl Sweep {
    /// Makes every trial, and gives the run. Give it to `gauge_report::Report` for the rates.
    ///
    /// # Errors
    /// When it cannot start, or stops early, as it does for a key that is refused. For several judges, use [`Sweep::start`].
    pub async fn run(&self) -> Result<Run, Error> {
        if self.choosers.len() > 1 {
            return Err(Error::invalid(
                "several judges give several runs; use `Sweep::start`",
            ));
        }
        let mut recording = self.start()?;
        match recording
            .run(&|_: Event<'_>| {}, std::future::pending())
            .await?
        {
            Some(Stop::Failed(failure)) => Err(Error::Stopped(failure)),
            _ => files::read_run(&recording.folders[0]),
        }
    }

    /// Opens a journal for each judge, and makes no trial yet.
    ///
    /// # Errors
    /// When the sweep is not sound, or its folder cannot be written or holds what would be lost.
    pub fn start(&self) -> Result<Recording<'_>, Error> {
        let headers = self.headers()?;
        let (folder, temporary) = match &self.out {
            Some(folder) => (folder.clone(), None),
            None => {
                let temporary =
                    tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        let folders = self.folders_in(&folder);
        let replies = headers.iter().enumerate();
        let replies = replies
            .map(|(judge, header)| self.replies_for(judge, header))
            .collect::<Result<_, _>>()?;
        if folders.len() > 1 {
            self.check_no_other_judge(&folder, &folders)?;
        }
        for reported in folders.iter().chain([&folder]) {
            files::check_replaceable(reported, &self.report_names)?;
        }
        if self.existing == Existing::Overwrite {
            let reused = headers
                .iter()
                .enumerate()
                .filter_map(|(judge, header)| self.reused_journal(judge, header));
            self.remove_other_judges(&folder, &folders, &Vec::from_iter(reused))?;
            for (judge, (folder, header)) in folders.iter().zip(&headers).enumerate() {
                reuse::before_overwriting(folder, self.reused_journal(judge, header).as_deref())?;
            }
        }
        let open = match self.existing {
            Existing::Refuse => Journal::create,
            Existing::Resume | Existing::Continue => Journal::resume,
            Existing::Overwrite => Journal::overwrite,
        };
        let open = |(folder, header): (&PathBuf, Header)| {
            let journal = open(folder, header, self.secrets.clone())?;
            files::remove_drafts(folder);
            // No trial is paid for in a folder that could take no report.
            tempfile::tempfile_in(folder).map_err(Error::writing(folder))?;
            Ok(journal)
        };
        let journals: Vec<_> = folders
            .iter()
            .zip(headers)
            .map(open)
            .collect::<Result<_, Error>>()?;
        if self.existing == Existing::Resume && journals.iter().all(Journal::is_finished) {
            return Err(Error::Complete { folder });
        }
        // No report outlasts its journal, and that of several judges is out of date as soon as one goes on.
        let replaced = folders
            .iter()
            .filter(|_| self.existing == Existing::Overwrite);
        let outdated = replaced.chain((folders.len() > 1).then_some(&folder));
        for outdated in outdated.filter(|_| !self.report_names.is_empty()) {
            own_files::remove(outdated, &["ablation.json", "ablation.md", "ablation.html"])?;
            own_files::remove(outdated, &self.report_names)?;
        }
        Ok(Recording {
            sweep: self,
            journals,
            folders,
            replies,
            _temporary: temporary,
        })
    }

    /// Removes the runs of the judges that the report in `folder` lists, and that this sweep neither makes nor reuses.
    fn remove_other_judges(
        &self,
        folder: &Path,
        own: &[PathBuf],
        reused: &[PathBuf],
    ) -> Result<(), Error> {
        let listed = files::judges_in(folder)
            .into_iter()
            .flatten()
            .filter(|name| !name.is_empty());
        for other in listed.map(|name| folder.join(name)) {
            let journal = other.join(Journal::FILE).canonicalize().ok();
            let is_reused = reused
                .iter()
                .any(|reused| reused.canonicalize().ok() == journal);
            if own.contains(&other) || is_reused || !other.is_dir() {
                continue;
            }
            reuse::before_overwriting(&other, None)?;
            own_files::remove(&other, &self.report_names)?;
            own_files::remove(&other, &[Journal::FILE])?;
            // A folder that holds other files stays.
            let _ = std::fs::remove_dir(&other);
        }
        Ok(())
    }

    fn check_no_other_judge(&self, folder: &Path, own: &[PathBuf]) -> Result<(), Error> {
        if folder.join(Journal::FILE).exists() {
            return Err(Error::occupied(
                folder,
                Occupant::Other("holds a run of one judge"),
            ));
        }
        let mut stored = files::judges_in(folder).into_iter().flatten();
        match stored.find(|name| !own.contains(&folder.join(name))) {
            Some(name) if self.existing != Existing::Overwrite => {
                Err(Error::occupied(folder, Occupant::OtherJudge(name)))
            }
            _ => Ok(()),
        }
    }

    /// Makes one trial of the first case that has this id and this tool, and stores nothing.
    /// The record holds the page's tools, and no secret.
    ///
    /// # Errors
    /// When there is no such case, or the judge cannot attempt it.
    pub async fn trial(
        &self,
        id: Option<&str>,
        tool: Option<&str>,
    ) -> Result<(Header, TrialRecord), Error> {
        let is_wanted = |case: &&Case| {
            id.is_none_or(|id| id == case.id) && tool.is_none_or(|tool| case.tool() == Some(tool))
        };
        let case = self.suite.cases.iter().find(is_wanted).ok_or_else(|| {
            let wanted = Vec::from_iter(id.into_iter().chain(tool)).join("` and `");
            let ids = Vec::from_iter(self.suite.cases.iter().take(3).map(|case| case.id.as_str())).join(", ");
            let tools = abbreviate(&self.suite.tools().join(", "), 400);
            Error::invalid(format!("the suite has no case for `{wanted}`; its ids begin {ids}, and its tools are {tools}"))
        })?;
        let mut header = self.plan_headers()?.swap_remove(0);
        if !header.plan.cases.contains(&case.id) {
            return Err(Error::hinted(
                format!(
                    "`{}` needs a model: the embedded judge has one turn, and a control needs a choice",
                    case.id
                ),
                Hint::SetJudge,
            ));
        }
        let record = self.scheduler().await?.trial(&header, case).await;
        let record = self
            .secrets
            .redacted(&record)
            .map_err(|error| Error::invalid(error.to_string()))?;
        self.secrets.redact_header(&mut header);
        Ok((header, record))
    }

    async fn scheduler(&self) -> Result<Scheduler<'_>, Error> {
        Ok(Scheduler {
            target: self.page.target(&self.secrets).await?,
            choosers: self.choosers(),
            only_session: self.only_session,
        })
    }
}

impl Recording<'_> {
    /// The addresses of other servers on this machine whose replies are reused. Their model has the same name, and may not be the same.
    pub fn other_servers(&self) -> impl Iterator<Item = &str> {
        self.replies
            .iter()
            .flatten()
            .filter_map(Replies::other_server)
    }
    /// Makes the trials that the journals lack, until `interrupt` resolves. `None` when it came to the end of its plan.
    ///
    /// # Errors
    /// When a journal cannot be written, or the page's tools are not those that it was begun with.
    pub async fn run(
        &mut self,
        observer: &dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Option<Stop>, Error> {
        let scheduler = self.sweep.scheduler().await?;
        let stop = scheduler
            .run(&mut self.journals, &self.replies, observer, interrupt)
            .await?;
        let parts = self.folders.iter().zip(&self.journals).zip(&self.replies);
        for ((folder, journal), replies) in parts {
            if let Some(replies) = replies {
                reuse::clean_up(folder, journal, replies)?;
            }
        }
        Ok(stop)
    }

    /// Reads each judge's journal back.
    ///
    /// # Errors
    /// When one cannot be read.
    pub fn runs(&self) -> Result<Vec<Run>, Error> {
        self.folders
            .iter()
            .map(|folder| files::read_run(folder))
            .collect()
    }
}
