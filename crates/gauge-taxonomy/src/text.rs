//! Text as people save it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, ErrorKind, limits};

/// Reads UTF-8, UTF-16 or Windows-1252, with or without a byte order mark. Lines end in `\n`.
///
/// # Errors
/// When the file is over 32 MiB, or is not text.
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
    let (declared, body) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, mark)), _) => (Some(encoding), &bytes[mark..]),
        (None, [1..=255, 0, _, 0, ..]) => (Some(UTF_16LE), bytes),
        (None, [0, 1..=255, 0, _, ..]) => (Some(UTF_16BE), bytes),
        _ => (None, bytes),
    };
    let text = match (declared, std::str::from_utf8(body)) {
        (Some(encoding), _) => encoding
            .decode_without_bom_handling_and_without_replacement(body)
            .ok_or_else(|| {
                syntax(&format!(
                    "the file starts as {} but is damaged; save it as UTF-8",
                    encoding.name()
                ))
            })?,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) if !is_partly_utf8(body) => WINDOWS_1252.decode_without_bom_handling(body).0,
        (None, Err(error)) => {
            let line = body[..error.valid_up_to()]
                .split(|byte| *byte == b'\n')
                .count();
            return Err(syntax(&format!(
                "line {line}: UTF-8 mixed with another encoding; save the file as UTF-8"
            )));
        }
    };
    if text.contains('\0') {
        return Err(syntax(
            "the file holds NUL bytes, so it is not text; save it as UTF-8",
        ));
    }
    Ok(text
        .trim_start_matches('\u{FEFF}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// A few pairs of Windows-1252 characters, such as `ß“`, are valid UTF-8 by chance. Those that
/// spell an accented letter or a curly quote are not found in real text.
fn is_partly_utf8(bytes: &[u8]) -> bool {
    let valid = || {
        bytes
            .utf8_chunks()
            .flat_map(|chunk| chunk.valid().chars())
            .filter(|letter| !letter.is_ascii())
    };
    valid().any(|letter| matches!(letter, '\u{A0}'..='\u{FF}' | '\u{2000}'..='\u{20AC}'))
        || valid().count() > bytes.utf8_chunks().count()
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
