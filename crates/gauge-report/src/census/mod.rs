//! The counts of a census, kept in memory that does not grow with the captures.

mod site;
mod summary;

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, Write};

use gauge_lint::{Linter, Severity};
use gauge_taxonomy::census::{SiteRecord, Visit};
use gauge_taxonomy::run::Lines;

pub use self::site::SiteReport;

/// Lints and counts the sites of a census, one record at a time.
#[derive(Default)]
pub struct Census {
    linter: Linter,
    listed: u64,
    counted: HashSet<String>,
    disallowed: u64,
    unreachable: u64,
    captured: u64,
    /// Pages that had no tool of their own yet when the wait ended, and might still have got one.
    undetermined: u64,
    with_third_party_tools: u64,
    only_third_party_tools: u64,
    with_forms: u64,
    with_annotations: u64,
    on_removed_api: u64,
    clean: u64,
    /// How many sites have each number of tools.
    tool_counts: BTreeMap<usize, u64>,
    rules: BTreeMap<&'static str, RuleCount>,
}

struct RuleCount {
    severity: Severity,
    sites: u64,
    findings: u64,
}

impl Census {
    /// The files that sum a census up.
    pub const FILE_NAMES: &[&str] = &[
        "publishable.json",
        "summary.json",
        "summary.md",
        "summary.html",
    ];

    /// A census that lints with `linter`.
    pub fn new(linter: Linter) -> Self {
        Self {
            linter,
            ..Self::default()
        }
    }

    /// Counts a site, and gives what is written about it. `None` for a site that is already counted,
    /// and for a failure to measure, which says nothing of the site.
    pub fn add<'a>(&mut self, record: &'a SiteRecord) -> Option<SiteReport<'a>> {
        self.listed = self.listed.max(record.list_size);
        let is_answer = match record.visit {
            Visit::Captured => record.capture.is_some(),
            visit => matches!(visit, Visit::Disallowed | Visit::Unreachable),
        };
        if !is_answer || !self.counted.insert(record.site.url.clone()) {
            return None;
        }
        let site = SiteReport::new(record, &self.linter);
        match &record.capture {
            Some(capture) => {
                self.captured += 1;
                self.undetermined += u64::from(site.own.is_empty() && !capture.settled);
                self.on_removed_api +=
                    u64::from(site.own.is_empty() && !capture.removed_apis.is_empty());
                self.count_tools(&site);
            }
            None if record.visit == Visit::Disallowed => self.disallowed += 1,
            None => self.unreachable += 1,
        }
        Some(site)
    }

    /// Counts every site of a snapshot, and writes what may be published of each. `on_scorecard` is
    /// given each owner's page with its file name. Says how many sites had an answer.
    ///
    /// # Errors
    /// When the snapshot is damaged, or a write fails.
    pub fn add_all(
        &mut self,
        snapshot: impl BufRead,
        mut publishable: impl Write,
        mut on_scorecard: impl FnMut(String, String) -> io::Result<()>,
    ) -> io::Result<usize> {
        write!(
            publishable,
            r#"{{"schema": "webmcp-gauge/census-publishable/1", "sites": ["#
        )?;
        let (mut lines, mut separator) = (Lines::new(snapshot), "");
        while let Some(record) = lines.next_site().map_err(io::Error::other)? {
            let Some(site) = self.add(&record) else {
                continue;
            };
            write!(
                publishable,
                "{}\n{}",
                std::mem::replace(&mut separator, ","),
                site.publishable()
            )?;
            if let Some(scorecard) = site.scorecard() {
                on_scorecard(site.file_stem() + ".md", scorecard.markdown())?;
            }
        }
        writeln!(publishable, "\n]}}")?;
        publishable.flush().map(|()| self.counted.len())
    }

    fn count_tools(&mut self, site: &SiteReport) {
        self.with_third_party_tools += u64::from(site.third_party > 0);
        if site.own.is_empty() {
            self.only_third_party_tools += u64::from(site.third_party > 0);
            return;
        }
        *self.tool_counts.entry(site.own.len()).or_default() += 1;
        self.with_forms += u64::from(site.own.iter().any(|tool| tool.form.is_some()));
        self.with_annotations += u64::from(site.own.iter().any(|tool| !tool.hints().is_empty()));
        self.clean += u64::from(
            site.findings
                .iter()
                .all(|finding| finding.severity() < Severity::Warning),
        );
        let mut fired = HashSet::new();
        for finding in &site.findings {
            let blank = RuleCount {
                severity: finding.severity(),
                sites: 0,
                findings: 0,
            };
            let count = self.rules.entry(finding.rule()).or_insert(blank);
            count.sites += u64::from(fired.insert(finding.rule()));
            count.findings += 1;
        }
    }

    /// How many sites of the list have no answer yet.
    pub fn missing(&self) -> u64 {
        self.listed.saturating_sub(self.counted.len() as u64)
    }
}
