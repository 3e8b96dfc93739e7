//! Finds the keys in an endpoint's settings, so that they can be kept out of records.

use gauge_taxonomy::secrets::Secrets;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::Endpoint;

const MASK: &str = "[redacted]";
/// A shorter key is a placeholder, which a model may well say by chance.
const SHORTEST: usize = 10;
const KEY_WORDS: [&str; 6] = ["key", "token", "secret", "sig", "password", "authorization"];

/// The key, and any in the address, the headers or the extra fields.
pub(super) fn of(endpoint: &Endpoint, url: &Url) -> Secrets {
    let in_query = url.query_pairs().filter(|(name, _)| is_key(name));
    let mut keys: Vec<_> = in_query.map(|(_, value)| value.into_owned()).collect();
    keys.push(percent_decoded(url.password().unwrap_or(url.username())));
    keys.extend(endpoint.key.clone());
    let key_headers = endpoint.headers.iter().filter(|(name, _)| is_key(name));
    keys.extend(key_headers.flat_map(|(_, value)| with_and_without_scheme(value)));
    take_keys(&mut endpoint.extra.clone().into(), &mut keys);
    secrets(keys)
}

/// The values of the user's headers. One that is no key may also be a word that a model says.
pub(super) fn header_values(endpoint: &Endpoint) -> Secrets {
    let values = endpoint.headers.iter().map(|(_, value)| value);
    secrets(
        values
            .flat_map(|value| with_and_without_scheme(value))
            .collect(),
    )
}

/// What is sent with each request, is in no stamp, and is no key, which may change from run to run.
pub(super) fn all_else(endpoint: &Endpoint, url: &Url) -> Vec<(String, String)> {
    let headers = endpoint.headers.iter();
    let headers =
        headers.map(|(name, value)| (name.trim().to_lowercase(), value.trim().to_owned()));
    let mut sent = Vec::from_iter(url.query_pairs().into_owned().chain(headers));
    sent.retain(|(name, _)| !is_only_a_credential(&name.to_lowercase()));
    let mut masked = Vec::new();
    take_keys(&mut endpoint.extra.clone().into(), &mut masked);
    let too_short = masked.into_iter().filter(|value| value.len() < SHORTEST);
    sent.extend(
        too_short
            .enumerate()
            .map(|(index, value)| (index.to_string(), value)),
    );
    sent
}

/// `Bearer abc`, and `abc`.
pub(super) fn with_and_without_scheme(value: &str) -> impl Iterator<Item = String> {
    let is_scheme =
        |word: &str| ["bearer", "basic", "token"].contains(&word.to_lowercase().as_str());
    let value = value.trim();
    let token = match value.split_once(' ') {
        Some((scheme, token)) if is_scheme(scheme) => Some(token.trim()),
        _ => None,
    };
    std::iter::once(value).chain(token).map(str::to_owned)
}

fn secrets(keys: Vec<String>) -> Secrets {
    keys.into_iter()
        .filter(|key| key.len() >= SHORTEST)
        .collect()
}

/// Some gateways take their key in the body. It is no part of what a run measured.
pub(super) fn masked(fields: &Map<String, Value>) -> Value {
    let mut fields = fields.clone().into();
    take_keys(&mut fields, &mut Vec::new());
    fields
}

fn take_keys(value: &mut Value, keys: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_keys(item, keys)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::String(key) if is_key(name) => {
                        keys.push(std::mem::replace(key, MASK.to_owned()))
                    }
                    _ => take_keys(field, keys),
                }
            }
        }
        _ => {}
    }
}

fn is_key(name: &str) -> bool {
    let name = name.to_lowercase();
    KEY_WORDS.iter().any(|word| name.contains(word))
}

/// Narrower than [`is_key`], which takes in `x-portkey-provider` too. That one picks the model.
fn is_only_a_credential(name: &str) -> bool {
    let has = |word: &&str| {
        name.ends_with(word)
            || name
                .split(|c: char| !c.is_alphabetic())
                .any(|part| part == *word)
    };
    KEY_WORDS
        .iter()
        .chain(&["auth", "cookie", "signature"])
        .any(has)
}

fn percent_decoded(text: &str) -> String {
    let as_a_field = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
    form_urlencoded::parse(as_a_field.as_bytes())
        .map(|(_, value)| value)
        .collect()
}
