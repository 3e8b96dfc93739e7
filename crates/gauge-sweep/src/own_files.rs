//! Tells the files that we wrote from others of the same name, which are never replaced.

use std::fs;
use std::path::Path;

use gauge_taxonomy::Hint;

use sha2::{Digest, Sha256};

use crate::{Error, Journal, Secrets, files};

/// Opens the last line of a Markdown file, which holds a digest of the rest.
const SEAL: &str = "\n<!-- webmcp-gauge ";

/// `None` for a kind of file that has no mark.
fn has_our_mark(name: &str, text: &str) -> Option<bool> {
    match name.rsplit_once('.')? {
        ("badge", _) => None,
        ("report", "md") => Some(text.contains("Measured by")),
        (_, "html") => Some(text.contains("· webmcp-gauge</title>")),
        (_, "xml") => Some(text.contains(r#"<testsuite name="gate""#)),
        (_, "json" | "jsonl" | "sarif") => Some(text.contains(r#""webmcp-gauge"#)),
        _ => None,
    }
}

/// Refuses a folder in which one of `names`, which are written together, is somebody else's file.
pub fn check_replaceable(folder: &Path, names: &[&str]) -> Result<(), Error> {
    let marks = Vec::from_iter(names.iter().filter_map(|name| {
        let bytes = fs::read(folder.join(name))
            .ok()
            .filter(|bytes| !bytes.is_empty())?;
        Some((name, has_our_mark(name, &String::from_utf8_lossy(&bytes))))
    }));
    // A file with no mark of its own is known by those that it came with.
    let has_own_company = marks.iter().any(|(_, is_own)| *is_own == Some(true));
    match marks
        .iter()
        .find(|(_, is_own)| !is_own.unwrap_or(has_own_company))
    {
        Some((name, _)) => Err(Error::hinted(
            format!(
                "{}: webmcp-gauge did not write this file, and never replaces it",
                folder.join(name).display()
            ),
            Hint::ChooseFolder,
        )),
        None => Ok(()),
    }
}

/// Writes files by name, with no secret in them, unless one would replace somebody else's.
pub fn write_all(
    folder: &Path,
    texts: &[(String, String)],
    secrets: &Secrets,
) -> Result<(), Error> {
    check_replaceable(
        folder,
        &Vec::from_iter(texts.iter().map(|(name, _)| name.as_str())),
    )?;
    let write = |(name, text): &(String, String)| {
        files::write(&folder.join(name), &secrets.redact_file(text))
    };
    texts.iter().try_for_each(write)
}

/// Removes files that were written together, if they are ours.
pub(crate) fn remove(folder: &Path, names: &[&str]) -> Result<(), Error> {
    if check_replaceable(folder, names).is_ok() {
        let paths = names.iter().rev().map(|name| folder.join(name));
        for path in paths.filter(|path| path.exists()) {
            fs::remove_file(&path).map_err(Error::writing(&path))?;
        }
    }
    Ok(())
}

/// Removes the run in `folder`, and its reports first, so that no earlier verdict outlasts a check that is cut short.
///
/// # Errors
/// When its journal is not ours, or is being written.
pub fn discard_run(folder: &Path, report_names: &[&str]) -> Result<(), Error> {
    if !folder.exists() {
        return Ok(());
    }
    check_replaceable(folder, report_names)?;
    let mut journal = Journal::claim(folder, true)?;
    remove(folder, report_names)?;
    journal.clear()
}

/// Writes a file that people are meant to edit, unless the one that is there was edited. Says whether it wrote.
///
/// # Errors
/// When it cannot be written.
pub fn write_unless_edited(path: &Path, text: &str) -> std::io::Result<bool> {
    let sealed = |text: &str| {
        let digest = Sha256::digest(text);
        let digest = String::from_iter(digest[..6].iter().map(|byte| format!("{byte:02x}")));
        format!("{text}{SEAL}{digest} -->\n")
    };
    let is_unedited = match fs::read(path).map(String::from_utf8) {
        Ok(Ok(old)) => {
            old == text
                || old
                    .rsplit_once(SEAL)
                    .is_some_and(|(body, _)| sealed(body) == old)
        }
        Ok(Err(_)) => false,
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    };
    if is_unedited {
        fs::write(path, sealed(text))?;
    }
    Ok(is_unedited)
}
