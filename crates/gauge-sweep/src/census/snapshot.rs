//! Writes `snapshot.jsonl`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use gauge_taxonomy::{Lines, Site, SiteRecord, Visit};

use super::targets::distinct;
use crate::line_file::LineFile;
use crate::{Error, ErrorKind, Secrets, clock};

/// A census's records, locked for as long as this lives.
///
/// A site has at most one record that is not [`Visit::NotMeasured`], and that one is its last.
#[derive(Debug)]
pub struct Snapshot {
    file: LineFile,
    /// Empty after a merge, whose parts hold only the list's digest and size.
    sites: Vec<Site>,
    list: List,
    measured: HashSet<String>,
}

/// A digest and a size.
type List = (String, u64);

impl Snapshot {
    /// The snapshot's name in a census's folder.
    pub const FILE: &str = "snapshot.jsonl";

    /// Begins a snapshot of `sites` in `folder`.
    ///
    /// # Errors
    /// When the folder holds a census already, or cannot be written.
    pub fn create(folder: &Path, sites: Vec<Site>) -> Result<Self, Error> {
        Ok(Self::of(unused(folder)?, sites))
    }

    /// Goes on with the snapshot in `folder`, or begins one where there is none.
    ///
    /// # Errors
    /// When the snapshot is of another list, is damaged, or is being written.
    pub fn resume(folder: &Path, sites: Vec<Site>) -> Result<Self, Error> {
        let mut snapshot = Self::of(LineFile::lock(folder, Self::FILE)?, sites);
        let is_same_list = snapshot.file.read(|lines| {
            while let Some(record) = lines.next_site()? {
                if record.list_digest != snapshot.list.0 {
                    return Ok(false);
                }
                snapshot
                    .measured
                    .extend((record.visit != Visit::NotMeasured).then_some(record.site.url));
            }
            Ok(true)
        })?;
        if is_same_list {
            return Ok(snapshot);
        }
        let path = snapshot.path().display();
        Err(Error::new(
            ErrorKind::Mismatch,
            format!(
                "cannot resume {path}: it was made from another list of sites; pass that list, or choose another --out"
            ),
        ))
    }

    /// Joins `parts`, each a snapshot or its folder, into a new one. A site's first measurement
    /// stands, whatever the order of the parts. [`Snapshot::missing`] then tells of any gap.
    ///
    /// # Errors
    /// When a part is unreadable or of another list, all are empty, or `folder` holds a census already.
    pub fn merge(parts: &[PathBuf], folder: &Path) -> Result<Self, Error> {
        let rank = |record: &SiteRecord| {
            (
                record.visit == Visit::NotMeasured,
                record.captured_at.clone(),
                record.visit,
            )
        };
        let (mut list, mut best) = (None::<List>, HashMap::new());
        for_each_record(parts, |path, record| {
            if list
                .get_or_insert_with(|| (record.list_digest.clone(), record.list_size))
                .0
                != record.list_digest
            {
                let message = format!(
                    "cannot merge {}: it was made from another list of sites; give every shard the whole list",
                    path.display()
                );
                return Err(Error::new(ErrorKind::Mismatch, message));
            }
            let standing = best
                .entry(record.site.url.clone())
                .or_insert_with(|| rank(&record));
            *standing = rank(&record).min(standing.clone());
            Ok(())
        })?;
        let list = list.ok_or_else(|| {
            Error::new(
                ErrorKind::Invalid,
                "there is nothing to merge: no part has a record",
            )
        })?;
        let mut merged = Self {
            list,
            ..Self::of(unused(folder)?, Vec::new())
        };
        for_each_record(parts, |_, record| {
            if best.get(&record.site.url) == Some(&rank(&record)) {
                best.remove(&record.site.url);
                merged.append(&record)?;
            }
            Ok(())
        })?;
        merged.sync().map(|()| merged)
    }

