//! Files that are made from the code and committed.

use std::collections::BTreeMap;
use std::path::Path;

use crate::api;
use crate::shell::{Result, cargo, remove_folder, root, run, target_folder};

const RULES: &str = "docs/rules";
const API: &str = "docs/api";

type Files = BTreeMap<String, String>;

pub(crate) fn all() -> Result {
    write(RULES, &rule_pages()?)?;
    write(API, &api::listings()?.into_iter().collect())
}

pub(crate) fn check_rule_pages() -> Result {
    check(RULES, &rule_pages()?)
}

pub(crate) fn check_api() -> Result {
    check(API, &api::listings()?.into_iter().collect())
}

fn rule_pages() -> Result<Files> {
    let folder = target_folder()?.join("rules");
    remove_folder(&folder)?;
    run(cargo("run --locked --quiet --example rule_pages --").arg(&folder))?;
    read(&folder)
}

fn read(folder: &Path) -> Result<Files> {
    let file = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        Ok((
            entry.file_name().to_string_lossy().into_owned(),
            std::fs::read_to_string(entry.path())?.replace("\r\n", "\n"),
        ))
    };
    std::fs::read_dir(folder)?.map(file).collect()
}

fn write(folder: &str, files: &Files) -> Result {
    let folder = root().join(folder);
    remove_folder(&folder)?;
    std::fs::create_dir_all(&folder)?;
    files
        .iter()
        .try_for_each(|(name, content)| Ok(std::fs::write(folder.join(name), content)?))
}

fn check(folder: &str, fresh: &Files) -> Result {
    match read(&root().join(folder)) {
        Ok(committed) if committed == *fresh => Ok(()),
        _ => Err(format!("{folder} is not what the code gives; run `cargo xtask generate`, and read the difference").into()),
    }
}
