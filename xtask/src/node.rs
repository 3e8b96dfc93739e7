//! Installs, lints and type-checks the JavaScript and TypeScript.

use crate::setup;
use crate::shell::{Result, command, root, run};

const PACKAGES: [&str; 2] = ["fixtures/shop", "xtask/js"];
pub(crate) const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

pub(crate) fn check() -> Result {
    setup::node()?;
    for package in PACKAGES {
        for arguments in ["ci --engine-strict --no-audit --no-fund", "run check"] {
            run(command(NPM, arguments).current_dir(root().join(package)))?;
        }
    }
    Ok(())
}
