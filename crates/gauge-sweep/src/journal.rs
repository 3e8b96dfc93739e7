//! `sweep.jsonl`: a header, then a line for each trial as it ends. Every report is worked out from it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{
    BreachWatch, Entry, Header, JudgeProof, Run, SharedState, Suspect, TrialKey,
};
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::TrialRecord;

use crate::line_file::LineFile;
use crate::{Error, Occupant, Secrets};

/// A run's journal, locked for as long as this lives.
#[derive(Debug)]
pub struct Journal {
    file: LineFile,
    header: Header,
    /// A changed header waits for the first record, so that a run that adds nothing changes nothing.
    is_header_written: bool,
    measured: HashSet<TrialKey>,
    stored_manifests: HashSet<String>,
    /// For each case's `url`, the tools that earlier runs measured there, by their digest.
    earlier_manifests: HashMap<Option<String>, HashMap<String, Manifest>>,
    shared_state: SharedState,
    pub(crate) proof: JudgeProof,
    secrets: Secrets,
}

impl Journal {
    /// The journal's name in a run's folder.
    pub const FILE: &str = "sweep.jsonl";

    /// Begins a journal in `folder`.
    ///
    /// # Errors
    /// When the folder holds a run already, or cannot be written.
    pub fn create(folder: &Path, header: Header, secrets: Secrets) -> Result<Self, Error> {
        Self::read(Self::claim(folder, false)?, header, secrets)
    }

    /// Begins a journal in `folder`, in the place of any that is there.
    ///
    /// # Errors
    /// When that file is not a journal, or is being written.
    pub fn overwrite(folder: &Path, header: Header, secrets: Secrets) -> Result<Self, Error> {
        Self::begin(Self::claim(folder, true)?, header, secrets)
    }

    /// Locks the place of a new journal, and leaves what is there.
    pub(crate) fn claim(folder: &Path, overwrites: bool) -> Result<LineFile, Error> {
        if !overwrites {
            let occupant = match reported_trials(folder) {
                Some(_) => Occupant::FinishedRun,
                None => Occupant::UnfinishedRun,
            };
            return Self::lock_unused(folder, occupant);
        }
        let file = LineFile::lock(folder, Self::FILE)?;
        if !file.is_empty_or_opens_with("webmcp-gauge/journal/") {
            return Err(Error::occupied(
                file.path(),
                Occupant::Other("is not a journal of ours, and is never replaced"),
            ));
        }
        Ok(file)
    }

    pub(crate) fn begin(
        mut claimed: LineFile,
        header: Header,
        secrets: Secrets,
    ) -> Result<Self, Error> {
        claimed.clear()?;
        Self::read(claimed, header, secrets)
    }

    /// Whether the run is complete and reported.
    pub(crate) fn is_finished(&self) -> bool {
        let planned = || self.header.plan.keys();
        let reported = self.file.path().parent().and_then(reported_trials);
        reported == Some(planned().count() as u64) && planned().all(|key| self.has_measured(&key))
    }

    fn lock_unused(folder: &Path, occupant: Occupant) -> Result<LineFile, Error> {
        let is_used = |name: &str| {
            folder
                .join(name)
                .metadata()
                .is_ok_and(|data| data.len() > 0)
        };
        if is_used("report.json") && !is_used(Self::FILE) {
            return Err(Error::occupied(
                folder,
                Occupant::Other("holds a report.json already"),
            ));
        }
        let file = LineFile::lock(folder, Self::FILE)?;
        if is_used(Self::FILE) {
            return Err(Error::occupied(folder, occupant));
        }
        Ok(file)
    }

    /// Goes on with the journal in `folder`, or begins one where there is none.
    ///
    /// # Errors
    /// When the journal is another experiment's, is damaged, or is being written.
    pub fn resume(folder: &Path, header: Header, secrets: Secrets) -> Result<Self, Error> {
        Self::read(LineFile::lock(folder, Self::FILE)?, header, secrets)
    }

    /// Writes a whole run, such as a merged one, as a new journal. A failed write leaves it empty.
    ///
    /// # Errors
    /// As [`Journal::create`].
    pub fn store(folder: &Path, run: &Run) -> Result<Self, Error> {
        let mut file = Self::lock_unused(folder, Occupant::Other("holds a run already"))?;
        file.is_all_or_nothing = true;
        let mut journal = Self::read(file, run.header().clone(), Secrets::default())?;
        for record in run.attempts() {
            let manifest = record
                .manifest_digest
                .as_ref()
                .and_then(|digest| run.manifests().get(digest));
            journal.append(&mut record.clone(), manifest)?;
        }
        journal.file.is_all_or_nothing = false;
        journal.sync().map(|()| journal)
    }

