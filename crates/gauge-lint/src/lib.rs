#![doc = include_str!("../README.md")]

mod alike;
#[cfg(feature = "calls")]
mod check;
mod config;
mod diagnostic;
mod linter;
mod place;
mod position;
mod rule;
mod rules;
mod walk;
mod words;

#[cfg(feature = "calls")]
pub use check::{BaselineState, CheckResult, Finding, ToolResult};
pub use config::{Config, Error, Preset, Threshold};
pub use diagnostic::{Diagnostic, Severity, finding_id};
pub use gauge_taxonomy::page::{self, Capture, Manifest, Source, Tool};
#[cfg(feature = "calls")]
pub use gauge_taxonomy::site::ToolStatus;
pub use gauge_taxonomy::{Error as ManifestError, ErrorKind as ManifestErrorKind};
pub use linter::Linter;
pub use place::Place;
pub use position::Position;
pub use rule::RuleInfo;
pub use rules::instruction_in;
