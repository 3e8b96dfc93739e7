//! A journal: it never holds more measurements than records.

#![no_main]

use gauge_taxonomy::run::Run;

/// Ten million trials are a valid plan, and too many to walk for each input.
const MOST_TRIALS: usize = 1_000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(run) = Run::read_abridged(bytes) else {
        return;
    };
    if run.header().plan.keys().nth(MOST_TRIALS).is_none() {
        assert!(run.coverage().measured <= run.attempts().len() as u64);
        assert!(run.manifest().is_none() || !run.attempts().is_empty());
    }
});
