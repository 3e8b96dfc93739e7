//! Tells a harmless fallback to a removed API from a use that loses tools, by loading the page once more with the API put back.

use std::collections::BTreeSet;

use gauge_taxonomy::page::{Capture, RemovedApiUse};

use crate::Page;

const REMOVED_APIS: &str = include_str!("../scripts/removed_apis.js");

/// The tools that reached the browser, whether or not it took them, or a stand-in for it.
fn attempted(capture: &Capture) -> BTreeSet<String> {
    let tools = capture.manifest.tools.iter().chain(&capture.page_only);
    let refused = capture.rejections.iter().map(|rejection| &rejection.tool);
    tools
        .map(|tool| &tool.name)
        .chain(refused)
        .cloned()
        .collect()
}

impl Page {
    pub(super) async fn find_lost_tools(&self, capture: &mut Capture) {
        let records = self.records().await;
        let is_recorded = |key: &str| records.iter().any(|record| record[key] == true);
        if capture.removed_apis.is_empty() && is_recorded("hasOwnOlderApi") {
            let mut defined = RemovedApiUse::default();
            defined.api = "navigator.modelContext".to_owned();
            capture.removed_apis.push(defined);
        }
        if capture.removed_apis.is_empty() || !self.tab.options.investigate || self.tab.is_attended
        {
            return;
        }
        let Some(with_them) = self.capture_with_removed_apis().await else {
            return;
        };
        let lost = &attempted(&with_them) - &attempted(capture);
        let site = self.tab.state().network.site.clone();
        for used in &mut capture.removed_apis {
            let is_foreign = used
                .source
                .as_ref()
                .is_some_and(|source| !site.holds(&source.url));
            used.is_fallback = lost.is_empty() && (is_foreign || is_recorded("readsApi"));
        }
        capture.lost_tools = lost.into_iter().collect();
    }

    async fn capture_with_removed_apis(&self) -> Option<Capture> {
        tracing::debug!("the page uses a removed API, so it is loaded once more with that API");
        let mut options = self.tab.options.clone();
        options
            .preload
            .get_or_insert_default()
            .push_str(REMOVED_APIS);
        let mut page = self.browser.open(&self.start_url, &options).await.ok()?;
        let capture = page.come_to_rest().await;
        page.close().await;
        capture.ok()
    }
}
