//! `suite check`, `suite freeze`, `suite audit` and `suite schema`.

use std::path::{Path, PathBuf};

use gauge_bench::Audit;
use gauge_report::Document;
use serde_json::json;

use crate::args::{FormatArgs, PageArgs};
use crate::failure::{At, NO_ANSWER, Result};
use crate::{console, files, publish, resolve};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Name every problem with its line. Given a page, check the suite against its tools too
    #[command(
        after_help = "Example:\n  webmcp-gauge suite check suite.yaml --url http://localhost:3000"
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
    #[command(after_help = "Example:\n  webmcp-gauge suite freeze suite.yaml")]
    Freeze {
        /// The suite
        file: PathBuf,
    },
    /// Find the utterances that fail on every manifest, which are the suite's fault
    #[command(after_help = "Example:\n  webmcp-gauge suite audit before after")]
    Audit {
        /// Runs of the suite on different versions of the page
        #[arg(value_name = "RUN", required = true)]
        runs: Vec<PathBuf>,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Print the JSON Schema of a suite, for editors
    #[command(after_help = "Example:\n  webmcp-gauge suite schema > suite.schema.json")]
    Schema,
}

pub(super) async fn run(command: Command) -> Result<u8> {
    match command {
        Command::Check { file, json, page } => check(&file, &page, json).await,
        Command::Freeze { file } => {
            files::write(
                &file,
                &resolve::suite::parse(&file)?
                    .frozen_text()
                    .at(file.display())?,
            )?;
            console::print(&console::shown(&format!(
                "Froze {}. To edit it, add an entry to `revisions` and freeze it again.\n",
                file.display()
            )))?;
            Ok(0)
        }
        Command::Audit { runs, format } => {
            let audit = Audit::of(
                &runs
                    .iter()
                    .map(|run| files::read_run(run))
                    .collect::<Result<Vec<_>>>()?,
            );
            publish::print(&audit, &Document::of_audit(&audit), format.get())?;
            Ok(if audit.is_conclusive() { 0 } else { NO_ANSWER })
        }
        Command::Schema => console::print(gauge_taxonomy::suite_schema()).map(|()| 0),
    }
}

async fn check(path: &Path, page: &PageArgs, as_json: bool) -> Result<u8> {
    let file = resolve::suite::parse(path)?;
    let manifest = match page.names_a_page() {
        true => Some(page.resolve(Some(file.suite())).await?.manifest().await?),
        false => None,
    };
    let problems = file.review(manifest.as_ref());
    let errors = problems.iter().filter(|problem| problem.is_error).count();
    let (cases, warnings) = (file.suite().cases.len(), problems.len() - errors);
    let level = |is_error| if is_error { "error" } else { "warning" };
    if as_json {
        let problems = problems.iter().map(|problem| json!({"line": problem.line, "severity": level(problem.is_error), "message": problem.message}));
        console::print_json(&json!({
            "schema": "webmcp-gauge/suite-check/1",
            "cases": cases,
            "checkedAgainstPage": manifest.is_some(),
            "counts": {"error": errors, "warning": warnings},
            "problems": problems.collect::<Vec<_>>(),
        }))?;
    } else {
        let place = path.display();
        let lines = problems.iter().map(|problem| {
            format!(
                "{place}:{}: {}: {}\n",
                problem.line,
                level(problem.is_error),
                problem.message.replace('\n', " ")
            )
        });
        let scope = if manifest.is_some() {
            ""
        } else {
            " Name the page to check it against the tools too."
        };
        let totals =
            format!("{place}: cases {cases}, errors {errors}, warnings {warnings}.{scope}\n");
        console::print(&console::shown(&lines.chain([totals]).collect::<String>()))?;
    }
    Ok(if errors > 0 { NO_ANSWER } else { 0 })
}
