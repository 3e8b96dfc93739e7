//! Writes a result's files and prints it.

use std::path::Path;

use gauge_report::{Document, Report, pretty_json};
use serde::Serialize;

use crate::args::Format;
use crate::failure::Result;
use crate::{console, files};

pub(crate) fn write_report(report: &Report, folder: &Path) -> Result<()> {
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
    console::print(&match format {
        Format::Text => document.text(&console::terminal()),
        Format::Json => pretty_json(result),
        Format::Markdown => document.markdown(),
        Format::Html => document.html(),
    })
}

/// Writes `NAME.json`, `NAME.md` and `NAME.html`.
pub(crate) fn write(
    result: &impl Serialize,
    document: &Document,
    folder: &Path,
    name: &str,
) -> Result<()> {
    files::make_folder(folder)?;
    let forms = [
        ("json", pretty_json(result)),
        ("md", document.markdown()),
        ("html", document.html()),
    ];
    forms.iter().try_for_each(|(extension, content)| {
        files::write(&folder.join(name).with_extension(extension), content)
    })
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
