//! Holds a check to its baseline: what stood already, what is new, and what was lost.

use gauge_taxonomy::page::without_ids;
use gauge_taxonomy::site::{Baseline, Proof, SymptomKind, ToolBaseline};
use serde::Serialize;

use super::snapshot::{entry_of, key_of};
use super::{CheckResult, CheckedSite, CheckedTool, Finding, about};
use crate::rule::Check;
use crate::rules::calls::rule_of;
use crate::{Linter, Severity};

/// These come and go with the machine's speed, so a new one fails no check.
const RESTING_ON_TIMING: [SymptomKind; 2] = [SymptomKind::ReturnsEarly, SymptomKind::IgnoresCancel];

/// Whether the baseline has a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BaselineState {
    /// It has not.
    New,
    /// It has, so the finding fails no check.
    Stood,
}

/// One tool of the baseline, and what has become of it.
pub(crate) struct Since<'a> {
    pub(crate) name: &'a str,
    pub(crate) before: &'a ToolBaseline,
    /// `None` if it was not found.
    pub(crate) now: Option<Now<'a>>,
    /// False if a page or a call that could have led to it is newly not measured.
    pub(crate) has_seen_all: bool,
    /// False if a tool that its calls came after no longer works.
    pub(crate) has_its_sources: bool,
    /// False if a tool that took part in its proof has not worked in this check.
    pub(crate) has_its_witnesses: bool,
}

pub(crate) struct Now<'a> {
    pub(crate) checked: &'a CheckedTool<'a>,
    pub(crate) entry: &'a ToolBaseline,
    pub(crate) proof: Option<&'a Proof>,
    /// True if a call or an experiment has already found what is wrong with it.
    pub(crate) has_a_new_finding: bool,
}

impl Linter {
    pub(super) fn hold_to(
        &self,
        before: &Baseline,
        check: &CheckedSite,
        tools: &[CheckedTool],
        result: &mut CheckResult,
    ) {
        for finding in &mut result.findings {
            mark(finding, before);
        }
        if check.site.stopped.is_some() {
            return;
        }
        let all = Vec::from_iter(
            before
                .tools
                .iter()
                .filter(|(key, entry)| check.includes(Baseline::name_in(key), entry)),
        );
        let all = Vec::from_iter(
            all.into_iter()
                .map(|(key, entry)| since(key, entry, check, tools, result)),
        );
        let mut lost = Vec::new();
        for rule in Self::check_rules().filter(|rule| !self.config().is_off(rule.id, None)) {
            let Check::Baseline(find, _) = rule.check else {
                continue;
            };
            let mut remarks = Vec::new();
            for since in &all {
                let Some(mut remark) = find(since) else {
                    continue;
                };
                remark.tools = vec![since.name.to_owned()];
                remarks.push(match &since.now {
                    Some(now) => (about(now.checked, remark), now.checked.namesakes),
                    None => (
                        remark.on_page(since.before.pages.first().map_or("/", String::as_str)),
                        0,
                    ),
                });
            }
            lost.extend(self.findings_of(rule, check, remarks));
        }
        result.changes = changes(before, &result.baseline);
        for mut finding in lost {
            finding.baseline = Some(BaselineState::New);
            if finding.severity == Severity::Error {
                // The finding that it is not measured would say the same.
                result.findings.retain(|other| {
                    other.severity != Severity::NotMeasured || other.tools != finding.tools
                });
            }
            result.findings.push(finding);
        }
    }
}

fn is_of_an_experiment(finding: &Finding) -> bool {
    let rests_on_timing = RESTING_ON_TIMING
        .iter()
        .any(|kind| rule_of(*kind).is_some_and(|rule| rule.id == finding.rule));
    finding.rule.starts_with("proof/") && !rests_on_timing
}

/// A new warning of an experiment, on a tool that the baseline has, becomes an error.
fn mark(finding: &mut Finding, before: &Baseline) {
    let entry = entry_of(finding);
    let has_it = |tool: &String| {
        before
            .tools
            .get(tool)
            .is_some_and(|known| known.findings.contains(&entry))
    };
    let is_on_its_page = before
        .pages
        .get(&without_ids(&finding.page))
        .is_some_and(|known| known.contains(&entry));
    let is_on_an_old_tool = finding
        .tools
        .iter()
        .any(|tool| before.tools.contains_key(tool));
    let has_stood = if is_on_an_old_tool {
        finding.tools.iter().all(has_it)
    } else {
        is_on_its_page
    };
    finding.baseline = Some(if has_stood {
        BaselineState::Stood
    } else {
        BaselineState::New
    });
    if !has_stood
        && is_on_an_old_tool
        && finding.severity == Severity::Warning
        && is_of_an_experiment(finding)
    {
        finding.severity = Severity::Error;
    }
}

fn since<'a>(
    key: &'a str,
    before: &'a ToolBaseline,
    check: &CheckedSite,
    tools: &'a [CheckedTool<'a>],
    result: &'a CheckResult,
) -> Since<'a> {
    let name = Baseline::name_in(key);
    let new = || {
        result
            .findings
            .iter()
            .filter(|finding| finding.baseline == Some(BaselineState::New))
    };
    // `None` for a tool that this check has not found, or was not asked for.
    let works = |tool: &str| {
        let is_checked = result.tools.iter().any(|known| known.name == tool);
        if !is_checked {
            return None;
        }
        result.baseline.tools.get(tool).map(ToolBaseline::works)
    };
    let is_at_fault = |tool: &str| {
        new().any(|finding| {
            finding.severity == Severity::Error && finding.tools.iter().any(|own| own == tool)
        })
    };
    let checked = tools.iter().find(|checked| key_of(checked) == key);
    let mut sources = before.calls.iter().filter(|call| call.tool != name);
    let has_its_sources = sources.all(|call| {
        !check.site.options.skips(&call.tool)
            && works(&call.tool) != Some(false)
            && !is_at_fault(&call.tool)
    });
    let mut witnesses = before.behaviour.witnesses.iter();
    Since {
        name,
        before,
        now: checked
            .zip(result.baseline.tools.get(key))
            .map(|(checked, entry)| Now {
                checked,
                entry,
                proof: checked.proof(),
                has_a_new_finding: is_at_fault(name),
            }),
        has_seen_all: has_its_sources
            && check.site.links_needing_consent() == 0
            && !new().any(|finding| {
                finding.severity == Severity::NotMeasured && finding.tools.is_empty()
            }),
        has_its_sources,
        has_its_witnesses: witnesses.all(|tool| works(tool) == Some(true) && !is_at_fault(tool)),
    }
}

/// The changes that fail no check, each as a sentence.
fn changes(before: &Baseline, now: &Baseline) -> Vec<String> {
    let mut changes = Vec::new();
    for (name, is) in &now.tools {
        let Some(was) = before.tools.get(name) else {
            changes.push(format!("`{name}` is new."));
            continue;
        };
        for finding in was.findings.difference(&is.findings) {
            changes.push(format!("`{name}` no longer has the finding “{finding}”."));
        }
        if is.status > was.status {
            changes.push(format!(
                "`{name}` was {}, and is now {}.",
                was.status, is.status
            ));
        }
        if is.schema != was.schema {
            changes.push(format!("The schema of `{name}` has changed."));
        }
    }
    for (page, findings) in &before.pages {
        let still = now.pages.get(page).cloned().unwrap_or_default();
        changes.extend(
            findings
                .difference(&still)
                .map(|finding| format!("`{page}` no longer has the finding “{finding}”.")),
        );
    }
    changes
}
