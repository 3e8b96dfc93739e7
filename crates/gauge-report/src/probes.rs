//! What `doctor` and the probes found.

use gauge_taxonomy::probe::{BrowserResults, Holds, ProbeResult, ToolLimit};
use serde::Serialize;

use crate::document::{Cell, Tone};
use crate::{Document, Reportable};

/// Whether a browser and a judge are ready to measure.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "schema", rename = "webmcp-gauge/doctor/1")]
pub struct Checkup {
    checks: Vec<ProbeResult>,
    #[serde(skip)]
    notes: Vec<String>,
}

/// The same questions, put to several browsers.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "schema", rename = "webmcp-gauge/matrix/1")]
pub struct Matrix {
    browsers: Vec<BrowserResults>,
}

/// How many tools a browser lets a page offer.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "schema", rename = "webmcp-gauge/budget/1")]
pub struct ToolLimitReport {
    browser: String,
    budget: ToolLimit,
}

fn cell(holds: Holds) -> Cell {
    let tone = match holds {
        Holds::Yes => Tone::Good,
        Holds::No => Tone::Bad,
        _ => Tone::Unknown,
    };
    Cell::Badge(tone, holds.to_string())
}

fn required(checks: &[ProbeResult], verdict: Holds) -> impl Iterator<Item = &ProbeResult> {
    checks
        .iter()
        .filter(move |check| check.required && check.verdict == verdict)
}

impl Checkup {
    /// `notes` are shown below the checks.
    pub fn new(checks: Vec<ProbeResult>, notes: Vec<String>) -> Self {
        Self { checks, notes }
    }
}

impl Reportable for Checkup {
    const NAME: &'static str = "doctor";

    fn document(&self) -> Document {
        let rows = self.checks.iter().map(|check| {
            let need = if check.required { "needed" } else { "" };
            vec![
                Cell::text(check.question),
                cell(check.verdict),
                Cell::text(need),
                Cell::text(&check.detail),
            ]
        });
        let fixes = required(&self.checks, Holds::No).filter_map(|check| {
            Some(format!(
                "{} No: {}. Fix: {}.",
                check.question, check.detail, check.fix?
            ))
        });
        let ready = (self.exit_code() == 0)
            .then(|| "Ready to measure. A no matters only where a yes is needed.".to_owned());
        let mut document = Document::new("webmcp-gauge doctor", "");
        document.table(&["check", "answer", "", "detail"], rows);
        document.list(
            self.notes
                .iter()
                .cloned()
                .chain(fixes)
                .chain(ready)
                .collect(),
        );
        document
    }

    /// A needed no comes first, since it is why later checks stay open.
    fn exit_code(&self) -> u8 {
        let has = |verdict| required(&self.checks, verdict).next().is_some();
        if has(Holds::No) {
            1
        } else {
            2 * u8::from(has(Holds::CouldNotMeasure))
        }
    }
}

impl Matrix {
    /// One column for each browser.
    pub fn new(browsers: Vec<BrowserResults>) -> Self {
        Self { browsers }
    }
}

impl Reportable for Matrix {
    const NAME: &'static str = "matrix";

    fn document(&self) -> Document {
        let columns = || self.browsers.iter().zip(1..);
        let fullest = self
            .browsers
            .iter()
            .max_by_key(|browser| browser.answers.len());
        let rows = fullest
            .into_iter()
            .flat_map(|browser| &browser.answers)
            .map(|asked| {
                let answers = self
                    .browsers
                    .iter()
                    .map(|browser| browser.answers.iter().find(|answer| answer.id == asked.id));
                let cells = answers
                    .map(|answer| cell(answer.map(|answer| answer.verdict).unwrap_or_default()));
                [Cell::text(asked.question)]
                    .into_iter()
                    .chain(cells)
                    .collect()
            });
        let mut head = vec!["question".to_owned()];
        head.extend(columns().map(|(browser, number)| format!("{number} {}", browser.heading)));
        let legend = columns().map(|(browser, number)| {
            format!(
                "{number}: {}",
                browser.error.as_ref().unwrap_or(&browser.name)
            )
        });
        let mut document = Document::new("What each browser does", "");
        document.table(&head, rows);
        document.list(legend.collect());
        document
    }

    /// 0 when every answer that can be had was had. Past a needed no, there is none to find.
    fn exit_code(&self) -> u8 {
        let is_complete = |BrowserResults { error, answers, .. }: &BrowserResults| {
            let has_all = answers
                .iter()
                .all(|answer| answer.verdict != Holds::CouldNotMeasure);
            error.is_none() && (has_all || required(answers, Holds::No).next().is_some())
        };
        if self.browsers.iter().all(is_complete) {
            0
        } else {
            2
        }
    }
}

impl ToolLimitReport {
    /// What a search found in the browser of this build.
    pub fn new(browser: String, limit: ToolLimit) -> Self {
        Self {
            browser,
            budget: limit,
        }
    }
}

impl Reportable for ToolLimitReport {
    const NAME: &'static str = "budget";

    fn document(&self) -> Document {
        let (found, largest) = (&self.budget, self.budget.largest);
        let seen = |count: Option<usize>| {
            Cell::text(count.map_or("n/a".to_owned(), |count| count.to_string()))
        };
        let rows = found.attempts.iter().map(|attempt| {
            vec![
                Cell::text(attempt.count),
                cell(attempt.verdict),
                seen(attempt.in_page),
                seen(attempt.in_browser),
                Cell::text(&attempt.detail),
            ]
        });
        let mut document = Document::new(format!("The tool budget of {}", self.browser), "");
        document.table(
            &[
                "tools",
                "discovery holds",
                "the page lists",
                "the browser lists",
                "detail",
            ],
            rows,
        );
        document.list(vec![match found.breaks_at {
            _ if !found.complete => format!("The search could not finish. Discovery held up to {largest} tools."),
            Some(count) => format!("Discovery holds up to {largest} tools and breaks at {count}."),
            None => format!("Discovery held at every count tried, up to {largest} tools. Raise that maximum to look further."),
        }]);
        document
    }

    fn exit_code(&self) -> u8 {
        if self.budget.complete { 0 } else { 2 }
    }
}
