//! `bench`.

use std::path::PathBuf;

use gauge_bench::Bench;

use crate::failure::{At, Result};
use crate::{console, files};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// JSON with `direction`, `baseline`, `candidate` and `order`
    file: PathBuf,
    /// What is printed
    #[arg(long, value_parser = ["text", "json"], default_value = "text", help_heading = "Output")]
    format: String,
    /// The same as --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let result = Bench::from_json(&files::text(&args.file)?)
        .and_then(|bench| bench.evaluate())
        .at(args.file.display())?;
    if args.json || args.format == "json" {
        console::print_json(&result)?;
    } else {
        console::print(&format!("{}\n", result.to_string().trim_end()))?;
    }
    Ok(result.exit_code())
}
