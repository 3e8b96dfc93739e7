//! `probe matrix`, `probe budget` and `probe annotations`.

use std::path::PathBuf;

use gauge_bench::Arms;
use gauge_cdp::probe::{self, Answer, Verdict};
use gauge_report::Document;
use gauge_sweep::BrowserSource;
use serde::Serialize;
use serde_json::json;

use super::ablate::ExperimentArgs;
use crate::args::{DeadlineArgs, FormatArgs, LaunchArgs};
use crate::failure::{NO_ANSWER, Result};
use crate::publish;
use crate::resolve::browser::{at_port, attached};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Ask any number of browsers the same questions, as a compatibility table
    #[command(
        after_help = "Example:\n  webmcp-gauge probe matrix --browser chromium --port 9222 --feature-off"
    )]
    Matrix(MatrixArgs),
    /// Find the tool count at which discovery breaks; with a suite, plot the rate against filler tools
    #[command(after_help = "Example:\n  webmcp-gauge probe budget --max-tools 2048")]
    Budget {
        /// The most tools to try on the probe's own page
        #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u16).range(1..=20_000))]
        max_tools: u16,
        /// With a suite: how many filler tools the judge is shown in each arm
        #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "8,32,120", value_parser = clap::value_parser!(u16).range(..=20_000))]
        fillers: Vec<u16>,
        #[command(flatten)]
        experiment: ExperimentArgs,
    },
    /// Run one sweep with and without the tools' hints, interleaved and paired
    #[command(
        after_help = "Example:\n  webmcp-gauge probe annotations --suite suite.yaml --judge MODEL"
    )]
    Annotations(ExperimentArgs),
}

#[derive(clap::Args)]
pub(crate) struct MatrixArgs {
    /// A browser to launch. Can be repeated [default: the first one found]
    #[arg(long, value_name = "PATH")]
    browser: Vec<PathBuf>,
    /// A local port to attach to. Can be repeated
    #[arg(long, value_name = "N")]
    port: Vec<u16>,
    /// An address to attach to. Can be repeated
    #[arg(long, value_name = "URL")]
    cdp_url: Vec<String>,
    /// Add the first launched browser again, with WebMCP left off
    #[arg(long)]
    feature_off: bool,
    /// Also write matrix.json, matrix.md and matrix.html here
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    deadlines: DeadlineArgs,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Serialize)]
struct Column {
    #[serde(skip)]
    heading: String,
    name: String,
    error: Option<String>,
    answers: Vec<Answer>,
}

pub(super) async fn run(command: Command) -> Result<u8> {
    match command {
        Command::Matrix(args) => matrix(&args).await,
        Command::Budget {
            max_tools,
            experiment,
            ..
        } if experiment.sweep.trial.suite.is_none() => budget(&experiment, max_tools).await,
        Command::Budget {
            fillers,
            experiment,
            ..
        } => {
            let arms =
                Arms::with_fillers(&fillers.into_iter().map(usize::from).collect::<Vec<_>>())
                    .alone();
            let describe = |ablation: &_| {
                Document::of_ablation_as_curve(
                    "The rate against the number of filler tools",
                    ablation,
                )
            };
            experiment
                .sweep(experiment.setup().await?, arms, "budget", describe)
                .await
        }
        Command::Annotations(experiment) => {
            let setup = experiment.setup().await?;
            let arms = Arms::without_hints(&setup.page.manifest().await?)?.alone();
            let describe = |ablation: &_| {
                Document::of_ablation_as_curve("The rate with and without annotations", ablation)
            };
            experiment.sweep(setup, arms, "annotations", describe).await
        }
    }
}

fn sources(args: &MatrixArgs) -> Result<Vec<BrowserSource>> {
    let mut launches = args
        .browser
        .iter()
        .map(|program| args.launch.of(Some(program.clone())))
        .collect::<Result<Vec<_>>>()?;
    if launches.is_empty()
        && (args.feature_off || (args.port.is_empty() && args.cdp_url.is_empty()))
    {
        launches.push(args.launch.of(None)?);
    }
    if let Some(mut off) = launches.first().filter(|_| args.feature_off).cloned() {
        off.webmcp = false;
        launches.push(off);
    }
    let attachments = args
        .port
        .iter()
        .copied()
        .map(at_port)
        .chain(args.cdp_url.iter().map(|address| attached(address)));
    Ok(launches
        .into_iter()
        .map(BrowserSource::Launch)
        .chain(attachments)
        .collect())
}

