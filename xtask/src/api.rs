//! The public API: its listing, and whether it keeps what an earlier revision offered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::shell::{Result, cargo, command, remove_folder, root, run, target_folder};

/// The only crates besides ours whose types may stand in a signature.
const ALLOWED: [&str; 6] = ["std", "core", "alloc", "serde", "serde_core", "serde_json"];

/// Writes rustdoc's JSON for the workspace in `project`, and gives its folder.
fn describe(project: &Path) -> Result<PathBuf> {
    // Rustdoc's JSON is unstable, and the variable would make cargo rebuild the usual folder.
    let target = target_folder()?.join("api");
    let cargo_there = |arguments| {
        let mut cargo = cargo(arguments);
        cargo.current_dir(project).env("CARGO_TARGET_DIR", &target);
        cargo
    };
    // Two revisions share the folder, and cargo tells them apart only by the times of their files.
    remove_folder(&target.join("doc"))?;
    run(&mut cargo_there("clean --quiet --workspace"))?;
    run(
        cargo_there("doc --locked --workspace --lib --no-deps --all-features")
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json"),
    )?;
    Ok(target.join("doc"))
}

fn description(folder: &Path, library: &str) -> PathBuf {
    folder.join(library.replace('-', "_") + ".json")
}

/// Fails when a program that was written against `revision` would no longer build.
pub(crate) fn check_against(revision: &str) -> Result {
    let scratch = target_folder()?.join("api-baseline");
    let (archive, earlier) = (scratch.join("source.tar"), scratch.join("described"));
    remove_folder(&scratch)?;
    std::fs::create_dir_all(&scratch)?;
    run(command("git", "archive --output")
        .arg(&archive)
        .arg(revision))?;
    run(command("tar", "-xf source.tar").current_dir(&scratch))?;
    std::fs::rename(describe(&scratch)?, &earlier)?;
    let current = describe(&root())?;
    for library in crate::graph::libraries() {
        // A higher version number would otherwise excuse a break.
        run(
            cargo("semver-checks --release-type minor --baseline-rustdoc")
                .arg(description(&earlier, &library))
                .arg("--current-rustdoc")
                .arg(description(&current, &library)),
        )?;
    }
    Ok(())
}

/// A file name and a listing for each library.
pub(crate) fn listings() -> Result<Vec<(String, String)>> {
    let folder = describe(&root())?;
    let listing = |library: String| {
        let json = description(&folder, &library);
        let api = public_api::Builder::from_rustdoc_json(json)
            .omit_blanket_impls(true)
            .omit_auto_trait_impls(true)
            .build()?
            .to_string();
        match Vec::from_iter(foreign_crates(&api)).as_slice() {
            [] => Ok((format!("{library}.txt"), api)),
            foreign => Err(format!(
                "the API of {library} exposes types of {}; wrap them",
                foreign.join(", ")
            )
            .into()),
        }
    };
    crate::graph::libraries().map(listing).collect()
}

fn foreign_crates(listing: &str) -> BTreeSet<&str> {
    let paths =
        listing.split(|character: char| !character.is_alphanumeric() && !"_:".contains(character));
    let roots = paths.filter_map(|path| Some(path.split_once("::")?.0));
    roots
        .filter(|root| {
            root.starts_with(char::is_lowercase)
                && !root.starts_with("gauge_")
                && !ALLOWED.contains(root)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_foreign_type_is_found() {
        let listing = "pub fn gauge_cdp::open(url: &url::Url) -> core::result::Result<serde_json::Value, <S as serde::Serializer>::Error, D::Error>";
        assert_eq!(Vec::from_iter(super::foreign_crates(listing)), ["url"]);
    }
}
