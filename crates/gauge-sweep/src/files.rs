//! The files and folders of runs: reading them within a limit, and writing them whole.

use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Run, folder_name};
use gauge_taxonomy::site::Baseline;
use gauge_taxonomy::suite::{Problem, Suite, SuiteFile, suite_schema};
use gauge_taxonomy::text::{MAX_FILE_BYTES, decode_text};

pub use crate::own_files::{check_replaceable, discard_run, write_all, write_unless_edited};
use crate::{Error, Journal, Occupant, Secrets};

const DRAFT_PREFIX: &str = ".webmcp-gauge-draft-";

/// Opens a file to read.
pub fn open(path: &Path) -> Result<BufReader<File>, Error> {
    if path.is_dir() {
        return Err(Error::invalid(format!(
            "{}: this is a folder; name a file",
            path.display()
        )));
    }
    File::open(path)
        .map(BufReader::new)
        .map_err(Error::reading(path))
}

/// A file's bytes, up to one past the limit that [`decode_text`] refuses.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut file = open(path)?.take(MAX_FILE_BYTES as u64 + 1);
    file.read_to_end(&mut bytes).map_err(Error::reading(path))?;
    Ok(bytes)
}

/// A file's text, as [`decode_text`] reads it.
pub fn read_text(path: &Path) -> Result<String, Error> {
    decode_text(&read(path)?).map_err(Error::in_file(path))
}

/// A suite file in any format, with its problems.
pub fn read_suite(path: &Path) -> Result<SuiteFile, Error> {
    SuiteFile::parse(&read(path)?).map_err(Error::in_file(path))
}

/// The suites in these files as one, or `None` for no file. `warn` is given the first few warnings on each.
pub fn read_suites(
    paths: &[PathBuf],
    warn: impl Fn(&str, &Problem),
) -> Result<Option<Suite>, Error> {
    const MAX_WARNINGS: usize = 5;
    let mut parts = Vec::new();
    for path in paths {
        let file = read_suite(path)?;
        let warnings = file.problems().iter().filter(|problem| !problem.is_error);
        for warning in warnings.take(MAX_WARNINGS) {
            warn(&path.display().to_string(), warning);
        }
        let name = path.file_stem().unwrap_or_default().display().to_string();
        parts.push((name, file.into_suite().map_err(Error::in_file(path))?));
    }
    Ok((!parts.is_empty())
        .then(|| Suite::join(parts))
        .transpose()?)
}

/// The tools in a manifest file, or one variant of them, with the file's text.
pub fn read_manifest(path: &Path, variant: Option<&str>) -> Result<(Manifest, String), Error> {
    let text = read_text(path)?;
    let manifest = match variant {
        Some(variant) => Manifest::from_json_variant(&text, variant),
        None => Manifest::from_json(&text),
    };
    Ok((manifest.map_err(Error::in_file(path))?, text))
}

/// A baseline's file.
pub fn read_baseline(path: &Path) -> Result<Baseline, Error> {
    Baseline::from_json(&read_text(path)?).map_err(Error::in_file(path))
}

/// Replaces a file in one step, so that a full disk or a kill leaves the old one whole.
pub fn write(path: &Path, content: &str) -> Result<(), Error> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let write = || {
        let folder = real.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        // A temporary file would be its owner's alone.
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        draft.as_file_mut().write_all(content.as_bytes())?;
        if let Ok(old) = real.metadata() {
            // Some file systems have no permissions to set.
            let _ = draft.as_file().set_permissions(old.permissions());
        }
        gauge_judge::persist(draft, &real)
    };
    write().map_err(Error::writing(path))
}

