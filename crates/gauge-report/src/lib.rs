#![doc = include_str!("../README.md")]

mod census;
mod document;
mod experiments;
mod lint;
mod run;
mod words;

pub use census::{Census, SiteReport};
pub use document::{Document, Terminal};
pub use lint::{LintReport, ManifestFile, explain_rule, rule_pages};
pub use run::Report;
pub use words::{pretty_json, printable};
