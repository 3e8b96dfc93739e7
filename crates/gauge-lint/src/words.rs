//! Comparing the words of names and descriptions.

pub(crate) use gauge_taxonomy::text::words;

/// Crude, but `category`, `categories` and `categorised` agree.
pub(crate) fn stem(word: &str) -> String {
    let bare = ["ing", "ies", "ed", "es", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= 3));
    bare.unwrap_or(word).chars().take(6).collect()
}

/// Whether a space-separated `list` has the word.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
