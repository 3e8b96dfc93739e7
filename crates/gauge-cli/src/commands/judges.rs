//! `run` with several judges: a folder for each, and one report of them all.

use std::path::Path;

use gauge_report::{Judges, Report};
use gauge_sweep::{Journal, Sweep};
use gauge_taxonomy::{Run, Settings};

use crate::args::{Format, GateArgs, JudgeArgs, SweepArgs};
use crate::failure::Result;
use crate::resolve::sweep::{Existing, Setup, Who};
use crate::{files, publish};

pub(super) async fn run(args: &SweepArgs, judge: &JudgeArgs, gates: &GateArgs) -> Result<u8> {
    let names: Vec<_> = judge
        .judge
        .iter()
        .map(|name| Judges::folder_of(name))
        .collect();
    if let Some((_, name)) = names
        .iter()
        .enumerate()
        .find(|(index, name)| names[..*index].contains(name))
    {
        return Err(format!("--judge names `{name}` twice; name each judge once").into());
    }
    let budget = judge.budget();
    let mut setup =
        Setup::resolve(&args.page, &args.trial, Who::FirstJudge(judge, &budget)).await?;
    gates.apply_to(&mut setup.settings);
    let resumed = args.plan.resumed("run")?;
    let (mut sweep, mut headers) = (
        Sweep::new(setup.page.target(), setup.chooser.clone()),
        Vec::new(),
    );
    for (index, name) in names.iter().enumerate() {
        if index > 0 {
            setup
                .take_judge(judge, &judge.judge[index], &budget)
                .await?;
            sweep = sweep.and(setup.chooser.clone());
        }
        let earlier = resumed.as_ref().map(|folder| folder.join(name));
        let plan = setup.plan(&args.plan, earlier.as_deref())?;
        headers.push(setup.header(plan)?);
        if args.plan.dry_run {
            crate::console::note(&format!("The plan for {name}:"));
            super::sweep::dry_run(
                &setup,
                &headers[index],
                earlier.as_deref(),
                args.format.get(),
            )
            .await?;
        }
    }
    if args.plan.dry_run {
        return Ok(0);
    }
    let (folder, existing) = (args.plan.folder("run")?, args.plan.existing());
    publish::check_replaceable(&folder, &Report::FILES)?;
    if folder.join(Journal::FILE).exists() {
        return Err(format!(
            "{} holds a run of one judge; choose another --out",
            folder.display()
        )
        .into());
    }
    let mut others = files::judges_in(&folder).into_iter().flatten();
    if let Some(other) =
        others.find(|other| existing != Existing::Overwrite && !names.contains(other))
    {
        let folder = folder.display();
        return Err(format!("{folder} holds a run with the judge `{other}`; name it too, pass --overwrite, or choose another --out").into());
    }
    let journals = names
        .iter()
        .zip(headers)
        .map(|(name, header)| existing.open(&folder.join(name), header));
    let mut journals = journals.collect::<Result<Vec<_>>>()?;
    if existing == Existing::Resume
        && journals
            .iter()
            .all(|journal| journal.check_unfinished().is_err())
    {
        let folder = folder.display();
        return Err(format!(
            "the run in {folder} is complete; `webmcp-gauge report {folder}` gives its verdict, and --overwrite in the place of --resume measures again"
        ).into());
    }
    publish::remove_report(&folder)?;
    setup.fill(&sweep, &mut journals).await?;
    conclude(&folder, &folder, &names, &|_| {}, args.format.get())
}

/// Reads the journals below `folder`, and writes their reports below `out`.
pub(super) fn conclude(
    folder: &Path,
    out: &Path,
    names: &[String],
    adjust: &dyn Fn(&mut Settings),
    format: Format,
) -> Result<u8> {
    let read = |name: &String| {
        let mut run = files::read_run(&folder.join(name))?;
        adjust(&mut run.header_mut().settings);
        Ok(run)
    };
    let runs = names.iter().map(read).collect::<Result<Vec<Run>>>()?;
    let reports: Vec<_> = names
        .iter()
        .zip(&runs)
        .map(|(name, run)| (name.as_str(), Report::new(run)))
        .collect();
    for (name, report) in &reports {
        publish::write_report(report, &out.join(name))?;
    }
    let judges = Judges::new(&reports);
    publish::write_and_print(&judges, &judges.document(), Some(out), "report", format)?;
    Ok(judges.exit_code())
}
