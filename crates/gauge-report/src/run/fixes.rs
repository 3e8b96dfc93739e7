//! Failures grouped by their cause, and what each suggests.

use std::collections::BTreeMap;

use gauge_taxonomy::{Manifest, Outcome, Verdict, abbreviate};
use serde::Serialize;

use super::Report;
use crate::words::{commonest, counted};

/// The trials of one tool, or of the controls, that failed in one way.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fix<'a> {
    pub(super) tool: Option<&'a str>,
    pub(super) outcome: &'a Outcome,
    /// The tool that was most often called in its place, and how often.
    pub(super) chosen: Option<&'a str>,
    pub(super) chosen_trials: Option<usize>,
    pub(super) trials: usize,
    pub(super) title: String,
    pub(super) advice: String,
    pub(super) example: &'a str,
    /// The advice in a few words.
    #[serde(skip)]
    pub(super) hint: String,
}

impl Fix<'_> {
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
        let mut groups = BTreeMap::<_, Vec<(&str, &Verdict)>>::new();
        for tally in &self.tally.cases {
            for (_, verdict) in tally.measured.iter().filter(|(record, _)| !record.passes()) {
                let key = (tally.case.tool(), verdict.outcome.name());
                groups
                    .entry(key)
                    .or_default()
                    .push((tally.case.utterance(), verdict));
            }
        }
        let manifest = self.run.manifest();
        let mut fixes: Vec<_> = groups
            .into_iter()
            .filter_map(|((tool, _), misses)| {
                let (chosen, times) = commonest(misses.iter().map(|(_, verdict)| rival(verdict)))?;
                let typical = || {
                    misses
                        .iter()
                        .filter(|(_, verdict)| rival(verdict) == chosen)
                };
                let (reason, _) = commonest(typical().map(|(_, verdict)| verdict.reason.as_str()))?;
                let (example, verdict) =
                    *typical().find(|(_, verdict)| verdict.reason == reason)?;
                let [title, hint, advice] = explain(tool.unwrap_or_default(), verdict, manifest);
                let chosen_trials = chosen.map(|_| times);
                Some(Fix {
                    tool,
                    outcome: &verdict.outcome,
                    chosen,
                    chosen_trials,
                    trials: misses.len(),
                    title,
                    advice,
                    example,
                    hint,
                })
            })
            .collect();
        // A baseline cannot decline as a model does, so its false positives say little of the page.
        let is_weak = |fix: &Fix| fix.tool.is_none() && self.metric == super::Metric::Baseline;
        fixes.sort_by_key(|fix| (is_weak(fix), std::cmp::Reverse(fix.trials)));
        fixes
    }
}

fn rival(verdict: &Verdict) -> Option<&str> {
    let is_choice = matches!(verdict.outcome, Outcome::WrongTool | Outcome::FalsePositive);
    verdict.chosen.as_deref().filter(|_| is_choice)
}

/// A title, a hint and the advice.
fn explain(tool: &str, verdict: &Verdict, manifest: Option<&Manifest>) -> [String; 3] {
    let chosen = verdict.chosen.as_deref().unwrap_or("another tool");
    let reason = abbreviate(verdict.reason.trim_end_matches('.'), 240);
    let is_invented = manifest.is_some_and(|manifest| manifest.tool(chosen).is_none());
    let (title, hint, advice) = match verdict.outcome {
        Outcome::WrongTool if is_invented => (
            format!("`{tool}` is passed over for a name that the page lacks"),
            format!("say that it does what {chosen} would"),
            format!("The call went to `{chosen}`, which does not exist. Say in the description that this tool does that job."),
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
            "No tool was called. Say what it is for in the words that people use, and make optional what they will not say.".to_owned(),
        ),
        Outcome::BadArgs => (
            format!("`{tool}` gets wrong arguments"),
            "describe each parameter, with an example".to_owned(),
            format!("Give each parameter a type, a description and an example, and an enum where the values are few. Seen: {reason}."),
        ),
        Outcome::ExecError => (
            format!("`{tool}` fails when it runs"),
            format!("mend the handler ({reason})"),
            format!("The call was right, so mend the handler, or have the schema require what it needs. Seen: {reason}."),
        ),
        Outcome::SilentFail => (
            format!("`{tool}` runs without doing its job"),
            "return a result once the work is done".to_owned(),
            format!("Finish the work before returning, and return what was done. Seen: {reason}."),
        ),
        Outcome::NotRegistered => (
            format!("`{tool}` is not on the page"),
            "register it, or correct its name in the suite".to_owned(),
            "Register it, or correct its name in the suite. `lint` shows registrations that the browser rejected.".to_owned(),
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
