//! Which calls really run.

use gauge_taxonomy::run::Execute;
use gauge_taxonomy::suite::ToolCall;
use gauge_taxonomy::trial::{Cause, Unmeasured};

use crate::target::Handle;

/// Why the policy keeps this call from running, if it does.
pub(super) fn held_back(
    execute: Execute,
    page: &dyn Handle,
    call: &ToolCall,
) -> Option<Unmeasured> {
    let tool = page
        .capture()
        .manifest
        .tool(&call.tool)
        .filter(|_| page.browser().is_some())?;
    let why = match execute {
        Execute::All => return None,
        Execute::ByOrigin
            if tool.is_read_only()
                || tool
                    .origin
                    .as_deref()
                    .is_some_and(|origin| page.is_local(origin)) =>
        {
            return None;
        }
        Execute::ReadOnly if tool.is_read_only() => return None,
        Execute::ByOrigin => "it is not read-only, and its page is not on this machine",
        Execute::ReadOnly => "it is not read-only, and the run executes only tools that are",
        _ => "the run executes no tools",
    };
    Some(
        Unmeasured::new(
            Cause::HeldBack,
            format!("`{}` was not run: {why}", call.tool),
        )
        .with_hint(gauge_taxonomy::Hint::ExecuteAll),
    )
}
