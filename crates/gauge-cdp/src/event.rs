//! An event of the DevTools protocol.

use chromiumoxide::types::{EventMessage, Method, MethodId};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// A longer output stays JSON text, as its tree would take ten times the memory.
const LARGE: usize = 1 << 20;

#[derive(Debug, Deserialize)]
pub(crate) struct Event {
    pub(crate) method: String,
    #[serde(rename = "sessionId", default)]
    pub(crate) session: String,
    #[serde(default, deserialize_with = "parameters")]
    pub(crate) params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        Some(&self.session)
    }
}

fn parameters<'de, D: Deserializer<'de>>(fields: D) -> Result<Value, D::Error> {
    fields.deserialize_map(Parameters)
}

struct Parameters;

impl<'de> Visitor<'de> for Parameters {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut all = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            let value = match key.as_str() {
                "output" => fields.next_value::<Output>()?.0,
                _ => fields.next_value()?,
            };
            all.insert(key, value);
        }
        Ok(all.into())
    }
}

/// What a tool returned.
struct Output(Value);

impl<'de> Deserialize<'de> for Output {
    fn deserialize<D: Deserializer<'de>>(output: D) -> Result<Self, D::Error> {
        let text = serde_json::to_string(&serde_transcode::Transcoder::new(output))
            .map_err(Error::custom)?;
        Ok(Self(match text.len() > LARGE && !text.starts_with('"') {
            true => text.into(),
            false => gauge_taxonomy::text::parse_foreign_json(&text).unwrap_or_default(),
        }))
    }
}
