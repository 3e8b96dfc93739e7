//! Whether a model's reply may depend on the date that it was told.

use crate::suite::{Case, Message};
use crate::text::words;
use crate::trial::Reply;

const RELATIVE: &str = "today tomorrow yesterday tonight now ago weekend weekday week weeks month months year years day days \
    quarter upcoming recent recently overdue monday tuesday wednesday thursday friday saturday sunday \
    january february march april june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec christmas easter";

/// It does if the user speaks of a time, or the reply holds a year or a timestamp that the user did not give.
pub(super) fn may_depend_on_the_date(case: &Case, reply: Option<&Reply>) -> bool {
    let spoken = case.messages.iter().filter_map(|message| match message {
        Message::User(text) => Some(text),
        _ => None,
    });
    let spoken = Vec::from_iter(spoken.chain(&case.replies).map(String::as_str)).join("\n");
    let calls = reply.iter().flat_map(|reply| &reply.calls);
    let said = String::from_iter(calls.map(|call| call.arguments.to_string()));
    let is_a_time = |digits: &&str| match digits.len() {
        4 | 6 | 8 => digits.starts_with("20"),
        10 | 13 => digits.starts_with(['1', '2']),
        _ => false,
    };
    let mut times = said
        .split(|letter: char| !letter.is_ascii_digit())
        .filter(is_a_time);
    let words = words(&spoken);
    times.any(|time| !spoken.contains(time))
        || RELATIVE
            .split_whitespace()
            .any(|word| words.iter().any(|own| own == word))
}
