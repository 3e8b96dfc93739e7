//! The groups of options that commands share.

mod judge;
mod lint;
mod page;
mod sweep;
mod values;

pub(crate) use self::judge::{AuthorArgs, JudgeArgs, ModelArgs};
pub(crate) use self::lint::RuleArgs;
pub(crate) use self::page::{BrowserArgs, CrawlArgs, DeadlineArgs, LaunchArgs, PageArgs};
pub(crate) use self::sweep::{
    AgentArgs, CallArgs, FormatArgs, GateArgs, PlanArgs, SweepArgs, TrialArgs,
};
pub(crate) use self::values::{one_of, page_count, rate, seconds};

/// The end of a command's help.
pub(crate) fn example(words: &str) -> String {
    format!("Example:\n  webmcp-gauge {words}")
}
