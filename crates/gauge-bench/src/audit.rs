//! Utterances that no manifest rescues.

use std::collections::{BTreeSet, HashMap};

use gauge_taxonomy::run::Run;
use gauge_taxonomy::suite::Case;
use gauge_taxonomy::trial::{Outcome, TrialRecord};
use serde::Serialize;

use crate::results::{ArmResult, commonest_failure};

/// The utterances that fail whatever the page says, and so are likely the suite's fault.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Audit {
    /// The name and version of this format.
    pub schema: &'static str,
    /// How many different manifests the runs saw. With one, suite and page cannot be told apart.
    pub manifests: usize,
    /// How many utterances were measured on two or more, or on the only one.
    pub utterances: usize,
    /// Those that failed every time.
    pub suspects: Vec<Flagged>,
}

/// An utterance on which the judge never made the expected choice.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Flagged {
    /// Its id.
    pub id: String,
    /// The tool that it expects. `None` for a control.
    pub tool: Option<String>,
    /// What it says.
    pub text: String,
    /// How many manifests it was asked on.
    pub manifests: usize,
    /// How many trials it failed.
    pub trials: usize,
    /// How it mostly failed.
    pub failure: String,
}

struct Question<'a> {
    case: &'a Case,
    manifests: BTreeSet<String>,
    records: Vec<&'a TrialRecord>,
}

impl Audit {
    /// Looks through every arm of every run. A handler's failure is not held against an utterance.
    pub fn of(runs: &[Run]) -> Self {
        let mut questions: Vec<Question> = Vec::new();
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut manifests = BTreeSet::new();
        for arm in runs.iter().flat_map(ArmResult::all) {
            let Some(digest) = arm.manifest().map(|manifest| manifest.digest()) else {
                continue;
            };
            for result in arm.cases {
                let alike = places.entry(result.case.utterance()).or_default();
                let known = alike
                    .iter()
                    .copied()
                    .find(|place| questions[*place].case.is_same_question(result.case));
                let place = known.unwrap_or_else(|| {
                    alike.push(questions.len());
                    questions.push(Question {
                        case: result.case,
                        manifests: BTreeSet::new(),
                        records: Vec::new(),
                    });
                    questions.len() - 1
                });
                questions[place].manifests.insert(digest.clone());
                questions[place].records.extend(result.records);
            }
            manifests.insert(digest);
        }
        questions.retain(|question| question.manifests.len() >= manifests.len().min(2));
        Self {
            schema: "webmcp-gauge/audit/1",
            manifests: manifests.len(),
            utterances: questions.len(),
            suspects: questions.iter().filter_map(Question::suspect).collect(),
        }
    }

    /// Whether some utterance was asked on two manifests, without which the audit shows nothing.
    pub fn is_conclusive(&self) -> bool {
        self.manifests > 1 && self.utterances > 0
    }
}

impl Question<'_> {
    fn suspect(&self) -> Option<Flagged> {
        let mut verdicts = self.records.iter().filter_map(|record| record.verdict());
        if !verdicts.all(|verdict| is_wrong_choice(&verdict.outcome)) {
            return None;
        }
        Some(Flagged {
            id: self.case.id.clone(),
            tool: self.case.tool().map(str::to_owned),
            text: self.case.utterance().to_owned(),
            manifests: self.manifests.len(),
            trials: self.records.len(),
            failure: commonest_failure(self.records.iter().copied())?,
        })
    }
}

/// Whether the judge, and not the page's code, made the trial fail.
pub(crate) fn is_wrong_choice(outcome: &Outcome) -> bool {
    matches!(
        outcome,
        Outcome::NotSelected | Outcome::WrongTool | Outcome::BadArgs | Outcome::FalsePositive
    )
}
