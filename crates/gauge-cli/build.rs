//! Finds the twin page. `twin` is a link, which `cargo package` fills and a Windows checkout lacks.

use std::path::Path;

fn main() {
    let folder = if Path::new("twin").is_dir() {
        "twin"
    } else {
        "../../fixtures/twin"
    };
    println!("cargo::rustc-env=TWIN_FOLDER={folder}");
    // Commands run on the main thread, which gets 1 MB of stack on Windows and 8 MB elsewhere.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
