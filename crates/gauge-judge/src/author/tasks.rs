//! Has a model write tasks, and keeps those whose goal can be traced to the request or to the page's data.

use std::collections::HashSet;

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::suite::{Case, EffectCheck, Goal, ToolCall};
use gauge_taxonomy::text::abbreviate;
use serde_json::Value;

use super::{Author, Draft, ROUNDS, described, essence};
use crate::Error;

const TASKS: usize = 12;
const MOST_SAMPLES: usize = 6;
const LONGEST_SAMPLE: usize = 1200;
/// A shorter text is on a page or in an answer by chance.
const SHORTEST_GOAL: usize = 3;

const TASK: &str = "Write tasks that visitors of a web site would give an assistant which has the tools below. Prefer tasks that take two or three calls. \
Never use a tool's name. Each task is one of two kinds.
A question about the site's data: give `answer`, a name, a number or a few words, copied exactly from the data below, that a right reply must contain.
A request to write something: put the new text in quotes in the request, and give `shows`, that same text, which the page shows afterwards.";
const REPLY: &str = "Reply with JSON only: {\"tasks\": [{\"text\": \"...\", \"answer\": \"...\"}, {\"text\": \"...\", \"shows\": \"...\"}]}";

/// A call of one of the page's readers, and what it answered.
pub type Sample = (ToolCall, Value);

impl Author<'_> {
    /// The samples as a part of a prompt. Empty if there are none.
    pub(super) fn shown_samples(&self) -> String {
        let samples = self.samples.unwrap_or_default().iter().take(MOST_SAMPLES);
        let line = |(call, result): &Sample| {
            format!(
                "Data on the site, from {}({}): {}\n",
                call.tool,
                call.arguments,
                abbreviate(&result.to_string(), LONGEST_SAMPLE)
            )
        };
        samples.map(line).collect()
    }

    /// Up to 12 tasks. There may be none, as not every page has a goal that can be checked so.
    pub(super) async fn draft_tasks(&self, manifest: &Manifest) -> Result<Draft, Error> {
        let tools = Value::from_iter(manifest.tools.iter().map(described));
        let data = self.shown_samples();
        let (mut draft, mut seen) = (Draft::default(), HashSet::new());
        for _ in 0..ROUNDS {
            let written = Value::from_iter(draft.cases.iter().map(Case::utterance));
            let lacking = TASKS - draft.cases.len();
            let prompt = format!(
                "Tools: {tools}\n{data}Write {lacking} tasks, different from these: {written}\n{REPLY}"
            );
            let answer = self.ask(TASK, &prompt, "tasks").await?.unwrap_or_default();
            for entry in answer.as_array().into_iter().flatten() {
                let text = entry["text"].as_str().unwrap_or_default().trim();
                match goal_of(entry, text, &data) {
                    Some(goal) if seen.insert(essence(text)) => {
                        draft.cases.push(Case::task("", text, goal))
                    }
                    _ => draft.dropped.push((
                        text.to_owned(),
                        "it is a duplicate, or its goal cannot be traced".to_owned(),
                    )),
                }
                if draft.cases.len() == TASKS {
                    return Ok(draft);
                }
            }
        }
        Ok(draft)
    }
}

/// An answer must be in the data and not in the request. A text to be shown must be in the request and not in the data.
fn goal_of(entry: &Value, text: &str, data: &str) -> Option<Goal> {
    let is_only_in = |part: &str, one: &str, other: &str| {
        let part = part.to_lowercase();
        one.to_lowercase().contains(&part) && !other.to_lowercase().contains(&part)
    };
    let long_enough = |key: &str| {
        entry[key]
            .as_str()
            .map(str::trim)
            .filter(|part| part.len() >= SHORTEST_GOAL)
    };
    let mut goal = Goal::default();
    if let Some(shown) =
        long_enough("shows").filter(|shown| text.contains(shown) && is_only_in(shown, text, data))
    {
        goal.effect = vec![EffectCheck::of_text(shown)];
    } else if let Some(number) = entry["answer"].as_number() {
        goal.answer = is_only_in(&number.to_string(), data, text).then(|| entry["answer"].clone());
    } else {
        goal.answer = long_enough("answer")
            .filter(|answer| is_only_in(answer, data, text))
            .map(Value::from);
    }
    (!text.is_empty() && goal != Goal::default()).then_some(goal)
}
