//! `report`.

use std::path::{Path, PathBuf};

use gauge_report::Document;
use gauge_sweep::{Journal, Snapshot};
use gauge_taxonomy::{Run, Settings};

use crate::args::{FormatArgs, GateArgs, RuleArgs};
use crate::defaults::Config;
use crate::failure::Result;
use crate::files;

#[derive(clap::Args)]
#[group(skip)]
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
pub(super) struct RenderArgs {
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

/// The captures that `path` names, if it is a census.
pub(super) fn snapshot_of(path: &Path) -> Option<PathBuf> {
    let file = if path.is_dir() {
        path.join(Snapshot::FILE)
    } else {
        path.to_owned()
    };
    (file.is_file() && file.ends_with(Snapshot::FILE)).then_some(file)
}

pub(super) fn run(args: &Args, config: &Config) -> Result<u8> {
    if let Some(names) = crate::files::judges_in(&args.run) {
        let (out, render) = (args.out.as_ref().unwrap_or(&args.run), &args.render);
        return super::judges::conclude(
            &args.run,
            out,
            &names,
            &|settings| render.apply_to(settings),
            render.format.get(),
        );
    }
    let snapshot = snapshot_of(&args.run);
    let journal = snapshot
        .clone()
        .unwrap_or_else(|| files::journal_of(&args.run));
    let beside = journal
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let folder = args.out.as_deref().unwrap_or(beside);
    let is_another = |name| {
        folder
            .join(name)
            .canonicalize()
            .is_ok_and(|found| journal.canonicalize().is_ok_and(|own| own != found))
    };
    if args.out.is_some() && [Journal::FILE, Snapshot::FILE].into_iter().any(is_another) {
        return Err(format!(
            "{} holds another journal, whose reports these would replace; choose another --out",
            folder.display()
        )
        .into());
    }
    if let Some(snapshot) = snapshot {
        return args.render.census(&snapshot, folder, config);
    }
    let mut run = files::read_run(&journal)?;
    args.render.apply_to(&mut run.header_mut().settings);
    args.render.run(&run, folder)
}

impl RenderArgs {
    pub(super) fn apply_to(&self, settings: &mut Settings) {
        self.gates.apply_to(settings);
        settings.show_results |= self.show_results;
    }

    pub(super) fn census(&self, snapshot: &Path, folder: &Path, config: &Config) -> Result<u8> {
        let linter = self.rules.linter(config)?;
        super::census::summarise(snapshot, None, folder, linter, self.format.get())
    }

    pub(super) fn run(&self, run: &Run, folder: &Path) -> Result<u8> {
        let is_experiment = run.header().plan.arms.len() > 1;
        let gates = &run.header().settings.gates;
        if is_experiment && gates.fail_under.or(gates.max_false_positive_rate).is_some() {
            return Err("an experiment of several arms takes no gate; gate a plain `run`".into());
        }
        let describe = is_experiment.then_some(Document::of_ablation as _);
        super::sweep::conclude(run, describe, None, folder, self.format.get())
    }
}
