//! Reading and writing whole files.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use gauge_sweep::Journal;
use gauge_taxonomy::{MAX_FILE_BYTES, Run};

use crate::failure::{At, Result};

pub(crate) fn open(path: &Path) -> Result<BufReader<File>> {
    if path.is_dir() {
        return Err("this is a folder; name a file").at(path.display());
    }
    Ok(BufReader::new(
        File::open(path).at(format!("cannot read {}", path.display()))?,
    ))
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .at(format!("cannot read {}", path.display()))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err("the file is over the limit of 32 MiB; split it").at(path.display());
    }
    Ok(bytes)
}

pub(crate) fn text(path: &Path) -> Result<String> {
    gauge_taxonomy::decode_text(&bytes(path)?).at(path.display())
}

/// Replaces a file in one step, so that a full disk or a kill leaves the old one whole.
pub(crate) fn write(path: &Path, content: &str) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let draft = real.with_added_extension("partial");
    let written = std::fs::write(&draft, content).and_then(|()| {
        if let Ok(old) = real.metadata() {
            // Some file systems have no permissions to set.
            let _ = std::fs::set_permissions(&draft, old.permissions());
        }
        std::fs::rename(&draft, &real)
    });
    written.map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        let cure = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "; free some space and try again"
            }
            _ => "",
        };
        format!("cannot write {}: {error}{cure}", path.display()).into()
    })
}

/// Refuses, before any trial is paid for, a folder in which no report could be written.
pub(crate) fn check_writable(folder: &Path) -> Result<()> {
    // The name of a report's draft, so that the next run removes one that a kill has left.
    let probe = folder.join("report.json.partial");
    File::create(&probe)
        .and_then(|_| std::fs::remove_file(&probe))
        .map_err(|error| {
            format!(
                "cannot write in {}: {error}; choose another --out",
                folder.display()
            )
            .into()
        })
}

pub(crate) fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).at(format!("cannot make the folder {}", folder.display()))
}

/// Refuses, before any work is done, a file that would be overwritten.
pub(crate) fn check_unused(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => {
            Err("it exists, and is never overwritten; choose another --out").at(path.display())
        }
        Err(_) => Ok(()),
    }
}

pub(crate) fn write_new(path: &Path, content: &str) -> Result<()> {
    check_unused(path)?;
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .map(make_folder)
        .transpose()?;
    write(path, content)
}

/// A run is named by its folder, its journal or its `report.json`.
pub(crate) fn journal_of(run: &Path) -> PathBuf {
    match run.file_name() {
        _ if run.is_dir() => run.join(Journal::FILE),
        Some(name) if name == "report.json" => run.with_file_name(Journal::FILE),
        _ => run.to_owned(),
    }
}

pub(crate) fn read_run(run: &Path) -> Result<Run> {
    let journal = journal_of(run);
    if let Some(judges) = judges_in(run).filter(|_| !journal.exists()) {
        let folders = Vec::from_iter(
            judges
                .iter()
                .map(|name| run.join(name).display().to_string()),
        );
        return Err(format!(
            "it holds several judges' runs; name one of them: {}",
            folders.join(", ")
        ))
        .at(run.display());
    }
    Run::read_abridged(open(&journal)?).at(journal.display())
}

/// The judges' folders, if this is the folder of a run with several.
pub(crate) fn judges_in(folder: &Path) -> Option<Vec<String>> {
    gauge_report::Judges::folders_in(&text(&folder.join("report.json")).ok()?)
}
