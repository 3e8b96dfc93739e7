//! Reads a regular expression from left to right for a text that it may match.

use std::iter::Peekable;
use std::str::Chars;

use crate::suite::pattern::Pattern;

const LONGEST_SAMPLE: usize = 1000;

/// Lookarounds and backreferences are passed over, so the text has yet to be tested.
pub(super) fn sample(pattern: &Pattern) -> String {
    first_alternative(&mut pattern.body().chars().peekable())
}

/// Consumes up to the end of the current group.
fn first_alternative(rest: &mut Peekable<Chars>) -> String {
    let (mut text, mut is_first) = (String::new(), true);
    while let Some(next) = rest.next() {
        let atom = match next {
            ')' => break,
            '|' => {
                is_first = false;
                continue;
            }
            '^' | '$' => String::new(),
            '.' => "a".to_owned(),
            '\\' => escape(rest.next()),
            '[' => class(rest),
            '(' => group(rest),
            literal => literal.to_string(),
        };
        let times = fewest_repeats(rest);
        if is_first && text.len() + atom.len() * times <= LONGEST_SAMPLE {
            text += &atom.repeat(times);
        }
    }
    text
}

fn escape(letter: Option<char>) -> String {
    match letter {
        Some('d') => "1".to_owned(),
        Some('w' | 'S' | 'D') => "a".to_owned(),
        Some('s' | 'W') => " ".to_owned(),
        Some('b' | 'B') | None => String::new(),
        Some(literal) => literal.to_string(),
    }
}

fn class(rest: &mut Peekable<Chars>) -> String {
    let mut first = None;
    while let Some(next) = rest.next().filter(|next| *next != ']') {
        let member = match next {
            '\\' => escape(rest.next()),
            '^' => "a".to_owned(),
            literal => literal.to_string(),
        };
        first.get_or_insert(member);
    }
    first.unwrap_or_default()
}

fn group(rest: &mut Peekable<Chars>) -> String {
    let mut is_lookaround = false;
    if rest.next_if_eq(&'?').is_some() {
        rest.next_if_eq(&'<');
        is_lookaround = rest.next_if(|next| matches!(next, '=' | '!')).is_some();
        if !is_lookaround {
            rest.find(|next| matches!(next, ':' | '>'));
        }
    }
    let text = first_alternative(rest);
    if is_lookaround { String::new() } else { text }
}

fn fewest_repeats(rest: &mut Peekable<Chars>) -> usize {
    let times = match rest.next_if(|next| matches!(next, '*' | '?' | '+' | '{')) {
        None => return 1,
        Some('+') => 1,
        Some('{') => {
            let range: String = rest.by_ref().take_while(|next| *next != '}').collect();
            range
                .split(',')
                .next()
                .and_then(|least| least.parse().ok())
                .unwrap_or(1)
        }
        Some(_) => 0,
    };
    rest.next_if_eq(&'?');
    times.min(LONGEST_SAMPLE)
}
