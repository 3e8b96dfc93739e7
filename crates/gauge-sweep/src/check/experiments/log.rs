//! What the experiments have seen so far.

use std::collections::{BTreeMap, HashSet};

use gauge_taxonomy::site::{Proof, Symptom, SymptomKind};
use gauge_taxonomy::trial::Execution;
use serde_json::Value;

use super::answer::{Answer, Leaf};
use super::arguments::is_for_another_choice;
use super::behaviour::Calls;
use super::causes::one_for_each_cause;
use super::drawings::Drawing;
use super::effects::Effects;
use super::volatile::VolatileFields;
use crate::check::plan::{Made, Subject};

const MOST_EVIDENCE: usize = 3;
const MOST_ANSWERS: usize = 12;
const MOST_DATA: usize = 20_000;

/// What the experiments have come to.
pub(in crate::check) struct Outcome {
    pub(in crate::check) proofs: Vec<Proof>,
    pub(in crate::check) symptoms: Vec<Symptom>,
    /// For each page, the calls whose writes reached their server.
    pub(in crate::check) writes: Vec<Vec<Made>>,
}

/// What is known of one tool.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) proof: Proof,
    pub(super) calls: Calls,
    pub(super) effects: Effects,
    /// Whether the same call gives another answer each time, as a clock does.
    pub(super) is_unsteady: bool,
    /// Of a reader that is steady but for these.
    pub(super) volatile: VolatileFields,
    /// True for a reader whose call leaves nothing on the page but a line in a log.
    pub(super) leaves_the_page: bool,
    /// True for a reader whose usual call leaves more than that, on a page that does not change by itself.
    pub(super) opens_a_view: bool,
    /// True for a reader that changes the page for other values. Its usual call may have asked for the present view, and would restore that.
    pub(super) sets_the_view: bool,
    /// True for a writer that has had a lasting effect which no reader showed.
    pub(super) is_seen_by_no_reader: bool,
    /// True for a writer whose call uses up what its next call would need, as a checkout does a cart.
    pub(super) uses_up_its_page: bool,
    /// The optional arguments without which its usual call has failed.
    pub(super) needed_options: HashSet<String>,
    /// True for a writer after whose last write the page has changed again while its readers ran.
    pub(super) seems_drawn_by_readers: bool,
    /// Why it should have had something to give, if it never has.
    pub(super) should_not_be_empty: Option<String>,
    /// Of a writer, each change of a reader's answer, and whether the page followed.
    pub(super) drawings: Vec<Drawing>,
    /// Whether the page has followed one of its later writes.
    pub(super) is_drawn_at_times: bool,
    /// Its distinct answers, each with the arguments as text.
    pub(super) answers: Vec<(String, Answer)>,
}

/// A symptom's kind, its tools, and what tells several of those apart, such as an argument's name.
type Key = (SymptomKind, Vec<String>, String);

fn key_of_an_argument(subject: &Subject, argument: &str) -> Key {
    let tools = vec![subject.tool.name.clone()];
    (SymptomKind::IgnoredArgument, tools, argument.to_owned())
}

struct Suspicion {
    /// The tool whose experiment saw it, and can see it again.
    seen_by: usize,
    times: u32,
    symptom: Symptom,
}

#[derive(Default)]
pub(super) struct Log {
    notes: BTreeMap<usize, Notes>,
    /// The texts in the lists of all answers, in lower case.
    data: HashSet<String>,
    suspicions: BTreeMap<Key, Suspicion>,
    pub(super) writes: Vec<Vec<Made>>,
}

impl Log {
    pub(super) fn of(&mut self, subject: &Subject) -> &mut Notes {
        self.notes.entry(subject.step.tool).or_default()
    }

    pub(super) fn note_evidence(&mut self, subject: &Subject, sentence: String) {
        let evidence = &mut self.of(subject).proof.evidence;
        if !evidence.contains(&sentence) {
            evidence.push(sentence);
        }
    }

    pub(super) fn note_tried(&mut self, subject: &Subject, what: &str) {
        let tried = &mut self.of(subject).proof.tried;
        if !tried.iter().any(|known| known == what) {
            tried.push(what.to_owned());
        }
    }

    pub(super) fn note_argument(&mut self, subject: &Subject, argument: &str, matters: bool) {
        let proof = &mut self.of(subject).proof;
        let arguments = if matters {
            &mut proof.behaviour.arguments
        } else {
            &mut proof.idle_arguments
        };
        arguments.insert(argument.to_owned());
    }

    /// Takes in a call that has worked.
    pub(super) fn note_answer(
        &mut self,
        subject: &Subject,
        arguments: &Value,
        execution: &Execution,
        answer: &Answer,
    ) {
        self.of(subject).calls.add(arguments, execution, answer);
        let listed = answer.leaves().into_iter().filter(Leaf::is_in_a_list);
        let texts = listed.filter_map(|leaf| leaf.telling().map(str::to_lowercase));
        self.data
            .extend(texts.take(MOST_DATA.saturating_sub(self.data.len())));
        let arguments = arguments.to_string();
        let answers = &mut self.of(subject).answers;
        let fills_a_list =
            |(_, known): &(String, Answer)| known.empty_lists().len() > answer.empty_lists().len();
        let has_room = answers.len() < MOST_ANSWERS
            || answers.iter().all(fills_a_list)
            || !answer.is_empty() && answers.iter().all(|(_, known)| known.is_empty());
        if has_room
            && !answers
                .iter()
                .any(|known| (&known.0, &known.1) == (&arguments, answer))
        {
            answers.push((arguments, answer.clone()));
        }
    }

