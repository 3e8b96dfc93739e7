//! Compares two evaluations of the same twelve prompts, each tried six times.

use gauge_stats::{Confidence, clustered_rate, paired_difference, pairs_to_settle};

const TRIALS: u64 = 6;
const BEFORE: [u64; 12] = [6, 6, 0, 5, 6, 2, 6, 6, 1, 6, 4, 6];
const AFTER: [u64; 12] = [6, 6, 4, 6, 6, 5, 6, 5, 3, 6, 6, 6];

fn main() -> Result<(), &'static str> {
    let confidence = Confidence::TWO_SIDED_95;
    for (name, passes) in [("before", BEFORE), ("after", AFTER)] {
        let run = clustered_rate(&passes.map(|ok| (ok, TRIALS)), confidence).ok_or("no trials")?;
        println!(
            "{name}: {:.2} ({:.2} to {:.2}); {} trials are worth {:.0} independent ones",
            run.rate, run.interval.low, run.interval.high, run.trials, run.effective_size
        );
    }

    let rate = |ok| ok as f64 / TRIALS as f64;
    let pairs: Vec<_> = BEFORE.map(rate).into_iter().zip(AFTER.map(rate)).collect();
    let change = paired_difference(&pairs, confidence).ok_or("no pairs")?;
    println!(
        "change: {:+.2} ({:+.2} to {:+.2})",
        change.estimate, change.interval.low, change.interval.high
    );
    if change.interval.contains(0.0)
        && let Some(prompts) = pairs_to_settle(&pairs, 0.0, confidence)
    {
        println!("inconclusive: about {prompts} prompts would settle it");
    }
    Ok(())
}
