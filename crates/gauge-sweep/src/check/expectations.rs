//! Drafts what a starter's case expects of its call, from what that call was seen to do.

use gauge_taxonomy::site::SymptomKind;
use gauge_taxonomy::suite::{Case, Effect, Expectation};
use gauge_taxonomy::trial::{Execution, Outcome};
use serde_json::{Map, Value, json};

use super::plan::ToolTrial;
use super::survey::Survey;

const MOST_FIELDS: usize = 8;

impl Survey {
    /// The case of `trial`, with an `effect` for a tool that acts and a `result` for one that reads.
    pub(super) fn case_of(&self, trial: ToolTrial) -> Case {
        let ToolTrial { mut case, record } = trial;
        let has_worked = record
            .verdict()
            .is_some_and(|verdict| verdict.outcome == Outcome::Ok);
        let (true, Some(execution), Some(Expectation::Call(call))) =
            (has_worked, record.execution(), case.expected.last_mut())
        else {
            return case;
        };
        let tool = record
            .manifest
            .as_ref()
            .and_then(|tools| tools.tool(&call.tool));
        let mut symptoms = self.site.symptoms.iter();
        let has_no_effect = symptoms.any(|symptom| {
            symptom.kind == SymptomKind::NoEffect && symptom.tools.contains(&call.tool)
        });
        if tool.is_some_and(|tool| tool.is_a_reader()) && !execution.has_written()
            || execution.changes.is_empty() && !has_no_effect
        {
            call.result = result_pattern(execution);
        } else if call.is_marked()
            && let Some(argument) = self.shown_arguments.get(&call.tool)
        {
            call.effect = Some(Effect::showing(argument));
        } else {
            call.effect = Some(Effect::Changed);
        }
        case
    }
}

/// The shape of a result and never a value, so that it holds on other data and can be committed.
fn result_pattern(execution: &Execution) -> Option<Value> {
    let not_empty = json!({ "$notEmpty": true });
    if execution.output_cut || execution.is_empty() || execution.navigated {
        return None;
    }
    match execution.normalised() {
        Value::Array(items) if items.is_empty() => Some(json!({ "$type": "array" })),
        Value::Object(fields) => {
            // A key with a digit or a space in it is data, such as an id.
            let is_a_name = |key: &str| {
                key.chars()
                    .all(|letter| letter.is_ascii_alphabetic() || letter == '_')
            };
            let lists = fields.iter().filter(|(key, value)| {
                is_a_name(key) && value.as_array().is_some_and(|items| !items.is_empty())
            });
            let lists = Map::from_iter(
                lists
                    .take(MOST_FIELDS)
                    .map(|(key, _)| (key.clone(), not_empty.clone())),
            );
            Some(if lists.is_empty() {
                not_empty
            } else {
                lists.into()
            })
        }
        _ => Some(not_empty),
    }
}
