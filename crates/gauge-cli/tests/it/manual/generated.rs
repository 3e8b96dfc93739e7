//! Files of the npm package that tests make from the code.

/// Holds a file in `npm/` to this text. Under `cargo xtask generate`, it writes it.
#[track_caller]
pub(super) fn assert_current(name: &str, text: &str) {
    let path = format!("{}/../../npm/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("GENERATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).is_ok_and(|stored| stored == text),
        "npm/{name} is not what the code gives; run `cargo xtask generate`, and read the difference"
    );
}
