//! What the experiments are told of each tool: the call that worked, the way to it, and other calls to make.

use gauge_taxonomy::page::Tool;
use gauge_taxonomy::suite::ExpectedCall;
use gauge_taxonomy::trial::{Assessment, Execution, Origin, Sent, Status, TrialRecord};
use gauge_taxonomy::words::{Intent, Vocabulary, stems};
use serde_json::Value;

use super::route::Plan;
use super::{Attempt, Explorer, Known, Tried, Variant, Variation, WrongCall, value_at};

/// One call, as a case writes it.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::check) struct Step {
    pub(in crate::check) tool: usize,
    pub(in crate::check) call: ExpectedCall,
}

impl Step {
    /// What it gives for an argument, or for a [`Variant::place`].
    pub(in crate::check) fn argument(&self, name: &str) -> Option<&Value> {
        value_at(self.call.example_arguments.as_ref()?, name)
    }

    /// This call, with `name` as `other` gives it or leaves it out.
    pub(in crate::check) fn with_argument_of(&self, other: &Self, name: &str) -> Self {
        let mut step = self.clone();
        if let Some(Value::Object(arguments)) = &mut step.call.example_arguments {
            match other.argument(name) {
                Some(value) => arguments.insert(name.to_owned(), value.clone()),
                None => arguments.remove(name),
            };
        }
        step
    }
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
    /// The same for the first call that it refused, although that had values of other tools' results and no guess.
    pub(in crate::check) refused_call: Option<(Option<String>, Vec<Step>, Step)>,
    pub(in crate::check) step: Step,
    pub(in crate::check) sent: Sent,
    pub(in crate::check) record: TrialRecord,
    pub(in crate::check) assessment: Assessment,
    pub(in crate::check) variants: Vec<Variant>,
    /// A call for each further branch of a union in its schema. One may delete where the first only lists.
    pub(in crate::check) branches: Vec<Variant>,
    /// The calls that send an example of its own description.
    pub(in crate::check) examples: Vec<Variant>,
    /// The calls that a careful tool would refuse, as they name nothing or are out of range.
    pub(in crate::check) wrong_calls: Vec<WrongCall>,
    /// True if the same call was refused until other tools had been called.
    pub(in crate::check) needs_a_set_up: bool,
    /// Whether it only reads, where an experiment has shown that its trial gave the wrong idea.
    pub(in crate::check) is_shown_to_read: Option<bool>,
    /// True if its set-up has writers that it can do without, which a check of this tool alone would not call.
    pub(in crate::check) has_a_longer_set_up: bool,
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

    /// The names of the tools that are called before it.
    pub(in crate::check) fn set_up_in_words(&self) -> String {
        Vec::from_iter(
            self.set_up
                .iter()
                .map(|step| format!("`{}`", step.call.tool)),
        )
        .join(", ")
    }

    /// True if each call stores a text of its own, which a second one could not have too.
    pub(in crate::check) fn makes_a_record(&self) -> bool {
        self.step.call.is_marked() && self.set_up.iter().all(|step| !step.call.is_marked())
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

    /// The same tool with another way to it and another call, from which its variants then differ.
    pub(in crate::check) fn rebased(
        &self,
        url: &Option<String>,
        set_up: &[Step],
        step: &Step,
    ) -> Self {
        let mut subject = Self {
            url: url.clone(),
            set_up: set_up.to_vec(),
            step: step.clone(),
            ..self.clone()
        };
        if set_up != self.set_up {
            subject.fuller_set_up = None;
        } else if let Some((.., fuller)) = &mut subject.fuller_set_up {
            fuller.call.example_arguments = step.call.example_arguments.clone();
        }
        for variant in &mut subject.variants {
            // The new call is one of the variants, whose place the old call takes.
            let own = if variant.step.call.example_arguments == step.call.example_arguments {
                &self.step
            } else {
                &variant.step
            };
            variant.step = step.with_argument_of(own, &variant.argument);
        }
        for WrongCall { variant, .. } in &mut subject.wrong_calls {
            variant.step = step.with_argument_of(&variant.step, &variant.argument);
        }
        subject
            .variants
            .retain(|variant| variant.step.call.example_arguments != step.call.example_arguments);
        subject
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
        // `clear_completed` has something to do only after the writer that takes `completed`.
        let words = stems(&known.name);
        let marker = helpers.iter().copied().find(|other| {
            let mut slots = self.tools[*other].offers[0].slots.iter();
            slots.any(|slot| {
                slot.kind() == "boolean" && slot.key.iter().any(|word| words.contains(word))
            })
        });
        helpers.retain(|other| !self.uses_up_what_it_undoes(*other, known));
        let creator = helpers
            .iter()
            .copied()
            .find(|other| Vocabulary::Creating.is_in(&stems(&self.tools[*other].name)));
        helpers.truncate(3);
        helpers.extend(creator.into_iter().chain(marker));
        helpers.sort_unstable();
        helpers.dedup();
        fuller.needs.splice(0..0, helpers);
        let view = &self.views[known.offers[plan.offer].view];
        let writes = Vec::from_iter(
            tried
                .record
                .execution()
                .into_iter()
                .flat_map(|execution| execution.activity.writes()),
        );
        let is_refused_alone = |other: &Tried| {
            other.assessment == Assessment::Refused
                && other.attempt.set_up.is_empty()
                && other.attempt.plan.arguments == plan.arguments
        };
        let refused = known.tried.iter().find(|other| {
            other.assessment == Assessment::Refused
                && other.attempt.sent.origin != Origin::Guessed
                && !other.attempt.plan.needs.is_empty()
        });
        Subject {
            case,
            refused_call: refused.map(|refused| self.steps_of(&refused.attempt.plan)),
            tool: tool.clone(),
            fuller_set_up: (fuller != *plan).then(|| self.steps_of(&fuller)),
            variants: self.variants(known, attempt, tried.record.execution()),
            branches: self.other_branches(known, attempt),
            examples: self.examples(known, attempt),
            wrong_calls: self.wrong_calls(known, attempt),
            needs_a_set_up: !attempt.set_up.is_empty() && known.tried.iter().any(is_refused_alone),
            is_shown_to_read: None,
            has_a_longer_set_up: false,
            neighbours: view
                .tools
                .iter()
                .copied()
                .filter(|other| *other != plan.tool)
                .collect(),
            page: self
                .address_of(known.offers[plan.offer].view)
                .map(str::to_owned),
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

    /// True if `helper` could leave `known` with nothing to undo, as a checkout does `clear_cart`, and `submit_form` does `clear_form`.
    fn uses_up_what_it_undoes(&self, helper: usize, known: &Known) -> bool {
        let helper = &self.tools[helper];
        let own_words = stems(&known.name);
        let is_about_it = |other: &Known| stems(&other.name).last() == own_words.last();
        let commits = |other: &Known| Vocabulary::Committing.is_in(&stems(&other.name));
        let fills_it = |other: &Known| other.intent == Intent::Writes && is_about_it(other);
        if known.intent != Intent::Undoes {
            return false;
        }
        if is_about_it(helper) {
            let mut others = self.tools.iter();
            return commits(helper) && others.any(|other| fills_it(other) && !commits(other));
        }
        let mut needs = helper.worked.iter().flat_map(|worked| &worked.plan.needs);
        needs.any(|need| fills_it(&self.tools[*need]))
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
}
