//! Tests of the reports, on runs made up for them.

mod escaping;
mod gate;
mod rates;
mod runs;
