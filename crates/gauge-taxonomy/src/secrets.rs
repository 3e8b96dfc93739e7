//! Keeps keys, cookies and header values out of every output.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::run::Header;
use crate::suite::arguments::any;
use crate::suite::{Expectation, Suite};

/// The environment variables that hold a judge's or an author's key. Remove them from the
/// environment of any program that is started, unless it is the agent under test.
pub const KEY_VARIABLES: &[&str] = &[
    "WEBMCP_GAUGE_JUDGE_API_KEY",
    "WEBMCP_GAUGE_AUTHOR_API_KEY",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "OLLAMA_API_KEY",
];

pub(crate) const MASK: &str = "[redacted]";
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
/// Clones share one set.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<String>>>);

impl Secrets {
    /// Adds values. Those under four characters are left alone.
    pub fn extend(&self, values: impl IntoIterator<Item = String>) {
        let mut forms = Vec::new();
        for value in values {
            let value = value.trim();
            if value.len() >= SHORTEST && !["true", "false", "null"].contains(&value) {
                // A raw reply is JSON within JSON, and the arguments in it are JSON again.
                let escaped = std::iter::successors(Some(value.to_owned()), |text| {
                    let quoted = Value::from(text.as_str()).to_string();
                    Some(quoted[1..quoted.len() - 1].to_owned())
                });
                let in_a_form: String = form_urlencoded::byte_serialize(value.as_bytes()).collect();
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
                let with_escaped_slashes = value.replace('/', "\\/");
                forms.extend(
                    escaped
                        .take(4)
                        .chain([in_a_form, in_a_url, with_escaped_slashes]),
                );
            }
        }
        self.add_forms(forms);
    }

    /// Adds all that `other` holds now.
    pub fn merge(&self, other: &Self) {
        let forms = other.forms().clone();
        self.add_forms(forms);
    }

    fn add_forms(&self, forms: Vec<String>) {
        if forms.is_empty() {
            return;
        }
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.extend(forms);
        all.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        all.dedup();
    }

    fn forms(&self) -> RwLockReadGuard<'_, Vec<String>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Masks the page's address, and the judge's address and settings. A run then resumes with a new token.
    pub fn redact_header(&self, header: &mut Header) {
        let subject = &mut header.subject;
        for text in [&mut subject.url, &mut subject.name]
            .into_iter()
            .chain(&mut header.suite.url)
            .chain(&mut header.judge.base_url)
        {
            *text = self.redact(text).into_owned();
        }
        self.redact_tree(&mut header.judge.sampling, false);
    }

    /// The text with each secret masked, and any start of one that an ellipsis cut off.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for secret in self.forms().iter() {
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

    /// The text of a file with each secret masked. JSON stays JSON, though a secret may be one of its numbers.
    pub fn redact_file<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let masked = self.redact(text);
        let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        if matches!(masked, Cow::Borrowed(_)) || is_json(&masked) {
            return masked;
        }
        match serde_json::from_str(text) {
            Ok(mut json) => {
                self.redact_tree(&mut json, true);
                format!("{json:#}\n").into()
            }
            Err(_) => masked,
        }
    }

    /// A copy of a suite that can be committed and run. An example argument that held a secret is left to be made up.
    ///
    /// # Errors
    /// As [`Secrets::redacted`].
    pub fn redact_suite(&self, suite: &Suite) -> serde_json::Result<Suite> {
        let mut suite = suite.clone();
        for case in &mut suite.cases {
            for step in &mut case.expected {
                let Expectation::Call(call) = step else {
                    continue;
                };
                let arguments = call
                    .example_arguments
                    .iter_mut()
                    .filter_map(Value::as_object_mut);
                for value in arguments.flat_map(|arguments| arguments.values_mut()) {
                    if matches!(self.redact(&value.to_string()), Cow::Owned(_)) {
                        *value = any();
                    }
                }
            }
        }
        self.redacted(&suite)
    }

    /// A copy with each secret in it masked.
    ///
    /// # Errors
    /// When the masked value no longer has its type's shape.
    pub fn redacted<T: Serialize + DeserializeOwned>(&self, value: &T) -> serde_json::Result<T> {
        serde_json::from_str(&self.to_json(value))
    }

    /// `is_foreign` holds inside what a page or a model wrote, where no field is ours.
    fn redact_tree(&self, value: &mut Value, is_foreign: bool) {
        match value {
            Value::String(text) => *text = self.redact(text).into_owned(),
            Value::Number(number) if is_foreign && self.forms().contains(&number.to_string()) => {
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

impl FromIterator<String> for Secrets {
    fn from_iter<T: IntoIterator<Item = String>>(values: T) -> Self {
        let secrets = Self::default();
        secrets.extend(values);
        secrets
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
