//! Prints the findings on a manifest file, or on a small sample when none is named.

use gauge_lint::{Linter, Manifest};

const SAMPLE: &str = r#"[{"name": "cart.add", "description": "Adds things."}]"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::env::args()
        .nth(1)
        .map_or(Ok(SAMPLE.to_owned()), std::fs::read_to_string)?;
    for finding in Linter::default().lint(&Manifest::from_json(&text)?) {
        println!(
            "{}[{}]: {}\n  cure: {}",
            finding.severity(),
            finding.rule(),
            finding.detail().escape_debug(),
            finding.cure()
        );
    }
    Ok(())
}
