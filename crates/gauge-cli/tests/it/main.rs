//! Integration tests of the `webmcp-gauge` binary and its fixtures.

mod agents;
mod arguments;
mod census;
mod client;
#[cfg(unix)]
mod action;
mod demo;
mod html_report;
mod improving;
mod lint;
mod outcomes;
mod probes;
mod run;
mod signed_in;
mod small_site;
mod suites;
mod support;
mod survival;
mod twin_files;
mod watch;
