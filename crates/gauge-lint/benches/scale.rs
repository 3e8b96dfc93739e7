//! How the time to lint grows from 500 tools to 5,000. It fails past 20 times.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use gauge_lint::{Linter, Manifest};
use serde_json::{Value, json};

const RUNS: usize = 11;
const MOST_GROWTH: f64 = 20.0;

/// Descriptions of 18 words from a vocabulary of this size. A small one makes every pair a candidate.
fn manifest(tools: u64, vocabulary: u64) -> Manifest {
    let word = |seed: u64| {
        format!(
            "w{}",
            (seed
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                .rotate_left(29)
                .wrapping_mul(0xBF58_476D_1CE4_E5B9)
                >> 33)
                % vocabulary
        )
    };
    let tool = |index: u64| {
        json!({
            "name": format!("{}_{}_{index}", word(index * 31), word(index * 37)),
            "description": (0..18).map(|place| word(index * 100 + place)).collect::<Vec<_>>().join(" "),
            "inputSchema": { "type": "object", "properties": { "query": { "type": "string", "description": "What to look for." } } },
        })
    };
    Manifest::from_json(&Value::from_iter((0..tools).map(tool)).to_string())
        .expect("the manifest is valid")
}

fn median_time(manifest: &Manifest) -> Duration {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(Linter::default().lint(manifest));
        start.elapsed()
    };
    let mut times: Vec<_> = (0..RUNS).map(time).collect();
    times.sort();
    times[RUNS / 2]
}

fn main() -> ExitCode {
    let mut code = ExitCode::SUCCESS;
    for vocabulary in [20, 200, 5000] {
        let (small, large) = (
            median_time(&manifest(500, vocabulary)),
            median_time(&manifest(5000, vocabulary)),
        );
        let growth = large.as_secs_f64() / small.as_secs_f64();
        println!(
            "{vocabulary:>5} words: 500 tools {small:.1?}, 5,000 tools {large:.1?}, {growth:.1} times"
        );
        if growth > MOST_GROWTH {
            code = ExitCode::FAILURE;
        }
    }
    code
}
