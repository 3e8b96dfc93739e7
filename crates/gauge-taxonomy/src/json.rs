//! JSON that somebody else wrote.

use serde_json::Value;

use crate::Error;
use crate::limits::{MAX_DEPTH, too_deep};

/// Leaves room, under the parser's limit of 128, for the record that a value is stored in.
const SALVAGE_DEPTH: usize = 100;

/// Parses JSON from a page or a model, which may hold what Rust's parser refuses.
///
/// Half a surrogate pair becomes U+FFFD, and what is nested over 100 levels deep becomes text.
pub fn parse_foreign_json(text: &str) -> Option<Value> {
    let value = serde_json::from_str(text).ok().filter(is_shallow);
    value.or_else(|| serde_json::from_str(&flatten(&fix_surrogates(text))).ok())
}

/// Whether a value is nested little enough to be stored in a record, and read back.
pub fn is_shallow(value: &Value) -> bool {
    depth(value) <= SALVAGE_DEPTH
}

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The offset of each bracket outside strings, and the depth just inside it.
fn brackets(text: &str) -> impl Iterator<Item = (usize, bool, usize)> {
    let (mut in_string, mut escaped, mut depth) = (false, false, 0_usize);
    text.bytes().enumerate().filter_map(move |(offset, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => {
                depth += 1;
                return Some((offset, true, depth));
            }
            b']' | b'}' if !in_string => {
                depth = depth.saturating_sub(1);
                return Some((offset, false, depth + 1));
            }
            _ => {}
        }
        None
    })
}

pub(crate) fn check_depth(text: &str) -> Result<(), Error> {
    match brackets(text).find(|(_, _, depth)| *depth > MAX_DEPTH) {
        Some((offset, ..)) => Err(too_deep(text[..offset].split('\n').count())),
        None => Ok(()),
    }
}

fn flatten(text: &str) -> String {
    let mut flat = String::with_capacity(text.len());
    let mut copied = 0;
    for (offset, opens, _) in brackets(text).filter(|(.., depth)| *depth == SALVAGE_DEPTH + 1) {
        if opens {
            flat.push_str(&text[copied..offset]);
            copied = offset;
        } else {
            flat.push_str(&Value::from(&text[copied..=offset]).to_string());
            copied = offset + 1;
        }
    }
    flat + &text[copied..]
}

/// Keeps every offset, so that positions in the result are positions in `text`.
pub(crate) fn fix_surrogates(text: &str) -> String {
    let unit = |rest: &str| u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut fixed = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        fixed.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[6..]), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                fixed.push_str("\\ufffd");
                rest = &rest[6..];
                continue;
            }
            _ if rest.starts_with("\\\\") => 2,
            _ => 1,
        };
        fixed.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    fixed + rest
}

/// One step of a JSON Pointer.
pub(crate) fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Reads a field where `null` is a value, and differs from an absent field.
#[cfg(feature = "runs")]
pub(crate) fn even_null<'de, D: serde::Deserializer<'de>>(
    field: D,
) -> Result<Option<Value>, D::Error> {
    serde::Deserialize::deserialize(field).map(Some)
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
