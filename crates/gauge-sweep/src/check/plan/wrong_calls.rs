//! The calls that a careful tool would refuse, as they name nothing or are out of range.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Origin;
use gauge_taxonomy::words::Vocabulary;
use serde_json::Value;

use super::variants::{LARGEST_BOUND, NONSENSE, variant};
use super::{Attempt, Explorer, Known, Variant, Variation};

const MOST_WRONG_CALLS: usize = 5;
/// No item has this number for its id.
const UNKNOWN_NUMBER: u32 = 987_654;

impl Explorer {
    pub(super) fn wrong_calls(&self, known: &Known, attempt: &Attempt) -> Vec<Variant> {
        let offer = &known.offers[attempt.plan.offer];
        let mut calls = Vec::new();
        for slot in offer.slots.iter().filter(|slot| slot.choices.is_empty()) {
            let Some(present) = attempt.plan.arguments.pointer(&slot.pointer()) else {
                continue;
            };
            for value in wrong_values(slot, present) {
                calls.push(variant(
                    attempt,
                    &offer.tool,
                    slot,
                    Variation::Nonsense,
                    value,
                    Origin::Guessed,
                ));
            }
        }
        calls.truncate(MOST_WRONG_CALLS);
        calls
    }
}

/// `present` is the value that worked, as a case writes it.
fn wrong_values(slot: &Slot, present: &Value) -> Vec<Value> {
    let past = |bound: &str, step: i64| {
        slot.rules[bound]
            .as_i64()
            .map(|bound| bound.saturating_add(step))
    };
    match slot.kind() {
        "number" | "integer" if slot.is_identifier() => vec![UNKNOWN_NUMBER.into()],
        "number" | "integer" => {
            let largest = LARGEST_BOUND as i64;
            vec![
                past("minimum", -1).unwrap_or(-1).into(),
                past("maximum", 1).unwrap_or(largest).min(largest).into(),
            ]
        }
        _ if Vocabulary::Query.is_in(&slot.key) || !slot.is_required => Vec::new(),
        _ if present.get("$unique").is_some() && !slot.is_identifier() => vec!["".into()],
        "string" => vec![NONSENSE.into()],
        _ => Vec::new(),
    }
}
