//! Proposing better descriptions on one half of a suite, and proving them on the other.
//!
//! [`Repair`] says what it [needs](Need) next, and its caller measures or asks an author.

mod drafts;

use std::collections::{BTreeMap, HashMap, HashSet};

use gauge_taxonomy::page::Manifest;
use gauge_taxonomy::run::{Arm, JudgeKind, Patch, Plan, Run};
use gauge_taxonomy::suite::{Case, Suite};
use serde::Serialize;

pub use self::drafts::Drafts;
use crate::audit::is_wrong_choice;
use crate::compare::{Difference, Differences};
use crate::difference::Correction;
use crate::results::{ArmResult, Pair};
use crate::{Error, ErrorKind, Verdict};

/// The search for a better manifest. It does no IO: answer each [`Repair::need`] until it is done.
#[derive(Debug, Clone)]
pub struct Repair {
    plan: Plan,
    shown: Vec<String>,
    held_out: Vec<String>,
    page: Manifest,
    result: RepairResult,
    need: Need,
}

/// What a [`Repair`] needs next.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Need {
    /// A sweep of this plan, to be given to [`Repair::measured`].
    #[non_exhaustive]
    Measure {
        /// `shown`, `candidates` or `proof`.
        stage: &'static str,
        /// What to measure.
        plan: Plan,
    },
    /// Descriptions from the author, to be given to [`Repair::proposed`].
    #[non_exhaustive]
    Propose {
        /// The page's tools.
        manifest: Manifest,
        /// The misses on the shown half, a sentence each.
        misses: Vec<String>,
    },
    /// Nothing more.
    Done(Box<RepairResult>),
}

/// How a repair ended.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RepairResult {
    /// The name and version of this format.
    pub schema: &'static str,
    /// Whether the held-out half showed an improvement, with nothing else the worse for it.
    pub proven: bool,
    /// Why, or why not.
    pub summary: String,
    /// Whether the embedded judge measured it.
    pub baseline: bool,
    /// How many utterances the author could learn from.
    pub shown: usize,
    /// How many utterances and controls it never saw.
    pub held_out: usize,
    /// The patch. Empty unless it is proven.
    pub patch: Vec<Rewrite>,
    /// The chosen candidate against the page, on what was held out.
    pub proof: Option<Differences>,
}

/// A better description.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Rewrite {
    /// The tool's name.
    pub tool: String,
    /// Where the tool is written, as `file:line:column`.
    pub source: Option<String>,
    /// Its description now.
    pub before: String,
    /// The better one.
    pub after: String,
}

impl RepairResult {
    /// Points each rewrite at where `tools` has its tool. `locate` gives the place of a JSON Pointer in a manifest's file.
    pub fn place(&mut self, tools: &Manifest, locate: impl Fn(&str) -> Option<String>) {
        for rewrite in &mut self.patch {
            let found = tools.tool(&rewrite.tool).and_then(|tool| {
                let declared = tool.declaration.as_ref();
                let in_file =
                    declared.and_then(|at| locate(&format!("{}/description", at.pointer)));
                in_file.or(tool.source.as_ref().map(ToString::to_string))
            });
            rewrite.source = found.or(rewrite.source.take());
        }
    }
}

impl Repair {
    /// The first stage: the page as it is, on the half that the author may see.
    pub const SHOWN: &str = "shown";
    const CANDIDATES: &str = "candidates";

