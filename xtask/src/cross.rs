//! Type-checks the product for the systems that its tests do not run on.

use std::path::Path;

use crate::shell::{Result, cargo, command, output, run};

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// Gives what could not be checked.
pub(crate) fn check() -> Result<Vec<String>> {
    let mut unchecked = Vec::new();
    for target in TARGETS {
        let library = output(command("rustc", "--print target-libdir --target").arg(target))?;
        if !Path::new(library.trim()).is_dir() {
            unchecked.push(format!(
                "the types for {target}, as its standard library is missing (`rustup target add {target}`)"
            ));
            continue;
        }
        let mut check = cargo("check --locked --package gauge-cli --target");
        check.arg(target);
        // Their build scripts would need that system's C compiler, and nothing is linked here.
        for library in native_libraries(target)? {
            check
                .arg("--config")
                .arg(format!("target.{target}.{library}.rustc-link-lib=[]"));
        }
        run(&mut check)?;
    }
    Ok(unchecked)
}

fn native_libraries(target: &str) -> Result<Vec<String>> {
    let metadata =
        output(cargo("metadata --locked --format-version 1 --filter-platform").arg(target))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    Ok(packages
        .filter_map(|package| Some(package["links"].as_str()?.to_owned()))
        .collect())
}
