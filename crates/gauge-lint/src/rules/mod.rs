//! The rules, one family to a file.

mod budget;
#[cfg(feature = "calls")]
pub(crate) mod calls;
pub(crate) mod classic;
mod descriptions;
mod forms;
mod hints;
mod names;
mod page;
mod parameters;
mod providers;
mod safety;
mod schemas;
mod similarity;
mod trial;

use gauge_taxonomy::page::{Source, Tool};

pub use self::safety::instruction_in;
use crate::RuleInfo;

pub(crate) static ALL: [&[&RuleInfo]; 12] = [
    names::RULES,
    descriptions::RULES,
    similarity::RULES,
    schemas::RULES,
    providers::RULES,
    parameters::RULES,
    budget::RULES,
    hints::RULES,
    safety::RULES,
    forms::RULES,
    page::RULES,
    trial::RULES,
];

/// An entry of a manifest file that is not an object gets one finding, and not one for each field.
pub(crate) fn is_no_tool(tool: &Tool) -> bool {
    tool.declaration
        .as_ref()
        .is_some_and(|declared| !declared.written.is_object())
}

/// Stands for a tool of which only the name and the place are known.
pub(crate) fn tool_at(name: &str, source: Option<&Source>) -> Tool {
    let mut tool = Tool::new(name, "");
    tool.source = source.cloned();
    tool
}

fn length(text: &str) -> f64 {
    text.chars().count() as f64
}

fn code_point(letter: char) -> String {
    format!("U+{:04X}", u32::from(letter))
}
