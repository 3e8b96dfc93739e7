//! What was accepted, on disk: one record for each settings file, with digests in place of values.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Setting;
use crate::Error;

const FAMILY: &str = "webmcp-gauge/trust/";
const FORMAT: &str = "webmcp-gauge/trust/1";

pub(super) fn holds(folder: &Path, file: &Path, setting: &Setting) -> Result<bool, Error> {
    let Ok(file) = full_path(file) else {
        return Ok(false);
    };
    let record = read(&record_path(folder, &file))?;
    let accepted = record["accepted"].as_array();
    Ok(accepted.is_some_and(|accepted| accepted.contains(&digest_of(&file, setting).into())))
}

pub(super) fn write(folder: &Path, file: &Path, settings: &[Setting]) -> Result<(), Error> {
    let file = full_path(file).map_err(Error::reading(file))?;
    let accepted = settings.iter().map(|setting| digest_of(&file, setting));
    let record = json!({
        "format": FORMAT,
        "file": file.to_string_lossy(),
        "accepted": accepted.collect::<Vec<_>>(),
    });
    let path = record_path(folder, &file);
    // Another process may be reading it.
    if read(&path)? == record {
        return Ok(());
    }
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(&path, format!("{record:#}\n")))
        .map_err(|error| Error::invalid(format!("{}: {error}", path.display())))
}

/// Null for a record that is missing or damaged, which accepts nothing.
fn read(path: &Path) -> Result<Value, Error> {
    let bytes = fs::read(path).unwrap_or_default();
    let record: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    match record["format"].as_str() {
        Some(FORMAT) => Ok(record),
        Some(other) if other.starts_with(FAMILY) => Err(Error::invalid(format!(
            "{}: this release reads {FORMAT}, not {other}; upgrade webmcp-gauge, or delete that file",
            path.display()
        ))),
        _ => Ok(Value::Null),
    }
}

/// Links in the folder's path are followed, but not a link that is the file: its paths are
/// relative to where the link is, so it must not inherit the trust of its target.
fn full_path(file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file).canonicalize()?;
    Ok(folder.join(file.file_name().unwrap_or_default()))
}

fn record_path(folder: &Path, file: &Path) -> PathBuf {
    folder.join(digest(file, &[])).with_extension("json")
}

fn digest_of(file: &Path, setting: &Setting) -> String {
    digest(file, &[setting.name(), setting.value()])
}

fn digest(file: &Path, parts: &[&str]) -> String {
    let mut hash = Sha256::new_with_prefix(file.as_os_str().as_encoded_bytes());
    for part in parts {
        hash.update([0]);
        hash.update(part);
    }
    let bytes = hash.finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
