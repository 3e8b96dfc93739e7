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
    run(cargo("test --locked --workspace --no-fail-fast").env("INSTA_UPDATE", "no"))
}
