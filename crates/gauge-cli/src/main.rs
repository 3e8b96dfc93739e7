//! The `webmcp-gauge` command.

fn main() {}
