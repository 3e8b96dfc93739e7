//! A suite in any format: its problems point into the file, and freezing it changes no case.

#![no_main]

use gauge_taxonomy::suite::SuiteFile;
use gauge_taxonomy::text::decode_text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = SuiteFile::parse(bytes) else {
        return;
    };
    let lines = 1..=decode_text(bytes).unwrap().split(['\n', '\r']).count() as u64;
    for problem in file.review(None) {
        assert!(lines.contains(&problem.line), "{problem:?}");
    }
    if let Ok(frozen) = file.frozen_text() {
        let again = SuiteFile::parse(frozen.as_bytes()).and_then(SuiteFile::into_suite);
        assert_eq!(again.unwrap().cases, file.suite().cases);
    }
    if let Ok(suite) = file.into_suite() {
        assert!(!suite.cases.is_empty());
    }
});