async fn column(source: &BrowserSource, position: usize, args: &MatrixArgs) -> Column {
    let browser = match source.connect().await {
        Ok(browser) => browser,
        Err(error) => {
            return Column {
                heading: "failed".to_owned(),
                name: format!("browser {}", position + 1),
                error: Some(crate::console::shown(&error.to_string())),
                answers: Vec::new(),
            };
        }
    };
    let stamp = browser.stamp();
    let is_off = matches!(source, BrowserSource::Launch(launch) if !launch.webmcp);
    let binary = stamp.binary.as_deref().unwrap_or("attached");
    let heading = if is_off { "WebMCP off" } else { binary }.to_owned();
    let name = format!(
        "{} ({binary}{})",
        stamp.build,
        if is_off { ", WebMCP off" } else { "" }
    );
    let answers = probe::matrix(&browser, &args.deadlines.options()).await;
    browser.close();
    Column {
        heading,
        name,
        error: None,
        answers,
    }
}

async fn matrix(args: &MatrixArgs) -> Result<u8> {
    let mut columns = Vec::new();
    for (position, source) in sources(args)?.iter().enumerate() {
        columns.push(column(source, position, args).await);
    }
    let questions = columns
        .iter()
        .map(|column| &column.answers)
        .max_by_key(|answers| answers.len())
        .into_iter()
        .flatten();
    let row = |asked: &Answer| {
        let verdict = |column: &Column| {
            column
                .answers
                .iter()
                .find(|answer| answer.id == asked.id)
                .map_or(Verdict::CouldNotMeasure, |answer| answer.verdict)
        };
        [asked.question.to_owned()]
            .into_iter()
            .chain(columns.iter().map(|column| verdict(column).to_string()))
            .collect()
    };
    let headings = columns
        .iter()
        .zip(1..)
        .map(|(column, number)| format!("{number} {}", column.heading));
    let head: Vec<_> = ["question".to_owned()]
        .into_iter()
        .chain(headings)
        .collect();
    let legend = columns.iter().zip(1..).map(|(column, number)| {
        format!(
            "{number}: {}",
            column.error.as_ref().unwrap_or(&column.name)
        )
    });
    let document = Document::plain_table(
        "What each browser does",
        &head,
        questions.map(row).collect(),
        legend.collect(),
    );
    let result = json!({"schema": "webmcp-gauge/matrix/1", "browsers": columns});
    publish::write_and_print(
        &result,
        &document,
        args.out.as_deref(),
        "matrix",
        args.format.get(),
    )?;
    let is_complete = |column: &Column| {
        let checks = column
            .answers
            .iter()
            .map(|answer| (answer.required, answer.verdict));
        column.error.is_none() && super::doctor::checkup(checks).is_complete()
    };
    Ok(if columns.iter().all(is_complete) {
        0
    } else {
        NO_ANSWER
    })
}

async fn budget(args: &ExperimentArgs, max_tools: u16) -> Result<u8> {
    let page = &args.sweep.page;
    if page.names_a_page() {
        return Err("the search floods only the probe's own page; add --suite FILE to plot your page's rate against filler tools".into());
    }
    let browser = page.browser.source()?.connect().await?;
    let found = probe::budget(
        &browser,
        &page.browser.deadlines.options(),
        max_tools.into(),
    )
    .await?;
    let build = browser.stamp().build.clone();
    browser.close();
    let seen = |count: Option<usize>| count.map_or("n/a".to_owned(), |count| count.to_string());
    let rows = found.attempts.iter().map(|attempt| {
        vec![
            attempt.count.to_string(),
            attempt.verdict.to_string(),
            seen(attempt.in_page),
            seen(attempt.in_browser),
            attempt.detail.clone(),
        ]
    });
    let conclusion = match found.breaks_at {
        _ if !found.complete => format!(
            "The search could not finish. Discovery held up to {} tools.",
            found.largest
        ),
        Some(count) => format!(
            "Discovery holds up to {} tools and breaks at {count}.",
            found.largest
        ),
        None => format!(
            "Discovery held at every count tried, up to {} tools. Raise --max-tools to look further.",
            found.largest
        ),
    };
    let head = [
        "tools",
        "discovery holds",
        "the page lists",
        "the browser lists",
        "detail",
    ]
    .map(str::to_owned);
    let document = Document::plain_table(
        &format!("The tool budget of {build}"),
        &head,
        rows.collect(),
        vec![conclusion],
    );
    let result = json!({"schema": "webmcp-gauge/budget/1", "browser": build, "budget": found});
    publish::write_and_print(
        &result,
        &document,
        args.sweep.plan.out.as_deref(),
        "budget",
        args.sweep.format.get(),
    )?;
    Ok(if found.complete { 0 } else { NO_ANSWER })
}
