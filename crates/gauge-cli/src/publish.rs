//! Writes a result's files and prints it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_bench::ablate::Ablation;
use gauge_report::{Document, Judges, Report, Reportable, pretty_json};
use gauge_sweep::files;
use gauge_taxonomy::run::Run;

use crate::args::Format;
use crate::context::{Context, Exit};
use crate::hints::with_flags;

/// Refuses a folder in which one of these names is somebody else's file.
pub(crate) fn check_replaceable(folder: &Path, names: &[&str]) -> Result<()> {
    let read = |name: &str| {
        Some(String::from_utf8_lossy(&std::fs::read(folder.join(name)).ok()?).into_owned())
    };
    if let Some(name) = gauge_report::foreign_file(names, read) {
        let path = folder.join(name);
        bail!(
            "{}: webmcp-gauge did not write this file, and never replaces it; choose another --out",
            path.display()
        );
    }
    Ok(())
}

/// Removes the files of a run that is being replaced, so that none outlasts its journal.
pub(crate) fn remove_report(folder: &Path) -> Result<()> {
    for names in [
        &["ablation.json", "ablation.md", "ablation.html"][..],
        &Report::file_names(),
    ] {
        if check_replaceable(folder, names).is_ok() {
            let paths = names.iter().rev().map(|name| folder.join(name));
            for path in paths.filter(|path| path.exists()) {
                std::fs::remove_file(&path).context(path.display().to_string())?;
            }
        }
    }
    Ok(())
}

pub(crate) fn write_report<'a>(run: &'a Run, folder: &Path) -> Result<Report<'a>> {
    check_replaceable(folder, &Report::file_names())?;
    let report = Report::worded(run, with_flags);
    report
        .files()
        .try_for_each(|(name, text)| files::write(&folder.join(name), &text))?;
    Ok(report)
}

impl Context {
    /// Writes files by name, with no secret in them.
    pub(crate) fn write_files(
        &self,
        folder: &Path,
        texts: &[(impl AsRef<str>, String)],
    ) -> Result<()> {
        let names = Vec::from_iter(texts.iter().map(|(name, _)| name.as_ref()));
        check_replaceable(folder, &names)?;
        for (name, text) in texts {
            let text = self.console.secrets.redact(text);
            files::write(&folder.join(name.as_ref()), &text)?;
        }
        Ok(())
    }

    /// Prints a result. With a folder, it also writes its files there.
    pub(crate) fn publish<R: Reportable>(
        &self,
        result: &R,
        folder: Option<&Path>,
        format: Format,
    ) -> Result<Exit> {
        let place = folder.map(|folder| (folder, R::NAME));
        self.publish_as(result, &result.document(), place, format)?;
        Ok(result.exit_code().into())
    }

    pub(crate) fn write_as(
        &self,
        result: &impl serde::Serialize,
        document: &Document,
        (folder, name): (&Path, &str),
    ) -> Result<()> {
        let texts = [
            ("json", pretty_json(result)),
            ("md", document.markdown()),
            ("html", document.html()),
        ];
        let texts = texts.map(|(kind, text)| (format!("{name}.{kind}"), text));
        self.write_files(folder, &texts)
    }

    pub(crate) fn publish_as(
        &self,
        result: &impl serde::Serialize,
        document: &Document,
        place: Option<(&Path, &str)>,
        format: Format,
    ) -> Result<()> {
        place
            .map(|place| self.write_as(result, document, place))
            .transpose()?;
        self.console.print(&match format {
            Format::Text => document.text(&self.console.terminal()),
            Format::Json => pretty_json(result),
            Format::Markdown => document.markdown(),
            Format::Html => document.html(),
        })?;
        place
            .into_iter()
            .for_each(|(folder, name)| self.point_to(folder, name));
        Ok(())
    }

    fn point_to(&self, folder: &Path, name: &str) {
        self.note(&format!("\nReport: {}.html", folder.join(name).display()));
    }

    /// An experiment gets its verdicts, as a curve if that has a title; but not if it is a shard, or has gaps.
    pub(crate) fn publish_run(
        &self,
        run: &Run,
        curve: Option<&str>,
        folder: &Path,
        format: Format,
    ) -> Result<Exit> {
        let (report, plan) = (write_report(run, folder)?, &run.header().plan);
        if let Some(sarif) = report.sarif(&self.repository()) {
            self.write_files(folder, &[("lint.sarif", sarif)])?;
        }
        if plan.arms.len() > 1 && plan.shard.is_none() && run.coverage().outstanding() == 0 {
            let ablation = Ablation::of(run)?;
            let document = match curve {
                Some(title) => Document::of_ablation_as_curve(title, &ablation),
                None => ablation.document(),
            };
            self.publish_as(&ablation, &document, Some((folder, Ablation::NAME)), format)?;
            return Ok(Exit::Pass);
        }
        self.console.print_as_is(&match format {
            Format::Text => report.summary().text(&self.console.terminal()),
            Format::Json => report.json(),
            Format::Markdown => report.overview().markdown(),
            Format::Html => report.document().html(),
        })?;
        self.point_to(folder, "report");
        Ok(report.exit_code().into())
    }

    /// Each run's report in its own folder, and one of them all in `out`.
    pub(crate) fn publish_judges(
        &self,
        runs: &[Run],
        folders: &[PathBuf],
        out: &Path,
        format: Format,
    ) -> Result<Exit> {
        let mut reports = Vec::new();
        for (run, folder) in runs.iter().zip(folders) {
            let name = folder.file_name().and_then(|name| name.to_str());
            reports.push((name.unwrap_or_default(), write_report(run, folder)?));
        }
        self.publish(&Judges::new(&reports), Some(out), format)
    }
}
