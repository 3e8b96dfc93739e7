//! Lints a manifest file: `cargo run -p gauge-lint --example lint_file -- tools.json`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a manifest file")?;
    for finding in gauge_lint::Linter::default().lint_json(&std::fs::read_to_string(&path)?)? {
        println!("{path}:{finding}\n  fix: {}", finding.fix());
    }
    Ok(())
}
