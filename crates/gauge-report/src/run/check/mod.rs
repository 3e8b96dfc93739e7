//! What a report adds when its run is the check of a site.

mod document;
mod evidence;
mod summary;

use gauge_taxonomy::site::{LeftOut, Site, SitePage};
use serde_json::{Value, json};

pub(super) use self::summary::summary;
use super::Report;
use crate::{Repository, Sarif};

fn tool_names(page: &SitePage) -> Vec<&str> {
    let tools = page.capture.manifest.tools.iter();
    tools.map(|tool| tool.name.as_str()).collect()
}

impl<'a> Report<'a> {
    pub(super) fn site(&self) -> Option<&'a Site> {
        self.run.header().site.as_ref()
    }

    pub(super) fn site_json(&self) -> Option<Value> {
        let site = self.site()?;
        let page = |page: &SitePage| json!({"url": page.url, "title": page.capture.title, "after": page.after, "tools": tool_names(page)});
        let left_out = |left_out: &LeftOut| json!({"url": left_out.url, "why": left_out.why, "more": left_out.more});
        Some(json!({
            "pages": Vec::from_iter(site.pages.iter().map(page)),
            "tools": self.checked.tools,
            "leftOut": Vec::from_iter(site.left_out.iter().map(left_out)),
            "requested": site.requested,
            "leftBehind": site.left_behind,
            "changes": self.checked.changes,
        }))
    }

    /// A check's findings as SARIF 2.1.0, for code scanning. `None` for any other run.
    pub fn sarif(&self, repository: &Repository) -> Option<String> {
        self.site()?;
        let mut sarif = Sarif::new(repository);
        for finding in self.findings() {
            sarif.add_other(
                &finding.id,
                &finding.rule,
                finding.severity,
                &finding.message,
                &finding.fix,
                &finding.place,
            );
            if let Some(state) = finding.baseline {
                sarif.mark_last(state);
            }
        }
        Some(sarif.finish((self.gate.code == 2).then_some(&self.gate.summary)))
    }
}
