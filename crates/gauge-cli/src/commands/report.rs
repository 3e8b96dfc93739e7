//! `report` and `merge`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gauge_report::{Census, Report};
use gauge_sweep::{Journal, Snapshot, files};
use gauge_taxonomy::run::Run;

use crate::args::{FormatArgs, GateArgs, RuleArgs};
use crate::context::{Context, Exit};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of a run or a census, or its journal
    run: PathBuf,
    /// Write the files here [default: beside the journal]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    render: RenderArgs,
}

#[derive(clap::Args)]
struct RenderArgs {
    #[command(flatten)]
    gates: GateArgs,
    /// Quote tools' results in the reports of a signed-in page
    #[arg(long, help_heading = "Output")]
    show_results: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Args)]
pub(crate) struct MergeArgs {
    /// The shards' folders, in any order
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The folder to write the merged run to
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: PathBuf,
    #[command(flatten)]
    render: RenderArgs,
}

pub(super) fn run(Args { run, out, render }: &Args, cx: &Context) -> Result<Exit> {
    if let Some(names) = files::judges_in(run) {
        let read = |name| Ok(render.adjust(files::read_run(&run.join(name))?));
        let runs = names.iter().map(read).collect::<Result<Vec<_>>>()?;
        let out = out.as_ref().unwrap_or(run);
        let folders = Vec::from_iter(names.iter().map(|name| out.join(name)));
        return cx.publisher(&render.format).judges(&runs, &folders, out);
    }
    let snapshot = Snapshot::find(run);
    let journal = snapshot.clone().unwrap_or_else(|| files::journal_of(run));
    let folder = out.as_deref().or(journal.parent()).unwrap_or(Path::new(""));
    if let Some(out) = out {
        files::check_no_other_journal(out, &journal)?;
    }
    match snapshot {
        Some(snapshot) => render.census(&snapshot, folder, cx),
        None => render.run(&render.adjust(files::read_run(run)?), folder, cx),
    }
}

pub(super) fn merge(MergeArgs { runs, out, render }: &MergeArgs, cx: &Context) -> Result<Exit> {
    let snapshots = Vec::from_iter(runs.iter().filter_map(|run| Snapshot::find(run)));
    if snapshots.len() == runs.len() {
        files::check_replaceable(out, Census::FILE_NAMES)?;
        return render.census(Snapshot::merge(&snapshots, out)?.path(), out, cx);
    } else if !snapshots.is_empty() {
        bail!("a census cannot be joined with a run; name shards of one of them");
    }
    files::check_replaceable(out, &Report::file_names())?;
    let whole = render.adjust(files::merge_runs(&runs[0], &runs[1..])?);
    let _lock = Journal::store(out, &whole)?;
    render.run(&files::read_run(out)?, out, cx)
}

impl RenderArgs {
    fn adjust(&self, mut run: Run) -> Run {
        let settings = &mut run.header_mut().settings;
        self.gates.apply_to(settings);
        settings.show_results |= self.show_results;
        run
    }

    fn census(&self, snapshot: &Path, folder: &Path, cx: &Context) -> Result<Exit> {
        let publisher = cx.publisher(&self.format);
        publisher.census(snapshot, None, folder, cx.linter(&self.rules)?)
    }

    fn run(&self, run: &Run, folder: &Path, cx: &Context) -> Result<Exit> {
        run.header().check_gates()?;
        cx.publisher(&self.format).run(run, None, folder)
    }
}
