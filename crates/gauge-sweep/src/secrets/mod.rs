//! Keeps keys, cookies and header values out of every output.

mod tokens;

use std::borrow::Cow;

use gauge_taxonomy::Header;
use serde::Serialize;
use serde_json::Value;

const MASK: &str = "[redacted]";
/// A shorter value is in every text by chance, and guards nothing.
const SHORTEST: usize = 4;
/// A shorter value is masked only as a whole word.
const UNMISTAKABLE: usize = 10;
/// Fields that identify a record. They come from the suite or from us.
const STRUCTURE: [&str; 16] = [
    "arm",
    "utteranceId",
    "expectedTool",
    "outcome",
    "kind",
    "role",
    "status",
    "tool",
    "chosen",
    "step",
    "name",
    "method",
    "manifestDigest",
    "startedAt",
    "inputSchemaWire",
    "format",
];

/// Values that a page, a tool or an endpoint may echo, and that must not be stored or shown.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds values. Those under four characters are left alone.
    pub fn extend(&mut self, values: impl IntoIterator<Item = String>) {
        for value in values {
            let value = value.trim();
            if value.len() >= SHORTEST && !["true", "false", "null"].contains(&value) {
                // A raw reply is JSON within JSON, and the arguments in it are JSON again.
                let escaped = std::iter::successors(Some(value.to_owned()), |text| {
                    let quoted = Value::from(text.as_str()).to_string();
                    Some(quoted[1..quoted.len() - 1].to_owned())
                });
                let in_a_form: String =
                    url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
                // As `encodeURIComponent` has it.
                let spared = [
                    ("+", "%20"),
                    ("%7E", "~"),
                    ("%21", "!"),
                    ("%27", "'"),
                    ("%28", "("),
                    ("%29", ")"),
                ];
                let in_a_url = spared
                    .iter()
                    .fold(in_a_form.clone(), |text, (from, to)| text.replace(from, to));
                self.0.extend(escaped.take(4).chain([in_a_form, in_a_url]));
            }
        }
        self.0.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        self.0.dedup();
    }

    /// Adds the tokens in these cookies or stored values, by name and value. Plain short words are none.
    pub fn add_stored(&mut self, values: &[(String, String)]) {
        let mut found = Vec::new();
        values
            .iter()
            .for_each(|(name, value)| tokens::in_value(name, value, 0, &mut found));
        self.extend(found);
    }

    /// Adds the tokens in these headers, by name and value.
    pub fn add_headers(&mut self, headers: &[(String, String)]) {
        let mut found = Vec::new();
        headers
            .iter()
            .for_each(|(name, value)| tokens::in_header(name, value, &mut found));
        self.extend(found);
    }

    /// Adds the password and the tokens in an address. Says whether it holds any.
    pub fn add_address(&mut self, address: &str) -> bool {
        let mut found = Vec::new();
        url::Url::parse(address)
            .iter()
            .for_each(|url| tokens::in_address(url, &mut found));
        let has_any = !found.is_empty();
        self.extend(found);
        has_any
    }

    /// Masks the page's address. A run then resumes with a new token.
    pub fn redact_header(&self, header: &mut Header) {
        let subject = &mut header.subject;
        for text in [&mut subject.url, &mut subject.name]
            .into_iter()
            .chain(&mut header.suite.url)
        {
            *text = self.redact(text).into_owned();
        }
    }

    /// The text with each secret masked, and any start of one that an ellipsis cut off.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for secret in &self.0 {
            let opening = &secret[..secret.floor_char_boundary(UNMISTAKABLE)];
            if text.contains(opening) {
                text = mask(&text, secret, opening).into();
            }
        }
        text
    }

    /// The value as one line of JSON, with each secret in it masked.
    pub fn to_json(&self, value: &impl Serialize) -> String {
        let json = serde_json::to_string(value).unwrap_or_default();
        if matches!(self.redact(&json), Cow::Borrowed(_)) {
            return json;
        }
        let mut value = serde_json::to_value(value).unwrap_or_default();
        self.redact_tree(&mut value, false);
        value.to_string()
    }

    /// `is_foreign` holds inside what a page or a model wrote, where no field is ours.
    fn redact_tree(&self, value: &mut Value, is_foreign: bool) {
        match value {
            Value::String(text) => *text = self.redact(text).into_owned(),
            Value::Number(number) if is_foreign && self.0.contains(&number.to_string()) => {
                *value = MASK.into()
            }
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.redact_tree(item, is_foreign)),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    if is_foreign || !field.is_string() || !STRUCTURE.contains(&key.as_str()) {
                        self.redact_tree(
                            &mut field,
                            is_foreign || key == "output" || key == "arguments",
                        );
                    }
                    fields.insert(
                        if is_foreign {
                            self.redact(&key).into_owned()
                        } else {
                            key
                        },
                        field,
                    );
                }
            }
            _ => {}
        }
    }
}

fn mask(text: &str, secret: &str, opening: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(opening) {
        let shared = text[start..]
            .chars()
            .zip(secret.chars())
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum::<usize>();
        let after = &text[start + shared..];
        let is_whole = shared == secret.len()
            && (shared >= UNMISTAKABLE
                || !(text[..start].ends_with(in_word) || after.starts_with(in_word)));
        if start >= copied && (is_whole || after.starts_with('…')) {
            masked.extend([&text[copied..start], MASK]);
            copied = start + shared;
        }
    }
    masked + &text[copied..]
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
