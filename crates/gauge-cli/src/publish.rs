//! Writes a result's files and prints it.

use std::fs;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use gauge_lint::Linter;
use gauge_report::{Census, Format, Judges, Output, Report, Reportable, Repository};
use gauge_sweep::files;
use gauge_taxonomy::run::Run;

use crate::args::FormatArgs;
use crate::context::{Context, Exit};
use crate::hints::with_flags;

pub(crate) fn repository() -> Repository {
    let here = std::env::current_dir().unwrap_or_default();
    let root = here.ancestors().find(|folder| folder.join(".git").exists());
    Repository::new(root.unwrap_or(&here), &here)
}

pub(crate) fn write_report<'a>(run: &'a Run, folder: &Path) -> Result<Report<'a>> {
    files::check_replaceable(folder, &Report::file_names())?;
    let report = Report::worded(run, with_flags);
    for (name, text) in report.files() {
        files::write(&folder.join(name), &text)?;
    }
    Ok(report)
}

/// Where a command's result goes: to stdout in one format, and in all of them to a folder, if there is one.
pub(crate) struct Publisher<'a> {
    cx: &'a Context,
    format: Format,
}

impl Context {
    pub(crate) fn publisher(&self, args: &FormatArgs) -> Publisher<'_> {
        let format = args.get();
        Publisher { cx: self, format }
    }
}

impl Publisher<'_> {
    pub(crate) fn result(&self, result: &impl Reportable, folder: Option<&Path>) -> Result<Exit> {
        self.show(&Output::of(result), folder)?;
        Ok(result.exit_code().into())
    }

    pub(crate) fn show(&self, output: &Output, folder: Option<&Path>) -> Result<Exit> {
        let console = &self.cx.console;
        if let Some(folder) = folder {
            files::write_all(folder, &output.files(), &console.secrets)?;
        }
        console.print(&output.show(self.format, &console.terminal()))?;
        folder.inspect(|folder| self.point_to(&folder.join(output.name)));
        Ok(Exit::Pass)
    }

    fn point_to(&self, stem: &Path) {
        self.cx.note(&format!("\nReport: {}.html", stem.display()));
    }

    /// `curve` is the title, if an experiment's arms are to be shown as one.
    pub(crate) fn run(&self, run: &Run, curve: Option<&str>, folder: &Path) -> Result<Exit> {
        let (console, report) = (&self.cx.console, write_report(run, folder)?);
        if let Some(sarif) = report.sarif(&repository()) {
            files::write_all(folder, &[("lint.sarif".into(), sarif)], &console.secrets)?;
        }
        if let Some(experiment) = Output::of_experiment(run, curve)? {
            return self.show(&experiment, Some(folder));
        }
        console.print_as_is(&report.show(self.format, &console.terminal()))?;
        self.point_to(&folder.join("report"));
        Ok(report.exit_code().into())
    }

    /// Each run's report in its own folder, and one of them all in `out`.
    pub(crate) fn judges(&self, runs: &[Run], folders: &[PathBuf], out: &Path) -> Result<Exit> {
        let mut reports = Vec::new();
        for (run, folder) in runs.iter().zip(folders) {
            let name = folder.file_name().and_then(|name| name.to_str());
            reports.push((name.unwrap_or_default(), write_report(run, folder)?));
        }
        self.result(&Judges::new(&reports), Some(out))
    }

    /// A shard answers for its own part alone, which only the crawl knows. Without `missing`, the whole list is expected.
    pub(crate) fn census(
        &self,
        snapshot: &Path,
        missing: Option<u64>,
        folder: &Path,
        linter: Linter,
    ) -> Result<Exit> {
        let (scorecards, mut census) = (folder.join("scorecards"), Census::new(linter));
        files::check_replaceable(folder, Census::FILE_NAMES)?;
        let records = files::open(snapshot)?;
        let answers = fs::create_dir_all(&scorecards).and_then(|()| {
            let publishable = BufWriter::new(fs::File::create(folder.join("publishable.json"))?);
            let scorecard = |name, text: String| {
                let path = scorecards.join(name);
                if !files::write_unless_edited(&path, &text)? {
                    self.cx.note(&format!(
                        "{} was edited, and is left as it is. Delete it to have it written again.",
                        path.display()
                    ));
                }
                Ok(())
            };
            census.add_all(records, publishable, scorecard)
        });
        let (source, out) = (snapshot.display(), folder.display());
        match answers.context(format!("cannot summarise {source} in {out}"))? {
            0 if missing == Some(0) => self.cx.note("No site falls to this shard."),
            0 => bail!("no site was measured"),
            _ => _ = self.show(&census.output(), Some(folder))?,
        }
        match missing.unwrap_or(census.missing()) {
            0 => Ok(Exit::Pass),
            _ => Ok(Exit::NoAnswer),
        }
    }
}
