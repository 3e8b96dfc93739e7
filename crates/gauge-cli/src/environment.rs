//! Variables, from the environment or else from `.env`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use crate::failure::{At, Result};

const FILE: &str = ".env";
const OURS: [&str; 5] = [
    "WEBMCP_GAUGE_",
    "OPENAI_",
    "ANTHROPIC_",
    "CDP_PORT",
    "HF_ENDPOINT",
];

static FROM_FILE: OnceLock<HashMap<String, String>> = OnceLock::new();

/// The file is the whole project's, so only a line that is ours can be an error.
pub(crate) fn load() -> Result<()> {
    if !Path::new(FILE).is_file() {
        return Ok(());
    }
    let text = crate::files::text(Path::new(FILE))?;
    // Line by line, or a stray quote would swallow the settings after it.
    let mut sound = String::new();
    for (index, line) in text.lines().enumerate() {
        let name = line.trim_start().trim_start_matches("export ").trim_start();
        if dotenvy::from_read_iter(line.as_bytes()).all(|entry| entry.is_ok()) {
            sound.extend([line, "\n"]);
        } else if OURS.iter().any(|prefix| name.starts_with(prefix)) {
            // The parser's error would quote the line, and with it a key.
            return Err("write NAME=value, with quotes around a value that has spaces")
                .at(format!("{FILE}:{}", index + 1));
        }
    }
    let variables = dotenvy::from_read_iter(sound.as_bytes())
        .flatten()
        .collect();
    FROM_FILE.get_or_init(|| variables);
    Ok(())
}

/// A blank value counts as none, as CI sets an unused input so.
pub(crate) fn variable(name: &str) -> Option<String> {
    let is_set = |value: &String| !value.trim().is_empty();
    std::env::var(name)
        .ok()
        .filter(is_set)
        .or_else(|| FROM_FILE.get()?.get(name).cloned().filter(is_set))
}
