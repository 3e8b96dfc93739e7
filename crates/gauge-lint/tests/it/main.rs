//! The linter as its users see it.

mod classic;
mod config;
mod examples;
mod manifests;
mod rules;
mod support;
