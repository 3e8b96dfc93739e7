//! Other calls of a tool, each of which differs in one argument from the call that worked.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::suite::ExpectedCall;
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{Execution, Origin, Sent, described, values};
use gauge_taxonomy::words::Intent;
use serde_json::{Value, json};

use super::attempts::Choice;
use super::other_values::{
    MOST_CHOICES, NONSENSE, cursor_for, is_a_filter_by_text, listed_ids, listed_name, other_values,
    own_values, past_day, repeats_its_items_text,
};
use super::route::Plan;
use super::{Attempt, Explorer, Known, Step};

const MOST_VARIANTS: usize = 24;

/// How a variant differs from the call that worked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::check) enum Variation {
    /// Another value of an `enum`, or the other boolean.
    Choice,
    /// Another value that the page gave, or that we made up.
    Value,
    /// Another item of the same list.
    Identifier,
    Bound,
    Absent,
    Nonsense,
    /// For a reader, a day that has passed. It may rightly be refused.
    PastDay,
    /// A further item of a list, or a further value of the description, which is sent only to see that it does not crash.
    Further,
}

/// The call that worked, with one argument changed.
#[derive(Debug, Clone)]
pub(in crate::check) struct Variant {
    pub(in crate::check) argument: String,
    /// The argument, or the field of it that differs, as in `filters.colour`. `items.size` is that of a list's first item.
    pub(in crate::check) place: String,
    /// The same as a JSON Pointer.
    pub(in crate::check) pointer: String,
    pub(in crate::check) variation: Variation,
    pub(in crate::check) step: Step,
    pub(in crate::check) sent: Sent,
}

/// What `arguments` has at the [`Variant::place`] `place`.
pub(in crate::check) fn value_at<'a>(arguments: &'a Value, place: &str) -> Option<&'a Value> {
    arguments.get(place).or_else(|| {
        let (argument, field) = place.split_once('.')?;
        let value = arguments.get(argument)?;
        value_at(value.get(0).unwrap_or(value), field)
    })
}

impl Explorer {
    pub(super) fn variants(
        &self,
        known: &Known,
        attempt: &Attempt,
        execution: Option<&Execution>,
    ) -> Vec<Variant> {
        let offer = &known.offers[attempt.plan.offer];
        let mut supply = self.supply(attempt.plan.tool, offer.view);
        let mut by_slot = Vec::new();
        let mut left_out = Vec::new();
        let mut optional_fields = Slot::optional_fields_of(&offer.tool);
        optional_fields.retain(|slot| can_be_added(slot, &attempt.plan));
        for slot in offer.slots.iter().chain(&optional_fields) {
            let (candidates, takes) = known.candidates(offer, slot, &mut supply);
            let mut values = other_values(slot, &attempt.plan, &candidates, takes);
            if !can_be_added(slot, &attempt.plan) {
                left_out.push((slot, values.into_iter().next()));
                continue;
            }
            self.add_further_values(slot, &attempt.plan, supply.fields, &mut values);
            if repeats_its_items_text(slot, &attempt.plan, offer) {
                values.insert(
                    0,
                    (
                        Variation::Value,
                        json!({ "$unique": "Another text" }),
                        Origin::Free,
                    ),
                );
            }
            if let Some(execution) = execution
                && known.intent == Intent::Reads
            {
                values.splice(0..0, own_values(slot, &attempt.plan, execution));
                values.extend(listed_ids(slot, &attempt.plan, &candidates, &values));
                values.extend(listed_name(slot, &candidates, &values, execution));
                values.extend(past_day(&values));
                if is_a_filter_by_text(slot, &attempt.plan, &values, execution) {
                    values.push((Variation::Nonsense, NONSENSE.into(), Origin::Guessed));
                }
            }
            if execution.is_some() {
                values.extend(self.rest_of_its_list(slot, &attempt.plan, &supply, &values));
                values.extend(self.older_records(offer, slot, &attempt.plan, &supply));
            }
            if !slot.is_required && slot.path.len() == 1 {
                if attempt.plan.arguments.get(slot.argument()).is_some() {
                    values.insert(0, (Variation::Absent, Value::Null, Origin::FromPage));
                } else if let Some(cursor) =
                    execution.and_then(|execution| cursor_for(slot, execution))
                {
                    values = vec![(Variation::Value, cursor, Origin::Guessed)];
                }
            }
            let variants = values.into_iter().map(|(variation, value, origin)| {
                variant(attempt, &offer.tool, slot, variation, value, origin)
            });
            by_slot.push(Vec::from_iter(variants).into_iter());
        }
        let arguments = left_out.chunk_by(|(one, _), (next, _)| one.argument() == next.argument());
        let whole = arguments.filter_map(|fields| with_all_fields(attempt, &offer.tool, fields));
        by_slot.push(Vec::from_iter(whole).into_iter());
        by_slot.push(with_empty_lists(attempt, &offer.tool).into_iter());
        // Each argument gets its first variant before any gets its second.
        let mut variants = Vec::new();
        for _ in 0..MOST_VARIANTS {
            variants.extend(by_slot.iter_mut().filter_map(Iterator::next));
        }
        variants.truncate(MOST_VARIANTS);
        variants
    }

