//! The public API, on made-up measurements whose answers are known.

mod timings;
mod timings_input;
