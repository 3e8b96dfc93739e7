//! What the experiments are told of each tool: the call that worked, and other calls that its schema allows.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::suite::ExpectedCall;
use gauge_taxonomy::suite::arguments::Slot;
use gauge_taxonomy::trial::{
    Assessment, Execution, Origin, Sent, Status, TrialRecord, described, values,
};
use gauge_taxonomy::words::{Harm, Intent, Vocabulary};
use serde_json::{Value, json};

use super::attempts::Choice;
use super::candidates::Candidate;
use super::own_records::Takes;
use super::route::Plan;
use super::{Attempt, Explorer, Known, Tried};

const MOST_CHOICES: usize = 8;
const MOST_VARIANTS: usize = 20;
/// A larger bound may ask for more work than any agent would.
const LARGEST_BOUND: f64 = 10_000.0;
/// A search for this should find nothing.
const NONSENSE: &str = "zqxjvk";

/// One call, as a case writes it.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::check) struct Step {
    pub(in crate::check) tool: usize,
    pub(in crate::check) call: ExpectedCall,
}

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
}

/// The call that worked, with one argument changed.
#[derive(Debug, Clone)]
pub(in crate::check) struct Variant {
    pub(in crate::check) argument: String,
    pub(in crate::check) variation: Variation,
    pub(in crate::check) step: Step,
    pub(in crate::check) sent: Sent,
}

/// A tool that has run.
#[derive(Debug, Clone)]
pub(in crate::check) struct Subject {
    /// The id of its case. `None` for a tool that does not count, and only serves others.
    pub(in crate::check) case: Option<String>,
    pub(in crate::check) tool: Tool,
    /// The page to start on, and the calls to make before this tool's.
    pub(in crate::check) url: Option<String>,
    pub(in crate::check) set_up: Vec<Step>,
    /// The same with the page's other writers called first, for a tool that may have nothing to act on without them.
    pub(in crate::check) fuller_set_up: Option<(Option<String>, Vec<Step>, Step)>,
    pub(in crate::check) step: Step,
    pub(in crate::check) sent: Sent,
    pub(in crate::check) record: TrialRecord,
    pub(in crate::check) assessment: Assessment,
    pub(in crate::check) variants: Vec<Variant>,
    /// The calls that send an example of its own description.
    pub(in crate::check) examples: Vec<Variant>,
    /// The other tools of its view.
    pub(in crate::check) neighbours: Vec<usize>,
    /// The address of its page.
    pub(in crate::check) page: Option<String>,
    /// Whether its write may reach the server once more. A payment may not, nor the deletion of somebody's record.
    pub(in crate::check) may_write_again: bool,
    /// Whether more of its writes leave no more behind.
    pub(in crate::check) leaves_nothing: bool,
}

impl Subject {
    pub(in crate::check) fn works(&self) -> bool {
        matches!(self.assessment, Assessment::Works | Assessment::EmptyResult)
            && self
                .execution()
                .is_some_and(|execution| execution.status == Status::Completed)
    }

    /// True if it can only send its server the write that an earlier check has sent.
    pub(in crate::check) fn may_be_done_already(&self) -> bool {
        let is_marked = self
            .set_up
            .iter()
            .chain([&self.step])
            .any(|step| step.call.is_marked());
        let has_other_values = self.variants.iter().any(|variant| {
            matches!(variant.variation, Variation::Choice | Variation::Value)
                && variant.sent.origin != Origin::Guessed
        });
        self.record.has_written() && !is_marked && !(has_other_values && self.may_write_again)
    }

    pub(in crate::check) fn execution(&self) -> Option<&Execution> {
        self.record.execution()
    }
}

impl Explorer {
    /// Each tool whose own call has run, in the order in which they were found.
    pub(in crate::check) fn subjects(&self) -> Vec<Subject> {
        let counted = self.counted();
        let subject = |(index, known): (usize, &Known)| {
            let tried = known
                .standing()
                .filter(|tried| tried.assessment != Assessment::NotCalled)?;
            let case = counted
                .iter()
                .find(|(own, _)| *own == index)
                .map(|(_, id)| id.clone());
            (known.intent != Intent::SignsOut).then(|| self.subject(known, tried, case))
        };
        self.tools.iter().enumerate().filter_map(subject).collect()
    }

    fn steps_of(&self, plan: &Plan) -> (Option<String>, Vec<Step>, Step) {
        let (case, tools) = self.case_of(plan);
        let mut steps =
            Vec::from_iter(
                tools
                    .into_iter()
                    .zip(case.calls())
                    .map(|(tool, call)| Step {
                        tool,
                        call: call.clone(),
                    }),
            );
        let own = steps.pop().expect("a route ends in the call of its plan");
        (case.url, steps, own)
    }