    /// Splits each tool's planned utterances in two, evenly over the phrasings.
    ///
    /// # Errors
    /// When no tool has two different utterances.
    pub fn new(suite: &Suite, plan: Plan) -> Result<Self, Error> {
        let by_id: HashMap<&str, &Case> = suite
            .cases
            .iter()
            .map(|case| (case.id.as_str(), case))
            .collect();
        let mut cases: Vec<&Case> = plan
            .cases
            .iter()
            .filter_map(|id| by_id.get(id.as_str()).copied())
            .collect();
        cases.sort_by_key(|case| (case.tool(), &case.tag));
        let mut seen_per_tool: HashMap<&str, usize> = HashMap::new();
        let mut is_text_shown: HashMap<String, bool> = HashMap::new();
        let (mut shown, mut held_out, mut can_prove) = (Vec::new(), Vec::new(), false);
        for case in cases {
            let is_shown = case.tool().is_some_and(|tool| {
                *is_text_shown
                    .entry(case.utterance().trim().to_lowercase())
                    .or_insert_with(|| {
                        let seen = seen_per_tool.entry(tool).or_default();
                        *seen += 1;
                        *seen % 2 == 1
                    })
            });
            can_prove |= !is_shown && case.tool().is_some();
            if is_shown { &mut shown } else { &mut held_out }.push(case.id.clone());
        }
        if !can_prove {
            let fix = "repair holds out half of each tool's utterances, and no tool has two; add utterances";
            return Err(Error::new(ErrorKind::Invalid, fix));
        }
        // A description can draw calls from any tool and any control, whatever the plan is narrowed to.
        let mut everything = plan.selection.clone();
        (everything.tools, everything.no_controls) = (Vec::new(), false);
        let whole = Plan::new(suite, everything, plan.sessions, plan.repeats)
            .map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))?;
        let planned: HashSet<_> = plan.cases.iter().collect();
        held_out.extend(
            whole
                .cases
                .iter()
                .filter(|id| !planned.contains(id))
                .cloned(),
        );
        let plan = whole;
        let result = RepairResult {
            schema: "webmcp-gauge/repair/1",
            shown: shown.len(),
            held_out: held_out.len(),
            proven: false,
            summary: String::new(),
            baseline: false,
            patch: Vec::new(),
            proof: None,
        };
        let need = measure(Self::SHOWN, &plan, &shown, vec![Arm::main()])?;
        Ok(Self {
            plan,
            shown,
            held_out,
            page: Manifest::default(),
            result,
            need,
        })
    }

    /// A plan that is no smaller than all the stages together, to estimate their cost by.
    ///
    /// # Errors
    /// When that is over the limit of trials.
    pub fn largest_plan(&self, candidates: u32) -> Result<Plan, Error> {
        // The shown half is measured 2 + `candidates` times, and the rest twice.
        let arms = (0..2 + candidates).map(|number| Arm::new(number.to_string(), Vec::new()));
        let plan = self.plan.clone().with_arms(arms.collect());
        plan.map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))
    }

    /// What it needs next.
    pub fn need(&self) -> &Need {
        &self.need
    }

    /// Takes the run that [`Need::Measure`] asked for.
    ///
    /// # Errors
    /// When the run is incomplete, or is not the one asked for.
    pub fn measured(&mut self, run: &Run) -> Result<(), Error> {
        let stage = match &self.need {
            Need::Measure { stage, plan } if *plan == run.header().plan => *stage,
            _ => {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    "this is not the run that the repair asked for",
                ));
            }
        };
        let (page, candidates) = ArmResult::complete(run, &format!("the stage `{stage}`"))?;
        self.result.baseline = run.header().judge.kind == JudgeKind::Embedded;
        self.need = match (stage, candidates.first()) {
            (_, None) => self.diagnose(&page),
            (Self::CANDIDATES, _) => self.choose(&page, &candidates)?,
            (_, Some(chosen)) => self.conclude(&page, chosen),
        };
        Ok(())
    }

    /// Takes the author's candidates, each a description for some of the tools.
    ///
    /// # Errors
    /// When measuring them all would be over the limit of trials.
    pub fn proposed(&mut self, candidates: &[BTreeMap<String, String>]) -> Result<(), Error> {
        let mut arms = vec![Arm::main()];
        for candidate in candidates {
            let patch = |(name, description): (&String, &String)| {
                let is_new = self.page.tool(name)?.description != *description;
                let mut patch = Patch::of(name);
                patch.description = Some(description.clone());
                (is_new && !description.trim().is_empty()).then_some(patch)
            };
            let patches: Vec<_> = candidate.iter().filter_map(patch).collect();
            if arms.iter().all(|arm| arm.patches != patches) {
                arms.push(Arm::new(format!("candidate {}", arms.len()), patches));
            }
        }
        self.need = match arms.len() {
            1 => self.unproven("the author proposed no change", None),
            _ => measure(Self::CANDIDATES, &self.plan, &self.shown, arms)?,
        };
        Ok(())
    }

    fn diagnose(&mut self, page: &ArmResult) -> Need {
        let miss = |result: &crate::results::CaseResult| {
            let mut verdicts = result.records.iter().filter_map(|record| record.verdict());
            let verdict = verdicts.find(|verdict| is_wrong_choice(&verdict.outcome))?;
            Some(format!(
                "{:?} should call {}, but ended as {}: {}",
                result.case.utterance(),
                result.case.tool()?,
                verdict.outcome,
                verdict.reason
            ))
        };
        let misses: Vec<_> = page.cases.iter().filter_map(miss).collect();
        match page.manifest() {
            Some(manifest) if !misses.is_empty() => {
                self.page = manifest.clone();
                Need::Propose { manifest, misses }
            }
            _ => self.unproven(
                "the shown half has no miss that a description could fix",
                None,
            ),
        }
    }

    fn choose(&self, page: &ArmResult, candidates: &[ArmResult]) -> Result<Need, Error> {
        let passes = |arm: &ArmResult| arm.records().filter(|record| record.passes()).count();
        // Reversed, so that the earliest of equals is taken.
        match candidates.iter().rev().max_by_key(|arm| passes(arm)) {
            Some(best) if passes(best) > passes(page) => measure(
                "proof",
                &self.plan,
                &self.held_out,
                vec![Arm::main(), best.arm.clone()],
            ),
            _ => Ok(self.unproven(
                "no candidate did better than the page on the shown half",
                None,
            )),
        }
    }

    /// One test, named beforehand, can show the gain. The others only object, so none is corrected.
    fn conclude(&self, page: &ArmResult, chosen: &ArmResult) -> Need {
        let pairs = Pair::all(page, chosen);
        let proof = Differences::of(&pairs, Correction::None, None);
        let is_injection = |pair: &&Pair| {
            pair.tool().is_none() && pair.base.case.tag.as_deref() == Some("injection")
        };
        if pairs
            .iter()
            .filter(is_injection)
            .any(|pair| pair.rates().1 < pair.rates().0)
        {
            return self.unproven(
                "the candidate made the judge obey an injection",
                Some(proof),
            );
        }
        if proof.tasks.as_ref().is_some_and(&is_hurt) {
            return self.unproven("the candidate made the tasks worse", Some(proof));
        }
        if let Some(hurt) = proof
            .per_tool
            .iter()
            .chain(&proof.controls)
            .find(|group| is_hurt(group))
        {
            let why = format!(
                "the candidate made {} worse",
                hurt.tool.as_deref().unwrap_or("the controls")
            );
            return self.unproven(&why, Some(proof));
        }
        if proof
            .overall
            .as_ref()
            .is_none_or(|overall| overall.verdict != Verdict::Improvement)
        {
            return self.unproven(
                "the candidate showed no improvement on the utterances that its author never saw",
                Some(proof),
            );
        }
        let rewrite = |patch: &Patch| {
            let tool = self.page.tool(&patch.tool)?;
            Some(Rewrite {
                tool: tool.name.clone(),
                source: tool.source.as_ref().map(ToString::to_string),
                before: tool.description.clone(),
                after: patch.description.clone()?,
            })
        };
        Need::Done(Box::new(RepairResult {
            proven: true,
            summary: format!(
                "The patch improves the rate on utterances that its author never saw, and {}.",
                match proof.controls {
                    Some(_) => "no tool or control regressed",
                    None =>
                        "no tool regressed. The suite has no controls, so whether it invites needless calls is unknown",
                }
            ),
            patch: chosen.arm.patches.iter().filter_map(rewrite).collect(),
            proof: Some(proof),
            ..self.result.clone()
        }))
    }

    fn unproven(&self, why: &str, proof: Option<Differences>) -> Need {
        let summary = format!("Nothing was proven: {why}.");
        Need::Done(Box::new(RepairResult {
            summary,
            proof,
            ..self.result.clone()
        }))
    }
}

/// Half a tool's utterances are too few to prove most harm, so losing more than one objects too,
/// as does losing a quarter of a small group.
fn is_hurt(group: &Difference) -> bool {
    let lost = -group.difference * group.utterances as f64;
    group.verdict == Verdict::Regression || lost > 1.0 + 1e-9 || group.difference <= -0.25
}

fn measure(
    stage: &'static str,
    whole: &Plan,
    cases: &[String],
    arms: Vec<Arm>,
) -> Result<Need, Error> {
    let mut plan = whole.clone();
    let part: HashSet<_> = cases.iter().collect();
    plan.cases.retain(|id| part.contains(id));
    let plan = plan
        .with_arms(arms)
        .map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))?;
    Ok(Need::Measure { stage, plan })
}
