//! What remains of an expectation after some calls.

use crate::suite::{Expectation, ExpectedCall};

/// Calls are indices into the case's distinct expected calls, so that equal remainders are equal values.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remaining {
    Call(usize),
    Ordered(Vec<Remaining>),
    Unordered(Vec<Remaining>),
}

impl Remaining {
    pub(super) fn of<'a>(nodes: &'a [Expectation], calls: &mut Vec<&'a ExpectedCall>) -> Self {
        Self::ordered(Self::each(nodes, calls))
    }

    fn each<'a>(nodes: &'a [Expectation], calls: &mut Vec<&'a ExpectedCall>) -> Vec<Self> {
        let convert = |node: &'a Expectation| match node {
            Expectation::Call(call) => Self::Call(
                calls
                    .iter()
                    .position(|known| *known == &**call)
                    .unwrap_or_else(|| {
                        calls.push(call);
                        calls.len() - 1
                    }),
            ),
            Expectation::Ordered(nodes) => Self::of(nodes, calls),
            Expectation::Unordered(nodes) => {
                let mut members = Self::each(nodes, calls);
                members.sort();
                Self::Unordered(members)
            }
        };
        nodes.iter().map(convert).collect()
    }

    fn ordered(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::Ordered(inner) => inner,
            other => vec![other],
        });
        Self::Ordered(flat.collect())
    }

    /// Whether no required call is left.
    pub(super) fn is_met(&self, calls: &[&ExpectedCall]) -> bool {
        match self {
            Self::Call(index) => calls[*index].optional,
            Self::Ordered(parts) | Self::Unordered(parts) => {
                parts.iter().all(|part| part.is_met(calls))
            }
        }
    }

    /// Each call that may come next and that `wanted` accepts, with what would remain after it.
    pub(super) fn steps(
        &self,
        calls: &[&ExpectedCall],
        wanted: &dyn Fn(usize) -> bool,
    ) -> Vec<(usize, Self)> {
        let mut steps = Vec::new();
        match self {
            Self::Call(index) if wanted(*index) => steps.push((*index, Self::Ordered(Vec::new()))),
            Self::Call(_) => {}
            Self::Ordered(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    for (call, rest) in part.steps(calls, wanted) {
                        steps.push((
                            call,
                            Self::ordered(
                                [rest]
                                    .into_iter()
                                    .chain(parts[position + 1..].iter().cloned()),
                            ),
                        ));
                    }
                    if !part.is_met(calls) {
                        break;
                    }
                }
            }
            Self::Unordered(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    for (call, rest) in part.steps(calls, wanted) {
                        let others = [&parts[..position], &parts[position + 1..]].concat();
                        steps.push((call, Self::ordered([rest, Self::Unordered(others)])));
                    }
                }
            }
        }
        steps
    }
}
