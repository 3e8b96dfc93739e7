#![doc = include_str!("../README.md")]

mod error;
mod timings;
mod verdict;

pub use error::{Error, ErrorKind};
pub use timings::{
    Bench, BenchResult, Budget, BudgetResult, Cap, Direction, ErrorRates, ErrorRatesResult,
    Guardrail, Load, RatioEstimate, Samples, Side,
};
pub use verdict::{ExitClass, Verdict};
