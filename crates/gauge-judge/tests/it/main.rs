//! Judges and authors against scripted servers on loopback.
#![cfg(all(feature = "local", feature = "remote"))]

mod anthropic;
mod author;
mod ceilings;
mod embedded;
mod failures;
mod fixtures;
mod json_mode;
mod keys;
mod replies;
mod requests;
mod retries;
mod server;
