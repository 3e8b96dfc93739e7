//! Every way of reading the calls so far as steps of a case.

use std::collections::BTreeSet;

use super::remaining::Remaining;
use crate::page::{Manifest, Violation};
use crate::suite::{Case, ExpectedCall, ToolCall};
use crate::trial::{Cause, Unmeasured};

const MOST_ALIGNMENTS: usize = 5_000;

#[derive(Debug, Clone)]
pub(super) struct Alignments<'a> {
    /// The case's distinct expected calls, which a step names by index.
    pub(super) calls: Vec<&'a ExpectedCall>,
    remainders: BTreeSet<Remaining>,
}

/// The ways in which one call continues the alignments.
pub(super) struct Fit {
    pub(super) steps: Vec<(usize, Remaining)>,
    /// From the closest expected call of that name, when none fits.
    pub(super) violations: Vec<Violation>,
    pub(super) is_named: bool,
    pub(super) is_required: bool,
}

impl<'a> Alignments<'a> {
    pub(super) fn of(case: &'a Case) -> Self {
        let mut calls = Vec::new();
        let whole = Remaining::of(&case.expected, &mut calls);
        Self {
            calls,
            remainders: BTreeSet::from([whole]),
        }
    }

    fn steps(&self, wanted: &dyn Fn(usize) -> bool) -> Vec<(usize, Remaining)> {
        self.remainders
            .iter()
            .flat_map(|rest| rest.steps(&self.calls, wanted))
            .collect()
    }

    pub(super) fn upcoming(&self) -> Vec<&'a ExpectedCall> {
        let indices: BTreeSet<_> = self
            .steps(&|_| true)
            .into_iter()
            .map(|(index, _)| index)
            .collect();
        indices.into_iter().map(|index| self.calls[index]).collect()
    }

    pub(super) fn is_met(&self) -> bool {
        self.remainders.iter().any(|rest| rest.is_met(&self.calls))
    }

    pub(super) fn fit(&self, call: &ToolCall, offered: &Manifest) -> Fit {
        let tool = offered.tool(&call.tool);
        let call = &*call.without_optional_nulls(tool);
        let names = |expected: &ExpectedCall| {
            expected.tool == call.tool || tool.is_some() && expected.accepts(&call.tool)
        };
        let mut steps = self.steps(&|index| names(self.calls[index]));
        let named: BTreeSet<_> = steps.iter().map(|(index, _)| *index).collect();
        let checked: Vec<_> = named
            .iter()
            .map(|index| (*index, self.calls[*index].violations(call, tool)))
            .collect();
        steps.retain(|step| {
            checked
                .iter()
                .any(|(index, violations)| *index == step.0 && violations.is_empty())
        });
        Fit {
            steps,
            is_named: !named.is_empty(),
            is_required: named.iter().any(|index| !self.calls[*index].optional),
            violations: checked
                .into_iter()
                .map(|(_, violations)| violations)
                .min_by_key(Vec::len)
                .unwrap_or_default(),
        }
    }

    /// Whether this call fits a step that leaves every argument's value open.
    pub(super) fn pins_nothing_of(&self, call: &ToolCall, offered: &Manifest) -> bool {
        let is_open = |pattern: &serde_json::Value| pattern.get("$any").is_some();
        self.fit(call, offered).steps.iter().any(|(index, _)| {
            let expected = self.calls[*index];
            expected.arguments.is_none()
                || expected
                    .argument_patterns()
                    .is_some_and(|wanted| wanted.values().all(is_open))
        })
    }

    pub(super) fn advance(
        &mut self,
        steps: Vec<(usize, Remaining)>,
        is_read_only: bool,
    ) -> Result<(), Unmeasured> {
        // A read-only call that fits only optional ones may as well have been a look-up.
        if !(is_read_only && steps.iter().all(|(index, _)| self.calls[*index].optional)) {
            self.remainders.clear();
        }
        self.remainders
            .extend(steps.into_iter().map(|(_, rest)| rest));
        if self.remainders.len() > MOST_ALIGNMENTS {
            let cause = format!(
                "the calls fit the case in over {MOST_ALIGNMENTS} ways; split its unordered groups"
            );
            return Err(Unmeasured::new(Cause::BadCase, cause));
        }
        Ok(())
    }

    /// Adds the readings in which a call of this tool fitted, whatever its arguments.
    pub(super) fn suppose(&mut self, tool: &str) {
        let named = self.steps(&|index| self.calls[index].accepts(tool));
        let remainders = named.into_iter().map(|(_, rest)| rest);
        self.remainders.extend(remainders.take(MOST_ALIGNMENTS));
    }
}
