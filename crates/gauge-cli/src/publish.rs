//! Writes a result's files and prints it.

use std::path::Path;

use gauge_report::{Document, Report, pretty_json};
use serde::Serialize;

use crate::args::Format;
use crate::failure::{At, Result};
use crate::{console, files};

/// Refuses a folder in which one of these names is somebody else's file.
pub(crate) fn check_replaceable(folder: &Path, names: &[&str]) -> Result<()> {
    let read = |name: &str| {
        Some(String::from_utf8_lossy(&std::fs::read(folder.join(name)).ok()?).into_owned())
    };
    match gauge_report::foreign_file(names, read) {
        Some(name) => {
            Err("webmcp-gauge did not write this file, and never replaces it; choose another --out")
                .at(folder.join(name).display())
        }
        None => Ok(()),
    }
}

/// Removes the files of a run that is being replaced, so that none outlasts its journal.
pub(crate) fn remove_report(folder: &Path) -> Result<()> {
    let ablation = ["ablation.json", "ablation.md", "ablation.html"];
    let ablation = ablation
        .iter()
        .filter(|_| check_replaceable(folder, &ablation).is_ok());
    let paths = Report::FILES
        .iter()
        .chain(ablation)
        .rev()
        .map(|name| folder.join(name));
    paths
        .filter(|path| path.exists())
        .try_for_each(|path| std::fs::remove_file(&path).at(path.display()))
}

/// Writes files by name, with no secret in them.
pub(crate) fn write_together(folder: &Path, files: &[(impl AsRef<str>, String)]) -> Result<()> {
    check_replaceable(
        folder,
        &Vec::from_iter(files.iter().map(|(name, _)| name.as_ref())),
    )?;
    files::make_folder(folder)?;
    files.iter().try_for_each(|(name, content)| {
        files::write(&folder.join(name.as_ref()), &console::masked(content))
    })
}

pub(crate) fn write_report(report: &Report, folder: &Path) -> Result<()> {
    check_replaceable(folder, &Report::FILES)?;
    files::make_folder(folder)?;
    report
        .files()
        .try_for_each(|(name, content)| files::write(&folder.join(name), &content))
}

pub(crate) fn report(report: &Report, folder: &Path, format: Format) -> Result<()> {
    write_report(report, folder)?;
    console::print(&match format {
        Format::Text => report.summary().text(&console::terminal()),
        Format::Json => report.json(),
        Format::Markdown => report.overview().markdown(),
        Format::Html => report.document().html(),
    })?;
    console::note(&format!(
        "\nReport: {}",
        folder.join("report.html").display()
    ));
    Ok(())
}

pub(crate) fn print(result: &impl Serialize, document: &Document, format: Format) -> Result<()> {
    console::print(&console::masked(&match format {
        Format::Text => document.text(&console::terminal()),
        Format::Json => pretty_json(result),
        Format::Markdown => document.markdown(),
        Format::Html => document.html(),
    }))
}

/// Writes `NAME.json`, `NAME.md` and `NAME.html`.
pub(crate) fn write(
    result: &impl Serialize,
    document: &Document,
    folder: &Path,
    name: &str,
) -> Result<()> {
    let forms = [
        ("json", pretty_json(result)),
        ("md", document.markdown()),
        ("html", document.html()),
    ];
    write_together(
        folder,
        &forms.map(|(extension, content)| (format!("{name}.{extension}"), content)),
    )
}

/// With no folder, it only prints.
pub(crate) fn write_and_print(
    result: &impl Serialize,
    document: &Document,
    folder: Option<&Path>,
    name: &str,
    format: Format,
) -> Result<()> {
    let Some(folder) = folder else {
        return print(result, document, format);
    };
    write(result, document, folder, name)?;
    print(result, document, format)?;
    console::note(&format!(
        "\nReport: {}",
        folder.join(name).with_extension("html").display()
    ));
    Ok(())
}
