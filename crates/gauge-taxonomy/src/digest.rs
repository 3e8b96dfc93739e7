//! Fingerprints that do not depend on key order.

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
    sha256(&value.to_string())[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Manifest {
    /// A fingerprint of what a judge sees: names, descriptions, schemas and hints.
    pub fn digest(&self) -> String {
        let seen = |tool: &crate::page::Tool| {
            json!([tool.name, tool.description, tool.input_schema, tool.hints()])
        };
        of(&self.tools.iter().map(seen).collect::<Vec<Value>>())
    }
}
