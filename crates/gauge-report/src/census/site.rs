//! What a census writes about one site.

use gauge_lint::{Diagnostic, Linter, Severity};
use gauge_taxonomy::census::SiteRecord;
use gauge_taxonomy::page::{Manifest, Tool};
use serde_json::{Value, json};

use crate::Document;
use crate::document::{Cell, Part, Tone};
use crate::words::{counted, some_of};

/// One site of a census, linted.
pub struct SiteReport<'a> {
    record: &'a SiteRecord,
    pub(super) own: Vec<&'a Tool>,
    pub(super) third_party: usize,
    pub(super) findings: Vec<Diagnostic>,
}

impl<'a> SiteReport<'a> {
    /// A site is not blamed for the tools of another origin that it embeds.
    pub(super) fn new(record: &'a SiteRecord, linter: &Linter) -> Self {
        let Some(capture) = &record.capture else {
            return Self {
                record,
                own: Vec::new(),
                third_party: 0,
                findings: Vec::new(),
            };
        };
        let is_own = |tool: &&Tool| {
            let is_same_origin = |origin: &String| capture.url.starts_with(&format!("{origin}/"));
            !tool.embedded || tool.origin.as_ref().is_some_and(is_same_origin)
        };
        let (surfaced, foreign): (Vec<_>, Vec<_>) = capture.manifest.tools.iter().partition(is_own);
        let mut own_capture = capture.clone();
        own_capture.manifest = Manifest::new(surfaced.iter().copied().cloned().collect());
        let mut findings = linter.lint_page(&own_capture);
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity()), finding.rule()));
        Self {
            record,
            own: surfaced.into_iter().chain(&capture.page_only).collect(),
            third_party: foreign.len(),
            findings,
        }
    }

    /// A name for its files that no other site has, and that is safe on any file system.
    pub fn file_stem(&self) -> String {
        let site = &self.record.site;
        let place = site
            .url
            .split("://")
            .last()
            .unwrap_or_default()
            .chars()
            .take(60);
        let readable: String = place
            .map(|character| {
                if character.is_ascii_alphanumeric() {
                    character
                } else {
                    '-'
                }
            })
            .collect();
        let digest = SiteRecord::digest_of(std::slice::from_ref(site));
        format!(
            "{}-{}",
            readable.trim_matches('-'),
            &digest[digest.len() - 12..]
        )
    }

    /// Its entry in `publishable.json`: counts and tool names, with no description, title or third party.
    pub fn publishable(&self) -> Value {
        let (record, capture) = (self.record, self.record.capture.as_ref());
        let count = |severity| {
            self.findings
                .iter()
                .filter(|finding| finding.severity() == severity)
                .count()
        };
        let tool = |tool: &&Tool| {
            let schema = tool.input_schema.as_ref().unwrap_or(&Value::Null);
            json!({
                "name": tool.name,
                "descriptionLength": tool.description.chars().count(),
                "propertyCount": schema["properties"].as_object().map_or(0, |properties| properties.len()),
                "requiredCount": schema["required"].as_array().map_or(0, Vec::len),
                "hasAnnotations": !tool.hints().is_empty(),
                "inputSchemaWire": tool.input_schema_wire,
                "declarative": tool.form.is_some(),
            })
        };
        let browser_view = capture.filter(|capture| capture.browser_view);
        json!({
            "project": record.site.project,
            "url": record.site.url,
            "repo": record.site.repo,
            "capturedAt": record.captured_at,
            "visit": record.visit,
            "status": capture.and_then(|capture| capture.status),
            "settled": capture.map(|capture| capture.settled),
            "toolCount": capture.map(|_| self.own.len()),
            "agentToolCount": browser_view.map(|capture| capture.manifest.tools.len()),
            "thirdPartyToolCount": browser_view.map(|_| self.third_party),
            "counts": capture.map(|_| json!({"error": count(Severity::Error), "warning": count(Severity::Warning)})),
            "tools": self.own.iter().map(tool).collect::<Vec<_>>(),
        })
    }

    /// Its findings with their fixes, for its owner alone. `None` with no tools and no fault to explain that.
    pub fn scorecard(&self) -> Option<Document> {
        let (record, capture) = (self.record, self.record.capture.as_ref()?);
        if self.own.is_empty()
            && self
                .findings
                .iter()
                .all(|finding| finding.severity() == Severity::Note)
        {
            return None;
        }
        let name = record.site.project.as_ref().unwrap_or(&record.site.url);
        let mut document = Document::new(
            format!("WebMCP scorecard: {name}"),
            "Private. Lint only: no tool was run, and no rate was measured",
        );
        document.push(Part::Facts(vec![
            ("Page", capture.url.clone()),
            (
                "Captured",
                format!(
                    "{} in {}",
                    record.captured_at,
                    record.browser.as_deref().unwrap_or("a browser")
                ),
            ),
            (
                "Its own",
                format!(
                    "{} {}",
                    counted(self.own.len(), "tool"),
                    some_of(self.own.iter().map(|tool| tool.name.as_str()))
                ),
            ),
            (
                "From embedded third parties",
                counted(self.third_party, "tool"),
            ),
        ]));
        document.section("Findings", |section| {
            let rows = self.findings.iter().map(|finding| {
                vec![
                    severity_badge(finding.severity()),
                    Cell::name(finding.rule()),
                    Cell::Notes(vec![some_of(finding.tools().iter().map(String::as_str))]),
                    Cell::Notes(vec![finding.detail().to_owned()]),
                    Cell::Notes(vec![finding.fix().to_owned()]),
                ]
            });
            section.table(&["Level", "Rule", "Tools", "Finding", "Fix"], rows);
        });
        Some(document)
    }
}

pub(super) fn severity_badge(severity: Severity) -> Cell {
    let tone = match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Unknown,
        _ => Tone::Plain,
    };
    Cell::Badge(tone, severity.to_string())
}
