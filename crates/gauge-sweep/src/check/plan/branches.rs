//! A call for each further branch of a `oneOf` or an `anyOf` of objects. The call that worked is of the first.

use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::Origin;
use serde_json::json;

use super::other_values::other_values;
use super::variants::variant;
use super::{Attempt, Explorer, Known, Variant, Variation};

const MOST_BRANCHES: usize = 6;

impl Explorer {
    pub(super) fn other_branches(&self, known: &Known, attempt: &Attempt) -> Vec<Variant> {
        let tool = &known.offers[attempt.plan.offer].tool;
        let branches = (1..MOST_BRANCHES).map_while(|index| Slot::of_branch(tool, index));
        let calls = branches.filter_map(|slots| self.call_of_branch(known, attempt, &slots));
        calls.collect()
    }

    /// It keeps what the branch shares with the call that worked. `None` if a value is lacking.
    fn call_of_branch(&self, known: &Known, attempt: &Attempt, slots: &[Slot]) -> Option<Variant> {
        let (plan, offer) = (&attempt.plan, &known.offers[attempt.plan.offer]);
        let is_shared = |slot: &Slot| {
            let mut usual = offer.slots.iter();
            usual.any(|usual| usual.path == slot.path && usual.choices == slot.choices)
        };
        let first = slots.iter().find(|slot| !is_shared(slot))?;
        let is_wanted = |slot: &&Slot| {
            slot.is_required
                || !is_shared(slot)
                || plan.arguments.pointer(&slot.pointer()).is_some()
        };
        let mut supply = self.supply(plan.tool, offer.view);
        let mut call = variant(
            attempt,
            &offer.tool,
            first,
            Variation::Absent,
            json!(null),
            attempt.sent.origin,
        );
        let mut arguments = json!({});
        for slot in slots.iter().filter(is_wanted) {
            if let Some(usual) = plan.arguments.pointer(&slot.pointer())
                && is_shared(slot)
            {
                slot.put(&mut arguments, usual.clone());
                continue;
            }
            let (candidates, takes) = known.candidates(offer, slot, &mut supply);
            let (_, value, origin) = other_values(slot, plan, &candidates, takes)
                .into_iter()
                .next()?;
            slot.put(&mut arguments, value);
            call.sent.origin = call.sent.origin.max(origin);
            call.sent.guesses_an_identifier |= slot.is_identifier() && origin == Origin::Guessed;
        }
        call.variation = Variation::Further;
        call.step.call.example_arguments = Some(arguments);
        Some(call)
    }
}
