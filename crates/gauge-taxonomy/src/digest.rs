//! Fingerprints of values.

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::page::Manifest;

pub(crate) fn sha256(text: &str) -> [u8; 32] {
    Sha256::digest(text.as_bytes()).into()
}

/// 128 bits of the SHA-256 of the value as JSON, with sorted keys.
pub(crate) fn of(value: &impl Serialize) -> String {
    let mut value = serde_json::to_value(value).unwrap_or_default();
    value.sort_all_objects();
    in_order(&value)
}

/// The same, with keys in the order in which they stand.
pub(crate) fn in_order(value: &impl Serialize) -> String {
    sha256(&serde_json::to_string(value).unwrap_or_default())[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Manifest {
    /// A fingerprint of what a judge sees: names, descriptions, schemas and hints.
    pub fn digest(&self) -> String {
        of(&self.seen())
    }

    /// The same, which also changes with the order of a schema's keys, as a model's reply may.
    pub fn digest_in_order(&self) -> String {
        in_order(&self.seen())
    }

    fn seen(&self) -> Vec<Value> {
        let seen = |tool: &crate::page::Tool| {
            json!([tool.name, tool.description, tool.input_schema, tool.hints()])
        };
        self.tools.iter().map(seen).collect()
    }
}
