//! Takes in each page of the walk, or why it was not seen.

use std::collections::BTreeSet;

use gauge_cdp::Follow;
use gauge_taxonomy::site::{LeftOut, SitePage};
use gauge_taxonomy::trial::{Cause, Unmeasured};
use url::Url;

use super::Survey;
use crate::check::visit::{Miss, Visit};

impl Survey {
    /// Fails where the walk cannot go on: without its first page, or without a browser.
    pub(super) fn take_in(
        &mut self,
        asked: &Url,
        visit: Result<Visit, Miss>,
    ) -> Result<(), Unmeasured> {
        let (url, is_first) = (self.frontier.relative(asked), self.site.pages.is_empty());
        let was_loaded = match &visit {
            Ok(visit) => {
                visit.through.is_none() || self.walk.limits.follow != Follow::WithinDocument
            }
            Err(miss) => !matches!(miss, Miss::NeedsConsent),
        };
        if was_loaded {
            self.site.requested.push(url.clone());
        }
        let visit = match visit {
            Ok(visit) => visit,
            Err(Miss::NeedsConsent) => {
                self.frontier.leave_for_consent(asked);
                return Ok(());
            }
            Err(Miss::Failed(why)) if is_first || why.kind == Cause::NoWebmcp => return Err(why),
            Err(Miss::Failed(why)) => {
                self.miss(url, why);
                return Ok(());
            }
            Err(Miss::NoPage(why)) => {
                self.site.left_out.push(LeftOut::new(url, why));
                return Ok(());
            }
        };
        let ended = Url::parse(&visit.capture.url).unwrap_or(asked.clone());
        let names = BTreeSet::from_iter(
            visit
                .capture
                .manifest
                .tools
                .iter()
                .map(|tool| tool.name.clone()),
        );
        let is_new = self.frontier.arrive(asked, &ended, names);
        if !visit.capture.manifest.tools.is_empty() {
            self.spare_scripts
                .extend(visit.absent_scripts().map(|script| script.url.clone()));
        }
        let absent = visit
            .absent_scripts()
            .find(|script| !self.spare_scripts.contains(&script.url));
        let absent = absent.map(|script| {
            Unmeasured::new(
                Cause::PageUnavailable,
                format!("it has no tools, and lacks a script: {script}"),
            )
        });
        if let Some(why) = visit.doubt().or(absent) {
            self.miss(url.clone(), why);
        } else if !is_first && !self.frontier.holds(&ended) {
            self.site
                .left_out
                .push(LeftOut::new(&url, "it leads to another origin"));
        }
        if !(is_first || is_new && self.frontier.holds(&ended)) {
            return Ok(());
        }
        self.explorer
            .add_page(&url, visit.through.as_deref(), Vec::new(), visit.view());

        self.frontier.add(
            &visit.surroundings.links,
            visit.through.as_ref().unwrap_or(&url),
        );
        let throws_at_load = visit.throws_at_load();
        let mut page = SitePage::new(self.frontier.relative(&ended), visit.capture);
        page.throws_at_load = throws_at_load;
        self.site.pages.push(page);
        for view in visit.views {
            self.explorer
                .add_page(&url, visit.through.as_deref(), view.open, view.visit.view());
            let mut page = SitePage::new(self.frontier.relative(&ended), view.visit.capture);
            page.after = Some(match view.label.as_str() {
                "" => "scrolling or a click".to_owned(),
                _ if self.settings.hides_results() => "a click".to_owned(),
                label => format!("a click on “{label}”"),
            });
            self.site.pages.push(page);
        }
        Ok(())
    }

    /// A sign-in wall is a failure on the start page, and on any page when a storage state was given.
    fn miss(&mut self, url: String, why: Unmeasured) {
        let is_private =
            why.kind == Cause::SignedOut && !self.settings.signed_in && !self.site.pages.is_empty();
        let mut left_out = LeftOut::new(
            url,
            if is_private {
                "it needs a sign-in"
            } else {
                &why.cause
            },
        );
        left_out.failure = (!is_private).then_some(why);
        self.site.left_out.push(left_out);
    }
}
