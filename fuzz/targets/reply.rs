//! A judge's reply. Its reader is private, so the target's body is beside it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gauge_judge::Remote::fuzz(bytes);
});
