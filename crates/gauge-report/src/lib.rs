#![doc = include_str!("../README.md")]

mod census;
mod checkup;
mod document;
mod experiments;
mod lint;
mod own_files;
mod plan_size;
mod run;
mod words;

pub use census::{Census, SiteReport};
pub use checkup::Checkup;
pub use document::{Document, Terminal};
pub use lint::{LintReport, ManifestFile, explain_rule};
pub use own_files::foreign_file;
pub use plan_size::PlanSize;
pub use run::{Judges, Report};
pub use words::{pretty_json, printable};
