//! Tools that worked, and now never do. That needs no statistics.

use std::collections::BTreeMap;

use gauge_taxonomy::trial::{Outcome, Role, TrialRecord};

use crate::results::{ArmResult, Pair};

/// What one run showed of one tool.
#[derive(Default)]
struct Showing {
    has_worked: bool,
    was_offered: bool,
    has_failed: bool,
    was_missing: bool,
}

fn showings<'a>(records: impl Iterator<Item = &'a &'a TrialRecord>) -> BTreeMap<&'a str, Showing> {
    let mut tools: BTreeMap<&str, Showing> = BTreeMap::new();
    for (record, verdict) in records.filter_map(|record| Some((record, record.verdict()?))) {
        let has_failed = matches!(verdict.outcome, Outcome::ExecError | Outcome::SilentFail);
        let calls: Vec<_> = record
            .made()
            .filter(|made| made.role == Role::Expected)
            .collect();
        for (index, made) in calls.iter().enumerate() {
            let (tool, is_last) = (
                tools.entry(&made.call.tool).or_default(),
                index + 1 == calls.len(),
            );
            tool.was_offered = true;
            tool.has_failed |= is_last && has_failed;
            tool.has_worked |= record.browser.is_some()
                && made.execution.is_some()
                && !made.failed
                && !(is_last && (has_failed || verdict.outcome == Outcome::Selected));
        }
        for made in record
            .made()
            .filter(|made| made.role == Role::Chosen && !made.failed)
        {
            tools.entry(&made.call.tool).or_default().has_worked = true;
        }
        let is_missing = matches!(
            verdict.outcome,
            Outcome::NotRegistered | Outcome::NotDiscovered | Outcome::NotSupported
        );
        if let Some(name) = verdict.failed_step().or(record.expected_tool.as_deref()) {
            let tool = tools.entry(name).or_default();
            tool.was_missing |= is_missing;
            tool.was_offered |= !is_missing;
            tool.has_failed |= has_failed;
            tool.has_worked |=
                matches!(verdict.outcome, Outcome::Ok | Outcome::AwaitingUser) && calls.is_empty();
        }
    }
    tools
}

/// Those that worked in one check of a site, and that the next did not find.
pub(super) fn lost_tools(base: &ArmResult, head: &ArmResult) -> Vec<String> {
    let Some(site) = head
        .run
        .header()
        .site
        .as_ref()
        .filter(|_| base.run.header().site.is_some())
    else {
        return Vec::new();
    };
    let (found, _) = site.tools();
    let worked = base
        .records()
        .filter(|record| record.passes())
        .filter_map(|record| record.expected_tool.clone());
    worked
        .filter(|name| found.tool(name).is_none() && site.options.covers(name))
        .collect()
}

/// In the order of their names. A step of a sequence counts as the tool that it is.
pub(super) fn dead_tools(pairs: &[Pair]) -> Vec<String> {
    let base = showings(pairs.iter().flat_map(|pair| &pair.base.records));
    let head = showings(pairs.iter().flat_map(|pair| &pair.head.records));
    let has_passed = |name: &str| {
        let mut records = pairs.iter().flat_map(|pair| &pair.base.records);
        records.any(|record| record.passes() && record.expected_tool.as_deref() == Some(name))
    };
    let is_dead = |(name, now): &(&&str, &Showing)| {
        let had_worked = base.get(**name).is_some_and(|then| then.has_worked);
        let is_gone = now.was_missing && !now.was_offered;
        had_worked && now.has_failed && !now.has_worked
            || is_gone && (had_worked || has_passed(name))
    };
    head.iter()
        .filter(is_dead)
        .map(|(name, _)| (*name).to_owned())
        .collect()
}