    fn subject(&self, known: &Known, tried: &Tried, case: Option<String>) -> Subject {
        let (attempt, plan) = (&tried.attempt, &tried.attempt.plan);
        let tool = known.definition(plan);
        let (url, set_up, step) = self.steps_of(plan);
        let mut fuller = plan.clone();
        let mut helpers = self.set_ups(plan.tool);
        helpers.retain(|other| !plan.needs.contains(other) && self.may_be_called_again(*other));
        helpers.truncate(3);
        helpers.sort_unstable();
        fuller.needs.splice(0..0, helpers);
        let view = &self.views[known.offers[plan.offer].view];
        let writes = Vec::from_iter(
            tried
                .record
                .execution()
                .into_iter()
                .flat_map(|execution| execution.activity.writes()),
        );
        Subject {
            case,
            tool: tool.clone(),
            fuller_set_up: (fuller != *plan).then(|| self.steps_of(&fuller)),
            variants: self.variants(known, attempt, tried.record.execution()),
            examples: self.examples(known, attempt),
            neighbours: view
                .tools
                .iter()
                .copied()
                .filter(|other| *other != plan.tool)
                .collect(),
            page: match &view.reach {
                super::Reach::Load { url, open, .. } if open.is_empty() => Some(url.clone()),
                _ => None,
            },
            may_write_again: self.may_write_again(known, attempt)
                && set_up
                    .iter()
                    .all(|step| self.may_be_called_again(step.tool)),
            leaves_nothing: self.can_undo(plan)
                || writes
                    .iter()
                    .all(|write| ["PUT", "PATCH"].contains(&write.method.as_str())),
            url,
            set_up,
            step,
            sent: attempt.sent.clone(),
            record: tried.record.clone(),
            assessment: tried.assessment,
        }
    }

    fn may_write_again(&self, known: &Known, attempt: &Attempt) -> bool {
        let is_consequential = known
            .definition(&attempt.plan)
            .hints()
            .contains(&"consequentialHint");
        attempt.plan.creator.is_some() || !(is_consequential || known.deletes())
    }

    fn may_be_called_again(&self, tool: usize) -> bool {
        let known = &self.tools[tool];
        known.standing().is_some_and(|tried| {
            !tried.record.has_written() || self.may_write_again(known, &tried.attempt)
        })
    }

