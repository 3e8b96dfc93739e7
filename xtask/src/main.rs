//! Set-up and release checks: `cargo xtask help`.

fn main() {}
