#![doc = include_str!("../README.md")]

mod census;
mod document;
mod experiments;
mod lint;
mod output;
mod plan_size;
mod probes;
mod reportable;
mod run;
mod suite_check;
mod trial;
mod words;

pub use census::{Census, SiteReport};
pub use document::{Document, Terminal};
pub use gauge_lint::{Finding, Severity, ToolResult, ToolStatus};
pub use lint::{LintFormat, LintReport, ManifestFile, Place, Repository, Sarif, linter};
pub use output::{Format, Output};
pub use plan_size::PlanSize;
pub use probes::{Checkup, Matrix, ToolLimitReport};
pub use reportable::Reportable;
pub use run::{Judges, Report, ToolRate};
pub use suite_check::SuiteCheck;
pub use trial::{call_json, call_line, trial_json};
pub use words::{counted, pretty_json, printable};
