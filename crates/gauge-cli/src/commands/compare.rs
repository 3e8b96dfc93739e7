//! `compare`.

use std::path::PathBuf;

use gauge_bench::Compare;
use gauge_report::Document;

use crate::args::{FormatArgs, rate};
use crate::failure::Result;
use crate::{files, publish};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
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

pub(super) fn run(args: &Args) -> Result<u8> {
    let (base, head) = (files::read_run(&args.base)?, files::read_run(&args.head)?);
    let comparison = args
        .tolerance
        .into_iter()
        .fold(Compare::new(&base, &head), Compare::tolerance)
        .evaluate()?;
    let document = Document::of_comparison(&comparison);
    publish::write_and_print(
        &comparison,
        &document,
        args.out.as_deref(),
        "compare",
        args.format.get(),
    )?;
    Ok(comparison.exit_code())
}
