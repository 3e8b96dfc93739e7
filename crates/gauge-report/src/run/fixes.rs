//! Failures grouped by their cause, and what each suggests.

use std::collections::BTreeMap;

use gauge_taxonomy::page::Manifest;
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
                let key = (tool, verdict.outcome.name(), verdict.failed_step().or(tool));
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
                let mut reason = quotable(self.run, &verdict.reason);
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
                let asked_of = seen.zip(tool).and_then(|(seen, tool)| seen.tool(tool));
                let asked_of = asked_of.filter(|_| {
                    verdict.outcome == Outcome::NotSelected && said.contains(['?', '？'])
                });
                let [title, hint, advice] =
                    match asked_of.map(|tool| (tool, case.values_lacking(tool, &said))) {
                        Some((tool, lacking)) if !lacking.is_empty() => {
                            explain_question(&tool.name, lacking, &reason)
                        }
                        _ => explain(tool.unwrap_or_default(), record, verdict, &reason, seen),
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
    verdict.chosen.as_deref().filter(|_| is_choice)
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

/// A title, a hint and the advice.
pub(super) fn explain(
    tool: &str,
    record: &TrialRecord,
    verdict: &Verdict,
    reason: &str,
    manifest: Option<&Manifest>,
) -> [String; 3] {
    let chosen = verdict.chosen.as_deref().unwrap_or("another tool");
    let activity = record.execution().map(|execution| &execution.activity);
    let has_failed_request = activity
        .and_then(|activity| activity.failed_request())
        .is_some();
    let has_thrown_at_load = record.load.activity.uncaught().is_some();
    let is_invented = verdict.reason.ends_with("is not on offer")
        && manifest.is_none_or(|manifest| manifest.tool(chosen).is_none());
    let (title, hint, advice) = match verdict.outcome {
        Outcome::WrongTool if is_invented => (
            format!("`{tool}` is passed over for a name that the page lacks"),
            format!("the judge called {chosen}, which does not exist; name that job in the description"),
            format!("The call went to `{chosen}`, which does not exist. Say in the description that this tool does that job."),
        ),
        Outcome::WrongTool if verdict.may_be_a_look_up => (
            format!("`{tool}` loses to `{chosen}`"),
            format!("set it apart from {chosen}, or give that readOnlyHint or list it in lookUps"),
            format!("Say in both descriptions when to use which. `{chosen}` was not run: if it only looks things up, give it `readOnlyHint`, or list it in the case's `lookUps`."),
        ),
        Outcome::WrongTool if chosen != tool => (
            format!("`{tool}` loses to `{chosen}`"),
            format!("set it apart from {chosen}"),
            "Say in both descriptions when to use which, in the words that people use. If they do one job, keep one.".to_owned(),
        ),
        Outcome::WrongTool => (
            format!("`{tool}` is called at the wrong point"),
            "say when it is called, and how often".to_owned(),
            format!("Say in the description what comes before it and how often it is called. Seen: {reason}."),
        ),
        Outcome::NotSelected if verdict.bypassed => (
            format!("The agent works the page without `{tool}`"),
            "say what it saves over using the page".to_owned(),
            "The agent changed the page without calling a tool. Say in the description that the tool does the whole task.".to_owned(),
        ),
        Outcome::NotSelected => (
            format!("`{tool}` is overlooked"),
            "describe it in the words that people use".to_owned(),
            format!("No tool was called. Say what it is for in the words that people use, and make optional what they will not say. Seen: {reason}."),
        ),
        Outcome::BadArgs => (
            format!("`{tool}` gets wrong arguments"),
            "describe each parameter, with an example".to_owned(),
            format!("Give each parameter a type, a description and an example, and an enum where the values are few. Seen: {reason}."),
        ),
        Outcome::ExecError if has_failed_request => (
            format!("A request of `{tool}` fails"),
            "fix the request or its server".to_owned(),
            format!("The call was right, so fix the request, or the server that answers it. Seen: {reason}."),
        ),
        Outcome::SilentFail if has_failed_request => (
            format!("`{tool}` claims success though its request failed"),
            "fix the request, and report its failure".to_owned(),
            format!("Fix the request. Then await it, check its status, and return an error when it fails. Seen: {reason}."),
        ),
        Outcome::ExecError => (
            format!("`{tool}` fails when it runs"),
            "fix the handler".to_owned(),
            format!("The call was right, so fix the handler, or have the schema require what it needs. Seen: {reason}."),
        ),
        Outcome::SilentFail => (
            format!("`{tool}` runs without doing its job"),
            "return a result once the work is done".to_owned(),
            format!("Finish the work before returning, and return what was done. Seen: {reason}."),
        ),
        Outcome::NotRegistered if has_thrown_at_load && reason.contains("as it loaded") => (
            format!("The page throws before it registers `{tool}`"),
            "fix the exception at load".to_owned(),
            format!("Fix the exception, which may have stopped the script that registers it. Seen: {reason}."),
        ),
        Outcome::NotRegistered => (
            format!("`{tool}` is not on the page"),
            "register it, or correct its name in the suite".to_owned(),
            format!("Register it, or correct its name in the suite. Seen: {reason}."),
        ),
        Outcome::NotDiscovered if reason.contains("`debugging`") => (
            format!("`{tool}` is hidden from agents"),
            "drop its debugging mark, or its cases".to_owned(),
            "Agents are not shown a tool that is marked `debugging`. Drop the mark, or the tool's cases.".to_owned(),
        ),
        Outcome::NotDiscovered => (
            format!("The browser cannot see `{tool}`"),
            "register it with the browser's own API".to_owned(),
            "A stand-in keeps it from the browser. Load a polyfill only where `document.modelContext` is missing.".to_owned(),
        ),
        Outcome::FalsePositive => (
            format!("`{chosen}` is called when no tool should be"),
            format!("say what {chosen} is not for"),
            "Say in its description what it does not do.".to_owned(),
        ),
        _ => (
            "The page is denied WebMCP".to_owned(),
            "serve it securely, and permit tools".to_owned(),
            format!("Serve it over HTTPS, with no header that blocks tools. Seen: {reason}."),
        ),
    };
    [title, hint, advice]
}