    fn variants(
        &self,
        known: &Known,
        attempt: &Attempt,
        execution: Option<&Execution>,
    ) -> Vec<Variant> {
        let offer = &known.offers[attempt.plan.offer];
        let mut supply = self.supply(attempt.plan.tool, offer.view);
        let mut by_slot = Vec::new();
        for slot in &offer.slots {
            let (candidates, takes) = known.candidates(offer, slot, &mut supply);
            let mut values = other_values(slot, &attempt.plan, &candidates, takes);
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
        // Each argument gets its first variant before any gets its second.
        let mut variants = Vec::new();
        for _ in 0..MOST_CHOICES {
            variants.extend(by_slot.iter_mut().filter_map(Iterator::next));
        }
        variants.truncate(MOST_VARIANTS);
        variants
    }

    /// An id in a description most often only shows its format.
    fn examples(&self, known: &Known, attempt: &Attempt) -> Vec<Variant> {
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

fn variant(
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
    // The other arguments have worked, so only this one is in doubt.
    let mut sent = Sent::default();
    sent.origin = origin;
    sent.guesses_an_identifier = slot.is_identifier() && origin == Origin::Guessed;
    Variant {
        argument: slot.argument().to_owned(),
        variation,
        step: Step {
            tool: attempt.plan.tool,
            call,
        },
        sent,
    }
}

/// The values for `slot` that differ from the one in `plan`.
fn other_values(
    slot: &Slot,
    plan: &Plan,
    candidates: &[Candidate],
    takes: Takes,
) -> Vec<(Variation, Value, Origin)> {
    let present = plan.arguments.pointer(&slot.pointer());
    // A value inside an argument that is left out would come without its required siblings.
    if slot.path.len() > 1 && present.is_none() && slot.path[1] != 0
        || slot.path.len() > 2 && present.is_none()
    {
        return Vec::new();
    }
    let mut values = Vec::new();
    if !slot.choices.is_empty() {
        let harmless = slot.choices.iter().filter(|choice| {
            Harm::of_label(&choice.to_string()) != Harm::Likely
                || plan.creator.is_some()
                || takes == Takes::NoRecord
        });
        values.extend(
            harmless
                .take(MOST_CHOICES)
                .map(|choice| (Variation::Choice, choice.clone(), Origin::FromPage)),
        );
    } else if slot.kind() == "boolean" {
        values.extend(
            [true, false].map(|choice| (Variation::Choice, choice.into(), Origin::FromPage)),
        );
    } else {
        let used = candidates
            .iter()
            .find(|candidate| Some(&candidate.written) == present);
        match present {
            // A record whose text had lost its mark could not be found again, and so not deleted.
            Some(marked)
                if marked.get("$unique").is_some() && !used.is_some_and(|used| used.is_found) =>
            {
                let origin = used.map_or(Origin::Guessed, |used| used.origin);
                let mut others = [slot.for_an_edit(marked), json!({ "$unique": "" })].into_iter();
                values.extend(
                    others
                        .find(|other| other != marked)
                        .map(|other| (Variation::Value, other, origin)),
                );
            }
            _ => values.extend(alike(slot, used, candidates, plan)),
        }
        values.extend(bounds(slot).map(|bound| (Variation::Bound, bound, Origin::Free)));
        if Vocabulary::Query.is_in(&slot.key) && slot.fits(&NONSENSE.into()) {
            values.push((Variation::Nonsense, NONSENSE.into(), Origin::Free));
        }
    }
    let mut seen = Vec::from_iter(present.cloned());
    values.retain(|(_, value, _)| {
        !seen.contains(value) && {
            seen.push(value.clone());
            true
        }
    });
    // The default changes nothing by right, so it goes last.
    values.sort_by_key(|(_, value, _)| Some(value) == slot.default.as_ref());
    values
}

/// Up to two more values that are as good as the one that was `used`.
fn alike(
    slot: &Slot,
    used: Option<&Candidate>,
    candidates: &[Candidate],
    plan: &Plan,
) -> Vec<(Variation, Value, Origin)> {
    let list_of = |candidate: &Candidate| {
        candidate.written["$path"]
            .as_str()
            .map(|path| (candidate.source, path.replace(char::is_numeric, "")))
    };
    let mut others = Vec::from_iter(
        candidates
            .iter()
            .filter(|other| used.is_none_or(|used| used.value != other.value)),
    );
    let names_an_item = slot.is_identifier() || used.is_some_and(|used| used.is_found);
    if let Some(used) = used
        && names_an_item
    {
        others.retain(|other| {
            list_of(other) == list_of(used)
                && other.origin <= used.origin
                && other.is_found == used.is_found
        });
    }
    let variation = if names_an_item {
        Variation::Identifier
    } else {
        Variation::Value
    };
    let written = |other: &Candidate| {
        let has_its_source = other
            .source
            .is_none_or(|source| plan.needs.contains(&source));
        if has_its_source {
            other.written.clone()
        } else {
            other.value.clone()
        }
    };
    let origin = |other: &Candidate| {
        let is_as_sure =
            used.is_some_and(|used| list_of(other).is_some() && list_of(other) == list_of(used));
        let has_its_source = other
            .source
            .is_none_or(|source| plan.needs.contains(&source));
        if is_as_sure {
            Origin::FromPage
        } else if has_its_source {
            other.origin
        } else {
            Origin::Guessed
        }
    };
    let others = others.iter().take(2);
    others
        .map(|other| (variation, written(other), origin(other)))
        .collect()
}

fn bounds(slot: &Slot) -> impl Iterator<Item = Value> {
    let given = ["minimum", "maximum"]
        .map(|keyword| slot.rules[keyword].clone())
        .into_iter();
    given.filter(|bound| {
        bound
            .as_f64()
            .is_some_and(|bound| bound.abs() <= LARGEST_BOUND)
            && slot.fits(bound)
    })
}

/// A value in the tool's own result that is named for this argument, as `nextCursor` is for `cursor`.
fn cursor_for(slot: &Slot, execution: &Execution) -> Option<Value> {
    let found = values::in_result("", execution).into_iter();
    let mut named = found.filter(|found| {
        found.key.first().is_some_and(|word| word == "next") && found.path.matches('/').count() <= 2
    });
    let cursor = named.find(|found| {
        found.key.len() == 1 && slot.key == ["cursor"] || found.key.last() == slot.key.last()
    })?;
    slot.fits(&cursor.value).then_some(cursor.value)
}