    fn read(file: LineFile, mut header: Header, secrets: Secrets) -> Result<Self, Error> {
        secrets.redact_header(&mut header);
        if header.settings.signed_in {
            file.make_private();
        }
        let mut journal = Self {
            file,
            header,
            is_header_written: false,
            measured: HashSet::new(),
            stored_manifests: HashSet::new(),
            earlier_manifests: HashMap::new(),
            shared_state: SharedState::default(),
            proof: JudgeProof::default(),
            secrets,
        };
        let cases = journal.header.suite.by_id();
        let (mut manifests, mut suspects) = (HashMap::new(), Vec::new());
        let (earlier, has_records) = journal.file.read(|lines| {
            let (mut earlier, mut has_records) = (None, false);
            while let Some(entry) = lines.next_entry()? {
                let mut record = match entry {
                    Entry::Record(record) => record,
                    Entry::Header(header) => {
                        earlier = Some(header);
                        continue;
                    }
                    _ => continue,
                };
                has_records = true;
                manifests.extend(record.manifest_digest.clone().zip(record.manifest.take()));
                let Some(case) = cases.get(&record.key.case) else {
                    continue;
                };
                journal.shared_state.note(case, &record);
                for voided in journal.proof.note(&record) {
                    journal.measured.remove(&voided);
                }
                if record.is_slip() {
                    journal.measured.insert(record.key.clone());
                }
                if record.ending.is_err() {
                    continue;
                }
                if let Some((digest, manifest)) = record
                    .manifest_digest
                    .as_ref()
                    .and_then(|digest| manifests.get_key_value(digest))
                {
                    let page = journal
                        .earlier_manifests
                        .entry(case.url.clone())
                        .or_default();
                    page.entry(digest.clone())
                        .or_insert_with(|| manifest.clone());
                }
                match Suspect::of(case, &record) {
                    Some(suspect) => suspects.push((record.key, suspect)),
                    None => drop(journal.measured.insert(record.key)),
                }
            }
            Ok((earlier, has_records))
        })?;
        journal.stored_manifests = manifests.into_keys().collect();
        let standing = suspects
            .into_iter()
            .filter(|(_, suspect)| journal.shared_state.excuse(suspect).is_none());
        journal.measured.extend(standing.map(|(key, _)| key));
        match earlier {
            None if has_records => {
                return Err(journal
                    .refusal("it has no header, so another program or the Node tool wrote it"));
            }
            None => journal.write_header()?,
            Some(earlier) => {
                earlier
                    .check_resumed_by(&journal.header)
                    .map_err(|why| journal.refusal(&why.to_string()))?;
                journal.is_header_written = *earlier == journal.header;
            }
        }
        Ok(journal)
    }

    pub(crate) fn refusal(&self, why: &str) -> Error {
        Error::Mismatch {
            path: self.file.path().to_owned(),
            why: why.to_owned(),
            hint: gauge_taxonomy::Hint::StartOver,
        }
    }

    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    /// The gates, after the trials that are stored. Reading them anew puts failures down to shared state where a later trial showed that.
    pub(crate) fn breach_watch(&self) -> Result<BreachWatch, Error> {
        let mut run = crate::files::read_run(self.file.path())?;
        *run.header_mut() = self.header.clone();
        Ok(BreachWatch::of(&run))
    }

    pub(crate) fn has_measured(&self, key: &TrialKey) -> bool {
        self.measured.contains(key)
    }

    /// Takes in a trial of another judge on the same page.
    pub(crate) fn note_other(&mut self, case: &Case, record: &TrialRecord) {
        self.shared_state.note(case, record);
    }

    pub(crate) fn has_written(&self) -> bool {
        self.shared_state.has_written()
    }

    pub(crate) fn has_seen_page_of(&self, case: &Case) -> bool {
        self.earlier_manifests.contains_key(&case.url)
    }

    /// A tool that the case's page now defines otherwise than in any trial so far.
    pub(crate) fn edited_tool(&self, case: &Case, now: &Manifest) -> Option<String> {
        let earlier = self
            .earlier_manifests
            .get(&case.url)
            .filter(|earlier| !earlier.contains_key(&now.digest()))?;
        // The stored ones are masked.
        let now: Manifest = serde_json::from_str(&self.secrets.to_json(now)).ok()?;
        let edited = earlier
            .values()
            .map(|then| then.edited_tool(&now, self.has_written()));
        edited.min()?.map(str::to_owned)
    }

    /// Puts a failure down to shared state, where the trials so far show that. Reading the run finds the rest.
    pub(crate) fn review(&mut self, case: &Case, record: &mut TrialRecord) {
        self.shared_state.note(case, record);
        if let Some(excuse) =
            Suspect::of(case, record).and_then(|suspect| self.shared_state.excuse(&suspect))
        {
            record.ending = Err(excuse);
        }
    }

    pub(crate) fn write_header(&mut self) -> Result<(), Error> {
        if !self.is_header_written {
            self.file.append(Secrets::default().to_json(&self.header))?;
            self.is_header_written = true;
        }
        Ok(())
    }

    /// `manifest` is stored with the first record that saw it.
    pub(crate) fn append(
        &mut self,
        record: &mut TrialRecord,
        manifest: Option<&Manifest>,
    ) -> Result<(), Error> {
        self.write_header()?;
        let is_new = record
            .manifest_digest
            .as_ref()
            .is_some_and(|digest| !self.stored_manifests.contains(digest));
        record.manifest = manifest.filter(|_| is_new).cloned();
        self.file.append(self.secrets.to_json(record))?;
        self.stored_manifests
            .extend(record.manifest.take().and(record.manifest_digest.clone()));
        for voided in self.proof.note(record) {
            self.measured.remove(&voided);
        }
        if record.ending.is_ok() || record.is_slip() {
            self.measured.insert(record.key.clone());
        }
        Ok(())
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.file.sync()
    }
}

/// How many trials the folder's `report.json` covers, if it lacks none that could be made.
fn reported_trials(folder: &Path) -> Option<u64> {
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("report.json")).ok()?).ok()?;
    let coverage = &report["coverage"];
    coverage["expectedTrials"]
        .as_u64()
        .filter(|_| coverage["missingTrials"] == coverage["slips"].as_u64().unwrap_or(0))
}

/// What a stored run was last said to be. Damage is left for [`Journal::resume`] to report.
pub(crate) fn last_header(folder: &Path) -> Option<Header> {
    let mut lines =
        gauge_taxonomy::run::Lines::new(crate::files::open(&folder.join(Journal::FILE)).ok()?);
    let header = |entry| {
        if let Entry::Header(header) = entry {
            Some(*header)
        } else {
            None
        }
    };
    std::iter::from_fn(|| lines.next_entry().ok()?)
        .filter_map(header)
        .last()
}
