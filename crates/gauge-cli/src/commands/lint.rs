//! `lint`.

use clap::ValueEnum;
use gauge_lint::{Linter, Severity};
use gauge_report::LintReport;

use crate::args::{PageArgs, RuleArgs};
use crate::console;
use crate::defaults::Config;
use crate::failure::Result;
use crate::resolve::page::Source;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warning,
    Note,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Say what a rule means and why it holds, and stop
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    /// Exit 1 on a finding at this level or above
    #[arg(long, value_name = "LEVEL", value_enum, default_value = "error")]
    fail_on: Level,
    /// What is printed
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// Also write lint.txt, lint.json and lint.sarif here
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<std::path::PathBuf>,
    /// Take the page's address from this suite, when no other is given
    #[arg(
        long,
        visible_alias = "fixture",
        value_name = "FILE",
        help_heading = "Page"
    )]
    suite: Option<std::path::PathBuf>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

pub(super) async fn run(args: Args, config: &Config) -> Result<u8> {
    if let Some(id) = &args.explain {
        return explain(id);
    }
    let linter = args.rules.linter(config)?;
    let suite = args
        .suite
        .as_deref()
        .filter(|_| !args.page.names_a_page())
        .map(crate::resolve::suite::read)
        .transpose()?;
    let page = args.page.resolve(suite.as_ref()).await?;
    let capture;
    let report = match &page.source {
        Source::File(file, manifest) => {
            let report = LintReport::of_file(&linter, file, manifest);
            match &args.page.subject {
                Some(name) => report.named(name),
                None => report,
            }
        }
        Source::Live(..) => {
            capture = page.capture().await?;
            LintReport::of_page(&linter, &page.subject.url, &capture, |address| {
                page.file_of(address)
            })
            .named(&page.subject.name)
        }
    };
    let now = jiff::Timestamp::now().to_string();
    if let Some(folder) = &args.out {
        let text = report.text(&gauge_report::Terminal::default());
        let files = [
            ("lint.json", report.json(&now)),
            ("lint.txt", text),
            ("lint.sarif", report.sarif()),
        ];
        crate::publish::write_together(folder, &files)?;
    }
    let format = if args.json { Format::Json } else { args.format };
    console::print(&console::masked(&match format {
        Format::Text => report.text(&console::terminal()),
        Format::Json => report.json(&now),
        Format::Sarif => report.sarif(),
        Format::Github => report.github(),
    }))?;
    if let Some(why) = report.no_answer().filter(|_| format != Format::Text) {
        console::error(why);
    }
    Ok(report.exit_code(match args.fail_on {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Note,
    }))
}

fn explain(id: &str) -> Result<u8> {
    let page = gauge_report::explain_rule(id).ok_or_else(|| {
        let ids: Vec<_> = Linter::rules().map(|rule| rule.id()).collect();
        format!(
            "there is no rule `{id}`; the rules are:\n  {}",
            ids.join("\n  ")
        )
    })?;
    console::print(&page)?;
    Ok(0)
}
