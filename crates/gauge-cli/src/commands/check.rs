//! `check` and `login`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gauge_report::Report;
use gauge_sweep::check::Edits;
use gauge_sweep::page::{BrowserSource, parse_address};
use gauge_sweep::{Check, Existing, Page, files, secrets};
use gauge_taxonomy::run::Run;
use gauge_taxonomy::site::FailOn;

use crate::args::{CallArgs, FormatArgs, PageArgs, RuleArgs, one_of, page_count};
use crate::console::read_line;
use crate::context::{Context, Exit};

use crate::settings::is_among;
use crate::setup::choose_folder;

const LEVELS: &[(&str, FailOn)] = &[
    ("error", FailOn::Error),
    ("warning", FailOn::Warning),
    ("note", FailOn::Note),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most pages to load. Reaching it gives exit 2
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = page_count)]
    max_pages: usize,
    /// Never load the pages whose path matches this, where `*` stands for any text. Can be repeated
    #[arg(long, value_name = "GLOB")]
    skip_page: Vec<String>,
    /// End the check after this many seconds, with what it has and exit 2 [default: 300, or 900 for a new baseline]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    max_time: Option<u32>,
    /// Follow links when signed in, even with no consent to write
    #[arg(long)]
    crawl: bool,
    /// Exit 1 on a finding at this level or above
    #[arg(long, value_name = "LEVEL", default_value = "error", value_parser = one_of(LEVELS))]
    fail_on: FailOn,
    /// Check only these tools, where `*` stands for any text. Others are called as far as these need them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tools: Vec<String>,
    /// Never call this tool, or these if it has a `*`. Can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip_tool: Vec<String>,
    /// The baseline's file, or an earlier check's folder. Only what is new since then fails [default: webmcp-gauge.baseline.json, if it is there]
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Accept all that this check finds, write it to the baseline, and exit 0
    #[arg(long)]
    update_baseline: bool,
    /// Check again whenever a file of the project changes, until Ctrl-C
    #[arg(long, conflicts_with = "update_baseline")]
    watch: bool,
    /// Calls to make at once [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096), help_heading = "Plan")]
    concurrency: Option<u32>,
    /// The folder to write [default: a new one under artifacts/]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Replace the run in --out
    #[arg(long, help_heading = "Output")]
    overwrite: bool,
    #[command(flatten)]
    page: PageArgs,
    /// More pages of the same origin
    #[arg(value_name = "URLS", help_heading = "Page")]
    more_pages: Vec<String>,
    #[command(flatten)]
    calls: CallArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(clap::Args)]
pub(crate) struct LoginArgs {
    /// The file to write [default: --storage-state, or else storage-state.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
}

pub(super) async fn run(args: &Args, cx: &Context) -> Result<Exit> {
    if args.page.manifest.is_some() {
        bail!("this calls the tools, which a manifest file cannot; name the page, or use `lint`");
    }
    let mut options = cx.lint_options(&args.rules)?;
    let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
    options.tools = trimmed(&args.tools);
    options.skipped_tools = trimmed(&args.skip_tool);
    options.skipped_pages = trimmed(&args.skip_page);
    options.crawl = args.crawl;
    options.fail_on = args.fail_on;
    options.ignores = cx.settings.file.ignores().to_vec();
    options.arguments = cx.settings.file.arguments();
    options.updates_baseline = args.update_baseline;
    options.baseline = cx.baseline(args.baseline.as_deref(), &options)?;
    let names = [&Report::file_names()[..], &["lint.sarif"]].concat();
    if let Some(folder) = &args.out
        && args.overwrite
    {
        files::discard_run(folder, &names)?;
    }
    let (check, page) = cx.check(&args.page, &args.calls).await?;
    let mut more_pages = Vec::new();
    for typed in &args.more_pages {
        let is_a_path = args.page.serve.is_some() || typed.starts_with('/');
        more_pages.push(if is_a_path {
            format!("/{}", typed.trim_start_matches('/'))
        } else {
            parse_address(typed)?
        });
        cx.console.secrets.extend(
            more_pages
                .last()
                .into_iter()
                .flat_map(|url| secrets::in_address(url)),
        );
    }
    let repeats = |name: &str| {
        !is_among(
            name,
            "out overwrite json format trust verbose update-baseline watch",
        )
    };
    options.command = Some(cx.command_line("check", repeats));
    let for_tool = cx.command_line("check", |name| repeats(name) && name != "tools");
    options.command_for_tool = Some(for_tool + " --tools=");
    let check = check.options(options).also(more_pages);
    let check = check.configure(|settings| {
        settings.concurrency = args.concurrency.unwrap_or(0);
        settings.failure = cx.settings.file.failure();
    });
    let folder = choose_folder("check", args.out.as_deref(), false)?;
    files::check_replaceable(&folder, &names)?;
    let existing = if args.overwrite {
        Existing::Overwrite
    } else {
        Existing::Refuse
    };
    let mut check = check.max_pages(args.max_pages).out(&folder, existing);
    if let Some(seconds) = args.max_time {
        check = check.max_time(std::time::Duration::from_secs(seconds.into()));
    }
    let session = Session {
        args,
        cx,
        page: &page,
        folder: &folder,
    };
    if args.watch {
        return session.watch(check.keep_browser()).await;
    }
    let (run, exit) = session.check(&check).await?;
    if args.update_baseline {
        session.save_baseline(&run)?;
    }
    Ok(exit)
}

