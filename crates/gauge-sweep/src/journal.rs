//! Writes `sweep.jsonl`.

use std::collections::HashSet;
use std::path::Path;

use gauge_taxonomy::{Entry, Header, Manifest, Run, TrialKey, TrialRecord};

use crate::line_file::LineFile;
use crate::{Error, ErrorKind, Secrets};

/// A run's journal, locked for as long as this lives.
#[derive(Debug)]
pub struct Journal {
    file: LineFile,
    header: Header,
    /// A changed header waits for the first record, so that a run that adds nothing changes nothing.
    is_header_written: bool,
    measured: HashSet<TrialKey>,
    stored_manifests: HashSet<String>,
    measured_manifests: HashSet<String>,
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
        let cure = "add --resume to go on with it, or choose another --out";
        Self::read(Self::lock_unused(folder, cure)?, header, secrets)
    }

    fn lock_unused(folder: &Path, cure: &str) -> Result<LineFile, Error> {
        let is_used = |name: &str| {
            folder
                .join(name)
                .metadata()
                .is_ok_and(|data| data.len() > 0)
        };
        let used = || {
            Error::new(
                ErrorKind::InUse,
                format!("{} holds a run already; {cure}", folder.display()),
            )
        };
        if is_used("report.json") && !is_used(Self::FILE) {
            return Err(used());
        }
        let file = LineFile::lock(folder, Self::FILE)?;
        if is_used(Self::FILE) {
            return Err(used());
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
        let mut file = Self::lock_unused(folder, "choose another --out")?;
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

    fn read(file: LineFile, header: Header, secrets: Secrets) -> Result<Self, Error> {
        let (measured, stored_manifests, measured_manifests) = Default::default();
        let mut journal = Self {
            file,
            header,
            is_header_written: false,
            measured,
            stored_manifests,
            measured_manifests,
            secrets,
        };
        let (earlier, has_records) = journal.file.read(|lines| {
            let (mut earlier, mut has_records) = (None, false);
            while let Some(entry) = lines.next_entry()? {
                match entry {
                    Entry::Header(header) => earlier = Some(header),
                    Entry::Record(record) => {
                        has_records = true;
                        journal
                            .stored_manifests
                            .extend(record.manifest.as_ref().and(record.manifest_digest.clone()));
                        if record.ending.is_ok() {
                            journal.measured_manifests.extend(record.manifest_digest);
                            journal.measured.insert(record.key);
                        }
                    }
                    _ => {}
                }
            }
            Ok((earlier, has_records))
        })?;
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
        let message = format!(
            "cannot resume {}: {why}; run it as it was, or choose another --out",
            self.file.path().display()
        );
        Error::new(ErrorKind::Mismatch, message)
    }

    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    pub(crate) fn has_measured(&self, key: &TrialKey) -> bool {
        self.measured.contains(key)
    }

    /// The digest of the tools, when every measured trial saw the same.
    pub(crate) fn only_manifest(&self) -> Option<&String> {
        self.measured_manifests
            .iter()
            .next()
            .filter(|_| self.measured_manifests.len() == 1)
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
        self.measured
            .extend(record.ending.is_ok().then(|| record.key.clone()));
        Ok(())
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.file.sync()
    }
}
