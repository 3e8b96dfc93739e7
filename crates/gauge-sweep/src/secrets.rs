//! Finds the tokens in cookies, stored values, headers and addresses, which [`Secrets`] then masks.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
pub use gauge_taxonomy::secrets::Secrets;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

const DEEPEST: usize = 8;

/// The tokens in these cookies or stored values, by name and value. Plain short words are none.
pub fn in_stored(values: &[(String, String)]) -> Vec<String> {
    let mut found = Vec::new();
    values
        .iter()
        .for_each(|(name, value)| in_value(name, value, 0, &mut found));
    texts(found)
}

/// The tokens among the values that a page handled. They are found as in [`in_stored`] where the name says that it is a
/// credential. Other values may be the app's own data, so only those count that cannot be anything but a token.
pub fn in_handled(values: &[(String, String)], is_signed_in: bool) -> Vec<String> {
    let mut found = Vec::new();
    for (name, value) in values {
        in_value(name, value, 0, &mut found);
    }
    found.retain(|token| {
        let is_opaque = token.value.len() >= 16
            && !token.value.contains(char::is_whitespace)
            && !token.value.starts_with(['{', '[']);
        let is_named = token.is_named
            && !is_plain(&token.value)
            && (is_opaque || is_signed_in && token.value.len() >= 8);
        is_named
            || token.value.starts_with("eyJ") && is_opaque
            || is_signed_in && is_opaque && is_random(&token.value)
    });
    texts(found)
}

/// A value that may be a token.
struct Token {
    value: String,
    /// Whether its name says that it is a credential.
    is_named: bool,
}

impl Token {
    fn new(name: &str, value: &str) -> Self {
        Self {
            value: value.to_owned(),
            is_named: names_a_credential(name),
        }
    }
}

fn texts(tokens: Vec<Token>) -> Vec<String> {
    tokens.into_iter().map(|token| token.value).collect()
}

/// The tokens in these headers, by name and value.
pub fn in_headers(headers: &[(String, String)]) -> Vec<String> {
    let mut found = Vec::new();
    headers
        .iter()
        .for_each(|(name, value)| in_header(name, value, &mut found));
    texts(found)
}

/// The password and the tokens in an address.
pub fn in_address(address: &str) -> Vec<String> {
    let mut found = Vec::new();
    Url::parse(address)
        .iter()
        .for_each(|url| in_url(url, &mut found));
    texts(found)
}

fn names_a_credential(name: &str) -> bool {
    // An author is no credential, and `Authorization` is.
    let name = name
        .to_lowercase()
        .replace("authoriz", "auth")
        .replace("author", "");
    ["sig", "code", "pin"].contains(&name.as_str())
        || gauge_taxonomy::words::is_credential_name(&name)
}

/// As `list`, `Dark` and `en-GB` are, which any page may say by chance.
fn is_plain(text: &str) -> bool {
    let is_a_word = |word: &str| word.chars().count() < 14 && word.chars().all(char::is_alphabetic);
    text.split([' ', '-', '_']).all(is_a_word)
}

/// As the id `order-17` is.
fn is_a_numbered_name(text: &str) -> bool {
    text.rsplit_once(['-', '_']).is_some_and(|(name, number)| {
        is_plain(name) && number.len() <= 3 && number.parse::<u16>().is_ok()
    })
}

/// As `/orders/7?tab=open`, `Europe/Berlin` and `Etc/GMT+5` are.
fn is_a_route_or_zone(text: &str) -> bool {
    let is_short = |part: &str| part.len() <= 5 || is_plain(part) || part.parse::<u64>().is_ok();
    let mut parts = text.split(['/', '?', '#', '&', '=', '-', '_', '.']);
    let has_an_area = text
        .split_once('/')
        .is_some_and(|(area, _)| is_plain(area.trim_start_matches('#')));
    has_an_area && parts.all(is_short)
}

fn is_token(name: &str, value: &str) -> bool {
    if is_a_route_or_zone(value) {
        return false;
    }
    match (
        names_a_credential(name),
        is_plain(value) || value.parse::<f64>().is_ok(),
    ) {
        (true, true) => value.len() >= 8,
        (true, false) => true,
        (false, true) => value.len() >= 24 && !value.contains(' '),
        (false, false) if is_a_numbered_name(value) => false,
        (false, false) => value.len() >= 8 && !value.contains(char::is_whitespace),
    }
}

