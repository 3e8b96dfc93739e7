//! The verdict of a check, in sentences.

use std::collections::{BTreeMap, BTreeSet};

use gauge_lint::{CheckResult, Severity, ToolStatus};
use gauge_taxonomy::run::Run;
use gauge_taxonomy::site::Site;

use gauge_taxonomy::{Hint, Wording};

use super::tool_names;
use crate::run::explained;
use crate::words::{counted, some_of};

pub(in crate::run) fn summary(
    run: &Run,
    site: &Site,
    checked: &CheckResult,
    wording: Wording,
) -> String {
    let mut sentences = vec![what_worked(run, site, checked, wording)];
    let mut add_list = |start: &str, names: BTreeSet<&str>| {
        if !names.is_empty() {
            sentences.push(format!("{start}: {}.", some_of(names)));
        }
    };
    let unproven = checked
        .tools
        .iter()
        .filter(|tool| tool.status == ToolStatus::Unproven);
    add_list(
        "Ran without failure, but unproven",
        unproven.map(|tool| tool.name.as_str()).collect(),
    );
    let unknown = checked
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::NotMeasured && !finding.has_stood());
    add_list(
        "Not measured",
        unknown
            .map(|finding| finding.tools.first().unwrap_or(&finding.page).as_str())
            .collect(),
    );
    add_list(
        "Skipped, as asked",
        site.pages
            .iter()
            .flat_map(tool_names)
            .filter(|name| site.options.skips(name))
            .collect(),
    );
    sentences.splice(1..1, what_was_found(site, checked));
    // A typo has every write held, whatever the consent.
    if site.stopped.is_none() {
        sentences.extend(what_was_held_back(run, site, wording));
    }
    sentences.extend(what_was_left(site));
    sentences.join(" ")
}

fn what_worked(run: &Run, site: &Site, checked: &CheckResult, wording: Wording) -> String {
    if let Some(why) = &site.stopped {
        return format!(
            "The check did not finish: {}.",
            explained(run, why, 600, wording)
        );
    }
    let pages = counted(
        BTreeSet::from_iter(site.pages.iter().map(|page| &page.url)).len(),
        "page",
    );
    let tools = run.coverage().expected;
    if tools == 0 {
        let why = site
            .pages
            .first()
            .and_then(|first| first.capture.why_no_tools());
        return format!(
            "No tool was called on {pages}: {}.",
            why.as_deref().unwrap_or("all were left out")
        );
    }
    let proven = checked
        .tools
        .iter()
        .filter(|tool| tool.status == ToolStatus::Proven)
        .count();
    format!(
        "{proven} of {} proven to work, on {pages}.",
        counted(tools, "tool")
    )
}

fn what_was_found(site: &Site, checked: &CheckResult) -> Vec<String> {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = checked
            .findings
            .iter()
            .filter(|finding| finding.severity == severity && !finding.has_stood())
            .count();
        // A baseline keeps no notes, so it cannot tell which are new.
        if count > 0
            && (severity != Severity::Note
                || site.options.baseline.is_none()
                || site.options.fail_on == gauge_taxonomy::site::FailOn::Note)
        {
            counts.push(counted(count, &severity.to_string()));
        }
    }
    let counts = counts.join(", ");
    let mut sentences = Vec::new();
    if !counts.is_empty() {
        sentences.push(match &site.options.baseline {
            Some(_) if site.options.updates_baseline => format!("Newly accepted: {counts}."),
            Some(_) => format!("New since the baseline: {counts}."),
            None => format!("Found {counts}."),
        });
    }
    let stood = checked
        .findings
        .iter()
        .filter(|finding| finding.has_stood())
        .count();
    if stood > 0 {
        sentences.push(format!("{} stood already.", counted(stood, "finding")));
    }
    if !checked.ignored.is_empty() {
        sentences.push(format!(
            "Ignored {}, as the settings ask.",
            counted(checked.ignored.len(), "finding")
        ));
    }
    sentences
}

/// A sentence for each kind of consent that was lacking, with the option that gives it.
fn what_was_held_back(run: &Run, site: &Site, wording: Wording) -> Vec<String> {
    let mut by_advice: BTreeMap<&str, (BTreeSet<&str>, BTreeSet<&str>)> = BTreeMap::new();
    for record in run.records() {
        if let Some((request, tool)) = record.held_request().zip(record.expected_tool.as_deref()) {
            let (tools, hosts) = by_advice
                .entry(wording(request.consent_needed()))
                .or_default();
            tools.insert(tool);
            hosts.insert(request.host());
        }
    }
    let mut sentences = Vec::new();
    for (advice, (tools, hosts)) in by_advice {
        let hosts = Vec::from_iter(hosts).join(", ");
        sentences.push(format!(
            "Held back the writes of {} to {hosts}; {advice}.",
            some_of(tools)
        ));
    }
    let links = site.links_needing_consent();
    if links > 0 {
        sentences.push(format!(
            "Did not follow {}, as the check is signed in and a link can act; {}.",
            counted(links, "link"),
            wording(Hint::Crawl)
        ));
    }
    sentences
}

fn what_was_left(site: &Site) -> Vec<String> {
    let mut sentences = Vec::new();
    let links = site
        .left_out
        .iter()
        .filter(|left_out| left_out.failure.is_none() && !left_out.needs_consent);
    let links: usize = links.map(|left_out| 1 + left_out.more).sum();
    if links > 0 {
        sentences.push(format!("Left out {}.", counted(links, "link")));
    }
    if !site.left_behind.is_empty() {
        let writers = some_of(BTreeSet::from_iter(
            site.left_behind.iter().map(|left| left.tool.as_str()),
        ));
        sentences.push(format!(
            "Left {} on the server, by {writers}.",
            counted(site.left_behind.len(), "write")
        ));
    }
    sentences
}
