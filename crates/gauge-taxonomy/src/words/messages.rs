//! What a message says: a tool's own English, and the fixed texts of the browser.

use super::{has_any, words};

/// A longer text is content, and not a tool's word on its call.
const LONGEST_REMARK: usize = 300;

/// True if the first line announces an error in English: "Error: …", "Failed to …", "Saving failed: …".
/// This is the one reading of words that can fail a call.
pub fn announces_an_error(text: &str) -> bool {
    let line = &first_line(text);
    const OPENINGS: [&str; 9] = [
        "failed to ",
        "unable to ",
        "could not ",
        "couldn't ",
        "an error occurred",
        "an unexpected error",
        "there was an error",
        "something went wrong",
        "internal server error",
    ];
    let line = line.trim_start_matches("sorry, ");
    let (label, rest) = line.split_once([':', ']', '!']).unwrap_or((line, ""));
    let words: Vec<_> = label.trim_end_matches('.').split_whitespace().collect();
    let has_label = label.len() < line.len();
    // As in "Failed: 0" and "3 failed: a, b, c".
    let is_count = |word: &str| word.len() < 3 && word.parse::<u8>().is_ok();
    let is_tally = rest
        .split([' ', ',', ';'])
        .find(|word| !word.is_empty())
        .is_some_and(is_count);
    let is_doing = |word: &str| word.ends_with("ing") && word != "handling";
    match words[..] {
        _ if OPENINGS.iter().any(|opening| line.starts_with(opening)) => !finds_nothing(line),
        ["error"] => rest.trim() != "0" && !["none", "null", "false"].contains(&rest.trim()),
        ["failed" | "failure" | "exception"] => !is_tally,
        ["error", "-" | "–" | "—" | "while" | "in" | "during", ..] => true,
        ["error", next, ..] if next.starts_with(['(', '[', '4', '5']) => has_label,
        ["error", next, _, ..] if is_doing(next) => has_label,
        // As in "TypeError:" and "Validation error:".
        [name] | ["uncaught", name] => has_label && name.ends_with("error") && name != "terror",
        [first, "error"] => {
            has_label
                && !["no", "last", "standard", "mean", "relative"].contains(&first)
                && !is_tally
        }
        _ => has_label && ends_in_failed(label) && !is_tally,
    }
}

/// True for "Payment failed." and for a text that opens with a cross. From a tool that reads, that may be the state of what it read.
pub fn announces_a_failed_action(text: &str) -> bool {
    ends_in_failed(&first_line(text)) || text.trim_start().starts_with(['❌', '✗', '🚫', '⛔'])
}

/// True if the text opens as a refusal does: "Cannot …", "Invalid …".
pub fn opens_as_a_refusal(text: &str) -> bool {
    let line = first_line(text);
    ["cannot ", "can't ", "invalid "]
        .iter()
        .any(|opening| line.starts_with(opening))
        && !finds_nothing(&line)
}

/// True if a short text has any word of a refusal, as "Please fill in the form first" does.
pub fn sounds_like_a_refusal(text: &str) -> bool {
    const WORDS: &str =
        "missing invalid cannot unable must required first empty nothing already please sorry";
    text.len() < LONGEST_REMARK && has_any(&words(text), WORDS)
}

/// The words of a text that say that work is put off, as in "Your comment is awaiting approval".
pub fn words_of_deferral(text: &str) -> impl Iterator<Item = String> {
    const WORDS: &str = "pending queued processing awaiting moderation approval";
    let is_one = |word: &String| has_any(std::slice::from_ref(word), WORDS);
    words(text).into_iter().filter(is_one)
}

/// True if the first line says that what was asked for is not there.
pub fn sounds_like_not_found(text: &str) -> bool {
    const PHRASES: [&str; 11] = [
        "not found",
        "no such",
        "unknown ",
        "does not exist",
        "doesn't exist",
        "could not find",
        "couldn't find",
        "not recogni",
        "invalid ",
        "is not valid",
        "is required",
    ];
    let line = first_line(&text.replace('_', " "));
    let opening = crate::text::abbreviate(&line, 100);
    PHRASES.iter().any(|phrase| opening.contains(phrase))
        || opening.starts_with("no ")
            && ["found", "match", " with ", " named "]
                .iter()
                .any(|word| opening.contains(word))
}

/// True if the text asks for a user who is signed in.
pub fn asks_for_sign_in(text: &str) -> bool {
    const PHRASES: [&str; 8] = [
        "sign in",
        "signed in",
        "log in",
        "logged in",
        "authenticat",
        "unauthori",
        "forbidden",
        "permission",
    ];
    let text = text.to_lowercase();
    PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// True if the text has any word of failure. A case whose `result` has none does not expect an English error.
pub fn has_failure_word(text: &str) -> bool {
    const STEMS: &str = "error fail invalid unknown missing requir denied refus reject unavailable \
        expire ambiguous exceed forbid unauthori wrong sorry unable cannot insufficient";
    const WORDS: &str = "no not t out already must too";
    words(text).iter().any(|word| {
        STEMS.split_whitespace().any(|stem| word.contains(stem))
            || WORDS.split(' ').any(|whole| word == whole)
    })
}

/// True for what `fetch` and the usual HTTP clients throw when a request gets no answer.
pub fn is_network_error(message: &str) -> bool {
    message.contains("Failed to fetch") || message.contains("Network Error")
}

/// True for what the engine throws when a script that the code relies on has not loaded.
pub fn lacks_a_library(message: &str) -> bool {
    [
        "ReferenceError",
        "is not defined",
        "dynamically imported module",
    ]
    .iter()
    .any(|text| message.contains(text))
}

/// True if the browser ended a call with this text because of the page's code, and not because of the arguments.
pub fn browser_blames_the_page(message: &str) -> bool {
    [
        "has a programming error",
        "cancelled by a form reset",
        "circular structure",
        "could not be cloned",
    ]
    .iter()
    .any(|text| message.contains(text))
}

/// In lower case, without the emoji or markup around its first word.
fn first_line(text: &str) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default();
    crate::text::abbreviate(line, 300)
        .trim_start_matches(|c: char| !c.is_alphanumeric() && !"\"'“‘{#".contains(c))
        .replace(['*', '_'], "")
        .replace('’', "'")
        .to_lowercase()
}

/// An empty search is an answer.
fn finds_nothing(line: &str) -> bool {
    let mut words = line.split_whitespace().take(3);
    !line.starts_with("failed") && words.any(|word| ["find", "locate"].contains(&word))
}

/// As in "Payment failed", but not "2 of 9 failed" or "Payments that failed".
fn ends_in_failed(line: &str) -> bool {
    let words: Vec<_> = line
        .trim_end_matches(['.', '!'])
        .split_whitespace()
        .collect();
    let is_tally = |word: &&str| {
        word.parse::<u64>().is_ok()
            || ["that", "which", "who", "no", "none", "nothing"].contains(word)
    };
    words.last() == Some(&"failed")
        && words.len() <= 6
        && !words.iter().any(is_tally)
        && !line.contains(':')
}
