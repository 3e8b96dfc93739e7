//! Tells whether two spellings name one model.

const VENDOR_PREFIXES: [&str; 10] = [
    "us",
    "eu",
    "apac",
    "global",
    "anthropic",
    "openai",
    "google",
    "meta",
    "azure",
    "amazon",
];

/// Whether two names are the same model, such as `openai/gpt-5`, `GPT 5` and `gpt-5-2025-08-07`.
pub(crate) fn same_model(one: &str, other: &str) -> bool {
    let one = essence(one);
    !one.is_empty() && one == essence(other)
}

/// The words, sorted, and then the numbers in order: vendors write both `claude-4-opus` and `claude-opus-4`.
fn essence(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let name = name.split(['(', '[']).next().unwrap_or_default();
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = ["-v1:0", "-v2:0"]
        .iter()
        .fold(name, |name, tail| name.trim_end_matches(tail));
    let mut parts = runs(name);
    while parts.len() > 1 && VENDOR_PREFIXES.contains(&parts[0].as_str()) {
        parts.remove(0);
    }
    loop {
        let digits = |part: &String| {
            if part.bytes().all(|byte| byte.is_ascii_digit()) {
                part.len()
            } else {
                0
            }
        };
        let shape: Vec<_> = parts.iter().map(digits).collect();
        let is_alias = parts
            .last()
            .is_some_and(|last| ["latest", "free", "nitro", "floor"].contains(&last.as_str()));
        let tail = match shape[..] {
            [_, .., 4, 2, 2] => 3,
            [_, .., 8 | 4] => 1,
            [_, .., _] if is_alias => 1,
            _ => break,
        };
        parts.truncate(parts.len() - tail);
    }
    parts.sort_by_key(|part| {
        if part.starts_with(char::is_numeric) {
            None
        } else {
            Some(part.clone())
        }
    });
    parts
}

/// Runs of letters and runs of digits.
fn runs(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let alike = |a: &char, b: &char| {
        (a.is_numeric(), a.is_alphabetic()) == (b.is_numeric(), b.is_alphabetic())
    };
    characters
        .chunk_by(alike)
        .filter(|run| run[0].is_alphanumeric())
        .map(String::from_iter)
        .collect()
}
