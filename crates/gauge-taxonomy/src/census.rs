//! What a census stores of each site.

use std::io::BufRead;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::json::is_default;
use crate::page::Capture;
use crate::run::Lines;

const CENSUS_FORMAT: &str = "webmcp-gauge/census/1";

/// One entry of a census's list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ListedSite {
    /// Its address.
    pub url: String,
    /// Its name.
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    /// Where its source is.
    #[serde(skip_serializing_if = "is_default")]
    pub repo: Option<String>,
    /// Other entries with the same address.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
}

impl ListedSite {
    /// A site with no name.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            ..Self::default()
        }
    }
}

/// How a visit went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Visit {
    /// The page loaded, and its tools were read.
    Captured,
    /// Its `robots.txt` forbids the visit.
    Disallowed,
    /// It did not load, answered 400 or above, hung or crashed.
    Unreachable,
    /// The browser failed. This says nothing about the site, and a resumed census tries again.
    NotMeasured,
}

/// One line of `snapshot.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SiteRecord {
    format: String,
    /// The site.
    #[serde(flatten)]
    pub site: ListedSite,
    /// Identifies the whole list that the site is from.
    pub list_digest: String,
    /// The number of sites in that list.
    pub list_size: u64,
    /// When, in RFC 3339.
    pub captured_at: String,
    /// How it went.
    pub visit: Visit,
    /// Why there is no capture.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// The browser's product and version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub browser: Option<String>,
    /// What the page showed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub capture: Option<Capture>,
}

impl SiteRecord {
    /// A visit to `site`, from the list with this [`SiteRecord::digest_of`] and size.
    pub fn new(
        site: ListedSite,
        list_digest: &str,
        list_size: u64,
        captured_at: String,
        visit: Visit,
    ) -> Self {
        let (format, list_digest) = (CENSUS_FORMAT.to_owned(), list_digest.to_owned());
        Self {
            format,
            site,
            list_digest,
            list_size,
            captured_at,
            visit,
            error: None,
            browser: None,
            capture: None,
        }
    }

    /// Identifies a list of sites by their addresses, in any order.
    pub fn digest_of(sites: &[ListedSite]) -> String {
        crate::digest::of(
            &sites
                .iter()
                .map(|site| &site.url)
                .collect::<std::collections::BTreeSet<_>>(),
        )
    }
}

impl<R: BufRead> Lines<R> {
    /// The next line of a census.
    ///
    /// # Errors
    /// When the line is damaged, or a later release wrote it.
    pub fn next_site(&mut self) -> Result<Option<SiteRecord>, Error> {
        let Some(format) = self.next_format()? else {
            return Ok(None);
        };
        self.check_format(
            format.as_deref().unwrap_or("a line with no format"),
            CENSUS_FORMAT,
        )?;
        self.parse().map(Some)
    }
}
