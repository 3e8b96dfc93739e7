//! Integration tests of the `webmcp-gauge` binary and its fixtures.

#[cfg(unix)]
mod action;
mod agents;
mod app;
mod arguments;
mod baseline;
mod census;
mod check;
mod client;
mod compat;
mod consent;
mod conversation;
mod demo;
mod dev_server;
mod evidence;
mod experiments;
mod gates;
mod help;
mod hold;
mod html_report;
mod improving;
mod judges;
mod library;
mod lint;
mod manual;
mod outcomes;
#[cfg(unix)]
mod playwright;
mod probes;
mod providers;
mod reuse;
mod rule_examples;
mod run;
mod safety;
mod settings;
mod shared_server;
mod shop;
mod signed_in;
mod slips;
mod small_site;
mod suites;
mod support;
mod survival;
mod tasks;
#[cfg(unix)]
mod trust;
mod twin_files;
mod verdicts;
mod watch;
