//! Which calls really run.

use gauge_taxonomy::{Cause, Execute, ToolCall, Unmeasured};

use crate::target::Handle;

/// Why `--execute` keeps this call from running, if it does.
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
        Execute::ReadOnly => "it is not read-only, and the run has --execute read-only",
        _ => "the run has --execute none",
    };
    Some(Unmeasured::new(
        Cause::HeldBack,
        format!(
            "`{}` was not run: {why}; pass --execute all to run it",
            call.tool
        ),
    ))
}
