//! A call that was made once more in a fresh page, with its writes answered by us, so that none is made twice.

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::trial::{Execution, Status};

/// Enough of an answer to tell it from another.
const ANSWER_CHARACTERS: usize = 2000;

/// What a repeat does with the requests that had failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepeatKind {
    /// The one to this address gets no answer. A call that returns all the same does not wait for it.
    Unanswered(String),
    /// They all succeed. A call that answers as before does not pass their failure on.
    Succeeding,
}

/// What came of a repeat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repeat {
    /// What it did with the requests that had failed.
    pub kind: RepeatKind,
    /// The start of the answer, as the judge would be told it. `None` if the call did not return.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<String>,
    /// The method and the address of each write that it sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: Vec<(String, String)>,
}

impl Repeat {
    /// What matters of the `execution` of a repeat.
    pub fn of(kind: RepeatKind, execution: &Execution) -> Self {
        let has_returned = matches!(execution.status, Status::Completed | Status::Threw);
        let writes = execution
            .activity
            .requests
            .iter()
            .filter(|request| request.is_write());
        Self {
            kind,
            answer: has_returned.then(|| execution.answer(ANSWER_CHARACTERS)),
            writes: writes
                .map(|write| (write.method.clone(), write.url.clone()))
                .collect(),
        }
    }

    /// True if it answered as the `first` call did.
    pub fn answers_as(&self, first: &Execution) -> bool {
        let first = without_figures(&first.answer(ANSWER_CHARACTERS));
        self.answer
            .as_deref()
            .is_some_and(|answer| without_figures(answer) == first)
    }
}

/// Leaves out each word with a digit in it, as times and new ids differ from call to call. An HTTP status stays.
fn without_figures(text: &str) -> String {
    let is_a_status =
        |word: &str| word.len() == 3 && word.starts_with(['4', '5']) && word.parse::<u16>().is_ok();
    let mut kept = String::new();
    for token in text.split(|letter: char| !letter.is_alphanumeric() && !"-.:".contains(letter)) {
        let word = token.trim_matches(['.', ':']);
        if is_a_status(word) {
            kept += word;
        } else if word.is_ascii() && word.contains(char::is_numeric) {
            kept.push('0');
        } else {
            kept.extend(word.chars().filter(|letter| !letter.is_numeric()));
        }
        kept.push(' ');
    }
    kept
}
