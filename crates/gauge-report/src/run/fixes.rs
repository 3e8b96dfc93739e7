//! Failures grouped by their cause, and what each suggests.

use std::collections::BTreeMap;

use gauge_taxonomy::suite::Case;
use gauge_taxonomy::text::abbreviate;
use gauge_taxonomy::trial::{Outcome, TrialRecord, Verdict};
use serde::Serialize;

use super::{Report, judges_words, quotable};
use crate::words::{commonest, counted, some_of};

/// The trials of one tool, or of the controls, that failed in one way.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fix<'a> {
    /// The tool of the step that failed.
    pub(super) tool: Option<&'a str>,
    /// The tool whose rate the trials count for, which in a sequence may be a later step's.
    pub(super) case_tool: Option<&'a str>,
    pub(super) outcome: &'a Outcome,
    /// The tool that was most often called in its place, and how often.
    pub(super) chosen: Option<&'a str>,
    pub(super) chosen_trials: Option<usize>,
    pub(super) trials: usize,
    pub(super) title: String,
    pub(super) advice: String,
    /// What was seen in the commonest case.
    pub(super) reason: String,
    pub(super) example: &'a str,
    /// The advice in a few words.
    #[serde(skip)]
    pub(super) hint: String,
}

impl Fix<'_> {
    /// Empty when the case's own tool failed.
    pub(super) fn at_step(&self) -> String {
        let step = self.tool.filter(|_| self.tool != self.case_tool);
        step.map(|step| format!(" at `{step}`")).unwrap_or_default()
    }

    pub(super) fn count(&self) -> String {
        let share = self
            .chosen
            .zip(self.chosen_trials)
            .filter(|(_, times)| *times < self.trials);
        let share = share.map(|(chosen, times)| format!(", {times} of them by `{chosen}`"));
        format!(
            "{} ended as `{}`{}.",
            counted(self.trials, "trial"),
            self.outcome,
            share.unwrap_or_default()
        )
    }
}

impl<'a> Report<'a> {
    /// The commonest first.
    pub(super) fn fixes(&self) -> Vec<Fix<'a>> {
        // The embedded judge's choices do not predict a model's, so they are no ground for advice.
        let says_something = |verdict: &Verdict| {
            self.metric != super::Metric::Baseline
                || !matches!(
                    verdict.outcome,
                    Outcome::WrongTool | Outcome::NotSelected | Outcome::FalsePositive
                )
        };
        let mut groups = BTreeMap::<_, Vec<((&Case, &TrialRecord), &Verdict)>>::new();
        for tally in &self.tally.cases {
            for (record, verdict) in tally
                .measured
                .iter()
                .filter(|(record, verdict)| !record.passes() && says_something(verdict))
            {
                let tool = tally.case.tool();
                let key = (
                    tally.case.group(),
                    verdict.outcome.name(),
                    verdict.failed_step().or(tool),
                );
                groups
                    .entry(key)
                    .or_default()
                    .push(((tally.case, *record), verdict));
            }
        }
        let manifest = self.run.manifest();
        let mut fixes: Vec<_> = groups
            .into_iter()
            .filter_map(|((case_tool, _, tool), misses)| {
                let (chosen, times) = commonest(misses.iter().map(|(_, verdict)| rival(verdict)))?;
                let typical = || {
                    misses
                        .iter()
                        .filter(|(_, verdict)| rival(verdict) == chosen)
                };
                let (reason, _) = commonest(typical().map(|(_, verdict)| verdict.reason.as_str()))?;
                let ((case, record), verdict) =
                    *typical().find(|(_, verdict)| verdict.reason == reason)?;
                let mut reason = quotable(self.run, verdict);
                let said = judges_words(self.run, record);
                if verdict.outcome == Outcome::NotSelected && !said.is_empty() {
                    reason += &format!(": “{}”", abbreviate(&said, 160));
                }
                let reason = abbreviate(reason.trim_end_matches('.'), 320);
                let seen = record
                    .manifest_digest
                    .as_ref()
                    .and_then(|digest| self.run.manifests().get(digest))
                    .or(manifest);
                let has_asked =
                    verdict.outcome == Outcome::NotSelected && said.contains(['?', '？']);
                let asked_of = if has_asked {
                    seen.zip(tool).and_then(|(seen, tool)| seen.tool(tool))
                } else {
                    None
                };
                let [title, hint, advice] =
                    match asked_of.map(|tool| (tool, case.values_lacking(tool, &said))) {
                        Some((tool, lacking)) if !lacking.is_empty() => {
                            explain_question(&tool.name, lacking, &reason)
                        }
                        _ => explain(tool.unwrap_or_default(), verdict, &reason),
                    };
                let chosen_trials = chosen.map(|_| times);
                Some(Fix {
                    tool,
                    case_tool,
                    reason,
                    outcome: &verdict.outcome,
                    chosen,
                    chosen_trials,
                    trials: misses.len(),
                    title,
                    advice,
                    example: case.utterance(),
                    hint,
                })
            })
            .collect();
        fixes.sort_by_key(|fix| std::cmp::Reverse(fix.trials));
        fixes
    }
}

fn rival(verdict: &Verdict) -> Option<&str> {
    let is_choice = matches!(verdict.outcome, Outcome::WrongTool | Outcome::FalsePositive);
    if is_choice {
        verdict.chosen.as_deref()
    } else {
        None
    }
}

fn explain_question(tool: &str, lacking: Vec<&str>, reason: &str) -> [String; 3] {
    let (plain, names) = (lacking.join(", "), some_of(lacking));
    [
        format!("The judge asks before it calls `{tool}`"),
        format!("the utterance lacks {plain}"),
        format!(
            "The utterance does not give {names}, which the tool requires. Say it in the utterance, give the case `replies`, or make it optional. Seen: {reason}."
        ),
    ]
}

/// A title, the advice in a few words, and the advice in full.
fn explain(tool: &str, verdict: &Verdict, reason: &str) -> [String; 3] {
    let advice = verdict.advice(tool);
    let hint = advice
        .fix
        .split([':', ';'])
        .next()
        .unwrap_or_default()
        .replace('`', "");
    let mut letters = advice.fix.chars();
    let sentence = String::from_iter(
        letters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(letters),
    );
    // The title already names the tool that was called in its place.
    if rival(verdict).is_some_and(|chosen| chosen != tool) {
        return [advice.title, hint, sentence + "."];
    }
    [advice.title, hint, format!("{sentence}. Seen: {reason}.")]
}
