//! The public API, on made-up measurements whose answers are known.

mod ablate;
mod compare;
mod repair;
mod runs;
mod timings;
mod timings_input;
