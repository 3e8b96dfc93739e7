//! `demo`, on the twin page that the binary carries.

use std::path::PathBuf;

use anyhow::Result;
use gauge_bench::compare::Compare;
use gauge_report::{Document, Output, Report};
use gauge_sweep::sweep::Existing;
use gauge_sweep::{Page, Suite, Sweep, files};

use crate::args::{BrowserArgs, FormatArgs, ModelArgs};
use crate::context::{Context, Exit};
use crate::setup::choose_folder;

macro_rules! twin {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("TWIN_FOLDER"), "/", $name)))),*]
    };
}

const TWIN: [(&str, &str); 7] = twin!("suite.json" "index.html" "page.js" "ledger.js" "flood.js" "widget.html" "manifests.json");
const VARIANTS: [&str; 2] = ["clean", "degraded"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write [default: a new one under artifacts/]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Resume the demo in --out [default: the latest demo]
    #[arg(long, help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let (console, publisher) = (&cx.console, cx.publisher(&args.format));
    let (suite, browser) = (Suite::from_yaml(TWIN[0].1)?, cx.browser(&args.browser)?);
    browser.connect().await?.close();
    let (judge, temporary) = (cx.embedded(&args.model).await?, tempfile::tempdir()?);
    let twin = temporary.path().join("twin");
    TWIN.iter()
        .try_for_each(|(name, text)| files::write(&twin.join(name), text))?;
    let twin = Page::folder(twin)
        .browser(browser)
        .options(args.browser.deadlines.options());
    let folder = choose_folder("demo", args.out.as_deref(), args.resume)?;
    let existing = match args.resume {
        true => Existing::Continue,
        false => Existing::Refuse,
    };
    let (name, mut runs) = (suite.name.as_deref().unwrap_or_default(), Vec::new());
    for variant in VARIANTS {
        console.note(&format!(
            "Measuring one page's tools in their {variant} wording."
        ));
        let page = twin.clone().at(&format!("index.html?variant={variant}"));
        let page = page.named(format!("{name} ({variant})"));
        let (sweep, out) = (Sweep::new(page, suite.clone()), folder.join(variant));
        let sweep = sweep.default_judge(judge.clone()).secrets(&console.secrets);
        let run = cx.run_stage(sweep, &out, existing).await?;
        if Report::new(&run).exit_code() != 0 {
            return publisher.run(&run, None, &out);
        }
        runs.push(run);
    }
    let comparison = Compare::new(&runs[0], &runs[1]).evaluate()?;
    let mut output = Output::of(&comparison);
    files::write_all(&folder, &output.files(), &console.secrets)?;
    console.note("");
    output.document = Document::of_comparison_in_brief(&comparison, VARIANTS);
    publisher.show(&output, None)?;
    console.note(&format!(
        "\nWhy each trial failed: {}\nWhat differs:          {}\nNext, on your own page: webmcp-gauge lint URL",
        folder.join(VARIANTS[1]).join("report.html").display(),
        folder.join("compare.html").display()
    ));
    Ok(Exit::Pass)
}
