//! Where a finding is in the user's source.

use gauge_taxonomy::page::Source;

/// Where a finding is. Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Place {
    /// A path from the working folder, or an address where no file matches.
    pub file: String,
    /// 1 for a finding on the whole file.
    pub line: u64,
    /// 1 for a finding on the whole file.
    pub column: u64,
}

impl Place {
    /// This place in `file`.
    pub fn new(file: &str, line: u64, column: u64) -> Self {
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        Self { file, line, column }
    }

    /// The place of `source`, or else the start of its page. `file_of` names the file behind an address.
    pub fn of(source: Option<&Source>, page: &str, file_of: impl Fn(&str) -> String) -> Self {
        match source {
            Some(source) => Self::new(&file_of(&source.url), source.line, source.column),
            None => Self::new(&file_of(page), 1, 1),
        }
    }
}
