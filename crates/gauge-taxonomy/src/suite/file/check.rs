//! What is wrong with a suite that parses: its wording, and how it fits a page's tools.

use std::collections::{HashMap, HashSet};

use super::Problem;
use crate::page::{Manifest, Tool};
use crate::suite::{Case, Effect, Example, ExpectedCall, Suite};
use crate::text::nearest;

const ANY_DAY: &str = "2030-01-15";

/// `pages` has the tools at each `url` of the suite that was visited, and at `None` those of the run's page.
pub(super) fn review(
    suite: &Suite,
    lines: &[u64],
    pages: &[(Option<&str>, &Manifest)],
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut said: HashMap<_, u64> = HashMap::new();
    let offered: HashMap<_, HashMap<_, _>> = pages
        .iter()
        .map(|(url, manifest)| {
            (
                *url,
                manifest
                    .tools
                    .iter()
                    .map(|tool| (tool.name.as_str(), tool))
                    .collect(),
            )
        })
        .collect();
    let mut missed = HashSet::new();
    for (case, &line) in suite.cases.iter().zip(lines) {
        let mut report = |is_error, message: String| {
            problems.push(Problem {
                line,
                message: format!("{}: {message}", case.id),
                is_error,
            })
        };
        if let Some(first) = said.insert((case.utterance().trim().to_lowercase(), &case.url), line)
            && case.messages.len() == 1
            && !case.utterance().is_empty()
        {
            report(
                false,
                format!(
                    "the same text as on line {first}, which makes the interval too narrow; reword one"
                ),
            );
        }
        if case.gives_away_its_tool() {
            report(
                false,
                "the text gives away the tool's name; say it as a visitor would".to_owned(),
            );
        }
        let own = offered.get(&case.url.as_deref());
        let Some(tools) = own.or(offered.get(&None)) else {
            continue;
        };
        let mut calls = case.calls();
        let is_single = calls.len() == 1;
        calls.truncate(
            calls
                .iter()
                .position(|call| call.is_elsewhere())
                .unwrap_or(usize::MAX),
        );
        // Another page, or a later step, may offer other tools.
        let must_be_offered =
            own.is_some() && case.seed.is_none() && case.look_ups.is_empty() && is_single;
        let seed = case.seed.iter().map(|seed| (&seed.tool, own.is_some()));
        let named = calls.iter().flat_map(|call| {
            call.acceptable_tools
                .iter()
                .map(|name| (name, false))
                .chain([(&call.tool, must_be_offered)])
        });
        for (name, is_error) in named
            .chain(seed)
            .chain(case.look_ups.iter().map(|name| (name, false)))
            .filter(|(name, _)| !tools.contains_key(name.as_str()))
        {
            if missed.insert((name, is_error)) {
                let hint = nearest(name, tools.keys().copied())
                    .map(|near| format!("; did you mean `{near}`?"))
                    .unwrap_or_default();
                report(
                    is_error,
                    format!("the page does not offer `{name}` when it loads{hint}"),
                );
            }
        }
        if let Some(violation) = case.seed.as_ref().and_then(|seed| {
            seed.violations(tools.get(seed.tool.as_str()).copied())
                .pop()
        }) {
            report(
                true,
                format!("the seed call breaks its schema: {violation}"),
            );
        }
        for call in calls.iter().filter(|_| own.is_some()) {
            if let Some(fault) = tools
                .get(call.tool.as_str())
                .and_then(|tool| argument_fault(call, tool, case.utterance()))
            {
                report(fault.0, fault.1);
            }
        }
    }
    let mut covered: HashSet<_> = suite
        .cases
        .iter()
        .flat_map(Case::required_calls)
        .map(|call| &call.tool)
        .collect();
    for tool in pages
        .iter()
        .flat_map(|(_, manifest)| &manifest.tools)
        .filter(|tool| covered.insert(&tool.name) && !tool.is_for_debugging())
    {
        problems.push(Problem {
            line: 1,
            message: format!("the page's tool `{}` has no cases; add some", tool.name),
            is_error: false,
        });
    }
    problems
}

/// Whether it is an error, and what is wrong.
fn argument_fault(call: &ExpectedCall, tool: &Tool, utterance: &str) -> Option<(bool, String)> {
    if let Some(Effect::Checks(checks)) = &call.effect
        && let Some(properties) = tool
            .input_schema
            .as_ref()
            .and_then(|schema| schema.get("properties"))
        && let Some(name) = checks
            .iter()
            .filter_map(|check| check.shows.as_ref())
            .find(|name| properties.get(name).is_none())
    {
        return Some((
            true,
            format!(
                "`shows` names `{name}`, which is no argument of `{}`",
                tool.name
            ),
        ));
    }
    if let Some(violation) = call.contradiction(tool) {
        return Some((
            true,
            format!(
                "the schema of `{}` forbids what the case expects: {violation}",
                tool.name
            ),
        ));
    }
    Example::make(call, tool, utterance, ANY_DAY)
        .err()
        .filter(|_| call.sources().is_empty())
        .map(|why| (call.example_arguments.is_some(), why.to_string()))
}
