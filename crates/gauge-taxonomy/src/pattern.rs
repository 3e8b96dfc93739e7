//! JavaScript regular expressions, with their flags in one leading `(?flags)` group.

use std::iter::Peekable;
use std::str::Chars;

use regress::{Flags, Regex};

pub(crate) struct Pattern {
    regex: Regex,
    body: String,
    unicode: bool,
    sticky: bool,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self, String> {
        let leading = source
            .strip_prefix("(?")
            .and_then(|rest| rest.split_once(')'));
        let (letters, body) = leading
            .filter(|(letters, _)| {
                !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            })
            .unwrap_or(("", source));
        if let Some(letter) = letters
            .chars()
            .find(|letter| !"dgimsuvy".contains(*letter) || letters.matches(*letter).count() > 1)
        {
            return Err(format!(
                "the flag `{letter}` is unknown or repeated; use each of d g i m s u v y at most once"
            ));
        }
        let unicode = letters.contains(['u', 'v']);
        let flags = Flags {
            icase: letters.contains('i'),
            multiline: letters.contains('m'),
            dot_all: letters.contains('s'),
            unicode,
            unicode_sets: letters.contains('v'),
            ..Flags::default()
        };
        let units: Vec<u32> = if unicode {
            body.chars().map(u32::from).collect()
        } else {
            body.encode_utf16().map(u32::from).collect()
        };
        let regex =
            Regex::from_unicode(units.into_iter(), flags).map_err(|error| error.to_string())?;
        Ok(Self {
            regex,
            body: body.to_owned(),
            unicode,
            sticky: letters.contains('y'),
        })
    }

    pub(crate) fn first_match(&self, text: &str) -> Option<String> {
        let units: Vec<u16> = text.encode_utf16().collect();
        let found = if self.unicode {
            self.regex.find_from_utf16(&units, 0).next()
        } else {
            self.regex.find_from_ucs2(&units, 0).next()
        };
        let found = found.filter(|found| !self.sticky || found.start() == 0)?;
        Some(String::from_utf16_lossy(&units[found.range()]))
    }

    /// A short text that it matches, if reading it from left to right finds one.
    pub(crate) fn sample(&self) -> Option<String> {
        Some(first_alternative(&mut self.body.chars().peekable()))
            .filter(|text| self.first_match(text).is_some())
    }
}

const LONGEST_SAMPLE: usize = 1000;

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
