#![doc = include_str!("../README.md")]

mod ablate;
mod arms;
mod audit;
mod change;
mod compare;
mod difference;
mod error;
mod repair;
mod results;
mod timings;
mod verdict;

pub use ablate::{Ablation, ArmCost};
pub use arms::Arms;
pub use audit::{Audit, Suspect};
pub use change::ManifestChange;
pub use compare::{Agreement, Compare, Comparison, Cost, Estimate, Flip};
pub use difference::{Difference, Differences};
pub use error::{Error, ErrorKind};
pub use repair::{Need, Repair, RepairResult, Rewrite};
pub use timings::{
    Bench, BenchResult, Budget, BudgetResult, Cap, Direction, ErrorRates, ErrorRatesResult,
    Guardrail, Load, RatioEstimate, Samples, Side,
};
pub use verdict::Verdict;
