//! Variables, from the environment or else from `.env`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use crate::failure::{At, Result};

const FILE: &str = ".env";

static FROM_FILE: OnceLock<HashMap<String, String>> = OnceLock::new();

/// The file is the whole project's, so only a line that is ours can be an error.
pub(crate) fn load() -> Result<()> {
    if !Path::new(FILE).is_file() {
        return Ok(());
    }
    let text = crate::files::text(Path::new(FILE))?;
    let mut variables = HashMap::new();
    for entry in dotenvy::from_read_iter(text.as_bytes()) {
        match entry {
            Ok((name, value)) => drop(variables.insert(name, value)),
            // The error would quote the line, and with it a key.
            Err(dotenvy::Error::LineParse(fault, _)) => {
                let first = fault.lines().next().unwrap_or_default();
                let is_ours = |line: &str| {
                    line.contains(first)
                        && ["WEBMCP_GAUGE_", "OPENAI_", "ANTHROPIC_"]
                            .iter()
                            .any(|prefix| line.contains(prefix))
                };
                if let Some(index) = text.lines().position(is_ours) {
                    return Err("write NAME=value, with quotes around a value that has spaces")
                        .at(format!("{FILE}:{}", index + 1));
                }
            }
            Err(error) => return Err(error).at(FILE),
        }
    }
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
