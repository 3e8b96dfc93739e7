//! Experiments that find out what a browser does with WebMCP.
//!
//! They run on pages of this crate's own, which need no server, so the browser may be on another machine.

mod budget;
mod experiment;
mod questions;

use gauge_taxonomy::probe::ProbeResult;

use crate::{Browser, PageOptions};
pub use budget::budget;
use experiment::Lab;
use questions::{ESSENTIALS, FURTHER, Question};

/// Whether the browser has WebMCP, where, in which shapes, and whether it can be used for measuring.
pub async fn essentials(browser: &Browser, options: &PageOptions) -> Vec<ProbeResult> {
    ask(browser, options, &[ESSENTIALS]).await
}

/// The [`essentials`], then name rules, frame scope and both ways to call a tool. Every browser
/// gets the same questions in the same order.
pub async fn matrix(browser: &Browser, options: &PageOptions) -> Vec<ProbeResult> {
    ask(browser, options, &[ESSENTIALS, FURTHER]).await
}

async fn ask(browser: &Browser, options: &PageOptions, groups: &[&[Question]]) -> Vec<ProbeResult> {
    let lab = Lab::open(browser, options).await;
    let mut answers = Vec::new();
    for question in groups.iter().copied().flatten() {
        let finding = match &lab {
            Ok(lab) => lab.run(&question.experiment).await,
            Err(error) => Err(error.clone()),
        };
        let (holds, detail) = finding.unwrap_or_else(|error| (None, error.to_string()));
        let mut answer =
            ProbeResult::new((question.id, question.text, question.fix), holds, detail);
        answer.required = question.required;
        answers.push(answer);
    }
    if let Ok(lab) = lab {
        lab.page.close().await;
    }
    answers
}
