//! What a report adds when its run is the check of a site.

mod calls;
mod document;
mod findings;

use std::collections::{BTreeMap, BTreeSet};

use gauge_lint::Severity;
use gauge_taxonomy::Hint;
use gauge_taxonomy::site::{FailOn, LeftOut, Site, SitePage};
use serde_json::{Value, json};

pub(super) use self::findings::Finding;
use self::findings::Level;
use super::Report;
use crate::words::{counted, some_of};
use crate::{Repository, Sarif};

fn tool_names(page: &SitePage) -> Vec<&str> {
    let tools = page.capture.manifest.tools.iter();
    tools.map(|tool| tool.name.as_str()).collect()
}

impl<'a> Report<'a> {
    pub(super) fn site(&self) -> Option<&'a Site> {
        self.run.header().site.as_ref()
    }

    /// The exit code, and why.
    pub(super) fn site_verdict(&self, site: &Site) -> (u8, String) {
        let at = |level| {
            self.findings
                .iter()
                .filter(move |finding| finding.severity == level)
        };
        let fail_on = match site.options.fail_on {
            FailOn::Warning => Level::Warning,
            FailOn::Note => Level::Note,
            _ => Level::Error,
        };
        let faults = [
            (Level::Error, "error"),
            (Level::Warning, "warning"),
            (Level::Note, "note"),
        ];
        let faults = faults.map(|(level, noun)| (level, at(level).count(), noun));
        let has_failed = faults
            .iter()
            .any(|(level, count, _)| *level <= fail_on && *count > 0);
        let counts = faults.iter().filter(|(_, count, _)| *count > 0);
        let counts = Vec::from_iter(counts.map(|(_, count, noun)| counted(*count, noun)));
        let (tools, overall) = (self.run.coverage().expected, &self.invocation.overall);
        let pages = counted(
            BTreeSet::from_iter(site.pages.iter().map(|page| &page.url)).len(),
            "page",
        );
        let mut sentences = vec![match (&site.stopped, site.pages.first()) {
            (Some(why), _) => format!("The check did not finish: {}.", self.explained(why, 600)),
            (_, Some(first)) if tools == 0 => {
                let why = first
                    .capture
                    .why_no_tools()
                    .unwrap_or("all were left out".to_owned());
                format!("No tool was called on {pages}: {why}.")
            }
            _ => format!(
                "{} of {} worked, on {pages}.",
                overall.ok,
                counted(tools, "tool")
            ),
        }];
        let waiting = self
            .invocation
            .per_tool
            .iter()
            .filter(|tool| tool.outcomes.contains_key("awaiting_user"));
        let waiting = some_of(waiting.map(|tool| tool.tool));
        sentences.extend(
            (!waiting.is_empty())
                .then(|| format!("Followed only as far as the user's confirmation: {waiting}.")),
        );
        sentences.extend((!counts.is_empty()).then(|| format!("Found {}.", counts.join(", "))));
        let unknown = at(Level::NotMeasured)
            .map(|finding| finding.tools.first().unwrap_or(&finding.page).as_str());
        let unknown = some_of(BTreeSet::from_iter(unknown));
        sentences.extend((!unknown.is_empty()).then(|| format!("Not measured: {unknown}.")));
        sentences.extend(self.what_was_held_back(site));
        let names = site.pages.iter().flat_map(tool_names);
        let skipped = some_of(BTreeSet::from_iter(
            names.filter(|name| site.options.skips(name)),
        ));
        sentences.extend((!skipped.is_empty()).then(|| format!("Skipped, as asked: {skipped}.")));
        let left_out = site
            .left_out
            .iter()
            .filter(|left_out| left_out.failure.is_none() && !left_out.needs_consent);
        let left_out: usize = left_out.map(|left_out| 1 + left_out.more).sum();
        sentences
            .extend((left_out > 0).then(|| format!("Left out {}.", counted(left_out, "link"))));
        let writers = some_of(BTreeSet::from_iter(
            site.left_behind.iter().map(|left| left.tool.as_str()),
        ));
        if !writers.is_empty() {
            sentences.push(format!(
                "Left {} on the server, by {writers}.",
                counted(site.left_behind.len(), "write")
            ));
        }
        let is_incomplete = site.stopped.is_some()
            || site.links_needing_consent() > 0
            || !unknown.is_empty()
            || self.run.coverage().missing() > 0;
        let code = match is_incomplete || tools == 0 && at(Level::Error).next().is_none() {
            true => 2,
            false => u8::from(has_failed),
        };
        (code, sentences.join(" "))
    }

    /// A sentence for each kind of consent that was lacking, with the option that gives it.
    fn what_was_held_back(&self, site: &Site) -> Vec<String> {
        let mut by_advice: BTreeMap<&str, (BTreeSet<&str>, BTreeSet<&str>)> = BTreeMap::new();
        // A typo has every write held, whatever the consent.
        if site.stopped.is_some() {
            return Vec::new();
        }
        for record in self.run.records() {
            if let Some((request, tool)) =
                record.held_request().zip(record.expected_tool.as_deref())
            {
                let (tools, hosts) = by_advice
                    .entry((self.wording)(request.consent_needed()))
                    .or_default();
                tools.insert(tool);
                hosts.insert(request.host());
            }
        }
        let mut sentences = Vec::new();
        for (advice, (tools, hosts)) in by_advice {
            let hosts = Vec::from_iter(hosts).join(", ");
            sentences.push(format!(
                "Held back the writes of {} to {hosts}; {advice}.",
                some_of(tools)
            ));
        }
        let links = site.links_needing_consent();
        if links > 0 {
            sentences.push(format!(
                "Did not follow {}, as the check is signed in and a link can act; {}.",
                counted(links, "link"),
                (self.wording)(Hint::Crawl)
            ));
        }
        sentences
    }

    pub(super) fn site_json(&self) -> Option<Value> {
        let site = self.site()?;
        let page = |page: &SitePage| json!({"url": page.url, "title": page.capture.title, "after": page.after, "tools": tool_names(page)});
        let left_out = |left_out: &LeftOut| json!({"url": left_out.url, "why": left_out.why, "more": left_out.more});
        Some(json!({
                    "pages": Vec::from_iter(site.pages.iter().map(page)),
                    "leftOut": Vec::from_iter(site.left_out.iter().map(left_out)),
        "requested": site.requested,
        "leftBehind": site.left_behind,
        }))
    }

    /// A check's findings as SARIF 2.1.0, for code scanning. `None` for any other run.
    pub fn sarif(&self, repository: &Repository) -> Option<String> {
        self.site()?;
        let mut sarif = Sarif::new(repository);
        for Finding {
            id,
            rule,
            severity,
            message,
            fix,
            place,
            ..
        } in &self.findings
        {
            let level = match severity {
                Level::Error => Severity::Error,
                Level::Note => Severity::Note,
                Level::NotMeasured | Level::Warning => Severity::Warning,
            };
            sarif.add_other(id, rule, level, message, fix, place);
        }
        Some(sarif.finish((self.gate.code == 2).then_some(&self.gate.summary)))
    }
}
