//! Where a command writes.

use std::path::{Path, PathBuf};

use crate::failure::{At, Result};

const ARTIFACTS: &str = "artifacts";

/// `--out`; or under `artifacts/`, the newest folder of this kind to resume, or else a new one.
pub(crate) fn choose(kind: &str, out: Option<&Path>, resume: bool) -> Result<PathBuf> {
    match out {
        Some(out) => Ok(out.to_owned()),
        None if resume => newest(kind).ok_or_else(|| {
            format!("{ARTIFACTS}/ holds no {kind} to resume; name its folder with --out").into()
        }),
        None => fresh(kind),
    }
}

pub(crate) fn newest(kind: &str) -> Option<PathBuf> {
    let folders = std::fs::read_dir(ARTIFACTS)
        .ok()?
        .flatten()
        .filter(|entry| entry.path().is_dir());
    let prefix = format!("{kind}-");
    let is_of_kind = |name: &str| {
        name.strip_prefix(&prefix)
            .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    folders
        .filter(|entry| entry.file_name().to_str().is_some_and(is_of_kind))
        .map(|entry| entry.path())
        .max()
}

fn fresh(kind: &str) -> Result<PathBuf> {
    crate::files::make_folder(Path::new(ARTIFACTS))?;
    let stem = format!(
        "{kind}-{}",
        jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")
    );
    let mut folder = Path::new(ARTIFACTS).join(&stem);
    for count in 2.. {
        match std::fs::create_dir(&folder) {
            Ok(()) => break,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                folder.set_file_name(format!("{stem}-{count:03}"))
            }
            Err(error) => {
                return Err(error).at(format!("cannot make the folder {}", folder.display()));
            }
        }
    }
    Ok(folder)
}