/// Removes what a kill during [`write()`] left in a folder. The caller has locked the folder's journal.
pub(crate) fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
        {
            // One that stays does no harm.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Writes a new suite, as JSON if its name says so and else as YAML, with its schema beside it for editors.
pub fn write_suite(path: &Path, suite: &Suite, secrets: &Secrets) -> Result<(), Error> {
    const SCHEMA: &str = "suite.schema.json";
    let suite = secrets
        .redact_suite(suite)
        .map_err(|error| Error::invalid(error.to_string()))?;
    let text = match path.extension() {
        Some(extension) if extension == "json" => suite.to_json(Some(&format!("./{SCHEMA}"))),
        _ => format!(
            "# yaml-language-server: $schema=./{SCHEMA}\n{}",
            suite.to_yaml()
        ),
    };
    check_unused(path)?;
    write(path, &text)?;
    let schema = path.with_file_name(SCHEMA);
    check_unused(&schema).map_or(Ok(()), |()| write(&schema, suite_schema()))
}

/// Refuses a folder for the reports of `journal` in which they would replace those of another.
pub fn check_no_other_journal(folder: &Path, journal: &Path) -> Result<(), Error> {
    let stored = [Journal::FILE, "snapshot.jsonl"].map(|name| folder.join(name).canonicalize());
    match stored
        .iter()
        .flatten()
        .any(|found| journal.canonicalize().is_ok_and(|own| own != *found))
    {
        true => Err(Error::occupied(
            folder,
            Occupant::Other("holds another journal, whose reports these would replace"),
        )),
        false => Ok(()),
    }
}

/// Refuses a file that would be overwritten.
pub fn check_unused(path: &Path) -> Result<(), Error> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::occupied(
            path,
            Occupant::Other("exists, and is never overwritten"),
        )),
        Err(_) => Ok(()),
    }
}

/// A run is named by its folder, its journal or its `report.json`.
pub fn journal_of(run: &Path) -> PathBuf {
    match run.file_name() {
        _ if run.is_dir() => run.join(Journal::FILE),
        Some(name) if name == "report.json" => run.with_file_name(Journal::FILE),
        _ => run.to_owned(),
    }
}

/// The names of the judges' folders, if this is the folder of a run with several. Its report lists them.
pub fn judges_in(folder: &Path) -> Option<Vec<String>> {
    let report: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("report.json")).ok()?).ok()?;
    let judges = report["judges"]
        .as_array()
        .filter(|_| report["schema"] == "webmcp-gauge/judges/1")?;
    judges
        .iter()
        .map(|judge| judge["folder"].as_str().map(folder_name))
        .collect()
}

/// Reads a run in little memory, as [`Run::read_abridged`] does.
pub fn read_run(run: &Path) -> Result<Run, Error> {
    let journal = journal_of(run);
    if let Some(names) = judges_in(run)
        && !journal.exists()
    {
        let folders = Vec::from_iter(
            names
                .iter()
                .map(|name| run.join(name).display().to_string()),
        )
        .join(", ");
        return Err(Error::invalid(format!(
            "{} holds several judges' runs; name one of them: {folders}",
            run.display()
        )));
    }
    Run::read_abridged(open(&journal)?).map_err(Error::in_file(&journal))
}

/// Joins the shards of one run, with all their evidence.
pub fn merge_runs(first: &Path, others: &[PathBuf]) -> Result<Run, Error> {
    let read = |run| {
        let journal = journal_of(run);
        Run::read(open(&journal)?).map_err(Error::in_file(&journal))
    };
    let mut whole = read(first)?;
    for part in others {
        let unlike = |why| {
            Error::invalid(format!(
                "{} is no shard of the same run as {}: {why}",
                part.display(),
                first.display()
            ))
        };
        whole = whole.merge(read(part)?).map_err(unlike)?;
    }
    whole.header_mut().plan.shard = None;
    Ok(whole)
}

/// Makes a folder such as `parent/run-20270105-093000`, which no other process has. A new `parent` ignores itself in Git.
pub fn new_folder(parent: &Path, kind: &str) -> Result<PathBuf, Error> {
    // A folder that is the user's own may be meant to be committed.
    if !parent.exists() {
        write(&parent.join(".gitignore"), "*\n")?;
    }
    let stem = format!(
        "{kind}-{}",
        jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")
    );
    let (mut folder, mut count) = (parent.join(&stem), 1);
    loop {
        count += 1;
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                folder.set_file_name(format!("{stem}-{count:03}"))
            }
            made => {
                return made
                    .map(|()| folder.clone())
                    .map_err(Error::writing(&folder));
            }
        }
    }
}

/// The latest that [`new_folder`] made of this kind.
pub fn latest_folder(parent: &Path, kind: &str) -> Option<PathBuf> {
    let prefix = format!("{kind}-");
    let is_of_kind = |path: &PathBuf| {
        let time = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_prefix(&prefix));
        path.is_dir()
            && time.is_some_and(|time| time.starts_with(|first: char| first.is_ascii_digit()))
    };
    fs::read_dir(parent)
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_of_kind)
        .max()
}
