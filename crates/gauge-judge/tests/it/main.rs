//! Judges and authors against scripted servers on loopback.
#![cfg(feature = "remote")]

mod anthropic;
mod author;
mod ceilings;
#[cfg(feature = "local")]
mod embedded;
mod failures;
mod fixtures;
mod follow_ups;
mod headers;
mod in_flight;
mod json_mode;
mod keys;
mod ollama;
mod providers;
mod quirks;
mod replies;
mod requests;
mod responses;
mod retries;
mod server;
mod slips;
