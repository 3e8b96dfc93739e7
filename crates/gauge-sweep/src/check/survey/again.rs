//! Whether a survey is to be made again: once the user consents to writes, or once a name that looked like a typo has proved sound.

use std::collections::BTreeSet;

use gauge_cdp::Consent;
use gauge_taxonomy::Hint;
use gauge_taxonomy::site::unknown_name;
use gauge_taxonomy::trial::{Cause, Unmeasured};

use super::Survey;
use crate::schedule::ConsentQuestion;

/// What a pass has shown that makes another one worth while.
pub(in crate::check) enum Again {
    /// The name that looked like a typo is that of a tool which a call brings on. These are the tools.
    NamesAreSound(Vec<String>),
    /// Consent would let more be measured.
    IfAllowed(ConsentQuestion),
}

impl Survey {
    fn tool_names(&self) -> Vec<&str> {
        let mut names = self.explorer.tool_names();
        names.extend(self.earlier_tools.iter().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Why the check should be made again, if it should.
    pub(in crate::check) fn again(&self) -> Option<Again> {
        if self.site.stopped.is_some() {
            return None;
        }
        if self.is_withholding {
            let names = self.tool_names();
            let are_sound = self.site.options.likely_typo(&names).is_none();
            return are_sound
                .then(|| Again::NamesAreSound(names.into_iter().map(str::to_owned).collect()));
        }
        let mut question = ConsentQuestion::default();
        let mut hosts = BTreeSet::new();
        for (tool, request) in self.explorer.held_back() {
            if request.consent_needed() == Hint::AllowWrites && self.site.options.covers(tool) {
                question.tools.push(tool.to_owned());
                hosts.insert(request.host().to_owned());
            }
        }
        if gauge_cdp::is_local(self.home.as_str()) {
            question.links = self.site.links_needing_consent();
        }
        if question.links > 0 {
            hosts.insert(
                self.home
                    .authority()
                    .rsplit('@')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            );
        }
        for tool in self.site.tools().0.tools {
            let may_write = !(tool.is_read_only()
                || tool.is_for_debugging()
                || self.site.options.skips(&tool.name));
            if may_write && !question.tools.contains(&tool.name) {
                question.other_tools.push(tool.name);
            }
        }
        question.hosts = hosts.into_iter().collect();
        let has_none = self.walk.limits.consent == Consent::None;
        (has_none && !question.hosts.is_empty()).then_some(Again::IfAllowed(question))
    }

    /// A name that matches no tool would pass for a tool that has no faults, or for one that was skipped.
    pub(in crate::check) fn check_names(&mut self) {
        let (names, options) = (self.tool_names(), &self.site.options);
        // A tool that is to be skipped may lie where the check did not have to go, or was not let.
        let has_seen_all = !self.explorer.has_all_wanted()
            && self.explorer.held_back().is_empty()
            && self.site.links_needing_consent() == 0;
        let mut why = options
            .likely_typo(&names)
            .or_else(|| unknown_name(&options.tools, &names));
        if has_seen_all {
            why = why.or_else(|| unknown_name(&options.skipped_tools, &names));
        }
        if let (None, Some(why)) = (&self.site.stopped, why) {
            self.site.stopped = Some(Unmeasured::new(Cause::BadCase, why));
        }
    }

    /// Holds every write while a name looks like a typo. True once such a name has proved sound, which ends this pass.
    pub(super) fn weigh_names(&mut self) -> bool {
        let is_in_doubt = self.site.options.likely_typo(&self.tool_names()).is_some();
        if is_in_doubt && !self.is_withholding {
            self.is_withholding = true;
            self.chrome.withhold_writes();
        }
        self.is_withholding && !is_in_doubt
    }
}
