//! The top of a large result, read without building its tree, which takes ten times the text's memory.

use std::collections::BTreeMap;

use serde::de::{Deserialize, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::parsed;

const SMALL: usize = 16 << 10;
const MOST_ITEMS: usize = 8;
const MOST_FIELDS: usize = 200;
const DEEPEST: usize = 6;

/// As [`parsed`], but long text has its lists and strings cut short.
pub(crate) fn outline(output: &Value) -> Value {
    match output.as_str() {
        Some(text) if text.len() > SMALL => of_text(text, 0).unwrap_or_else(|| start_of(text)),
        _ => parsed(output),
    }
}

fn start_of(text: &str) -> Value {
    crate::text::abbreviate(text.trim_start(), SMALL / 8).into()
}

fn of_text(json: &str, depth: usize) -> Option<Value> {
    if json.len() <= SMALL {
        return crate::text::parse_foreign_json(json);
    }
    let inner = |raw: &RawValue| match depth < DEEPEST {
        true => of_text(raw.get(), depth + 1).unwrap_or_default(),
        false => "…".into(),
    };
    Some(match json.trim_start().bytes().next()? {
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
            let fields = fields.into_iter().take(MOST_FIELDS);
            fields.map(|(key, raw)| (key, inner(raw))).collect()
        }
        b'[' => {
            let FirstItems(items) = serde_json::from_str(json).ok()?;
            items.into_iter().map(inner).collect()
        }
        _ => {
            let text: String = serde_json::from_str(json).ok()?;
            let within = (depth < DEEPEST).then(|| of_text(&text, depth + 1));
            within
                .flatten()
                .map_or_else(|| start_of(&text), |value| value.to_string().into())
        }
    })
}

struct FirstItems<'a>(Vec<&'a RawValue>);

impl<'a> Deserialize<'a> for FirstItems<'a> {
    fn deserialize<D: Deserializer<'a>>(list: D) -> Result<Self, D::Error> {
        list.deserialize_seq(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for FirstItems<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while self.0.len() < MOST_ITEMS {
            match items.next_element()? {
                Some(item) => self.0.push(item),
                None => return Ok(self),
            }
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(self)
    }
}