/// The value if it is a token, and the tokens that it holds in any of the usual wrappings.
fn in_value(name: &str, value: &str, depth: usize, found: &mut Vec<Token>) {
    let value = value.trim();
    if depth > DEEPEST {
        return;
    }
    if let Some(url) = Url::parse(value).ok().filter(Url::has_host) {
        return in_url(&url, found);
    }
    let json = |text: &str| {
        serde_json::from_str(text)
            .ok()
            .filter(|json: &Value| !json.is_number())
    };
    if let Some(json) = json(value).or_else(|| json(&base64_text(value)?)) {
        found.extend(
            (value.len() >= 16 && (names_a_credential(name) || !value.starts_with(['{', '['])))
                .then(|| Token::new(name, value)),
        );
        return in_json(name, &json, depth + 1, found);
    }
    found.extend(is_token(name, value).then(|| Token::new(name, value)));
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    if decoded != value {
        return in_value(name, &decoded, depth + 1, found);
    }
    // As in `Bearer TOKEN`, `id=7&token=TOKEN`, `7|TOKEN`, and Express's `s:TOKEN.SIGNATURE` and `j:JSON`.
    let inner = value.strip_prefix("j:").or(value
        .strip_prefix("s:")
        .and_then(|signed| signed.split('.').next()));
    let parts = value
        .split(['&', ';', '|', ' '])
        .filter(|_| inner.is_none())
        .chain(inner);
    for part in parts {
        let (name, part) = match part.trim_end_matches('=').split_once('=') {
            Some((own, _)) if inner.is_none() => (own, &part[own.len() + 1..]),
            // A word of prose keeps its punctuation, which would make it look like a token.
            _ if value.contains(' ') && inner.is_none() => {
                ("", part.trim_end_matches(['.', ',', ':', '?', '!']))
            }
            _ => (name, part),
        };
        if part != value {
            in_value(name, part, depth + 1, found);
        }
    }
}

fn base64_text(value: &str) -> Option<String> {
    let encoded = value.trim_start_matches("base64-").trim_end_matches('=');
    let bytes = URL_SAFE_NO_PAD
        .decode(encoded.replace('+', "-").replace('/', "_"))
        .ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| text.starts_with(['{', '[']))
}

fn in_json(name: &str, json: &Value, depth: usize, found: &mut Vec<Token>) {
    match json {
        Value::String(text) => in_value(name, text, depth, found),
        Value::Array(items) => items
            .iter()
            .for_each(|item| in_json(name, item, depth, found)),
        // IndexedDB's `key` names a record, and is no credential.
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            in_json(if key == "key" { "" } else { key }, field, depth, found)
        }),
        _ => {}
    }
}

fn is_random(text: &str) -> bool {
    let is_mixed = |run: &str| {
        run.len() >= 20 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
    };
    text.split(['-', '_', '.', ' ']).any(is_mixed) || text.starts_with("eyJ")
}

/// An address says which page it is, so of its unnamed parts only one that looks random counts.
fn in_url(url: &Url, found: &mut Vec<Token>) {
    let fragment = url
        .fragment()
        .map(|fragment| fragment.rsplit('?').next().unwrap_or_default());
    let fields = url
        .query()
        .into_iter()
        .chain(fragment)
        .flat_map(|fields| fields.split('&'));
    let named = fields.map(|field| field.split_once('=').unwrap_or(("", field)));
    let segments = url.path().split('/').map(|segment| ("", segment));
    let tokens = named.chain(segments).filter(|(name, value)| {
        names_a_credential(name) && is_token(name, value) || is_random(value)
    });
    for (name, token) in tokens.chain(url.password().map(|password| ("password", password))) {
        let decoded = percent_decode_str(token).decode_utf8_lossy();
        found.extend([Token::new(name, token), Token::new(name, &decoded)]);
    }
}

/// The user gave the header to sign in with, so even a short credential in it counts.
fn in_header(name: &str, value: &str, found: &mut Vec<Token>) {
    if names_a_credential(name) {
        found.extend(
            [value, value.rsplit(' ').next().unwrap_or_default()]
                .map(|value| Token::new(name, value)),
        );
    }
    in_value(name, value, 0, found);
}
