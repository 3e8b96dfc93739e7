//! Judges and authors against scripted servers on loopback.
#![cfg(feature = "remote")]

mod anthropic;
mod author;
mod ceilings;
#[cfg(feature = "local")]
mod embedded;
mod failures;
mod fixtures;
mod json_mode;
mod keys;
mod replies;
mod requests;
mod retries;
mod server;