    /// Adds the other values that the description lists, and those of the list or the page's field that the present value is from.
    fn add_further_values(
        &self,
        slot: &Slot,
        plan: &Plan,
        fields: &[values::Found],
        values: &mut Vec<(Variation, Value, Origin)>,
    ) {
        if !slot.choices.is_empty() {
            return;
        }
        // Zero is false to JavaScript.
        let takes_zero = matches!(slot.kind(), "number" | "integer")
            && !slot.is_identifier()
            && slot.fits(&0.into());
        let Some(present) = plan.arguments.pointer(&slot.pointer()) else {
            let is_new = values.iter().all(|(_, value, _)| *value != 0);
            if takes_zero && is_new && slot.path.len() == 1 {
                values.push((Variation::Further, 0.into(), Origin::FromPage));
            }
            return;
        };
        let mut further = Vec::from_iter(
            described::examples(&slot.description)
                .into_iter()
                .map(Value::from),
        );
        // One or two examples may only show a format.
        if further.len() < 3 {
            further.clear();
        }
        let options = fields.iter().filter(|field| {
            field.key.ends_with(&slot.key)
                || slot.key.ends_with(&field.key) && !field.key.is_empty()
        });
        further.extend(options.map(|field| field.value.clone()));
        if takes_zero {
            further.push(0.into());
        }
        further.retain(|value| slot.fits(value));
        let items = self.other_items(present).unwrap_or_default();
        if values
            .iter()
            .all(|(variation, ..)| *variation != Variation::Identifier)
            && plan.creator.is_none()
        {
            values.splice(
                0..0,
                items
                    .iter()
                    .take(2)
                    .map(|(item, origin)| (Variation::Identifier, item.clone(), *origin)),
            );
        }
        // The last of a list is the likeliest to be unlike the first.
        let mut further =
            Vec::from_iter(further.into_iter().map(|value| (value, Origin::FromPage)));
        further.extend(items.into_iter().rev());
        further.retain(|(value, _)| {
            value != present && values.iter().all(|(_, other, _)| other != value)
        });
        values.extend(
            further
                .into_iter()
                .take(MOST_CHOICES)
                .map(|(value, origin)| (Variation::Further, value, origin)),
        );
    }

    /// An id in a description most often only shows its format.
    pub(super) fn examples(&self, known: &Known, attempt: &Attempt) -> Vec<Variant> {
        let offer = &known.offers[attempt.plan.offer];
        let likeliest = self.attempt(attempt.plan.tool, &Choice::default());
        let base = if known.worked.is_some() {
            attempt
        } else {
            &likeliest
        };
        let mut examples = Vec::new();
        for slot in offer
            .slots
            .iter()
            .filter(|slot| slot.choices.is_empty() && slot.kind() == "string")
        {
            let given = slot
                .suggested
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned);
            let first = described::announced_examples(&slot.description)
                .into_iter()
                .chain(given)
                .next();
            let shows_a_format =
                |text: &str| slot.is_identifier() && text.contains(char::is_numeric);
            if let Some(text) =
                first.filter(|text| !shows_a_format(text) && slot.fits(&text.as_str().into()))
            {
                examples.push(variant(
                    base,
                    &offer.tool,
                    slot,
                    Variation::Value,
                    text.into(),
                    Origin::FromPage,
                ));
            }
        }
        examples.truncate(3);
        examples
    }
}

