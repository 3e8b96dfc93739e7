//! The listing of the public API.

use std::collections::BTreeSet;

use crate::shell::{Result, cargo, run, target_folder};

/// The only crates besides ours whose types may stand in a signature.
const ALLOWED: [&str; 6] = ["std", "core", "alloc", "serde", "serde_core", "serde_json"];

/// A file name and a listing for each library.
pub(crate) fn listings() -> Result<Vec<(String, String)>> {
    let folder = target_folder()?.join("api");
    // Rustdoc's JSON is unstable, and the variable would make cargo rebuild the usual folder.
    run(
        cargo("doc --locked --workspace --lib --no-deps --all-features --target-dir")
            .arg(&folder)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json"),
    )?;
    let listing = |library: String| {
        let json = folder
            .join("doc")
            .join(library.replace('-', "_"))
            .with_extension("json");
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
