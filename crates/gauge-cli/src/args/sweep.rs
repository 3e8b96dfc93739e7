//! Options that shape a sweep.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};
use gauge_report::Format;
use gauge_taxonomy::run::{Execute, Settings, Shard};

use super::page::PageArgs;
use super::values::{formats, one_of, pause, rate};

const WHICH: &[(&str, Execute)] = &[
    ("all", Execute::All),
    ("read-only", Execute::ReadOnly),
    ("none", Execute::None),
];

#[derive(Args)]
pub(crate) struct SweepArgs {
    #[command(flatten)]
    pub(crate) page: PageArgs,
    #[command(flatten)]
    pub(crate) trial: TrialArgs,
    #[command(flatten)]
    pub(crate) plan: PlanArgs,
    #[command(flatten)]
    pub(crate) format: FormatArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Plan")]
pub(crate) struct TrialArgs {
    /// Suite of test cases: YAML, JSON, an evals.json or a CSV. Can be repeated
    #[arg(long, visible_alias = "fixture", value_name = "FILE")]
    pub(crate) suite: Vec<PathBuf>,
    /// Maximum judge turns in a trial [default: the case's calls and replies, plus 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_steps: Option<u32>,
    #[command(flatten)]
    pub(crate) calls: CallArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Plan")]
pub(crate) struct CallArgs {
    /// Which tools are really called [default: all on localhost and files, read-only elsewhere]
    #[arg(long, value_name = "WHICH", value_parser = one_of(WHICH))]
    execute: Option<Execute>,
    /// Let `check`, `init` and tasks write to servers on this machine. The calls that a suite names always may [env: CI=true]
    #[arg(long)]
    allow_writes: bool,
    /// Let a local page's tools write to this host, and count it as the page's own. Can be repeated
    #[arg(long, value_name = "HOST", value_parser = gauge_cdp::parse_host)]
    allow_host: Vec<String>,
    /// A path or an address whose POSTs only read, and are never held back. `*` stands for any text. Can be repeated
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new())]
    reads: Vec<String>,
    /// A path or an address whose requests decide nothing. `*` stands for any text. Can be repeated
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new())]
    ignore_request: Vec<String>,
    /// Before each trial, run this command or POST to this address. Trials then run one at a time
    #[arg(long, value_name = "CMD|URL", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) reset: Option<String>,
    /// Quote tools' results in the reports of a signed-in page
    #[arg(long, help_heading = "Output")]
    show_results: bool,
}

impl TrialArgs {
    pub(crate) fn apply_to(&self, settings: &mut Settings) {
        settings.max_steps = self.max_steps;
        self.calls.apply_to(settings);
    }
}

impl CallArgs {
    pub(crate) fn apply_to(&self, settings: &mut Settings) {
        settings.allowed_hosts = self.allow_host.clone();
        settings.allow_writes |= self.allow_writes;
        settings.reads = self.reads.clone();
        settings.ignored_requests = self.ignore_request.clone();
        settings.show_results = self.show_results;
        settings.execute = self.execute.unwrap_or_default();
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Plan")]
pub(crate) struct PlanArgs {
    /// Times to run the suite, each in a fresh browser [default: 3; 1 with no model]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) sessions: Option<u32>,
    /// Trials of each case in a session [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) repeats: Option<u32>,
    /// Seconds between sessions [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = pause)]
    pub(crate) gap: Option<Duration>,
    /// Trials to run at once [default: 32, or 16 when failing fast]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096))]
    pub(crate) concurrency: Option<u32>,
    /// Run only these tools' cases
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) tools: Vec<String>,
    /// Skip the controls (utterances that should call no tool)
    #[arg(long)]
    pub(crate) no_controls: bool,
    /// Skip this case. Can be repeated
    #[arg(long, value_name = "ID")]
    pub(crate) skip_case: Vec<String>,
    /// Run part I of N, counted from 1, for `merge` to join
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,
    /// The folder to write [default: a new one under artifacts/]
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub(crate) out: Option<PathBuf>,
    /// Resume the run in --out [default: the latest run]
    #[arg(long, help_heading = "Output")]
    pub(crate) resume: bool,
    /// Replace the run in --out
    #[arg(long, conflicts_with = "resume", help_heading = "Output")]
    pub(crate) overwrite: bool,
    /// Print how many trials and requests it would take, and stop
    #[arg(long, help_heading = "Output")]
    pub(crate) dry_run: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Gates")]
pub(crate) struct GateArgs {
    /// Exit 1 when a tool's rate is under this, from 0 to 1
    #[arg(long, value_name = "RATE", value_parser = rate)]
    fail_under: Option<f64>,
    /// Exit 1 when more than this share of the controls calls a tool
    #[arg(long, value_name = "RATE", value_parser = rate)]
    max_false_positive_rate: Option<f64>,
    /// The badge's left side
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    badge_label: Option<String>,
}

impl GateArgs {
    pub(crate) fn apply_to(&self, settings: &mut Settings) {
        let gates = &mut settings.gates;
        gates.fail_under = self.fail_under.or(gates.fail_under);
        gates.max_false_positive_rate = self
            .max_false_positive_rate
            .or(gates.max_false_positive_rate);
        settings.badge_label = self.badge_label.clone().or(settings.badge_label.take());
    }
}

#[derive(Args)]
#[command(next_help_heading = "Judge")]
pub(crate) struct AgentArgs {
    /// A real agent in place of a judge: a shell command, started for each trial with
    /// WEBMCP_GAUGE_UTTERANCE, WEBMCP_GAUGE_CDP_URL and WEBMCP_GAUGE_PAGE_URL set
    #[arg(long, value_name = "CMD", conflicts_with_all = ["judge", "manifest"])]
    pub(crate) agent_cmd: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct FormatArgs {
    /// Output format
    #[arg(long, value_parser = formats(), default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl FormatArgs {
    pub(crate) fn get(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}
