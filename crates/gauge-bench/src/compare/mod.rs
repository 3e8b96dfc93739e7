//! Whether one run is better or worse than another, case by case: [`Compare`] gives a [`Comparison`].

mod agreement;
mod cost;
mod dead;
mod warnings;

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use gauge_taxonomy::run::{JudgeKind, Run};
use serde::Serialize;

pub use self::agreement::{Agreement, Estimate};
pub use self::cost::Cost;
pub use crate::change::ManifestChange;
use crate::difference::Correction;
pub use crate::difference::{Difference, Differences};
use crate::results::{ArmResult, Pair};
use crate::{Error, ErrorKind, Verdict};

/// Two runs to compare.
#[derive(Debug, Clone)]
pub struct Compare<'a> {
    base: &'a Run,
    head: &'a Run,
    tolerance: Option<f64>,
}

/// What changed from one run to another.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Comparison {
    /// The name and version of this format.
    pub schema: &'static str,
    /// `REGRESSION` if a tool is dead or any test says so, and otherwise the overall verdict.
    pub verdict: Verdict,
    /// Tools that worked in the first run, and in the second are missing or fail whenever they run.
    pub dead_tools: Vec<String>,
    /// Tools that were dead in the first run, and work in the second.
    pub revived_tools: Vec<String>,
    /// How many utterances have the same replies in both runs, as one run reused them.
    pub reused_utterances: usize,
    /// The page of the first run.
    pub base: String,
    /// The page of the second run.
    pub head: String,
    /// Whether the embedded judge made either run. Its rates are baselines, and its controls decide nothing.
    pub baseline: bool,
    /// The fall in rate that is accepted.
    pub tolerance: Option<f64>,
    /// The differences and their verdicts.
    #[serde(flatten)]
    pub differences: Differences,
    /// The utterances whose rate moved, the largest fall first.
    pub flipped: Vec<Flip>,
    /// How the tools differ.
    pub manifest_changes: Vec<ManifestChange>,
    /// Cases of the first run that the second did not ask.
    pub only_in_base: Vec<String>,
    /// Cases of the second run that the first did not ask.
    pub only_in_head: Vec<String>,
    /// Cases that are left out, as the judge slipped on them in either run.
    pub left_out_for_slips: Vec<String>,
    /// Milliseconds in the expected tool. It decides nothing.
    pub tool_latency: Option<Cost>,
    /// The judge's tokens per trial. It decides nothing.
    pub judge_tokens: Option<Cost>,
    /// How well one predicts the other, when the judges differ.
    pub agreement: Option<Agreement>,
    /// What else could explain a difference.
    pub warnings: Vec<String>,
}

/// An utterance whose rate moved.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Flip {
    /// Its id in the second run.
    pub id: String,
    /// The tool that it expects. `None` for a control and for a task.
    pub tool: Option<String>,
    /// What it says.
    pub text: String,
    /// Its rate before.
    pub base: f64,
    /// Its rate after.
    pub head: f64,
    /// How it mostly failed on the worse side.
    pub failure: Option<String>,
}

impl<'a> Compare<'a> {
    /// Compares `head` with `base`. Of a run with several arms, the first is taken.
    pub fn new(base: &'a Run, head: &'a Run) -> Self {
        Self {
            base,
            head,
            tolerance: None,
        }
    }

