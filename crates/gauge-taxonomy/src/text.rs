//! Text as people save it.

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

/// In lower case, of a sentence or a name in any style.
#[cfg(feature = "runs")]
pub(crate) fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let continues = |a: &char, b: &char| {
        a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase())
    };
    characters
        .chunk_by(continues)
        .filter(|run| run[0].is_alphanumeric())
        .map(|run| String::from_iter(run).to_lowercase())
        .collect()
}
