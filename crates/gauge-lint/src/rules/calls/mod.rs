//! The rules of `check`: recorded calls in, findings out.

mod arguments;
mod baseline;
mod conduct;
mod failures;
mod not_measured;
mod pages;
mod results;
mod state;

use gauge_taxonomy::site::SymptomKind;

use crate::RuleInfo;
use crate::rule::Check;

pub(crate) static ALL: &[&[&RuleInfo]] = &[
    failures::RULES,
    not_measured::RULES,
    results::RULES,
    pages::RULES,
    arguments::RULES,
    state::RULES,
    conduct::RULES,
    baseline::RULES,
    &[&crate::check::MATCHES_NOTHING],
];

pub(crate) fn rule_of(kind: SymptomKind) -> Option<&'static RuleInfo> {
    let mut rules = ALL.iter().flat_map(|family| family.iter().copied());
    rules.find(|rule| matches!(rule.check, Check::Symptom(own, _) if own == kind))
}
