//! JavaScript regular expressions, with their flags in one leading `(?flags)` group.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use regress::{Flags, Regex};

use crate::suite::matcher::SlowPattern;

const DEADLINE: Duration = Duration::from_secs(2);
/// The engine cannot be stopped, so a pattern that overran is never started again.
static OVERRAN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[derive(Clone)]
pub(crate) struct Pattern {
    regex: Regex,
    body: String,
    /// Those of its flags that the bounded engine takes too.
    shared_flags: String,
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
            shared_flags: letters.matches(['i', 'm', 's']).collect(),
            unicode,
            sticky: letters.contains('y'),
        })
    }

    /// The expression without its flags.
    pub(crate) fn body(&self) -> &str {
        &self.body
    }

    /// `None` too when it takes too long.
    pub(crate) fn first_match(&self, text: &str) -> Option<String> {
        self.try_first_match(text).ok()?
    }

    pub(crate) fn try_first_match(&self, text: &str) -> Result<Option<String>, SlowPattern> {
        let units: Vec<u16> = text.encode_utf16().collect();
        if self.is_surely_quick(units.len()) {
            return Ok(self.search(&units));
        }
        if self.repeats_a_group()
            && let Some(bounded) = self.bounded()
        {
            let found = bounded
                .find(text)
                .map_err(|_| SlowPattern(self.body.clone()))?;
            return Ok(found
                .filter(|found| !self.sticky || found.start() == 0)
                .map(|found| found.as_str().to_owned()));
        }
        let overran = || OVERRAN.lock().unwrap_or_else(PoisonError::into_inner);
        if !overran().contains(&self.body) {
            let (pattern, (found, answer)) = (self.clone(), mpsc::channel());
            std::thread::spawn(move || found.send(pattern.search(&units)));
            if let Ok(found) = answer.recv_timeout(DEADLINE) {
                return Ok(found);
            }
            overran().insert(self.body.clone());
        }
        Err(SlowPattern(self.body.clone()))
    }

    /// With no group that repeats, each repeat or choice multiplies the steps by at most the text's length or by two.
    fn is_surely_quick(&self, length: usize) -> bool {
        let count = |signs: &[char]| {
            self.body
                .matches(signs)
                .count()
                .try_into()
                .unwrap_or(i32::MAX)
        };
        let steps = (length as f64 + 1.0)
            * (length as f64 + 1.0).powi(count(&['*', '+', '{']))
            * 2f64.powi(count(&['?', '|']));
        steps < 1e7 && !self.repeats_a_group()
    }

    /// Only such a pattern can take exponential time.
    fn repeats_a_group(&self) -> bool {
        [")*", ")+", "){"]
            .iter()
            .any(|repeat| self.body.contains(repeat))
    }

    /// The same pattern for an engine that takes linear time where it can, and else gives up after a number of steps.
    fn bounded(&self) -> Option<fancy_regex::Regex> {
        let body = jsonschema_regex::to_rust_regex(&self.body).ok()?;
        fancy_regex::Regex::new(&format!("(?{}:{body})", self.shared_flags)).ok()
    }

    fn search(&self, units: &[u16]) -> Option<String> {
        let found = if self.unicode {
            self.regex.find_from_utf16(units, 0).next()
        } else {
            self.regex.find_from_ucs2(units, 0).next()
        };
        let found = found.filter(|found| !self.sticky || found.start() == 0)?;
        Some(String::from_utf16_lossy(&units[found.range()]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_inside_a_repeat_gets_an_answer_or_an_error_with_no_thread_left_running() {
        let first = |source, text: &str| Pattern::new(source).unwrap().try_first_match(text).ok();
        let hard = "a".repeat(60) + "!";
        assert_eq!(first("^(a+)+$", &hard), Some(None));
        assert_eq!(
            first(r"(?i)(\w+ ?)+", "Two CUPS, é"),
            Some(Some("Two CUPS".to_owned()))
        );
        assert_eq!(first(r"^(a|a)+\1(?=b)", &hard), None);
        assert!(OVERRAN.lock().unwrap().is_empty());
    }
}
