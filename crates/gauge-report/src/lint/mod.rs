//! Lint findings for people and for machines.

mod github;
mod json;
mod manifest_file;
mod sarif;
mod text;

use gauge_lint::{Config, Diagnostic, Linter, Severity};
use gauge_taxonomy::page::{Capture, Manifest};

pub use self::manifest_file::ManifestFile;

/// The findings on one page or one manifest file.
pub struct LintReport<'a> {
    subject: &'a str,
    /// Where a finding with no place of its own is shown.
    origin: &'a str,
    config: &'a Config,
    manifest: &'a Manifest,
    capture: Option<&'a Capture>,
    findings: Vec<Finding>,
    no_answer: Option<String>,
}

struct Finding {
    diagnostic: Diagnostic,
    place: Option<Place>,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(serde::Serialize)]
struct Place {
    file: String,
    line: u64,
    column: u64,
    #[serde(skip)]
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
        let findings = placed(linter.lint_in(&file.text, manifest), |diagnostic| {
            file.place(diagnostic.position()?)
        });
        let no_answer = manifest
            .tools
            .is_empty()
            .then(|| "the file has no tools".to_owned());
        Self {
            subject: &file.path,
            origin: &file.path,
            config: linter.config(),
            manifest,
            capture: None,
            findings,
            no_answer,
        }
    }

    /// Lints a live page. `file_of` names the file behind a script's address, where that is known.
    pub fn of_page(
        linter: &'a Linter,
        address: &'a str,
        capture: &'a Capture,
        file_of: impl Fn(&str) -> String,
    ) -> Self {
        let findings = placed(linter.lint_page(capture), |diagnostic| {
            let source = diagnostic.source()?;
            Some(Place {
                file: file_of(&source.url),
                line: source.line,
                column: source.column,
                excerpt: None,
            })
        });
        let no_answer = capture.why_no_tools();
        Self {
            subject: address,
            origin: address,
            config: linter.config(),
            manifest: &capture.manifest,
            capture: Some(capture),
            findings,
            no_answer,
        }
    }

    /// Calls the page or the file by a name, in place of its address or path.
    #[must_use]
    pub fn named(mut self, subject: &'a str) -> Self {
        self.subject = subject;
        self
    }

    /// Why the findings are no verdict, when there are no tools or they never settled.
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

    fn names(&self) -> Vec<&str> {
        let page_only = self.capture.iter().flat_map(|capture| &capture.page_only);
        self.manifest
            .tools
            .iter()
            .chain(page_only)
            .map(|tool| tool.name.as_str())
            .collect()
    }
}

fn placed(
    diagnostics: Vec<Diagnostic>,
    place: impl Fn(&Diagnostic) -> Option<Place>,
) -> Vec<Finding> {
    diagnostics
        .into_iter()
        .map(|diagnostic| Finding {
            place: place(&diagnostic),
            diagnostic,
        })
        .collect()
}
