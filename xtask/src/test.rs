//! What CI runs.

use crate::setup;
use crate::shell::{Result, cargo, run};

pub(crate) fn all() -> Result {
    setup::compiler()?;
    setup::rustfmt_and_clippy()?;
    setup::browser()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo(
        "clippy --locked --workspace --all-targets -- -D warnings",
    ))?;
    run(&mut cargo("build --locked --workspace --all-targets"))?;
    run(&mut cargo(
        "run --locked --quiet --bin webmcp-gauge -- model",
    ))?;
    run(cargo("test --locked --workspace --no-fail-fast").env("INSTA_UPDATE", "no"))
}
