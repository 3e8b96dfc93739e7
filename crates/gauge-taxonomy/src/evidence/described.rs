//! The values that a description or an error message spells out.

use std::ops::Range;

/// Words that examples follow at once.
const CUES: [&str; 15] = [
    "e.g.",
    "e.g ",
    "eg.",
    "eg:",
    "for example",
    "for instance",
    "such as",
    "example:",
    "examples:",
    "one of",
    " like ",
    "did you mean",
    "either ",
    "z.b.",
    "例如",
];
/// Words that announce a list, which then follows a colon.
const LABELS: [&str; 10] = [
    "available",
    "valid",
    "supported",
    "allowed",
    "known",
    "choose",
    "option",
    "must be",
    "expected",
    "try",
];
const QUOTES: [(char, char); 6] = [
    ('"', '"'),
    ('\'', '\''),
    ('`', '`'),
    ('“', '”'),
    ('‘', '’'),
    ('「', '」'),
];
const LONGEST_TEXT: usize = 2000;

/// The values that `text` gives as examples or choices, the likeliest first.
pub fn examples(text: &str) -> Vec<String> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    let lower = text.to_ascii_lowercase();
    let after_cue = CUES
        .iter()
        .filter_map(|cue| Some(lower.find(cue)? + cue.len()));
    let after_label = LABELS
        .iter()
        .flat_map(|label| lower.match_indices(label))
        .filter_map(|(at, _)| {
            let is_a_word = !lower[..at].ends_with(char::is_alphabetic);
            let colon = lower[at..]
                .find([':', '.'])
                .filter(|colon| *colon < 30 && is_a_word)?;
            lower[at + colon..]
                .starts_with(':')
                .then_some(at + colon + 1)
        });
    let mut starts = Vec::from_iter(after_cue.chain(after_label));
    starts.sort_unstable();
    let announced = starts
        .into_iter()
        .flat_map(|start| items(clause(&text[start..])));
    let is_a_list = |items: &Vec<String>| {
        items.len() > 1 && items.iter().all(|item| item.split(' ').count() < 3)
    };
    let lists = text
        .match_indices(['(', ':'])
        .map(|(at, _)| items(clause(&text[at + 1..])));
    let mut seen = std::collections::HashSet::new();
    let all = announced
        .chain(quoted(text))
        .chain(lists.filter(is_a_list).flatten());
    all.filter(|item| !is_a_format(item) && seen.insert(item.clone()))
        .collect()
}

/// Those that it calls examples, as after "e.g.".
pub fn announced_examples(text: &str) -> Vec<String> {
    let lower = text.to_ascii_lowercase();
    let Some(start) = CUES
        .iter()
        .filter_map(|cue| Some(lower.find(cue)? + cue.len()))
        .min()
    else {
        return Vec::new();
    };
    items(clause(&text[start..]))
        .into_iter()
        .filter(|item| !is_a_format(item))
        .collect()
}

/// Up to the end of the sentence or of the brackets. What stands in quotes ends nothing.
fn clause(text: &str) -> &str {
    let text = text.trim_start_matches([' ', ',', ':', '：']);
    let quotes = quotations(text);
    let ends = [")", "）", ". ", "\n", "。", "? ", " - ", " — "].map(|end| {
        let mut places = text.match_indices(end).map(|(at, _)| at);
        places.find(|at| !quotes.iter().any(|quote| quote.contains(at)))
    });
    text[..ends.into_iter().flatten().min().unwrap_or(text.len())].trim_end_matches(['.', '?'])
}

fn items(clause: &str) -> Vec<String> {
    let quoted = quoted(clause);
    if !quoted.is_empty() {
        return quoted;
    }
    let parts = clause
        .split([',', ';', '|', '、', '，'])
        .flat_map(|part| part.split(" or "))
        .flat_map(|part| part.split(" / "));
    let parts = parts.filter_map(|part| part.split(" for ").next()?.split(['(', '=']).next());
    let parts = parts.map(|part| {
        part.trim()
            .trim_start_matches("or ")
            .trim_start_matches("and ")
            .trim_matches(['[', ']'])
    });
    let is_a_value = |part: &&str| {
        !part.is_empty() && part.split(' ').count() <= 5 && !["etc", "e.g", "e.g."].contains(part)
    };
    parts.filter(is_a_value).map(str::to_owned).collect()
}

fn quoted(text: &str) -> Vec<String> {
    let quotes = quotations(text).into_iter();
    quotes.map(|quote| text[quote].to_owned()).collect()
}

/// Where `text` has a value between quotes. An apostrophe inside a word opens and closes nothing.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        let opens = at >= from && !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let Some((_, close)) = QUOTES.iter().find(|(open, _)| *open == letter && opens) else {
            continue;
        };
        let start = at + letter.len_utf8();
        let mut ends = text[start..]
            .match_indices(*close)
            .map(|(end, _)| start + end);
        let closes = |end: &usize| {
            !text[end + close.len_utf8()..].starts_with(|c: char| c.is_ascii_alphanumeric())
        };
        if let Some(end) = ends.find(closes) {
            from = end + close.len_utf8();
            found.extend((1..=80).contains(&(end - start)).then_some(start..end));
        }
    }
    found
}

fn is_a_format(item: &str) -> bool {
    let item = item.to_ascii_uppercase();
    ["YYYY", "HH:", "XXX", "RRGGBB", "..."]
        .iter()
        .any(|part| item.contains(part))
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_read_as_people_write_them() {
        for (text, wanted) in [
            ("The branch, e.g. \"Eastgate\".", &["Eastgate"][..]),
            (
                "The visitor's city (e.g., New York, Oslo). It's required.",
                &["New York", "Oslo"],
            ),
            (
                "Size (small, medium or large)",
                &["small", "medium", "large"],
            ),
            (
                "Unknown room 'test'. Available rooms: hall, attic",
                &["hall", "attic", "test"],
            ),
            ("A date as 'YYYY-MM-DD'", &[]),
            ("Invalid id: give the one that the list shows", &[]),
            ("Airport code such as LHR for Heathrow", &["LHR"]),
            (
                "A sum, e.g. \"(1 + 2) * 3\" or \"sqrt(4)\"",
                &["(1 + 2) * 3", "sqrt(4)"],
            ),
            (
                "A title (e.g. 'Dr. No', 'Who - me? Never'). Required.",
                &["Dr. No", "Who - me? Never"],
            ),
            ("城市，例如：北京、上海", &["北京", "上海"]),
        ] {
            assert_eq!(super::examples(text), wanted, "{text}");
        }
    }
}
