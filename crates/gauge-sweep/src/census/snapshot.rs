//! Writes `snapshot.jsonl`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use gauge_taxonomy::census::{ListedSite, SiteRecord, Visit};
use gauge_taxonomy::run::Lines;

use super::targets::distinct;
use crate::line_file::LineFile;
use crate::{Error, Occupant, Secrets, clock};

/// A census's records, locked for as long as this lives.
///
/// Once a census has run, a site has at most one record that is not [`Visit::NotMeasured`].
#[derive(Debug)]
pub struct Snapshot {
    file: LineFile,
    /// Empty after a merge, whose parts hold only the list's digest and size.
    sites: Vec<ListedSite>,
    list: List,
    /// How each site that has an answer was found.
    answers: HashMap<String, Visit>,
    /// Sites that an earlier run found unreachable, and this one has yet to visit.
    doubted: HashSet<String>,
    /// Whether a site that was unreachable has a later answer.
    has_outdated: bool,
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
    pub fn create(folder: &Path, sites: Vec<ListedSite>) -> Result<Self, Error> {
        Ok(Self::of(unused(folder)?, sites))
    }

    /// Goes on with the snapshot in `folder`, or begins one where there is none. Sites that were
    /// unreachable are tried again, since the fault may have been this machine's network.
    ///
    /// # Errors
    /// When the snapshot is of another list, is damaged, or is being written.
    pub fn resume(folder: &Path, sites: Vec<ListedSite>) -> Result<Self, Error> {
        let mut snapshot = Self::of(LineFile::lock(folder, Self::FILE)?, sites);
        let mut visits = Vec::new();
        let is_same_list = snapshot.file.read(|lines| {
            while let Some(record) = lines.next_site()? {
                if record.list_digest != snapshot.list.0 {
                    return Ok(false);
                }
                visits.push((record.site.url, record.visit));
            }
            Ok(true)
        })?;
        if is_same_list {
            visits
                .into_iter()
                .for_each(|(url, visit)| snapshot.note(url, visit));
            let unreachable = snapshot
                .answers
                .iter()
                .filter(|(_, visit)| **visit == Visit::Unreachable);
            snapshot.doubted = unreachable.map(|(url, _)| url.clone()).collect();
            return Ok(snapshot);
        }
        Err(Error::Mismatch {
            path: snapshot.path().to_owned(),
            why: "it was made from another list of sites; pass that list".to_owned(),
            hint: gauge_taxonomy::Hint::ChooseFolder,
        })
    }