/// False for a value inside an object that `plan` leaves out, which would come without its required siblings.
fn can_be_added(slot: &Slot, plan: &Plan) -> bool {
    let last_key = slot.path.iter().rposition(Value::is_string).unwrap_or(0);
    let mut object = Some(&plan.arguments);
    for step in &slot.path[..last_key] {
        object = object.and_then(|outer| match step.as_u64() {
            Some(index) => outer.get(index as usize),
            None => outer.get(step.as_str()?),
        });
    }
    let is_a_later_item = slot.path.last().and_then(Value::as_u64) > Some(0);
    plan.arguments.pointer(&slot.pointer()).is_some()
        || object.is_some_and(Value::is_object) && !is_a_later_item
        || slot.needs_no_sibling
}

/// A slot of an argument that is left out, and a value for it.
type Field<'s> = (&'s Slot, Option<(Variation, Value, Origin)>);

/// The call with such an argument, if each of its `fields` has a value.
fn with_all_fields(attempt: &Attempt, tool: &Tool, fields: &[Field]) -> Option<Variant> {
    let (first, _) = fields.first()?;
    // The list's first item is among the other variants.
    if first.path.iter().any(|step| step.as_u64() > Some(0)) {
        return None;
    }
    let mut whole = variant(
        attempt,
        tool,
        first,
        Variation::Further,
        Value::Null,
        Origin::FromPage,
    );
    for (slot, value) in fields {
        let (_, value, origin) = value.clone()?;
        slot.put(whole.step.call.example_arguments.as_mut()?, value);
        whole.sent.origin = whole.sent.origin.max(origin);
        whole.sent.guesses_an_identifier |= slot.is_identifier() && origin == Origin::Guessed;
    }
    whole.place = whole.argument.clone();
    Some(whole)
}

/// The call with each list that it gives left empty, where the schema allows that.
fn with_empty_lists(attempt: &Attempt, tool: &Tool) -> Vec<Variant> {
    let schema = tool.input_schema.clone().unwrap_or_default();
    let mut variants = Vec::new();
    for (argument, value) in attempt.plan.arguments.as_object().into_iter().flatten() {
        let rules = &schema["properties"][argument];
        if value.is_array()
            && rules["type"] == "array"
            && rules["minItems"].as_u64().unwrap_or(0) == 0
        {
            let mut arguments = attempt.plan.arguments.clone();
            arguments[argument] = json!([]);
            let mut call = ExpectedCall::new(&tool.name);
            call.example_arguments = Some(arguments);
            let step = Step {
                tool: attempt.plan.tool,
                call,
            };
            variants.push(Variant {
                argument: argument.clone(),
                place: argument.clone(),
                pointer: format!("/{argument}"),
                variation: Variation::Further,
                step,
                sent: Sent::default(),
            });
        }
    }
    variants
}

pub(super) fn variant(
    attempt: &Attempt,
    tool: &Tool,
    slot: &Slot,
    variation: Variation,
    value: Value,
    origin: Origin,
) -> Variant {
    let mut arguments = attempt.plan.arguments.clone();
    match arguments.as_object_mut() {
        Some(fields) if variation == Variation::Absent => drop(fields.remove(slot.argument())),
        _ => slot.put(&mut arguments, value),
    }
    let mut call = ExpectedCall::new(&tool.name);
    call.example_arguments = Some(arguments);
    // The other arguments have worked, so only this one is in doubt. But a text of ours is still no JSON for `format: "json"`.
    let mut sent = Sent::default();
    sent.made_up = attempt.sent.made_up.clone();
    sent.made_up.retain(|name| name != slot.argument());
    sent.origin = origin;
    sent.guesses_an_identifier = slot.is_identifier() && origin == Origin::Guessed;
    let is_in_a_later_item = slot.path.iter().any(|step| step.as_u64() > Some(0));
    let place = if is_in_a_later_item {
        slot.argument().to_owned()
    } else {
        Vec::from_iter(slot.path.iter().filter_map(Value::as_str)).join(".")
    };
    Variant {
        argument: slot.argument().to_owned(),
        place,
        pointer: slot.pointer(),
        variation,
        step: Step {
            tool: attempt.plan.tool,
            call,
        },
        sent,
    }
}
