//! What every command that sweeps does once it is set up: plan, measure and publish.

use std::path::Path;

use gauge_bench::Ablation;
use gauge_judge::Request;
use gauge_report::{Document, PlanSize, Report};
use gauge_taxonomy::{Arm, Header, Run};

use crate::args::{Format, PlanArgs};
use crate::failure::Result;
use crate::resolve::sweep::Setup;
use crate::{files, publish};

/// Arms to compare, and the document that shows how they did.
pub(super) struct Experiment {
    pub(super) arms: Vec<Arm>,
    pub(super) describe: fn(&Ablation) -> Document,
}

/// `kind` names the folder under `artifacts/`.
pub(super) async fn run(
    mut setup: Setup,
    experiment: Option<Experiment>,
    kind: &str,
    args: &PlanArgs,
    format: Format,
) -> Result<u8> {
    let resumed = args.resumed(kind)?;
    let plan = setup.plan(args, resumed.as_deref())?;
    let (plan, describe) = match experiment {
        Some(Experiment { arms, describe }) => (plan.with_arms(arms)?, Some(describe)),
        None => (plan, None),
    };
    let header = setup.header(plan)?;
    if args.dry_run {
        return dry_run(&setup, &header, resumed.as_deref(), format).await;
    }
    let folder = args.folder(kind)?;
    let measured = setup.measure(header, &folder, args.existing()).await?;
    conclude(&measured.run, describe, setup.only_session, &folder, format)
}

/// An experiment that is a shard, or has gaps, gets a plain report and no verdicts.
pub(super) fn conclude(
    run: &Run,
    describe: Option<fn(&Ablation) -> Document>,
    only_session: Option<u32>,
    folder: &Path,
    format: Format,
) -> Result<u8> {
    let report = Report::new(run);
    let is_whole = || run.coverage().outstanding() == 0 && run.header().plan.shard.is_none();
    if let Some(describe) = describe.filter(|_| is_whole()) {
        publish::write_report(&report, folder)?;
        let ablation = Ablation::of(run)?;
        publish::write_and_print(
            &ablation,
            &describe(&ablation),
            Some(folder),
            "ablation",
            format,
        )?;
        return Ok(0);
    }
    publish::report(&report, folder, format)?;
    Ok(only_session.map_or(report.exit_code(), |session| {
        report.session_exit_code(session)
    }))
}

pub(super) async fn dry_run(
    setup: &Setup,
    header: &Header,
    resumed: Option<&Path>,
    format: Format,
) -> Result<u8> {
    let earlier = resumed
        .filter(|folder| files::journal_of(folder).is_file())
        .map(files::read_run)
        .transpose()?;
    if let Some(run) = &earlier {
        let mut header = header.clone();
        crate::console::secrets().redact_header(&mut header);
        run.header().check_resumed_by(&header)?;
    }
    let mut size = PlanSize::new(header, earlier.as_ref(), setup.only_session);
    if let Some(judge) = &setup.remote {
        size = size.with_requests(&setup.page.manifest().await?, |tools, case| {
            judge.estimate_tokens(Request::new(tools, &case.messages, &[]))
        });
    }
    publish::print(&size, &size.document(), format)?;
    Ok(0)
}
