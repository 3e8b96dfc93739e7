//! `merge`.

use std::path::{Path, PathBuf};

use gauge_sweep::{Journal, Snapshot};
use gauge_taxonomy::Run;

use super::report::{RenderArgs, snapshot_of};
use crate::defaults::Config;
use crate::failure::{At, Result};
use crate::files;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The shards' folders, in any order
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The folder of the whole
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: PathBuf,
    #[command(flatten)]
    render: RenderArgs,
}

pub(super) fn run(args: &Args, config: &Config) -> Result<u8> {
    let snapshots: Vec<_> = args
        .runs
        .iter()
        .filter_map(|run| snapshot_of(run))
        .collect();
    if snapshots.len() == args.runs.len() {
        let whole = Snapshot::merge(&snapshots, &args.out)?;
        return args.render.census(whole.path(), &args.out, config);
    }
    if !snapshots.is_empty() {
        return Err("a census cannot be joined with a run; name shards of one of them".into());
    }
    let mut whole = read(&args.runs[0])?;
    for part in &args.runs[1..] {
        whole = whole.merge(read(part)?).at(format!(
            "{} is no shard of the same run as {}",
            part.display(),
            args.runs[0].display()
        ))?;
    }
    whole.header_mut().plan.shard = None;
    args.render.apply_to(&mut whole.header_mut().settings);
    crate::publish::check_replaceable(&args.out, &gauge_report::Report::FILES)?;
    let _lock = Journal::store(&args.out, &whole)?;
    drop(whole);
    args.render.run(&files::read_run(&args.out)?, &args.out)
}

fn read(run: &Path) -> Result<Run> {
    let journal = files::journal_of(run);
    Run::read(files::open(&journal)?).at(journal.display())
}
