//! What two looks at one tool agree on. Luck, a clock and a busy machine rarely do the same thing twice.

use std::collections::{BTreeMap, BTreeSet};

use super::{Behaviour, Proof};

type Effects = BTreeMap<String, BTreeSet<String>>;

impl Proof {
    /// Keeps as certain only what `second` has shown too, whether that is something which the tool does or something which it does not.
    pub fn agree_with(&mut self, second: &Self) {
        for seen in [&self.behaviour, &second.behaviour, &second.at_times] {
            self.at_times.take_in(seen);
        }
        self.behaviour.keep_common(&second.behaviour);
        self.at_times.leave_out(&self.behaviour);
        self.idle_arguments = &self.idle_arguments & &second.idle_arguments;
        self.unrefused_calls = &self.unrefused_calls & &second.unrefused_calls;
        self.unmoved_readers = &self.unmoved_readers & &second.unmoved_readers;
        self.absent_effects = common_effects(&self.absent_effects, &second.absent_effects);
        if self.evidence.is_empty() {
            self.evidence = second.evidence.clone();
        }
    }
}

impl Behaviour {
    fn keep_common(&mut self, other: &Self) {
        self.result
            .retain(|place, kind| other.result.get(place) == Some(kind));
        self.empty &= other.empty;
        self.arguments = &self.arguments & &other.arguments;
        self.refuses = &self.refuses & &other.refuses;
        self.changes = &self.changes & &other.changes;
        self.parts = &self.parts & &other.parts;
        self.requests = &self.requests & &other.requests;
        self.witnesses = &self.witnesses & &other.witnesses;
        self.effects = common_effects(&self.effects, &other.effects);
    }

    /// Adds those things of `other` that count as lost when no look has seen them.
    fn take_in(&mut self, other: &Self) {
        for (place, kind) in &other.result {
            let known = self.result.entry(place.clone()).or_insert(kind.clone());
            if known != kind {
                *known = "any".to_owned();
            }
        }
        self.changes = &self.changes | &other.changes;
        self.parts = &self.parts | &other.parts;
        self.requests = &self.requests | &other.requests;
    }

    fn leave_out(&mut self, other: &Self) {
        self.result
            .retain(|place, _| !other.result.contains_key(place));
        self.changes = &self.changes - &other.changes;
        self.parts = &self.parts - &other.parts;
        self.requests = &self.requests - &other.requests;
    }
}

fn common_effects(one: &Effects, other: &Effects) -> Effects {
    let shared = one
        .iter()
        .filter_map(|(call, effects)| Some((call.clone(), effects & other.get(call)?)));
    shared.filter(|(_, effects)| !effects.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::{ToolBaseline, ToolStatus};
    use super::*;

    fn proof(fields: Value) -> Proof {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_loss_counts_only_if_both_looks_have_seen_it() {
        let whole = proof(json!({"evidence": ["Seen."], "behaviour": {
            "result": {"result": "object", "result.id": "string"},
            "arguments": ["text"], "refuses": ["`id` when unknown"], "changes": ["page"],
            "parts": ["#list", "#total"], "requests": ["POST /notes"], "witnesses": ["list_notes"],
            "effects": {"a call": ["change `#list`"]},
        }}));
        let poor = proof(json!({
            "behaviour": {"result": {"result": "object"}, "parts": ["#list"]},
            "idleArguments": ["text"], "unrefusedCalls": ["`id` when unknown"],
            "unmovedReaders": ["list_notes"], "absentEffects": {"a call": ["change `#list`"]},
        }));
        let mut before = ToolBaseline::new(ToolStatus::Proven);
        before.behaviour = whole.behaviour.clone();
        for (first, second, losses) in [(&poor, &poor, 7), (&poor, &whole, 0), (&whole, &poor, 0)] {
            let mut agreed = first.clone();
            agreed.agree_with(second);
            assert_eq!(
                before.losses(&agreed, ToolStatus::Proven, true).len(),
                losses
            );
            assert_eq!(agreed.behaviour, poor.behaviour);
            assert_eq!(agreed.evidence.is_empty(), losses > 0);
        }
    }
}
