//! What a tool did when the baseline was taken, and no longer does.

use gauge_taxonomy::page::without_ids;
use gauge_taxonomy::trial::Cause;
use serde_json::Value;

use crate::check::{Now, Remark, Since};
use crate::rule::{Check, Example, listed};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&TOOL_GONE, &REFUSES, &BEHAVIOUR_LOST, &BREAKS_CALLERS];

static TOOL_GONE: RuleInfo = RuleInfo {
    id: "baseline/tool-gone",
    severity: Severity::Error,
    summary: "A tool of the baseline is gone from one of its pages or from all, although the check has seen all that it saw then.",
    evidence: "A check that only counts the tools that it finds would pass.",
    fix: "register the tool again, or update the baseline if it is meant to be gone",
    check: Check::Baseline(
        |since| {
            if !since.has_seen_all {
                return None;
            }
            if let Some(now) = &since.now {
                return lost_page(since, now);
            }
            let pages = Vec::from_iter(since.before.pages.iter().cloned());
            Some(Remark::new(format!(
                "`{}` was on {}, and is now on no page",
                since.name,
                listed(&pages)
            )))
        },
        Example {
            bad: r#"
reader("get_hours", {}, () => "9 to 5");"#,
            good: r#"
reader("get_hours", {}, () => "9 to 5");
reader("get_address", {}, () => "1 Quay Street");"#,
        },
    ),
};

static REFUSES: RuleInfo = RuleInfo {
    id: "baseline/refuses",
    severity: Severity::Error,
    summary: "A tool that worked now refuses every call that was tried.",
    evidence: "With no baseline a refusal may be right, and is only not measured.",
    fix: "have the tool accept the call again, or give values that work under `[check.arguments]`",
    check: Check::Baseline(
        |since| {
            let now = since.now.as_ref()?;
            let failure = now.checked.record.ending.as_ref().err()?;
            if failure.kind != Cause::NoArguments || !since.before.works() || !since.has_its_sources
            {
                return None;
            }
            Some(Remark::new(format!(
                "`{}` worked, and now {}",
                since.name,
                now.checked.check.cause(failure)
            )))
        },
        Example {
            bad: r#"
reader("get_hours", {}, () => ({ error: "Closed for works" }));"#,
            good: r#"
reader("get_hours", {}, () => ({ hours: "9 to 5" }));"#,
        },
    ),
};

static BEHAVIOUR_LOST: RuleInfo = RuleInfo {
    id: "baseline/behaviour-lost",
    severity: Severity::Error,
    summary: "A result is now empty or lacks a field, an argument no longer matters, a wrong call is no longer refused, the user is no longer asked, a write is no longer sent, the page or a reader no longer follows it, one kind of call no longer does what it did, or the tool is no longer proven.",
    evidence: "No rule can know that a field should be there, but the baseline shows that it was.",
    fix: "restore what the tool did, or update the baseline if the change is meant",
    check: Check::Baseline(
        |since| {
            let now = since.now.as_ref()?;
            let proof = now.proof?;
            if !since.before.works() || !now.entry.works() || now.has_a_new_finding {
                return None;
            }
            let losses = since
                .before
                .losses(proof, now.entry.status, since.has_its_witnesses);
            if losses.is_empty() {
                return None;
            }
            let call = now.checked.call_and_result();
            let remark = Remark::new(format!(
                "`{}` has changed: {}. Here {call}",
                since.name,
                losses.join("; ")
            ));
            if proof.ended_early {
                return Some(
                    remark
                        .at_level(Severity::NotMeasured)
                        .with_fix("check again, as its experiments ended early"),
                );
            }
            Some(remark)
        },
        Example {
            bad: r#"
reader("list_teas", {}, () => [{ name: "Mint" }, { name: "Sencha" }]);"#,
            good: r#"
reader("list_teas", {}, () => [{ name: "Mint", price: 3 }, { name: "Sencha", price: 4 }]);"#,
        },
    ),
};

static BREAKS_CALLERS: RuleInfo = RuleInfo {
    id: "baseline/breaks-callers",
    severity: Severity::Warning,
    summary: "A parameter is gone, is newly required, has another type, or has lost a value of its `enum`.",
    evidence: "A suite, a script or an agent that has learned the old schema sends calls that no longer fit.",
    fix: "keep accepting the old calls, or update the baseline",
    check: Check::Baseline(
        |since| {
            let breaks = schema_breaks(&since.before.schema, &since.now.as_ref()?.entry.schema);
            if breaks.is_empty() {
                return None;
            }
            Some(Remark::new(format!(
                "The schema of `{}` has changed: {}",
                since.name,
                breaks.join("; ")
            )))
        },
        Example {
            bad: r#"
reader("get_price", { size: { enum: ["small"] } }, ({ size }) => size.length);"#,
            good: r#"
reader("get_price", { size: { enum: ["small", "medium"] } }, ({ size }) => size.length);"#,
        },
    ),
};

/// A tool that has moved to another page is no loss, and neither is one that the page of some item lacks, as long as that page has other tools.
fn lost_page(since: &Since, now: &Now) -> Option<Remark> {
    if !now.entry.pages.is_subset(&since.before.pages) {
        return None;
    }
    let lacks_it = |address: &&String| {
        let pages = &now.checked.check.site.pages;
        let views = Vec::from_iter(
            pages
                .iter()
                .filter(|page| without_ids(&page.url) == **address),
        );
        let mut manifests = views.iter().map(|view| &view.capture.manifest);
        !views.is_empty()
            && manifests.all(|manifest| {
                manifest.tools.is_empty()
                    || !address.contains('…') && manifest.tool(since.name).is_none()
            })
    };
    let page = since.before.pages.iter().find(lacks_it)?;
    let mut remark = Remark::new(format!(
        "`{}` was on `{page}` too, and is no longer there",
        since.name
    ));
    remark.cause = Some(page.clone());
    Some(remark)
}

fn schema_breaks(before: &Value, now: &Value) -> Vec<String> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut breaks = Vec::new();
    for (name, was) in before["properties"].as_object().into_iter().flatten() {
        let Some(is) = now["properties"].get(name) else {
            breaks.push(format!("`{name}` is gone"));
            continue;
        };
        if is["type"] != was["type"]
            && !is["type"].is_null()
            && !list(&is["type"]).contains(&was["type"])
        {
            breaks.push(format!(
                "`{name}` had the type {}, and now has {}",
                was["type"], is["type"]
            ));
        } else if is["enum"].is_array()
            && let Some(lost) = list(&was["enum"])
                .iter()
                .find(|value| !list(&is["enum"]).contains(value))
        {
            breaks.push(format!("`{name}` no longer takes {lost}"));
        }
    }
    for name in list(&now["required"]) {
        if !list(&before["required"]).contains(&name) {
            breaks.push(format!(
                "`{}` is now required",
                name.as_str().unwrap_or_default()
            ));
        }
    }
    breaks
}
