#![doc = include_str!("../README.md")]

mod alike;
mod config;
mod diagnostic;
mod linter;
mod rule;
mod rules;
mod walk;
mod words;

pub use config::{Config, Error};
pub use diagnostic::{Diagnostic, Severity};
pub use gauge_taxonomy::{Capture, Manifest, Tool};
pub use linter::Linter;
pub use rule::RuleInfo;
