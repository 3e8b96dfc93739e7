//! What a tool did when the baseline was taken, and no longer does.

use gauge_taxonomy::page::without_ids;
use gauge_taxonomy::site::{Behaviour, Proof, ToolStatus};
use gauge_taxonomy::trial::Cause;
use serde_json::Value;

use crate::check::{Now, Remark, Since};
use crate::rule::{Check, Example, listed};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&TOOL_GONE, &REFUSES, &BEHAVIOUR_LOST, &BREAKS_CALLERS];

/// One bug may take many effects away.
const MOST_EFFECTS: usize = 3;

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
            let losses = losses(since, proof, now.entry.status);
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

/// A tool that has moved to another page is no loss, and neither is one that the page of some item lacks.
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
        !address.contains('…')
            && !views.is_empty()
            && views
                .iter()
                .all(|view| view.capture.manifest.tool(since.name).is_none())
    };
    let page = since.before.pages.iter().find(lacks_it)?;
    let mut remark = Remark::new(format!(
        "`{}` was on `{page}` too, and is no longer there",
        since.name
    ));
    remark.cause = Some(page.clone());
    Some(remark)
}

fn losses(since: &Since, proof: &Proof, status: ToolStatus) -> Vec<String> {
    let before = &since.before.behaviour;
    let mut losses = lost_fields(before, proof, since.has_its_witnesses);
    for argument in before.arguments.intersection(&proof.idle_arguments) {
        losses.push(format!(
            "`{argument}` mattered, and now makes no difference"
        ));
    }
    for call in before.refuses.intersection(&proof.unrefused_calls) {
        losses.push(format!("it refused {call}, and no longer does"));
    }
    losses.extend(lost_writes(before, proof));
    if proof.may_be_done_already || !since.has_its_witnesses {
        return losses;
    }
    let lost = Vec::from_iter(
        before
            .changes
            .difference(&proof.behaviour.changes)
            .filter(|change| !proof.at_times.changes.contains(*change))
            .map(String::as_str),
    );
    for change in &lost {
        losses.push(match *change {
            "text" if lost.contains(&"page") => continue,
            "text" => "it changed the page's text, and no longer does".to_owned(),
            "question" => "it waited for the user to confirm, and no longer does".to_owned(),
            "download" => "it began a download, and no longer does".to_owned(),
            other => format!("it changed the {other}, and no longer does"),
        });
    }
    // A part that has another id now is no loss, and on a page with timers no part is known.
    let parts = &proof.behaviour.parts;
    if !parts.is_empty() && parts.is_subset(&before.parts) {
        losses.extend(
            before
                .parts
                .difference(parts)
                .map(|part| format!("it changed the text of `{part}`, and no longer does")),
        );
    }
    for reader in before.witnesses.intersection(&proof.unmoved_readers) {
        losses.push(format!("`{reader}` showed its change, and no longer does"));
    }
    if losses.is_empty() {
        losses.extend(lost_effects(before, proof).take(MOST_EFFECTS));
    }
    if losses.is_empty()
        && (since.before.status, status) == (ToolStatus::Proven, ToolStatus::Unproven)
    {
        losses.push("it was proven to work, and now nothing shows that it does".to_owned());
    }
    losses
}

fn lost_effects(before: &Behaviour, proof: &Proof) -> impl Iterator<Item = String> {
    before.effects.iter().filter_map(|(call, effects)| {
        let lost = effects.intersection(proof.absent_effects.get(call)?);
        let lost = Vec::from_iter(lost.take(MOST_EFFECTS).map(String::as_str));
        (!lost.is_empty()).then(|| format!("{call} used to {}", lost.join(" and to ")))
    })
}

/// `has_its_witnesses` is false when a writer that filled a list has not run, so that the list may rightly be empty.
fn lost_fields(before: &Behaviour, proof: &Proof, has_its_witnesses: bool) -> Vec<String> {
    let type_now = |place: &str| {
        proof
            .behaviour
            .result
            .get(place)
            .or(proof.at_times.result.get(place))
    };
    let mut gone: Vec<&str> = Vec::new();
    let mut losses = Vec::new();
    if type_now("result").is_none() {
        return losses;
    }
    for (place, was) in &before.result {
        let lies_in = |outer: &&str| {
            place
                .strip_prefix(*outer)
                .is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        if gone.iter().any(lies_in) {
            continue;
        }
        match (type_now(place), place.strip_suffix("[]")) {
            (Some(is), _) if is == was || is == "any" || was == "any" => continue,
            (Some(is), _) => losses.push(format!("`{place}` had the type {was}, and now has {is}")),
            (None, Some(list)) if has_its_witnesses => {
                losses.push(format!("`{list}` had items, and is now always empty"))
            }
            (None, Some(_)) => {}
            (None, None) => losses.push(format!("`{place}` was there, and is now missing")),
        }
        gone.push(place);
    }
    losses
}

/// A write that has moved to another route is no loss.
fn lost_writes(before: &Behaviour, proof: &Proof) -> Vec<String> {
    let is_a_write = |request: &&String| !request.starts_with("GET ");
    let now = Vec::from_iter(
        proof
            .behaviour
            .requests
            .union(&proof.at_times.requests)
            .filter(is_a_write),
    );
    if now.iter().any(|write| !before.requests.contains(*write)) {
        return Vec::new();
    }
    let lost = before
        .requests
        .iter()
        .filter(is_a_write)
        .filter(|write| !now.contains(write));
    lost.map(|write| format!("it sent `{write}`, and no longer does"))
        .collect()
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
