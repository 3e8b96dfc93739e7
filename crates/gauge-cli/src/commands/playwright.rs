//! What `webmcp-gauge/playwright` starts for each test. It answers each line of JSON on stdin with one on stdout,
//! and ends with its input. The lines are no stored format: the fixture and the binary are always of one version.

use std::path::PathBuf;

use anyhow::Result;
use gauge_lint::Severity;
use gauge_report::{LintFormat, LintReport, Terminal};
use gauge_sweep::Existing;
use gauge_sweep::page::LentTab;
use gauge_taxonomy::suite::ToolCall;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::args::{DeadlineArgs, RuleArgs};
use crate::console::read_line;
use crate::context::{Context, Exit};
use crate::publish::write_report;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The browser's DevTools address
    address: String,
    /// The tab's target id
    tab: String,
    /// A path or an address whose requests decide nothing
    #[arg(long, value_name = "GLOB")]
    ignore_request: Vec<String>,
    #[command(flatten)]
    deadlines: DeadlineArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
enum Request {
    Tools {},
    Call(ToolCall),
    Lint {
        fail_on: Option<Severity>,
    },
    Check {
        out: PathBuf,
        #[serde(default)]
        tools: Vec<String>,
        #[serde(default)]
        skip_tool: Vec<String>,
        #[serde(default)]
        fail_on: gauge_taxonomy::site::FailOn,
    },
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    let mut options = args.deadlines.options();
    options.ignored_requests = args.ignore_request.clone();
    options.failure = cx.settings.file.failure();
    let mut tab = LentTab::attach(cx.attach(&args.address), &args.tab, options).await?;
    while let Some(line) = read_line().await {
        let reply = match answer(&line, &mut tab, args, cx).await {
            Ok(answer) => json!({ "answer": answer }),
            Err(error) => json!({ "error": crate::hints::explain(&error) }),
        };
        cx.console.print_as_is(&format!("{reply}\n"))?;
    }
    Ok(Exit::Pass)
}

async fn answer(line: &str, tab: &mut LentTab, args: &Args, cx: &Context) -> Result<Value> {
    match serde_json::from_str(line)? {
        Request::Tools {} => Ok(json!(tab.tools().await?.tools)),
        Request::Call(call) => {
            let made = tab.call(&call).await?;
            Ok(gauge_report::call_json(
                &call,
                &made.execution,
                &made.ending,
                made.exception.as_ref(),
            ))
        }
        Request::Lint { fail_on } => {
            let (linter, page) = (cx.linter(&args.rules)?, tab.page()?);
            let captures = [tab.capture().await?];
            let report = LintReport::of_pages(&linter, &captures[0].url, &captures, |url| {
                page.file_of(url)
            });
            Ok(json!({
                "code": report.exit_code(fail_on.unwrap_or(Severity::Error)),
                "summary": report.show(LintFormat::Text, &Terminal::default(), ""),
            }))
        }
        Request::Check {
            out,
            tools,
            skip_tool,
            fail_on,
        } => {
            let mut options = cx.lint_options(&args.rules)?;
            options.tools = tools;
            options.skipped_tools = skip_tool;
            options.fail_on = fail_on;
            options.ignores = cx.settings.file.ignores().to_vec();
            options.arguments = cx.settings.file.arguments();
            let check = tab
                .check()
                .await?
                .options(options)
                .secrets(&cx.console.secrets);
            let run = check.out(&out, Existing::Overwrite).run().await?;
            let report = write_report(&run, &out)?;
            Ok(
                json!({ "report": serde_json::from_str::<Value>(&report.json())?, "summary": report.to_string() }),
            )
        }
    }
}