    fn of(file: LineFile, sites: Vec<Site>) -> Self {
        let sites = distinct(sites);
        Self {
            file,
            list: (SiteRecord::digest_of(&sites), sites.len() as u64),
            sites,
            measured: HashSet::new(),
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// How many sites the whole list has.
    pub fn expected(&self) -> u64 {
        self.list.1
    }

    /// How many of them have no measurement here.
    pub fn missing(&self) -> u64 {
        self.expected().saturating_sub(self.measured.len() as u64)
    }

    pub(super) fn lacking(&self) -> impl Iterator<Item = &Site> {
        self.sites
            .iter()
            .filter(|site| !self.measured.contains(&site.url))
    }

    pub(super) fn record(&self, site: Site, visit: Visit) -> SiteRecord {
        SiteRecord::new(site, &self.list.0, self.list.1, clock::now(), visit)
    }

    pub(super) fn append(&mut self, record: &SiteRecord) -> Result<(), Error> {
        self.file.append(Secrets::default().to_json(record))?;
        self.measured
            .extend((record.visit != Visit::NotMeasured).then(|| record.site.url.clone()));
        Ok(())
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        self.file.sync()
    }
}

fn unused(folder: &Path) -> Result<LineFile, Error> {
    let file = LineFile::lock(folder, Snapshot::FILE)?;
    if file.path().metadata().is_ok_and(|data| data.len() > 0) {
        let message = format!(
            "{} holds a census already; add --resume to go on with it, or choose another --out",
            folder.display()
        );
        return Err(Error::new(ErrorKind::InUse, message));
    }
    Ok(file)
}

fn for_each_record(
    parts: &[PathBuf],
    mut visit: impl FnMut(&Path, SiteRecord) -> Result<(), Error>,
) -> Result<(), Error> {
    for part in parts {
        let path = if part.is_dir() {
            part.join(Snapshot::FILE)
        } else {
            part.clone()
        };
        let file = File::open(&path).map_err(|error| {
            Error::new(
                ErrorKind::Io,
                format!("cannot read {}: {error}", path.display()),
            )
        })?;
        let mut lines = Lines::new(BufReader::new(file));
        while let Some(record) = lines
            .next_site()
            .map_err(|error| Error::in_file(&path, &error))?
        {
            visit(&path, record)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn list(names: &str) -> Vec<Site> {
        names
            .chars()
            .map(|name| Site::new(format!("https://{name}.test/")))
            .collect()
    }

    /// Visits are a site's letter, how it went and when.
    fn written(folder: PathBuf, names: &str, visits: &[(&str, Visit, &str)]) -> PathBuf {
        let mut snapshot = Snapshot::resume(&folder, list(names)).unwrap();
        for (name, visit, time) in visits {
            let mut record = snapshot.record(list(name).remove(0), *visit);
            record.captured_at = time.to_string();
            snapshot.append(&record).unwrap();
        }
        folder
    }

    fn stored(folder: PathBuf) -> Vec<(String, Visit)> {
        let mut found = Vec::new();
        let keep = |_: &Path, record: SiteRecord| {
            found.push((record.site.url[8..9].to_owned(), record.visit));
            Ok(())
        };
        for_each_record(&[folder], keep).unwrap();
        found.sort();
        found
    }

    #[test]
    fn a_resume_lacks_what_was_torn_not_measured_or_never_visited() {
        let root = tempfile::tempdir().unwrap();
        let visits = [
            ("a", Visit::Unreachable, "1"),
            ("b", Visit::NotMeasured, "2"),
            ("c", Visit::Captured, "3"),
        ];
        let folder = written(root.path().into(), "abcd", &visits);
        let whole = fs::read(folder.join(Snapshot::FILE)).unwrap();
        fs::write(folder.join(Snapshot::FILE), &whole[..whole.len() - 9]).unwrap();
        let snapshot = Snapshot::resume(&folder, list("dcba")).unwrap();
        assert_eq!(
            (snapshot.lacking().cloned().collect(), snapshot.missing()),
            (list("dcb"), 3)
        );
        assert_eq!(
            Snapshot::resume(&folder, list("abcd")).unwrap_err().kind(),
            ErrorKind::InUse
        );
        drop(snapshot);
        assert_eq!(stored(written(folder, "abcd", &visits[2..])).len(), 3);
    }

    #[test]
    fn a_used_folder_and_another_list_are_refused() {
        let root = tempfile::tempdir().unwrap();
        let one = written(
            root.path().join("one"),
            "ab",
            &[("a", Visit::Captured, "1")],
        );
        let other = written(
            root.path().join("other"),
            "ac",
            &[("c", Visit::Captured, "1")],
        );
        let out = root.path().join("out");
        assert_eq!(
            Snapshot::create(&one, list("ab")).unwrap_err().kind(),
            ErrorKind::InUse
        );
        assert_eq!(
            Snapshot::resume(&one, list("ac")).unwrap_err().kind(),
            ErrorKind::Mismatch
        );
        assert_eq!(
            Snapshot::merge(std::slice::from_ref(&other), &one)
                .unwrap_err()
                .kind(),
            ErrorKind::InUse
        );
        assert_eq!(
            Snapshot::merge(&[one.clone(), other], &out)
                .unwrap_err()
                .kind(),
            ErrorKind::Mismatch
        );
        assert_eq!((stored(one).len(), out.exists()), (1, false));
    }

    #[test]
    fn a_merge_in_any_order_keeps_each_sites_first_measurement_and_counts_the_gap() {
        let root = tempfile::tempdir().unwrap();
        let one = written(
            root.path().join("one"),
            "abcd",
            &[
                ("a", Visit::NotMeasured, "1"),
                ("b", Visit::Disallowed, "2"),
                ("c", Visit::NotMeasured, "3"),
            ],
        );
        let two = written(
            root.path().join("two"),
            "abcd",
            &[("a", Visit::Captured, "4"), ("b", Visit::Captured, "5")],
        );
        let empty = written(root.path().join("empty"), "abcd", &[]);
        let orders = [
            [one.clone(), two.join(Snapshot::FILE), one.clone()],
            [empty, two, one],
        ];
        for (index, parts) in orders.iter().enumerate() {
            let out = root.path().join(index.to_string());
            let merged = Snapshot::merge(parts, &out).unwrap();
            assert_eq!((merged.expected(), merged.missing()), (4, 2));
            drop(merged);
            assert_eq!(
                Snapshot::resume(&out, list("abcd"))
                    .unwrap()
                    .lacking()
                    .cloned()
                    .collect::<Vec<_>>(),
                list("cd")
            );
            assert_eq!(
                stored(out),
                [
                    ("a".into(), Visit::Captured),
                    ("b".into(), Visit::Disallowed),
                    ("c".into(), Visit::NotMeasured)
                ]
            );
        }
    }
}
