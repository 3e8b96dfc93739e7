//! Integration tests of the `webmcp-gauge` binary and its fixtures.

mod twin_files;