    /// Asks for proof that the rate fell by no more than this, between 0 and 1.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Pairs the runs by utterance and gives the verdicts.
    ///
    /// # Errors
    /// When a run is incomplete, the two share no case or were classified by other rules, or the tolerance is not a rate.
    pub fn evaluate(&self) -> Result<Comparison, Error> {
        if self
            .tolerance
            .is_some_and(|tolerance| !(0.0..=1.0).contains(&tolerance))
        {
            let fix = "the tolerance is a rate between 0 and 1: write 0.05 for five points";
            return Err(Error::new(ErrorKind::Invalid, fix));
        }
        if [self.base, self.head]
            .iter()
            .any(|run| run.header().plan.shard.is_some())
        {
            let fix = "a shard is only part of a run; join the shards with `merge`, and compare the whole";
            return Err(Error::new(ErrorKind::Incomplete, fix));
        }
        let older = match self.base.header().cmp_classifier(self.head.header()) {
            Ordering::Less => Some("base"),
            Ordering::Greater => Some("head"),
            Ordering::Equal => None,
        };
        if let Some(older) = older {
            let fix = format!(
                "the {older} run's outcomes are by an older version of the classifier, so a difference could be ours and not the page's; \
                 run the {older} again with this release"
            );
            return Err(Error::new(ErrorKind::Invalid, fix));
        }
        let (base, _) = ArmResult::complete(self.base, "the base run")?;
        let (head, _) = ArmResult::complete(self.head, "the head run")?;
        let pairs = Pair::all(&base, &head);
        if pairs.is_empty() {
            let fix = "the two runs share no case; make both with the same suite";
            return Err(Error::new(ErrorKind::Invalid, fix));
        }
        let mut differences = Differences::of(&pairs, Correction::Bonferroni, self.tolerance);
        let dead_tools = [dead::dead_tools(&pairs), dead::lost_tools(&base, &head)].concat();
        let reversed = pairs.iter().map(|pair| Pair {
            base: pair.head,
            head: pair.base,
        });
        let revived_tools = dead::dead_tools(&Vec::from_iter(reversed));
        for tool in &mut differences.per_tool {
            if tool
                .tool
                .as_ref()
                .is_some_and(|name| dead_tools.contains(name))
            {
                (tool.verdict, tool.utterances_to_settle) = (Verdict::Regression, None);
            }
        }
        let judges = [&self.base.header().judge, &self.head.header().judge];
        let baseline = judges.iter().any(|judge| judge.kind == JudgeKind::Embedded);
        let is_smoke = judges.iter().all(|judge| judge.kind == JudgeKind::Smoke);
        let manifests = base.manifest().zip(head.manifest());
        Ok(Comparison {
            schema: "webmcp-gauge/compare/1",
            verdict: match differences.verdict(!baseline) {
                _ if !dead_tools.is_empty() => Verdict::Regression,
                // With no model there is no chance to allow for.
                Verdict::Inconclusive
                    if is_smoke
                        && !revived_tools.is_empty()
                        && pairs.iter().all(|pair| pair.rates().1 >= pair.rates().0) =>
                {
                    Verdict::Improvement
                }
                verdict => verdict,
            },
            dead_tools,
            revived_tools,
            reused_utterances: pairs.iter().filter(|pair| pair.shares_replies()).count(),
            base: self.base.header().subject.url.clone(),
            head: self.head.header().subject.url.clone(),
            baseline,
            tolerance: self.tolerance,
            flipped: flips(&pairs),
            manifest_changes: manifests
                .map(|(before, after)| ManifestChange::between(&before, &after))
                .unwrap_or_default(),
            only_in_base: unpaired(&base, &head, pairs.iter().map(|pair| &pair.base.case.id)),
            only_in_head: unpaired(&head, &base, pairs.iter().map(|pair| &pair.head.case.id)),
            left_out_for_slips: Vec::from_iter(BTreeSet::from_iter(
                base.slipped
                    .iter()
                    .chain(&head.slipped)
                    .map(|case| case.id.clone()),
            )),
            tool_latency: Cost::of(&pairs, |record| Some(record.execution()?.elapsed_ms)),
            judge_tokens: Cost::of(&pairs, |record| {
                let usage = record.usage.as_ref().filter(|_| !record.reuses_a_reply());
                Some(usage?.total() as f64)
            }),
            agreement: (!judges[0].is_same(judges[1]))
                .then(|| Agreement::of(&pairs, &differences))
                .flatten(),
            warnings: warnings::all(&base, &head, &pairs, &differences),
            differences,
        })
    }
}

impl Comparison {
    /// 1 on a regression; else 2 when a tolerance is given and the proof falls short; else 0.
    pub fn exit_code(&self) -> u8 {
        match self.verdict {
            Verdict::Regression => 1,
            Verdict::Inconclusive if self.tolerance.is_some() => 2,
            _ => 0,
        }
    }
}

fn flips(pairs: &[Pair]) -> Vec<Flip> {
    let mut flips: Vec<Flip> = pairs
        .iter()
        .filter(|pair| pair.rates().0 != pair.rates().1)
        .map(|pair| {
            let (base, head) = pair.rates();
            let worse = if head < base { pair.head } else { pair.base };
            Flip {
                id: pair.head.case.id.clone(),
                tool: pair.tool().map(str::to_owned),
                text: pair.head.case.utterance().to_owned(),
                base,
                head,
                failure: worse.failure(),
            }
        })
        .collect();
    flips.sort_by(|a, b| (a.head - a.base).total_cmp(&(b.head - b.base)));
    flips
}

fn unpaired<'a>(
    arm: &ArmResult,
    other: &ArmResult,
    paired: impl Iterator<Item = &'a String>,
) -> Vec<String> {
    let paired: HashSet<_> = paired.collect();
    let cases = arm.cases.iter().map(|result| result.case);
    let ids = cases
        .filter(|case| {
            !other
                .slipped
                .iter()
                .any(|slipped| slipped.is_same_question(case))
        })
        .map(|case| &case.id);
    ids.filter(|id| !paired.contains(id)).cloned().collect()
}
