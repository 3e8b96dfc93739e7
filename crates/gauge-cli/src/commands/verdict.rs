//! `compare` and `bench`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use gauge_bench::Bench;
use gauge_bench::compare::Compare;
use gauge_report::{Output, Report};
use gauge_sweep::files;

use crate::args::{FormatArgs, rate};
use crate::context::{Context, Exit};
use crate::hints::with_flags;
use crate::setup::baseline_of;

#[derive(clap::Args)]
pub(crate) struct CompareArgs {
    /// The run before the change
    base: PathBuf,
    /// The run after it
    head: PathBuf,
    /// Exit 0 only on proof that the rate fell by no more than this, such as 0.05
    #[arg(long, value_name = "RATE", value_parser = rate)]
    tolerance: Option<f64>,
    /// Also write compare.json, compare.md and compare.html here
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Args)]
pub(crate) struct BenchArgs {
    /// JSON with `direction`, `baseline`, `candidate` and `order`
    file: PathBuf,
    /// Output format
    #[arg(long, value_parser = ["text", "json"], default_value = "text", help_heading = "Output")]
    format: String,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
}

pub(super) fn compare(args: &CompareArgs, cx: &Context) -> Result<Exit> {
    let (base, mut head) = (files::read_run(&args.base)?, files::read_run(&args.head)?);
    if base.header().site.is_some()
        && let Some(site) = &mut head.header_mut().site
    {
        site.options.baseline = Some(baseline_of(&base, &args.base)?);
        site.options.updates_baseline = false;
        let report = Report::worded(&head, with_flags);
        cx.publisher(&args.format)
            .show(&Output::of_checks(&report), args.out.as_deref())?;
        return Ok(report.exit_code().into());
    }
    let compare = args
        .tolerance
        .into_iter()
        .fold(Compare::new(&base, &head), Compare::tolerance);
    cx.publisher(&args.format)
        .result(&compare.evaluate()?, args.out.as_deref())
}

pub(super) fn bench(args: &BenchArgs, cx: &Context) -> Result<Exit> {
    let result =
        Bench::from_json(&files::read_text(&args.file)?).and_then(|bench| bench.evaluate());
    let result = result.context(args.file.display().to_string())?;
    match args.json || args.format == "json" {
        true => cx.console.print(&gauge_report::pretty_json(&result))?,
        false => cx.console.say(&result.to_string())?,
    }
    Ok(result.exit_code().into())
}
