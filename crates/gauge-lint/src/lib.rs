#![doc = include_str!("../README.md")]

mod alike;
mod config;
mod diagnostic;
mod linter;
mod position;
mod rule;
mod rules;
mod walk;
mod words;

pub use config::{Config, Error};
pub use diagnostic::{Diagnostic, Severity, finding_id};
pub use gauge_taxonomy::page::{self, Capture, Manifest, Source, Tool};
pub use gauge_taxonomy::{Error as ManifestError, ErrorKind as ManifestErrorKind};
pub use linter::Linter;
pub use position::Position;
pub use rule::RuleInfo;
pub use rules::instruction_in;
