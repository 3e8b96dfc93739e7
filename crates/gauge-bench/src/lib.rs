#![doc = include_str!("../README.md")]

pub mod ablate;
pub mod audit;
pub mod compare;
pub mod repair;
pub mod timings;

mod arms;
mod change;
mod difference;
mod error;
mod results;
mod verdict;

pub use error::{Error, ErrorKind};
pub use timings::Bench;
pub use verdict::Verdict;
