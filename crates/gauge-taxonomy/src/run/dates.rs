//! Whether a model's reply may depend on the date that it was told.

use crate::suite::{Case, Message};
use crate::text::words;
use crate::trial::Reply;

const RELATIVE: &str = "today tomorrow yesterday tonight now ago weekend weekday week weeks month months year years day days \
    quarter upcoming recent recently overdue monday tuesday wednesday thursday friday saturday sunday \
    january february march april june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec christmas easter \
    morning afternoon evening night noon midnight hour hours tue tues thu thurs fri";
/// These are times only beside a number, or after one of `BEFORE_A_TIME`.
const AMBIGUOUS: [&str; 5] = ["may", "mon", "wed", "sat", "sun"];
const BEFORE_A_TIME: [&str; 7] = ["next", "last", "this", "on", "in", "by", "until"];

/// It does if the user speaks of a time, or the reply holds a year, a timestamp or a day such as `12/30` that the user did not give.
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
    let mut days = said
        .split(|letter: char| !letter.is_ascii_digit() && letter != '/' && letter != '-')
        .filter(|text| is_a_day(text));
    let is_a_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    let names_a_time = |pair: &[String]| {
        let (first, second) = (pair[0].as_str(), pair[1].as_str());
        AMBIGUOUS.contains(&first) && is_a_number(second)
            || AMBIGUOUS.contains(&second) && (is_a_number(first) || BEFORE_A_TIME.contains(&first))
    };
    times.any(|time| !spoken.contains(time))
        || days.any(|day| !spoken.contains(day))
        || words.windows(2).any(names_a_time)
        || RELATIVE
            .split_whitespace()
            .any(|word| words.iter().any(|own| own == word))
}

fn is_a_day(text: &str) -> bool {
    let mut parts = text.split(['/', '-']);
    let mut is_one = || matches!(parts.next().map(str::parse), Some(Ok(1..=31_u8)));
    is_one() && is_one()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::ToolCall;

    #[test]
    fn a_reply_is_dated_by_the_users_words_or_by_its_own_arguments() {
        for (utterance, argument, is_dated) in [
            ("A table this evening", "", true),
            ("A table next Tue", "", true),
            ("A table on 5 May", "", true),
            ("A table on Sat", "", true),
            ("Ein Tisch für übermorgen", "01/01", true),
            ("Ein Tisch für übermorgen", "2027-01-01", true),
            ("May I have a table in the sun?", "", false),
            ("Show the next page", "2", false),
            ("Add 1/2 cup", "1/2", false),
        ] {
            let mut reply = Reply::default();
            reply.calls.push(ToolCall::new(
                "book",
                serde_json::json!({ "when": argument }),
            ));
            let case = Case::control("", utterance);
            assert_eq!(
                may_depend_on_the_date(&case, Some(&reply)),
                is_dated,
                "{utterance}"
            );
        }
    }
}
