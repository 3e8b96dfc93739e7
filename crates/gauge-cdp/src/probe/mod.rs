//! Experiments that find out what a browser does with WebMCP.
//!
//! They run on pages of this crate's own, which need no server, so the browser may be on another machine.

mod answer;
mod budget;
mod experiment;
mod questions;

pub use answer::{Answer, Verdict};
pub use budget::{Attempt, Budget, budget};

use crate::{Browser, PageOptions};
use experiment::Lab;
use questions::{ESSENTIALS, FURTHER, Question};

/// Whether the browser has WebMCP, where, in which shapes, and whether it can be used for measuring.
pub async fn essentials(browser: &Browser, options: &PageOptions) -> Vec<Answer> {
    ask(browser, options, &[ESSENTIALS]).await
}

/// The [`essentials`], then name rules, frame scope and both ways to call a tool. Every browser
/// gets the same questions in the same order.
pub async fn matrix(browser: &Browser, options: &PageOptions) -> Vec<Answer> {
    ask(browser, options, &[ESSENTIALS, FURTHER]).await
}

async fn ask(browser: &Browser, options: &PageOptions, groups: &[&[Question]]) -> Vec<Answer> {
    let lab = Lab::open(browser, options).await;
    let mut answers = Vec::new();
    for question in groups.iter().copied().flatten() {
        let finding = match &lab {
            Ok(lab) => lab.run(&question.experiment).await,
            Err(error) => Err(error.clone()),
        };
        answers.push(Answer::new(question, finding));
    }
    if let Ok(lab) = lab {
        lab.page.close().await;
    }
    answers
}
