//! Tools that a model may take for one another.

use std::collections::{HashMap, HashSet};

use gauge_taxonomy::page::Tool;

use super::descriptions::is_vague;
use crate::alike::Sets;
use crate::config::Threshold;
use crate::rule::{Check, Findings, Part, names};
use crate::words::{stem, words};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&DUPLICATE, &NEAR_DUPLICATE, &INDISTINGUISHABLE];

pub(super) fn normalised(description: &str) -> String {
    description
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Tools by their description, in order of first use. A repeated name is another rule's finding.
fn by_description(tools: &[Tool]) -> Vec<Vec<&Tool>> {
    let (mut groups, mut places, mut seen) =
        (Vec::<Vec<&Tool>>::new(), HashMap::new(), HashSet::new());
    for tool in tools
        .iter()
        .filter(|tool| !tool.description.trim().is_empty() && seen.insert(&tool.name))
    {
        let place = *places
            .entry(normalised(&tool.description))
            .or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(tool);
    }
    groups
}

pub(super) static DUPLICATE: RuleInfo = RuleInfo {
    id: "description/duplicate",
    severity: Severity::Error,
    summary: "Several tools have the same description, apart from case and spacing.",
    evidence: "Only the names are left to choose by. With a vague description shared by a rival, webmcp-gauge 0.1 measured a fall from 57 to 29 of 60 trials.",
    fix: "say in each description what only that tool does, or merge the tools",
    check: Check::AllTools(|tools, findings| {
        for group in by_description(tools).iter().filter(|group| group.len() > 1) {
            findings.add_group(
                group,
                Part::Description,
                format!("{} have the same description", names(group)),
            );
        }
    }),
};

fn unnumbered(tool: &Tool) -> &str {
    tool.name.trim_end_matches(char::is_numeric)
}

pub(super) static NEAR_DUPLICATE: RuleInfo = RuleInfo {
    id: "description/near-duplicate",
    severity: Severity::Warning,
    summary: "Descriptions share `near-duplicate` (0.7) or more of their words, by Jaccard's index. For a numbered series, such as `door1` and `door2`, it is a note.",
    evidence: "Two vague, near-identical descriptions lowered both tools in webmcp-gauge 0.1's ablation, from 57 to 54 and from 60 to 57 of 60 trials.",
    fix: "lead each description with what sets the tool apart, and say when to use the other",
    check: Check::AllTools(|tools, findings| {
        let distinct = by_description(tools);
        let sets = Sets::new(distinct.iter().map(|group| words(&group[0].description)));
        for group in sets.groups(findings.limit(Threshold::NearDuplicate), |_, _| true) {
            let closest = group[1..]
                .iter()
                .map(|other| sets.similarity(group[0], *other))
                .fold(0.0, f64::max);
            let alike: Vec<_> = group
                .into_iter()
                .flat_map(|index| distinct[index].clone())
                .collect();
            let is_numbered = alike.iter().all(|tool| {
                tool.name.ends_with(char::is_numeric) && unnumbered(tool) == unnumbered(alike[0])
            });
            findings.add_as(
                if is_numbered {
                    Severity::Note
                } else {
                    Severity::Warning
                },
                &alike,
                Part::Description,
                format!(
                    "the descriptions of {} are nearly the same (similarity {closest:.2})",
                    names(&alike)
                ),
            );
        }
    }),
};

pub(super) static INDISTINGUISHABLE: RuleInfo = RuleInfo {
    id: "description/indistinguishable-pair",
    severity: Severity::Warning,
    summary: "A tool has a vague description, and a rival whose name shares `name-similarity` (0.4) or more of its words.",
    evidence: "In webmcp-gauge 0.1's ablation a vague description and a rival cost next to nothing alone, and 47 points together.",
    fix: "say what the tool does, in the words of its name, and how it differs from its rival",
    check: Check::AllTools(vague_beside_a_rival),
};

fn vague_beside_a_rival(tools: &[Tool], findings: &mut Findings) {
    let mut seen = HashSet::new();
    let tools: Vec<_> = tools
        .iter()
        .filter(|tool| seen.insert(&tool.name))
        .collect();
    let vague: Vec<_> = tools.iter().map(|tool| is_vague(tool)).collect();
    if !vague.contains(&true) {
        return;
    }
    let mut named: Vec<Vec<String>> = tools
        .iter()
        .map(|tool| words(&tool.name).iter().map(|word| stem(word)).collect())
        .collect();
    // A prefix on every name, such as the site's, makes no two of them rivals.
    let is_shared = |at: &usize| {
        tools.len() > 2
            && named
                .iter()
                .all(|name| name.len() > at + 1 && name[*at] == named[0][*at])
    };
    let prefix = (0..).take_while(is_shared).count();
    named.iter_mut().for_each(|name| drop(name.drain(..prefix)));
    for mut group in Sets::new(named)
        .groups(findings.limit(Threshold::NameSimilarity), |one, other| {
            vague[one] || vague[other]
        })
    {
        group.sort_by_key(|index| !vague[*index]);
        let rivals: Vec<_> = group.iter().map(|index| tools[*index]).collect();
        let unclear = &rivals[..group.iter().filter(|index| vague[**index]).count()];
        let whose = if unclear.len() == rivals.len() {
            "no description tells them apart".to_owned()
        } else {
            format!("the description of {} is vague", names(unclear))
        };
        findings.add_group(
            &rivals,
            Part::Description,
            format!("{} have similar names, and {whose}", names(&rivals)),
        );
    }
}
