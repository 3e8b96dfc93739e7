//! Finds the twin page. `twin` is a link, which `cargo package` fills and a Windows checkout lacks.

use std::path::Path;

fn main() {
    let folder = if Path::new("twin").is_dir() {
        "twin"
    } else {
        "../../fixtures/twin"
    };
    println!("cargo::rustc-env=TWIN_FOLDER={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
