//! The `tasks` of an utterance file.

use serde_json::Value;

use super::reader::Reader;
use super::tree::Node;
use super::utterances::{read_case, read_effect, read_seed};
use crate::suite::matcher::is_constraint;
use crate::suite::{Case, Effect, Goal};

pub(super) const TASK_KEYS: [&str; 9] = [
    "id", "text", "tag", "url", "setup", "replies", "effect", "result", "answer",
];
const SHAPE: &str = "a list of {text} with an `effect`, a `result` or an `answer`";

/// Any key at the top of a suite may hold notes, and `tasks` did before it was read. So what is not meant as tasks draws only a warning.
pub(super) fn read(root: &Node, reader: &mut Reader) {
    for field in root.fields().unwrap_or_default() {
        let nodes = field.value.items().unwrap_or_default();
        let has_tasks = nodes.iter().any(|node| {
            TASK_KEYS[6..]
                .iter()
                .chain(&["text"])
                .any(|key| node.written(key).is_some())
        });
        if field.key == "tasks" && has_tasks {
            nodes.iter().for_each(|node| read_task(node, reader));
        } else if field.key == "tasks" {
            reader.warn(
                field.line,
                format!("`tasks` is not measured, as it is not {SHAPE}"),
            );
        } else if has_tasks && crate::text::nearest(&field.key.to_lowercase(), ["tasks"]).is_some()
        {
            reader.warn(
                field.line,
                format!("`{}` is not read; did you mean `tasks`?", field.key),
            );
        }
    }
}

fn read_task(node: &Node, reader: &mut Reader) {
    let Some(case) = read_case(node, "a task", &TASK_KEYS, reader) else {
        return;
    };
    let mut goal = Goal {
        result: node.get("result").map(|node| reader.pattern(node)),
        answer: node.get("answer").map(|node| reader.pattern(node)),
        ..Goal::default()
    };
    match node.get("effect").map(|node| read_effect(node, reader)) {
        Some(Effect::Checks(checks)) if checks.iter().all(|check| check.shows.is_none()) => goal.effect = checks,
        Some(_) => reader.error(node.line, "`changed` and `shows` speak of one call; give a task's `effect` as {selector, text, count}, {url} or {js}"),
        None if goal == Goal::default() => reader.error(node.line, "a task needs a goal: an `effect`, a `result` or an `answer`"),
        None => {}
    }
    if !goal.answer.iter().all(is_for_words) {
        reader.error(node.line, "`answer` must be a text, a number, a constraint such as {$pattern: …}, or a list of these");
    } else if goal.answer.is_some()
        && goal.effect.is_empty()
        && goal.result.is_none()
        && goal.is_answered_by(case.utterance()).unwrap_or(false)
    {
        reader.warn(node.line, "the task's own text meets its `answer`, so a model that repeats it passes; ask for something that it does not say");
    }
    let seed = read_seed(node, reader);
    reader.add(
        node.line,
        Case {
            goal: Some(goal),
            seed,
            ..case
        },
    );
}

fn is_for_words(pattern: &Value) -> bool {
    match pattern {
        Value::Array(patterns) => {
            !patterns.is_empty()
                && patterns
                    .iter()
                    .all(|inner| !inner.is_array() && is_for_words(inner))
        }
        other => other.is_string() || other.is_number() || is_constraint(other),
    }
}
