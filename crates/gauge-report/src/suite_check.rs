//! The problems of a suite file.

use std::collections::BTreeMap;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::suite::{Problem, SuiteFile};
use serde_json::json;

/// What is wrong with a suite, by itself or against a page's tools.
#[derive(Debug, Clone)]
pub struct SuiteCheck {
    cases: usize,
    has_page: bool,
    problems: Vec<Problem>,
}

fn severity(problem: &Problem) -> &'static str {
    if problem.is_error { "error" } else { "warning" }
}

impl SuiteCheck {
    /// Reviews the file, against the tools at each of its `url`s that was visited. `None` is the run's own page.
    pub fn new(file: &SuiteFile, pages: &BTreeMap<Option<String>, Manifest>) -> Self {
        let pages = Vec::from_iter(pages.iter().map(|(url, tools)| (url.as_deref(), tools)));
        Self {
            cases: file.suite().cases.len(),
            has_page: !pages.is_empty(),
            problems: file.review_on(&pages),
        }
    }

    /// A problem as one line, with its place in the file at `path`.
    pub fn line(path: &str, problem: &Problem) -> String {
        format!(
            "{path}:{}: {}: {}\n",
            problem.line,
            severity(problem),
            problem.message.replace('\n', " ")
        )
    }

    fn counts(&self) -> (usize, usize) {
        let errors = self
            .problems
            .iter()
            .filter(|problem| problem.is_error)
            .count();
        (errors, self.problems.len() - errors)
    }

    /// 2 with an error, as such a suite can give no answer; else 0.
    pub fn exit_code(&self) -> u8 {
        if self.counts().0 > 0 { 2 } else { 0 }
    }

    /// Each problem, then the totals.
    pub fn text(&self, path: &str) -> String {
        let (errors, warnings) = self.counts();
        let scope = if self.has_page {
            ""
        } else {
            " Name the page to check it against the tools too."
        };
        let totals = format!(
            "{path}: cases {}, errors {errors}, warnings {warnings}.{scope}\n",
            self.cases
        );
        self.problems
            .iter()
            .map(|problem| Self::line(path, problem))
            .chain([totals])
            .collect()
    }

    /// The same as JSON.
    pub fn json(&self) -> String {
        let (errors, warnings) = self.counts();
        let problems = self.problems.iter().map(|problem| json!({"line": problem.line, "severity": severity(problem), "message": problem.message}));
        crate::pretty_json(&json!({
            "schema": "webmcp-gauge/suite-check/1",
            "cases": self.cases,
            "checkedAgainstPage": self.has_page,
            "counts": {"error": errors, "warning": warnings},
            "problems": problems.collect::<Vec<_>>(),
        }))
    }
}
