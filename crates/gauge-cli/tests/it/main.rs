//! Integration tests of the `webmcp-gauge` binary and its fixtures.

mod demo;
mod support;
mod twin_files;
