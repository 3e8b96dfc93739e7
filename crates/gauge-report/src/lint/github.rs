//! Findings as annotations of GitHub Actions.

use gauge_lint::Severity;

use super::{LintReport, Place};
use crate::words::one_line;

impl LintReport<'_> {
    /// One workflow command for each finding, then the totals.
    pub fn github(&self) -> String {
        let mut lines = String::new();
        for finding in &self.findings {
            let diagnostic = &finding.diagnostic;
            let level = match diagnostic.severity() {
                Severity::Error => "error",
                Severity::Warning => "warning",
                _ => "notice",
            };
            let Place {
                file, line, column, ..
            } = &finding.place;
            let place = (!file.contains("://") || file.starts_with("file://")).then(|| {
                let file = property(&self.repository.path(file));
                format!("file={file},line={line},col={column},")
            });
            let message = data(&format!(
                "{} (fix: {})",
                finding.diagnostic.message(),
                diagnostic.fix()
            ));
            lines += &format!(
                "::{level} {}title={}::{message}\n",
                place.unwrap_or_default(),
                property(diagnostic.rule())
            );
        }
        match self.no_answer {
            Some(_) => format!(
                "{lines}::error title=Could not measure::{}\n",
                data(&self.totals())
            ),
            None => format!("{lines}{}\n", self.totals()),
        }
    }
}

fn data(text: &str) -> String {
    one_line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
