//! The public API against reference values, simulations and impossible input.

mod boundaries;
mod coverage;
mod edges;
mod reference;
