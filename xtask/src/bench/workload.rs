//! The cases that every arm is given, whatever the format of the suite.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Rig, arm};
use crate::shell::Result;

pub(super) const EVALS: &str = "evals.json";
pub(super) const TOOLS: &str = "tools.json";

pub(super) struct Workload {
    /// What the user says, and the call that answers it.
    cases: Vec<(String, Value)>,
    /// How many of the suite's cases they were made from.
    pub(super) distinct: usize,
    pub(super) tools: usize,
}

impl Workload {
    /// A smoke run makes the arguments concrete, finds the calls that work, and warms the caches.
    pub(super) fn prepare(rig: &Rig) -> Result<Self> {
        let mut smoke = arm::gauge(rig, rig.options.browsers.first());
        smoke.args([
            "smoke",
            "--out",
            "smoke",
            "--url",
            &rig.server.url(&rig.options.url),
            "--suite",
        ]);
        let said = smoke
            .arg(&rig.options.suite)
            .current_dir(&rig.scratch)
            .output()?
            .stderr;
        let failed = |why: &str| format!("{why}\n{}", String::from_utf8_lossy(&said));
        let journal = std::fs::read_to_string(rig.scratch.join("smoke/sweep.jsonl"))
            .map_err(|_| failed("the smoke run did not begin"))?;
        let lines = journal
            .lines()
            .map(serde_json::from_str)
            .collect::<serde_json::Result<Vec<Value>>>()?;
        let workload = Self::of(&lines, rig.options.cases).ok_or_else(|| {
            failed("the suite has no case of one message and one call that passes")
        })?;
        let evals = workload.cases.iter().map(|(text, call)| {
            json!({
                "name": text,
                "messages": [{ "role": "user", "type": "message", "content": text }],
                "expectedCall": [{ "functionName": call["tool"], "arguments": call["arguments"] }],
            })
        });
        std::fs::write(rig.scratch.join(EVALS), Value::from_iter(evals).to_string())?;
        std::fs::write(
            rig.scratch.join(TOOLS),
            manifest(&lines).unwrap_or(&Value::Null).to_string(),
        )?;
        Ok(workload)
    }

    fn of(journal: &[Value], size: usize) -> Option<Self> {
        let passed = journal
            .iter()
            .filter(|record| record["outcome"] == "ok" && record["seed"].is_null());
        let calls: HashMap<_, _> = passed
            .filter_map(|record| {
                Some((
                    record["utteranceId"].as_str()?,
                    &only(&only(&record["steps"])?["made"])?["call"],
                ))
            })
            .collect();
        let cases = journal.first()?["suite"]["cases"].as_array()?.iter();
        let usable: Vec<_> = cases
            .filter(|case| case["url"].is_null())
            .filter_map(|case| {
                Some((
                    only(&case["messages"])?["user"].as_str()?,
                    *calls.get(case["id"].as_str()?)?,
                ))
            })
            .collect();
        // Spread over the whole suite, which lists its cases tool by tool.
        let stride = usable.len().max(size);
        let case = |index: usize| {
            let (text, call) = usable[(index * stride / size).checked_rem(usable.len())?];
            Some((format!("{text} ({})", index + 1), call.clone()))
        };
        Some(Self {
            cases: (0..size).map(case).collect::<Option<_>>()?,
            distinct: usable.len().min(size),
            tools: manifest(journal)?["tools"].as_array()?.len(),
        })
    }

    pub(super) fn answers(&self) -> HashMap<String, Value> {
        self.cases.iter().cloned().collect()
    }
}

fn manifest(journal: &[Value]) -> Option<&Value> {
    journal.iter().find_map(|record| record.get("manifest"))
}

fn only(list: &Value) -> Option<&Value> {
    list.as_array().filter(|list| list.len() == 1)?.first()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passing_one_call_cases_are_used_and_each_says_something_else() {
        let case = |id: &str| json!({ "id": id, "messages": [{ "user": id }] });
        let step = json!({ "made": [{ "call": { "tool": "t" } }] });
        let journal = [
            json!({ "suite": { "cases": (["a", "broken", "long", "b"].map(case)) } }),
            json!({ "utteranceId": "b", "outcome": "ok", "steps": [step], "manifest": { "tools": [] } }),
            json!({ "utteranceId": "broken", "outcome": "exec_error", "steps": [step] }),
            json!({ "utteranceId": "long", "outcome": "ok", "steps": [step, step] }),
            json!({ "utteranceId": "a", "outcome": "ok", "steps": [step] }),
        ];
        let cases = Workload::of(&journal, 3).unwrap().cases;
        assert!(
            cases
                .iter()
                .map(|(text, _)| text)
                .eq(["a (1)", "b (2)", "a (3)"])
        );
        assert!(Workload::of(&journal[..1], 3).is_none());
    }
}
