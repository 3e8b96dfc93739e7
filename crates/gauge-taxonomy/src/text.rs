//! Text as people save it, and as pages and models write it.

pub use crate::json::{is_shallow, parse_foreign_json};
pub use crate::limits::MAX_FILE_BYTES;
use crate::{Error, ErrorKind, limits};

const HOW_TO_SAVE: &str = "save the file as UTF-8 (in Excel: File > Save As > CSV UTF-8)";

/// Reads UTF-8, or UTF-16 with a byte order mark. Lines end in `\n`.
///
/// # Errors
/// When the file is over 32 MiB, or is anything else: a guess would garble text in silence.
pub fn decode_text(bytes: &[u8]) -> Result<String, Error> {
    limits::check_size(bytes.len())?;
    let syntax = |message: &str| Error::new(ErrorKind::Syntax, message);
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(syntax(
            "this is a workbook or an archive; export the sheet as CSV",
        ));
    }
    if bytes.starts_with(b"\x1F\x8B") {
        return Err(syntax("the file is compressed with gzip; unpack it first"));
    }
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(syntax(&format!(
            "the file holds NUL bytes, so it is neither UTF-8 nor UTF-16 with a byte order mark; {HOW_TO_SAVE}"
        )));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_damaged {
        let sound = |line: &&str| !line.contains(char::REPLACEMENT_CHARACTER);
        let line = text.lines().take_while(sound).count() + 1;
        return Err(syntax(&format!(
            "line {line}: the text is not {}; {HOW_TO_SAVE}",
            encoding.name()
        )));
    }
    Ok(text)
}

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn abbreviate(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars()
        .take(limit.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// Scripts that put no spaces between words: Thai to Myanmar, Khmer, kana and Han.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{2FFFF}')
}

/// Letters, and the marks that join them in Latin and Indic scripts.
fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric()
        || matches!(letter, '\u{0300}'..='\u{036F}' | '\u{0900}'..='\u{0963}' | '\u{0966}'..='\u{0E4E}')
}

/// The words of a sentence or of a name in any style, in lower case. `getHTTPStatus` is three words, and unspaced text is its pairs of characters.
pub fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut words = Vec::new();
    for run in letters
        .chunk_by(|a, b| is_in_word(*a) && is_in_word(*b) && is_unspaced(*a) == is_unspaced(*b))
        .filter(|run| is_in_word(run[0]))
    {
        if is_unspaced(run[0]) {
            words.extend(run.windows(2.min(run.len())).map(String::from_iter));
            continue;
        }
        let starts_word = |at: usize| {
            run[at].is_uppercase()
                && (!run[at - 1].is_uppercase()
                    || run
                        .get(at + 1)
                        .is_some_and(|next| next.is_lowercase() && at + 2 < run.len()))
        };
        let mut start = 0;
        for end in (1..run.len())
            .filter(|at| starts_word(*at))
            .chain([run.len()])
        {
            words.push(String::from_iter(&run[start..end]).to_lowercase());
            start = end;
        }
    }
    words
}

/// True if `pattern` is all of `text`, where each `*` stands for any run of characters.
pub fn matches_glob(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut left) = text
        .strip_prefix(start)
        .and_then(|text| text.strip_suffix(end))
    else {
        return false;
    };
    for part in middle.split('*') {
        match left.split_once(part) {
            Some((_, after)) => left = after,
            None => return false,
        }
    }
    true
}

/// True if a glob matches the path of `address`, or its host and path, or all of it. The query is no part of any.
pub fn matches_address(pattern: &str, address: &str) -> bool {
    let whole = address.split(['?', '#']).next().unwrap_or_default();
    let without_scheme = whole.split_once("://").map_or(whole, |(_, rest)| rest);
    let path = without_scheme
        .find('/')
        .map_or("/", |start| &without_scheme[start..]);
    [path, without_scheme, whole]
        .iter()
        .any(|text| matches_glob(pattern, text))
}

/// The known word that `word` is most likely a typo of.
#[cfg(feature = "runs")]
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| {
        abbreviate(text, 80)
            .to_lowercase()
            .replace(['_', '-', ' '], "")
    };
    let word = plain(word);
    let distances = known
        .into_iter()
        .map(|known| (strsim::damerau_levenshtein(&word, &plain(known)), known));
    distances
        .filter(|(distance, known)| *distance <= (known.len() / 4).clamp(1, 3))
        .min()
        .map(|(_, known)| known)
}
