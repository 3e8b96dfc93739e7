//! Dates and times, in UTC.

use jiff::{SignedDuration, Timestamp};

/// Tomorrow, as `YYYY-MM-DD`.
pub fn tomorrow() -> String {
    (Timestamp::now() + SignedDuration::from_hours(24))
        .strftime("%F")
        .to_string()
}

pub(crate) fn today() -> String {
    Timestamp::now().strftime("%F").to_string()
}

/// In RFC 3339 with a fixed width, so that times sort as text.
pub(crate) fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

/// Six letters that no other trial has, for the texts that it leaves on a server.
pub(crate) fn new_mark() -> String {
    use std::hash::{BuildHasher, RandomState};
    // With no vowels they spell no word.
    const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz";
    let random = RandomState::new().hash_one(now()).to_le_bytes();
    let letters = random[..6]
        .iter()
        .map(|byte| LETTERS[usize::from(*byte) % LETTERS.len()]);
    letters.map(char::from).collect()
}
