//! `suite check`, `suite freeze`, `suite audit` and `suite schema`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use gauge_bench::audit::Audit;
use gauge_report::SuiteCheck;
use gauge_sweep::files;

use crate::args::{FormatArgs, PageArgs, example};
use crate::context::{Context, Exit};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List every problem with its line. Given a page, check the suite against its tools too
    #[command(
        after_help = example("suite check suite.yaml --url http://localhost:3000")
    )]
    Check {
        /// The suite
        file: PathBuf,
        /// Print the problems as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        page: Box<PageArgs>,
    },
    /// Record a digest, so that an edit without a new entry in `revisions` is refused
    #[command(after_help = example("suite freeze suite.yaml"))]
    Freeze {
        /// The suite
        file: PathBuf,
    },
    /// Find the utterances that fail on every manifest, which are the suite's fault
    #[command(after_help = example("suite audit before after"))]
    Audit {
        /// Runs of the suite on different versions of the page
        #[arg(value_name = "RUN", required = true)]
        runs: Vec<PathBuf>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Print the JSON Schema of a suite, for editors
    #[command(after_help = example("suite schema > suite.schema.json"))]
    Schema,
}

pub(super) async fn run(command: Command, cx: &Context) -> Result<Exit> {
    let console = &cx.console;
    match command {
        Command::Check { file, json, page } => {
            let suite = files::read_suite(&file)?;
            let pages = match page.names_a_page() {
                true => {
                    cx.page(&page, Some(suite.suite()))?
                        .tools_around(suite.suite())
                        .await?
                }
                false => Default::default(),
            };
            let check = SuiteCheck::new(&suite, &pages);
            match json {
                true => console.print(&check.json())?,
                false => console.say(&check.text(&file.display().to_string()))?,
            }
            return Ok(check.exit_code().into());
        }
        Command::Freeze { file } => {
            let place = file.display().to_string();
            let frozen = files::read_suite(&file)?.frozen_text();
            files::write(&file, &frozen.context(place.clone())?)?;
            console.say(&format!(
                "Froze {place}. To edit it, add an entry to `revisions` and freeze it again."
            ))?;
        }
        Command::Audit { runs, format } => {
            let runs: Result<Vec<_>, _> = runs.iter().map(|run| files::read_run(run)).collect();
            return cx.publisher(&format).result(&Audit::of(&runs?), None);
        }
        Command::Schema => console.print(gauge_taxonomy::suite::suite_schema())?,
    }
    Ok(Exit::Pass)
}