    /// Joins `parts`, each a snapshot or its folder, into a new one. A site's first answer
    /// stands, whatever the order of the parts, but `unreachable` yields to any other.
    ///
    /// # Errors
    /// When a part is unreadable or of another list, all are empty, or `folder` holds a census already.
    pub fn merge(parts: &[PathBuf], folder: &Path) -> Result<Self, Error> {
        let rank = |record: &SiteRecord| {
            (
                doubt(record.visit),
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
                return Err(Error::invalid(message));
            }
            let standing = best
                .entry(record.site.url.clone())
                .or_insert_with(|| rank(&record));
            *standing = rank(&record).min(standing.clone());
            Ok(())
        })?;
        let list =
            list.ok_or_else(|| Error::invalid("there is nothing to merge: no part has a record"))?;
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
        merged.finish().map(|()| merged)
    }

    /// The snapshot that `path` names, as its folder or itself, if it is one.
    pub fn find(path: &Path) -> Option<PathBuf> {
        let file = if path.is_dir() {
            path.join(Self::FILE)
        } else {
            path.to_owned()
        };
        (file.is_file() && file.ends_with(Self::FILE)).then_some(file)
    }

    fn of(file: LineFile, sites: Vec<ListedSite>) -> Self {
        let sites = distinct(sites);
        Self {
            file,
            list: (SiteRecord::digest_of(&sites), sites.len() as u64),
            sites,
            answers: HashMap::new(),
            doubted: HashSet::new(),
            has_outdated: false,
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub(super) fn lacking(&self) -> impl Iterator<Item = &ListedSite> {
        self.sites.iter().filter(|site| {
            !self.answers.contains_key(&site.url) || self.doubted.contains(&site.url)
        })
    }

    pub(super) fn record(&self, site: ListedSite, visit: Visit) -> SiteRecord {
        SiteRecord::new(site, &self.list.0, self.list.1, clock::now(), visit)
    }

    /// A visit that says no more than the site's answer is not stored.
    pub(super) fn append(&mut self, record: &SiteRecord) -> Result<(), Error> {
        if self.is_bettered_by(&record.site.url, record.visit) {
            self.file.append(Secrets::default().to_json(record))?;
            self.note(record.site.url.clone(), record.visit);
        }
        if record.visit != Visit::NotMeasured {
            self.doubted.remove(&record.site.url);
        }
        Ok(())
    }

    fn is_bettered_by(&self, url: &str, visit: Visit) -> bool {
        self.answers
            .get(url)
            .is_none_or(|answer| doubt(visit) < doubt(*answer))
    }

    fn note(&mut self, url: String, visit: Visit) {
        if visit != Visit::NotMeasured && self.is_bettered_by(&url, visit) {
            self.has_outdated |= self.answers.insert(url, visit).is_some();
        }
    }

    /// Puts the records on disk, without outdated ones: a reader takes a site's first answer.
    pub(super) fn finish(&mut self) -> Result<(), Error> {
        if self.has_outdated {
            let path = self.path().to_owned();
            self.file.replace(|file| {
                for_each_record(&[path], |_, record| {
                    if self
                        .answers
                        .get(&record.site.url)
                        .is_none_or(|visit| *visit == record.visit)
                    {
                        file.append(Secrets::default().to_json(&record))?;
                    }
                    Ok(())
                })
            })?;
            self.has_outdated = false;
        }
        self.file.sync()
    }
}

/// Of two visits to one site, the one with less says more.
fn doubt(visit: Visit) -> u8 {
    match visit {
        Visit::NotMeasured => 2,
        Visit::Unreachable => 1,
        _ => 0,
    }
}

fn unused(folder: &Path) -> Result<LineFile, Error> {
    let file = LineFile::lock(folder, Snapshot::FILE)?;
    if file.path().metadata().is_ok_and(|data| data.len() > 0) {
        return Err(Error::occupied(folder, Occupant::Census));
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
        let file = File::open(&path).map_err(Error::reading(&path))?;
        let mut lines = Lines::new(BufReader::new(file));
        while let Some(record) = lines.next_site().map_err(Error::in_file(&path))? {
            visit(&path, record)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn list(names: &str) -> Vec<ListedSite> {
        names
            .chars()
            .map(|name| ListedSite::new(format!("https://{name}.test/")))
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
    fn a_resume_lacks_what_was_torn_unreachable_not_measured_or_never_visited() {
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
            snapshot.lacking().cloned().collect::<Vec<_>>(),
            list("dcba")
        );
        assert!(matches!(
            Snapshot::resume(&folder, list("abcd")).unwrap_err(),
            Error::Occupied { .. }
        ));
        drop(snapshot);
        assert_eq!(stored(written(folder, "abcd", &visits[2..])).len(), 3);
    }

    #[test]
    fn an_unreachable_site_yields_to_a_later_answer_even_after_a_kill() {
        let root = tempfile::tempdir().unwrap();
        let down = ["a", "b", "c"].map(|name| (name, Visit::Unreachable, "1"));
        let folder = written(root.path().join("one"), "abc", &down);
        let again = [
            ("a", Visit::Captured, "2"),
            ("b", Visit::Unreachable, "2"),
            ("c", Visit::NotMeasured, "2"),
        ];
        let folder = written(folder, "abc", &again);
        let expected = [
            ("a".into(), Visit::Captured),
            ("b".into(), Visit::Unreachable),
            ("c".into(), Visit::Unreachable),
        ];

        let merged = root.path().join("merged");
        Snapshot::merge(std::slice::from_ref(&folder), &merged).unwrap();
        assert_eq!(stored(merged), expected);

        let mut snapshot = Snapshot::resume(&folder, list("abc")).unwrap();
        snapshot.finish().unwrap();
        assert!(matches!(
            Snapshot::resume(&folder, list("abc")).unwrap_err(),
            Error::Occupied { .. }
        ));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(stored(folder), expected);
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
        assert!(matches!(
            Snapshot::create(&one, list("ab")).unwrap_err(),
            Error::Occupied { .. }
        ));
        assert!(matches!(
            Snapshot::resume(&one, list("ac")).unwrap_err(),
            Error::Mismatch { .. }
        ));
        assert!(matches!(
            Snapshot::merge(std::slice::from_ref(&other), &one).unwrap_err(),
            Error::Occupied { .. }
        ));
        assert!(matches!(
            Snapshot::merge(&[one.clone(), other], &out).unwrap_err(),
            Error::Invalid { .. }
        ));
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
            assert_eq!((merged.list.1, merged.answers.len()), (4, 2));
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