    /// Takes in one observation of a symptom, by the experiments on `subject`.
    pub(super) fn suspect(&mut self, subject: &Subject, detail: &str, mut symptom: Symptom) {
        if !symptom.tools.contains(&subject.tool.name) {
            symptom.seen_with = Some(subject.tool.name.clone());
        }
        self.add(subject.step.tool, detail, symptom, 1);
    }

    /// Takes in one observation that `argument` makes no difference.
    pub(super) fn suspect_argument(&mut self, subject: &Subject, argument: &str, message: String) {
        if is_for_another_choice(subject, argument) {
            return;
        }
        let symptom = Symptom::new(SymptomKind::IgnoredArgument, &subject.tool.name, message);
        self.suspect(subject, argument, symptom);
    }

    /// Takes back that `argument` makes no difference.
    pub(super) fn excuse_argument(&mut self, subject: &Subject, argument: &str) {
        self.suspicions
            .remove(&key_of_an_argument(subject, argument));
    }

    /// The same, for one that the answer has been seen to follow.
    pub(super) fn acquit_argument(&mut self, subject: &Subject, argument: &str) {
        self.excuse_argument(subject, argument);
        self.note_argument(subject, argument, true);
        self.note_followed(subject, argument);
    }

    /// Notes as evidence that the answer follows `argument`.
    pub(super) fn note_followed(&mut self, subject: &Subject, argument: &str) {
        self.note_evidence(subject, format!("Its answer follows `{argument}`."));
    }

    /// Takes in a symptom that its experiment has seen twice, or has proof of.
    pub(super) fn confirm(&mut self, detail: &str, symptom: Symptom) {
        self.add(usize::MAX, detail, symptom, 2);
    }

    fn add(&mut self, seen_by: usize, detail: &str, symptom: Symptom, times: u32) {
        let key = (symptom.kind, symptom.tools.clone(), detail.to_owned());
        self.suspicions
            .entry(key)
            .or_insert(Suspicion {
                seen_by,
                times: 0,
                symptom,
            })
            .times += times;
    }

    /// True if the experiments on `subject` have seen a symptom just once.
    pub(super) fn has_doubts(&self, subject: &Subject) -> bool {
        self.suspicions
            .values()
            .any(|suspicion| suspicion.seen_by == subject.step.tool && suspicion.times == 1)
    }

    /// True if they have seen one of this kind just once.
    pub(super) fn doubts(&self, subject: &Subject, kinds: &[SymptomKind]) -> bool {
        let mut suspicions = self.suspicions.values();
        suspicions.any(|suspicion| {
            suspicion.seen_by == subject.step.tool
                && suspicion.times == 1
                && kinds.contains(&suspicion.symptom.kind)
        })
    }

    /// True if they have seen just once that `argument` is ignored.
    pub(super) fn doubts_argument(&self, subject: &Subject, argument: &str) -> bool {
        self.suspicions
            .get(&key_of_an_argument(subject, argument))
            .is_some_and(|suspicion| suspicion.times == 1)
    }

    /// A log for a second look, which knows only how each reader behaves. The experiments on writers rely on that.
    pub(super) fn of_the_readers_habits(&self) -> Self {
        let habits = self.notes.iter().map(|(tool, notes)| {
            let habits = Notes {
                is_unsteady: notes.is_unsteady,
                volatile: notes.volatile.clone(),
                leaves_the_page: notes.leaves_the_page,
                sets_the_view: notes.sets_the_view,
                ..Notes::default()
            };
            (*tool, habits)
        });
        Self {
            notes: habits.collect(),
            ..Self::default()
        }
    }

    pub(super) fn outcome(mut self, subjects: &[Subject]) -> Outcome {
        let seen_twice = self
            .suspicions
            .into_iter()
            .filter(|(_, suspicion)| suspicion.times > 1)
            .map(|((.., detail), suspicion)| (detail, suspicion.symptom));
        let symptoms = one_for_each_cause(seen_twice.collect());
        let mut proofs = Vec::new();
        for subject in subjects {
            let Some(case) = &subject.case else { continue };
            let notes = self.notes.remove(&subject.step.tool).unwrap_or_default();
            let mut proof = notes.proof;
            notes.calls.describe(&mut proof, &self.data);
            if subject.only_reads() {
                // A reader need not keep a cache or a log, and a page that has just loaded may change by itself.
                let has_a_view = notes.opens_a_view || notes.sets_the_view;
                let changes = &mut proof.behaviour.changes;
                let by_chance = changes.extract_if(.., |change| {
                    change == "storage" || change == "page" && !has_a_view
                });
                proof.at_times.changes.extend(by_chance);
            }
            notes.effects.describe(&mut proof, &self.data);
            proof.case = case.clone();
            proof
                .idle_arguments
                .retain(|argument| !proof.behaviour.arguments.contains(argument));
            proof
                .unmoved_readers
                .retain(|reader| !proof.behaviour.witnesses.contains(reader));
            proof
                .behaviour
                .refuses
                .retain(|argument| !proof.unrefused_calls.contains(argument));
            proof.may_be_done_already = subject.may_be_done_already();
            proof.evidence.sort();
            proof.evidence.truncate(MOST_EVIDENCE);

            proofs.push(proof);
        }
        Outcome {
            proofs,
            symptoms,
            writes: self.writes,
        }
    }
}
