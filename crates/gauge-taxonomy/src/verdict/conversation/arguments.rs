//! The endings that a call's arguments decide.

use crate::page::schema::unchecked_part;
use crate::page::{Manifest, Tool, Violation};
use crate::suite::expect::SLOW_PATTERN;
use crate::suite::{ExpectedCall, ToolCall};
use crate::trial::{Cause, Ending, Outcome, Reason, Unmeasured, Verdict};

pub(super) fn bad_args(violations: Vec<Violation>) -> Ending {
    if let Some(slow) = violations
        .iter()
        .find(|violation| violation.kind == SLOW_PATTERN)
    {
        return Err(Unmeasured::new(Cause::BadCase, slow.to_string()));
    }
    let first: Vec<_> = violations.iter().take(3).map(ToString::to_string).collect();
    Ok(Verdict {
        violations,
        ..Verdict::because(Reason::WrongArguments, first.join("; "))
    })
}

pub(super) fn misfit_of(call: &ToolCall, violations: Vec<Violation>) -> Ending {
    bad_args(violations).map(|verdict| verdict.by(&call.tool))
}

/// Set when no call could satisfy both the case and the page's schema.
pub(super) fn impossible(expected: &ExpectedCall, page: &Manifest) -> Option<Unmeasured> {
    let has_another_way = expected
        .acceptable_tools
        .iter()
        .any(|name| page.tool(name).is_some());
    let tool = page.tool(&expected.tool).filter(|_| !has_another_way)?;
    let violation = expected.contradiction(tool)?;
    let cause = format!(
        "the schema of `{}` forbids what the case expects ({violation}); correct the case or the schema",
        tool.name
    );
    Some(Unmeasured::new(Cause::BadCase, cause))
}

/// Where a schema cannot be checked, only a call that ran shows anything of the arguments.
pub(super) fn with_unchecked(mut verdict: Verdict, call: &ToolCall, tool: Option<&Tool>) -> Ending {
    let schema = tool.and_then(|tool| tool.input_schema.as_ref());
    verdict.unchecked = schema.and_then(|schema| unchecked_part(schema, &call.arguments));
    match &verdict.unchecked {
        Some(part) if verdict.outcome == Outcome::Selected => {
            let cause = format!(
                "the call of `{}` was not run, and its arguments cannot be checked, as {part} is invalid or has too many references; `lint` finds what is invalid",
                call.tool
            );
            Err(Unmeasured::new(Cause::BadCase, cause))
        }
        _ => Ok(verdict),
    }
}
