//! Lets the user's settings overrule findings, and warns of a setting that matches nothing.

use gauge_taxonomy::site::Ignore;
use gauge_taxonomy::text::matches_glob;

use super::{CheckedSite, Finding, Remark};
use crate::rule::Check;
use crate::{RuleInfo, Severity};

pub(crate) static MATCHES_NOTHING: RuleInfo = RuleInfo {
    id: "settings/matches-nothing",
    severity: Severity::Warning,
    summary: "A `[[check.ignore]]` matches no finding, or a `[check.arguments.TOOL]` no tool.",
    evidence: "It is a typo, or it is left over and would hide the fault when that comes back.",
    fix: "correct the setting, or delete it",
    check: Check::Settings,
};

fn matches(ignore: &Ignore, rule: &str, tool: Option<&String>) -> bool {
    ignore
        .rule
        .as_ref()
        .is_none_or(|glob| matches_glob(glob, rule))
        && ignore
            .tool
            .as_ref()
            .is_none_or(|glob| tool.is_some_and(|tool| matches_glob(glob, tool)))
}

fn applies_to(ignore: &Ignore, finding: &Finding) -> bool {
    matches(ignore, &finding.rule, None)
        || finding
            .tools
            .iter()
            .any(|tool| matches(ignore, &finding.rule, Some(tool)))
}

/// Moves what the settings overrule from `findings` to `ignored`. A finding on several tools stays for those that they do not name.
pub(super) fn overrule(
    check: &CheckedSite,
    findings: &mut Vec<Finding>,
    ignored: &mut Vec<Finding>,
) {
    for ignore in &check.site.options.ignores {
        findings.retain_mut(|finding| {
            if !applies_to(ignore, finding) {
                return true;
            }
            ignored.push(finding.clone());
            finding
                .tools
                .retain(|tool| !matches(ignore, &finding.rule, Some(tool)));
            !finding.tools.is_empty()
        });
    }
}

/// Only a check of the whole site can tell that a setting matches nothing.
pub(super) fn unmatched(check: &CheckedSite, ignored: &[Finding]) -> Vec<Remark> {
    let site = check.site;
    let options = &site.options;
    if site.stopped.is_some() || !options.tools.is_empty() {
        return Vec::new();
    }
    let mut messages = Vec::new();
    for ignore in &options.ignores {
        let is_skipped = ignore.tool.as_ref().is_some_and(|tool| options.skips(tool));
        if !is_skipped && !ignored.iter().any(|finding| applies_to(ignore, finding)) {
            let [rule, tool] =
                [&ignore.rule, &ignore.tool].map(|glob| glob.as_deref().unwrap_or("*"));
            messages.push(format!(
                "The ignore of `{rule}` on `{tool}` matches no finding"
            ));
        }
    }
    let tools = site.tools().0;
    for tool in options
        .arguments
        .keys()
        .filter(|tool| tools.tool(tool).is_none())
    {
        messages.push(format!(
            "The settings give arguments for `{tool}`, which is no tool of the site"
        ));
    }
    let home = site.pages.first().map_or("/", |page| &page.url);
    messages
        .into_iter()
        .map(|message| Remark::new(message).on_page(home))
        .collect()
}
