//! Files that are made from the code: the pages on the lint rules, and the npm package's types and settings schema.

use std::collections::BTreeMap;
use std::path::Path;

use crate::setup;
use crate::shell::{Result, cargo, remove_folder, root, run, target_folder};

const RULES: &str = "docs/rules";

pub(crate) fn all() -> Result {
    setup::browser()?;
    write_to(&root().join(RULES))?;
    // Without the variable, these tests compare in the place of writing.
    run(
        cargo("test --locked --workspace --bins --test it --quiet -- options_for_npm result_types")
            .env("GENERATE", "1"),
    )
}

pub(crate) fn check_rule_pages() -> Result {
    let fresh = target_folder()?.join("rules");
    write_to(&fresh)?;
    if read(&root().join(RULES)).ok() != Some(read(&fresh)?) {
        return Err(format!("{RULES} is not what the code gives; run `cargo xtask generate`, and read the difference").into());
    }
    Ok(())
}

fn write_to(folder: &Path) -> Result {
    run(&mut cargo(
        "build --locked --quiet --workspace --example rule_pages",
    ))?;
    remove_folder(folder)?;
    run(cargo("run --locked --quiet --example rule_pages --").arg(folder))
}

fn read(folder: &Path) -> Result<BTreeMap<String, String>> {
    let file = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        Ok((
            entry.file_name().to_string_lossy().into_owned(),
            std::fs::read_to_string(entry.path())?.replace("\r\n", "\n"),
        ))
    };
    std::fs::read_dir(folder)?.map(file).collect()
}
