//! Tests of the reports, on runs made up for them.

mod checkup;
mod escaping;
mod gate;
mod plan_size;
mod rates;
mod runs;
