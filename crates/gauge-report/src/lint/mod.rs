//! Lint findings for people and for machines.

mod github;
mod json;
mod manifest_file;
mod place;
mod sarif;
mod text;

use std::collections::HashSet;

use gauge_lint::{Config, Diagnostic, Linter, Severity};
use gauge_taxonomy::page::{Capture, Manifest};
use gauge_taxonomy::site::Options;

pub use self::manifest_file::ManifestFile;
pub use self::place::Repository;
pub use self::sarif::Sarif;
use crate::Terminal;
pub use gauge_lint::Place;

/// The linter that these options describe. A rule or a threshold that this release lacks is passed over.
pub fn linter(options: &Options) -> Linter {
    let preset = options
        .preset
        .as_deref()
        .and_then(|name| Config::preset(name).ok());
    let mut config = preset.unwrap_or_default();
    for (name, value) in &options.thresholds {
        config = config.clone().set(name, *value).unwrap_or(config);
    }
    for (tool, rule) in &options.disabled {
        let changed = match tool {
            Some(tool) => config.clone().disable_for(tool, rule),
            None => config.clone().disable(rule),
        };
        config = changed.unwrap_or(config);
    }
    Linter::new(config)
}

/// How a [`LintReport`] is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LintFormat {
    /// For a terminal.
    Text,
    /// `lint.json`.
    Json,
    /// SARIF 2.1.0.
    Sarif,
    /// The annotations of GitHub Actions.
    Github,
}

/// The findings on the pages of a site, or on one manifest file.
pub struct LintReport<'a> {
    subject: &'a str,
    config: &'a Config,
    /// Of the tools.
    names: Vec<&'a str>,
    /// Empty for a file.
    captures: &'a [Capture],
    repository: Repository,
    findings: Vec<Finding>,
    no_answer: Option<String>,
}

struct Finding {
    diagnostic: Diagnostic,
    place: Place,
    excerpt: Option<Excerpt>,
}

/// Part of one line, and the bytes of it that are at fault.
struct Excerpt {
    text: String,
    span: std::ops::Range<usize>,
}

impl<'a> LintReport<'a> {
    /// Lints the manifest that `file` holds.
    pub fn of_file(linter: &'a Linter, file: &'a ManifestFile, manifest: &'a Manifest) -> Self {
        let placed = |diagnostic: Diagnostic| {
            let position = diagnostic.position();
            let (line, column) = position.map_or((1, 1), |at| (at.line, at.column));
            Finding {
                place: Place::new(&file.path, line, column),
                excerpt: position.and_then(|position| file.excerpt(position)),
                diagnostic,
            }
        };
        let findings = linter.lint_in(&file.text, manifest);
        Self {
            subject: &file.path,
            config: linter.config(),
            names: manifest.tools.iter().map(|tool| &*tool.name).collect(),
            captures: &[],
            repository: Repository::default(),
            findings: findings.into_iter().map(placed).collect(),
            no_answer: manifest
                .tools
                .is_empty()
                .then(|| "the file has no tools".to_owned()),
        }
    }

    /// Lints the pages of a site. One with no tools is no fault while another has some.
    /// `file_of` names the file behind a script's address, where that is known.
    pub fn of_pages(
        linter: &'a Linter,
        address: &'a str,
        captures: &'a [Capture],
        file_of: impl Fn(&str) -> String,
    ) -> Self {
        let placed = |(capture, diagnostic): (&Capture, Diagnostic)| Finding {
            place: Place::of(diagnostic.source(), &capture.url, &file_of),
            excerpt: None,
            diagnostic,
        };
        let (mut names, mut on_earlier_pages) = (Vec::new(), HashSet::new());
        for capture in captures {
            let tools = capture.manifest.tools.iter().chain(&capture.page_only);
            let own = tools.map(|tool| &*tool.name);
            names.extend(own.clone().filter(|name| !on_earlier_pages.contains(name)));
            on_earlier_pages.extend(own);
        }
        let mut report = Self {
            subject: address,
            config: linter.config(),
            names,
            captures,
            repository: Repository::default(),
            findings: linter
                .lint_pages(captures)
                .into_iter()
                .map(placed)
                .collect(),
            no_answer: None,
        };
        // With no tools, an error is the reason that there are none.
        let is_unexplained = report.names.is_empty() && report.count(Severity::Error) == 0;
        let unsettled = captures.iter().find(|capture| !capture.settled);
        report.no_answer = unsettled
            .or(captures.first().filter(|_| is_unexplained))
            .and_then(Capture::why_no_tools);
        report
    }

    /// Has SARIF and GitHub's annotations give paths from the root of this repository.
    #[must_use]
    pub fn in_repository(mut self, repository: Repository) -> Self {
        self.repository = repository;
        self
    }

    /// Calls the page or the file by a name, in place of its address or path.
    #[must_use]
    pub fn named(mut self, subject: &'a str) -> Self {
        self.subject = subject;
        self
    }

    /// In one format. JSON holds the time.
    pub fn show(&self, format: LintFormat, terminal: &Terminal, generated_at: &str) -> String {
        match format {
            LintFormat::Text => self.text(terminal),
            LintFormat::Json => self.json(generated_at),
            LintFormat::Sarif => self.sarif(),
            LintFormat::Github => self.github(),
        }
    }

    /// Its files, by name.
    pub fn files(&self, generated_at: &str) -> [(String, String); 3] {
        [
            ("lint.json".into(), self.json(generated_at)),
            ("lint.txt".into(), self.text(&Terminal::default())),
            ("lint.sarif".into(), self.sarif()),
        ]
    }

    /// Why the findings are no verdict, when the tools never settled, or there are none and no error says why.
    pub fn no_answer(&self) -> Option<&str> {
        self.no_answer.as_deref()
    }

    /// 2 with no answer, 1 with a finding at or above `fail_on`, else 0.
    pub fn exit_code(&self, fail_on: Severity) -> u8 {
        match self.no_answer {
            Some(_) => 2,
            None => self
                .findings
                .iter()
                .any(|finding| finding.diagnostic.severity() >= fail_on)
                .into(),
        }
    }

    fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.diagnostic.severity() == severity)
            .count()
    }
}
