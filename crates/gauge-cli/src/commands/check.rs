//! `check` and `login`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gauge_report::Report;
use gauge_sweep::Check;
use gauge_sweep::page::BrowserSource;
use gauge_taxonomy::site::Options;

use crate::args::{CallArgs, FormatArgs, PageArgs, RuleArgs, page_count};
use crate::context::{Context, Exit};
use crate::progress::Progress;
use crate::publish::check_replaceable;
use crate::setup::choose_folder;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The most pages to load
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = page_count)]
    max_pages: usize,
    /// Exit 1 on a finding at this level or above
    #[arg(long, value_name = "LEVEL", default_value = "error", value_parser = ["error", "warning", "note"])]
    fail_on: String,
    /// Check only these tools. Others are called as far as these need them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tools: Vec<String>,
    /// Never call this tool. Can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip_tool: Vec<String>,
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
    cx.linter(&args.rules)?;
    let repeats =
        |name: &str| !["out", "overwrite", "json", "format", "trust", "verbose"].contains(&name);
    let mut options = Options::default();
    (options.tools, options.skipped_tools) = (args.tools.clone(), args.skip_tool.clone());
    (options.fail_on, options.preset) =
        (Some(args.fail_on.clone()), Some(args.rules.preset.clone()));
    options.thresholds.extend(
        args.rules
            .thresholds
            .0
            .iter()
            .map(|(name, value)| ((*name).to_owned(), *value)),
    );
    let disabled = args
        .rules
        .disable
        .iter()
        .map(|rule| (None, rule.as_str()))
        .chain(cx.settings.file.disabled_rules());
    options
        .disabled
        .extend(disabled.map(|(tool, rule)| (tool.map(str::to_owned), rule.to_owned())));
    options.command = Some(cx.settings.command_line("check", repeats));
    options.command_for_tool = Some(
        cx.settings
            .command_line("check", |name| repeats(name) && name != "tools")
            + " --tools=",
    );
    let page = cx
        .running_page(&args.page)
        .await?
        .reset(cx.reset(&args.calls)?);
    let check = Check::new(page.clone())
        .max_pages(args.max_pages)
        .options(options)
        .secrets(&cx.console.secrets);
    let check = check.configure(|settings| {
        args.calls.apply_to(settings);
        settings.concurrency = args.concurrency.unwrap_or_default();
    });
    if args.page.manifest.is_some() {
        bail!("this calls the tools, which a manifest file cannot; name the page, or use `lint`");
    }
    let folder = choose_folder("check", args.out.as_deref(), false)?;
    check_replaceable(
        &folder,
        &[&Report::file_names()[..], &["lint.sarif"]].concat(),
    )?;
    let (check, progress) = (
        check.out(&folder, args.overwrite),
        Progress::new(&cx.console, "tools", false),
    );
    let run = check
        .run_with(
            &progress,
            cx.interrupt.wait(),
            &args.page.file_finder(&page),
        )
        .await?;
    drop(progress);
    cx.publish_run(&run, None, &folder, args.format.get())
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
        if !matches!(
            tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await,
            Ok(Some(_))
        ) {
            std::future::pending().await
        }
    };
    page.log_in(&file, enter).await?;
    let file = file.display().to_string();
    let next = cx
        .settings
        .command_line("check", |name| ["url", "serve", "start"].contains(&name));
    cx.console.say(&format!(
        "Wrote {file}. Whoever has it is signed in as you, so keep it out of Git.\nNext:\n  {next} --storage-state {}",
        shlex::try_quote(&file)?
    ))?;
    Ok(Exit::Pass)
}
