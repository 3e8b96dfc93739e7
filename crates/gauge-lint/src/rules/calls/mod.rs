//! The rules of `check`: recorded calls in, findings out.

mod failures;
mod not_measured;
mod pages;
mod results;

use crate::RuleInfo;

pub(crate) static ALL: &[&[&RuleInfo]] = &[
    failures::RULES,
    not_measured::RULES,
    results::RULES,
    pages::RULES,
];
