//! Makes a tool's experiments again, and waits longer for its page. Only what both looks have seen goes into a baseline, or fails against one.

use gauge_taxonomy::site::{Baseline, Proof, ToolBaseline, ToolStatus};
use gauge_taxonomy::trial::{Cause, Unmeasured};

use super::log::{Notes, Outcome};
use super::{Experiments, Tried};
use crate::check::plan::Subject;
use crate::chrome::locked;

impl Experiments<'_> {
    /// Has the next run take a second look, if the `first` one needs that. Gives the cases whose first look does not stand alone.
    pub(in crate::check) fn plan_second_look(&mut self, first: &Outcome) -> Option<Vec<String>> {
        let options = self.options;
        let (mut cases, mut witnesses) = (Vec::new(), Vec::new());
        for subject in self.subjects.iter().filter(|subject| subject.works()) {
            let mut proofs = first.proofs.iter();
            let Some(proof) = proofs.find(|proof| subject.case.as_ref() == Some(&proof.case))
            else {
                continue;
            };
            if options.updates_baseline {
                if self.leaves_nothing_more(subject, proof) {
                    cases.push(proof.case.clone());
                }
            } else if let Some(baseline) = &options.baseline
                && self.seems_to_have_lost(subject, baseline, proof)
            {
                cases.push(proof.case.clone());
                // A reader and a writer show each other to work.
                let entries = baseline.entries_of(&subject.tool.name);
                witnesses.extend(entries.flat_map(|entry| &entry.behaviour.witnesses));
            }
        }
        if cases.is_empty() || self.chrome.has_a_lent_tab() {
            return None;
        }
        let mut log = locked(&self.log);
        for subject in &mut self.subjects {
            let is_a_witness = witnesses.contains(&&subject.tool.name);
            subject
                .case
                .take_if(|case| !cases.contains(case) && !is_a_witness);
            // A reader may have seemed unsteady only because its page was still loading.
            if subject.case.is_some() {
                *log.of(subject) = Notes::default();
            }
        }
        self.is_a_second_look = true;
        Some(cases)
    }

    /// For a tool that no longer works, as when the first look has used up its stock. A second look that has seen nothing must not pass for one that disagrees.
    pub(super) fn end_without_a_call(&self) -> Tried {
        if self.is_a_second_look {
            return Err(Unmeasured::new(
                Cause::NoArguments,
                "its call no longer works",
            ));
        }
        Ok(())
    }

    /// True if all can be undone that it takes to show the tool again. For a reader, that includes the writes which it has followed.
    fn leaves_nothing_more(&self, subject: &Subject, proof: &Proof) -> bool {
        let is_followed = |other: &&Subject| {
            subject.only_reads() && proof.behaviour.witnesses.contains(&other.tool.name)
        };
        let mut needed = self.subjects.iter().filter(is_followed).chain([subject]);
        needed.all(|tool| tool.stays_in_the_page() || tool.leaves_nothing && tool.may_write_again)
    }

    /// Tools of one name have an entry each, and one that fits is enough.
    fn seems_to_have_lost(&self, subject: &Subject, baseline: &Baseline, proof: &Proof) -> bool {
        let status = if proof.evidence.is_empty() {
            ToolStatus::Unproven
        } else {
            ToolStatus::Proven
        };
        let has_worked = |name: &String| {
            let mut counted = self.subjects.iter().filter(|other| other.case.is_some());
            counted.any(|other| other.tool.name == *name && other.works())
        };
        let has_lost = |entry: &ToolBaseline| {
            let has_its_witnesses = entry.behaviour.witnesses.iter().all(has_worked);
            !entry.losses(proof, status, has_its_witnesses).is_empty()
        };
        let entries = Vec::from_iter(baseline.entries_of(&subject.tool.name));
        !entries.is_empty() && entries.into_iter().all(has_lost)
    }

    /// Leaves in the `first` proofs of these `cases` what the `second` ones agree with. A symptom has been seen twice already, and stands.
    pub(in crate::check) fn settle(&self, cases: &[String], first: &mut Outcome, second: &[Proof]) {
        for proof in &mut first.proofs {
            if !cases.contains(&proof.case) {
                continue;
            }
            let again = second.iter().find(|again| again.case == proof.case);
            let Some(again) = again.filter(|again| !again.ended_early) else {
                proof.ended_early = true;
                continue;
            };
            if proof.ended_early {
                *proof = again.clone();
            } else {
                let is_proven_twice = !proof.evidence.is_empty() && !again.evidence.is_empty();
                proof.agree_with(again);
                if self.options.updates_baseline && !is_proven_twice {
                    proof.evidence.clear();
                }
            }
        }
    }
}
