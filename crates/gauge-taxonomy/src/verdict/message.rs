//! A sentence for people, which may quote what a tool or a server answered.

use serde::{Deserialize, Serialize};

use crate::page::without_ids;

/// A sentence in two versions, since the reports of a signed-in page must not quote its results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Message {
    pub(crate) full: String,
    /// `None` when it quotes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) without_result: Option<String>,
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self {
            full: text.into(),
            without_result: None,
        }
    }
}

impl Message {
    /// "it returned …", with `answer` as the quotation.
    pub(crate) fn returned(answer: &str) -> Self {
        Self::from("it returned ").quoting(answer, "a result that is not shown")
    }

    /// Adds a quotation, and what stands in its place where it may not be shown.
    pub(crate) fn quoting(self, quotation: &str, stand_in: &str) -> Self {
        self.then(Self {
            full: quotation.to_owned(),
            without_result: Some(stand_in.to_owned()),
        })
    }

    pub(crate) fn then(self, next: impl Into<Self>) -> Self {
        let next = next.into();
        let has_quotation = self.without_result.is_some() || next.without_result.is_some();
        Self {
            without_result: has_quotation
                .then(|| format!("{}{}", self.unquoted(), next.unquoted())),
            full: self.full + &next.full,
        }
    }

    /// Without its quotations, and without the ids in its addresses.
    pub(crate) fn private(&self) -> String {
        without_ids(self.unquoted())
    }

    fn unquoted(&self) -> &str {
        self.without_result.as_deref().unwrap_or(&self.full)
    }
}
