//! `drafts.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

const SCHEMA: &str = "webmcp-gauge/drafts/1";

/// An author's candidates, stored as each arrives, so that a resumed repair pays for none twice.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drafts {
    schema: String,
    /// Each is new descriptions by tool name.
    pub candidates: Vec<BTreeMap<String, String>>,
}

impl Default for Drafts {
    fn default() -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            candidates: Vec::new(),
        }
    }
}

impl Drafts {
    /// Reads what was stored.
    ///
    /// # Errors
    /// When it is damaged, or a later release wrote it.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let drafts: Self = serde_json::from_str(text)
            .map_err(|error| Error::new(ErrorKind::Syntax, error.to_string()))?;
        match drafts.schema.as_str() {
            SCHEMA => Ok(drafts),
            _ => Err(Error::new(
                ErrorKind::Invalid,
                format!("this release reads {SCHEMA}; upgrade webmcp-gauge"),
            )),
        }
    }
}
