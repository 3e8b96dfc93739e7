//! Whether one set of timings is faster than another: [`Bench`] gives a [`BenchResult`].

mod budget;
mod caps;
mod check;
mod error_rates;
mod input;
mod json;
mod ratio;
mod result;
mod text;

pub use budget::{Budget, BudgetResult};
pub use caps::Cap;
pub use error_rates::{ErrorRates, ErrorRatesResult};
pub use input::{Bench, Direction, OfferedLoad, Samples, Side};
pub use result::{BenchResult, Guardrail, RatioEstimate};
