//! JavaScript regular expressions, with their flags in one leading `(?flags)` group.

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

    /// The expression without its flags.
    pub(crate) fn body(&self) -> &str {
        &self.body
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
}
