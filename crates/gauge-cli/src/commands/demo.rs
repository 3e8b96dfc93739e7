//! `demo`.

use std::path::PathBuf;

use gauge_bench::Compare;
use gauge_cdp::Server;
use gauge_report::{Document, Report};
use gauge_sweep::{Chooser, LivePage};
use gauge_taxonomy::{Settings, Subject, SuiteFile};

use crate::args::{BrowserArgs, FormatArgs, ModelArgs, PlanArgs};
use crate::failure::Result;
use crate::resolve::page::{Page, Source};
use crate::resolve::sweep::{Existing, Setup};
use crate::{console, folder, publish, twin};

const VARIANTS: [&str; 2] = ["clean", "degraded"];

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The folder to write [default: a new one under artifacts/]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Make only the trials that --out, or else the newest demo, lacks
    #[arg(long, help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    browser: BrowserArgs,
}

pub(super) async fn run(args: Args) -> Result<u8> {
    let suite = SuiteFile::parse(twin::SUITE.as_bytes())?.into_suite()?;
    args.browser.source()?.connect().await?.close();
    let judge = Chooser::Judge(args.model.embedded().await?);
    let server = Server::memory(twin::PAGE).await?;
    let folder = folder::choose("demo", args.out.as_deref(), args.resume)?;
    let existing = if args.resume {
        Existing::Continue
    } else {
        Existing::Refuse
    };
    let mut runs = Vec::new();
    for variant in VARIANTS {
        console::note(&format!(
            "Measuring one page's tools in their {variant} wording."
        ));
        let mut subject = Subject::default();
        subject.name = format!("{} ({variant})", suite.name.as_deref().unwrap_or("twin"));
        subject.url = format!("index.html?variant={variant}");
        subject.served_from = Some("twin".to_owned());
        let live = LivePage::new(
            args.browser.source()?,
            server.url(&subject.url),
            args.browser.deadlines.options(),
        );
        let page = Page {
            subject,
            is_signed_in: false,
            source: Source::Live(Box::new(live), None),
        };
        let mut setup = Setup::new(page, suite.clone(), judge.clone(), Settings::default());
        let plan = setup.plan(&PlanArgs::default(), None)?;
        let run = setup
            .measure(setup.header(plan)?, &folder.join(variant), existing)
            .await?
            .run;
        let report = Report::new(&run);
        if report.exit_code() != 0 {
            return publish::report(&report, &folder.join(variant), args.format.get())
                .map(|()| report.exit_code());
        }
        publish::write_report(&report, &folder.join(variant))?;
        runs.push(run);
    }
    let comparison = Compare::new(&runs[0], &runs[1]).evaluate()?;
    publish::write(
        &comparison,
        &Document::of_comparison(&comparison),
        &folder,
        "compare",
    )?;
    console::note("");
    publish::print(
        &comparison,
        &Document::of_comparison_in_brief(&comparison, VARIANTS),
        args.format.get(),
    )?;
    console::note(&format!(
        "\nWhy each trial failed: {}\nWhat differs:          {}\nNext, on your own page: webmcp-gauge lint URL",
        folder.join(VARIANTS[1]).join("report.html").display(),
        folder.join("compare.html").display()
    ));
    Ok(0)
}
