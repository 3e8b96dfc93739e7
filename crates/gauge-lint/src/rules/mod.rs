//! The rules, one family to a file.

mod budget;
pub(crate) mod classic;
mod descriptions;
mod hints;
mod names;
mod page;
mod parameters;
mod safety;
mod schemas;
mod similarity;

use gauge_taxonomy::page::Tool;

pub use self::safety::instruction_in;
use crate::RuleInfo;

pub(crate) static ALL: [&[&RuleInfo]; 9] = [
    names::RULES,
    descriptions::RULES,
    similarity::RULES,
    schemas::RULES,
    parameters::RULES,
    budget::RULES,
    hints::RULES,
    safety::RULES,
    page::RULES,
];

/// An entry of a manifest file that is not an object gets one finding, and not one for each field.
pub(crate) fn is_no_tool(tool: &Tool) -> bool {
    tool.declaration
        .as_ref()
        .is_some_and(|declared| !declared.written.is_object())
}

fn length(text: &str) -> f64 {
    text.chars().count() as f64
}

fn code_point(letter: char) -> String {
    format!("U+{:04X}", u32::from(letter))
}
