//! A manifest in any shape, and every lint rule on it.

#![no_main]

use gauge_lint::Linter;
use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::text::decode_text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode_text(bytes) else {
        return;
    };
    let read = Manifest::from_json(&text).or_else(|_| Manifest::from_json_variant(&text, "clean"));
    if let Ok(manifest) = read {
        Linter::default().lint(&manifest);
    }
});
