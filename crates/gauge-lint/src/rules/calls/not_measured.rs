//! Tools of which a check cannot tell whether they work.

use gauge_taxonomy::Hint;
use gauge_taxonomy::trial::Cause;

use crate::check::{CheckedTool, Remark};
use crate::rule::{Check, Example};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[
    &NO_ARGUMENTS,
    &HELD_BACK,
    &SIGNED_OUT,
    &PAGE_UNAVAILABLE,
    &OTHER_CAUSE,
];

const NO_VERDICT: &str = "A check passes only what it has seen work.";

/// `fix` is the start of the advice, which always ends in leaving the tool out.
fn not_measured(checked: &CheckedTool, is_it: impl Fn(&Cause) -> bool, fix: &str) -> Vec<Remark> {
    match &checked.record.ending {
        Err(failure) if is_it(&failure.kind) => {
            let message = format!(
                "`{}` is not measured: {}",
                checked.tool.name,
                checked.check.cause(failure)
            );
            vec![Remark::new(message).with_fix(format!(
                "{fix}; or {}",
                checked.check.advice(Hint::SkipTool)
            ))]
        }
        _ => Vec::new(),
    }
}

static NO_ARGUMENTS: RuleInfo = RuleInfo {
    id: "call/no-arguments",
    severity: Severity::NotMeasured,
    summary: "The tool refused every value and every state that was tried, and may be right to. The finding quotes its refusal.",
    evidence: NO_VERDICT,
    fix: "give each parameter `examples` that work, or name the tool to call first in the description",
    check: Check::Call(
        |checked| {
            let takes_values = checked
                .tool
                .input_schema
                .as_ref()
                .is_some_and(|schema| schema["required"].get(0).is_some());
            let fix = if takes_values {
                NO_ARGUMENTS.fix
            } else {
                "name the tool to call first in the description, or offer this one only when it can work"
            };
            not_measured(checked, |cause| *cause == Cause::NoArguments, fix)
        },
        Some(Example {
            bad: r#"
reader("get_parcel", { code: { type: "string" } }, ({ code }) => {
  if (code !== "PX-204") throw new Error("Unbekannt");
  return "On its way";
});"#,
            good: r#"
reader("get_parcel", { code: { type: "string", examples: ["PX-204"] } }, ({ code }) => {
  if (code !== "PX-204") throw new Error("Unbekannt");
  return "On its way";
});"#,
        }),
    ),
};

static HELD_BACK: RuleInfo = RuleInfo {
    id: "call/held-back",
    severity: Severity::NotMeasured,
    summary: "The tool was not run, or its write was kept from a server that the check has no consent to write to.",
    evidence: NO_VERDICT,
    fix: "give the consent that the finding names, where the server's data may change",
    check: Check::Call(
        |checked| not_measured(checked, |cause| *cause == Cause::HeldBack, HELD_BACK.fix),
        None,
    ),
};

static SIGNED_OUT: RuleInfo = RuleInfo {
    id: "call/signed-out",
    severity: Severity::NotMeasured,
    summary: "The call met a 401 or a sign-in page, or the tool asks for a user.",
    evidence: NO_VERDICT,
    fix: "check the site as a signed-in user",
    check: Check::Call(
        |checked| not_measured(checked, |cause| *cause == Cause::SignedOut, SIGNED_OUT.fix),
        None,
    ),
};

static PAGE_UNAVAILABLE: RuleInfo = RuleInfo {
    id: "call/page-unavailable",
    severity: Severity::NotMeasured,
    summary: "The tool's page or one of its scripts did not load, or another site that the call needs did not answer.",
    evidence: NO_VERDICT,
    fix: "see that the page's servers run, and can be reached from here",
    check: Check::Call(
        |checked| {
            not_measured(
                checked,
                |cause| *cause == Cause::PageUnavailable,
                PAGE_UNAVAILABLE.fix,
            )
        },
        None,
    ),
};

static OTHER_CAUSE: RuleInfo = RuleInfo {
    id: "call/not-measured",
    severity: Severity::NotMeasured,
    summary: "The call has no verdict for another cause, which the finding names.",
    evidence: NO_VERDICT,
    fix: "remove the cause",
    check: Check::Call(
        |checked| {
            let has_own_rule = |cause: &Cause| {
                matches!(
                    cause,
                    Cause::NoArguments
                        | Cause::HeldBack
                        | Cause::SignedOut
                        | Cause::PageUnavailable
                )
            };
            not_measured(checked, |cause| !has_own_rule(cause), OTHER_CAUSE.fix)
        },
        None,
    ),
};