/// One `check` command, which under `--watch` makes many checks.
struct Session<'a> {
    args: &'a Args,
    cx: &'a Context,
    page: &'a Page,
    folder: &'a Path,
}

impl Session<'_> {
    async fn check(&self, check: &Check) -> Result<(Run, Exit)> {
        let cx = self.cx;
        let observer = cx.check_observer(self.page, "tools");
        let run = check.run_with(&observer, cx.interrupt.wait()).await?;
        drop(observer);
        let exit = cx
            .publisher(&self.args.format)
            .run(&run, None, self.folder)?;
        Ok((run, exit))
    }

    fn save_baseline(&self, run: &Run) -> Result<()> {
        let path = self.cx.baseline_path(self.args.baseline.as_deref());
        let report = Report::new(run);
        match report.baseline() {
            Some(baseline) if report.exit_code() == 0 => {
                files::write(&path, &baseline.to_json())?;
                self.cx
                    .note(&format!("Wrote {}. Commit it.", path.display()));
            }
            _ => self.cx.note(&format!(
                "Did not write {}, as the check has not seen the whole site.",
                path.display()
            )),
        }
        Ok(())
    }

    async fn watch(&self, check: Check) -> Result<Exit> {
        let project = Path::new(".").join(self.cx.settings.file.folder());
        let mut edits = Edits::new(
            [project]
                .into_iter()
                .chain(self.args.page.serve.clone())
                .collect(),
        );
        let (run, _) = self.check(&check).await?;
        let mut map = Report::new(&run).baseline().cloned().unwrap_or_default();
        let mut check = check.out(self.folder, Existing::Overwrite);
        if let Some(site) = &run.header().site {
            edits.after_first_check(site);
        }
        if run.header().settings.allow_writes {
            check = check.allow_writes();
        }
        while !self.cx.interrupt.0.is_cancelled() {
            self.cx.note("\nWaiting for an edit. Ctrl-C stops.");
            let batches = tokio::select! {
                batches = edits.next() => batches,
                () = self.cx.interrupt.wait() => break,
            };
            for tools in batches {
                let is_whole = tools.is_empty() || !self.args.tools.is_empty();
                let (run, _) = if is_whole {
                    self.cx.note("\nChecking again.");
                    self.check(&check).await?
                } else {
                    self.cx.note(&format!("\nChecking {}.", tools.join(", ")));
                    self.check(&check.clone().only(tools, map.clone())).await?
                };
                run.header()
                    .site
                    .iter()
                    .for_each(|site| edits.after_check(site));
                if is_whole {
                    map = Report::new(&run).baseline().cloned().unwrap_or(map);
                    break;
                }
            }
        }
        Ok(Exit::NoAnswer)
    }
}

pub(super) async fn login(mut args: LoginArgs, cx: &Context) -> Result<Exit> {
    let state = args.page.storage_state.take();
    let file = args.out.or(state).unwrap_or("storage-state.json".into());
    args.page.browser.launch.headful = true;
    let launch = cx.launch(&args.page.browser.launch, args.page.browser.browser.clone())?;
    let page = cx
        .running_page(&args.page)
        .await?
        .browser(BrowserSource::Launch(launch));
    cx.note("Sign in in the browser's window. Then close it, or press Enter here.");
    let enter = async {
        // With no input, only the window can end it.
        if read_line().await.is_none() {
            std::future::pending().await
        }
    };
    page.log_in(&file, enter).await?;
    let file = file.display().to_string();
    let names_the_page = |name: &str| is_among(name, "url serve start");
    let next = cx.command_line("check", names_the_page);
    cx.console.say(&format!(
        "Wrote {file}. Whoever has it is signed in as you, so keep it out of Git.\nNext:\n  {next} --storage-state {}",
        shlex::try_quote(&file)?
    ))?;
    Ok(Exit::Pass)
}
