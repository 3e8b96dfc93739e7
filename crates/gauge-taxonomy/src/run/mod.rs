//! A run as its journal holds it: a [`Header`] with the [`Plan`], and a record of each trial. It has no rates.

mod breach;
mod dates;
mod edits;
pub(crate) mod header;
mod journal;
mod judge_proof;
pub(crate) mod model_name;
mod patch;
pub(crate) mod plan;
mod reuse;
mod upgrade;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufRead;

use crate::Hint;
use crate::page::Manifest;
use crate::suite::Case;
use crate::trial::{Cause, TrialRecord};
pub use crate::verdict::shared_state::{SharedState, Suspect};
use crate::{Error, ErrorKind};
pub use breach::BreachWatch;
pub use header::{Execute, Gates, Header, JudgeKind, JudgeStamp, Settings, Subject};
pub use journal::{Entry, Lines};
pub use judge_proof::JudgeProof;
pub use patch::{Arm, Patch, Patched};
pub use plan::{Plan, Selection, Shard, TrialKey};
pub use reuse::{Replies, Reused, fingerprint};

const ABRIDGED_BYTES: usize = 600;

/// A header, and every attempt at its trials.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    header: Header,
    attempts: Vec<TrialRecord>,
    standing: HashMap<TrialKey, usize>,
    manifests: BTreeMap<String, Manifest>,
    proof: JudgeProof,
}

/// The folder of one judge's journal in a run of several.
pub fn folder_name(judge: &str) -> String {
    let name = judge.replace(|c: char| !c.is_alphanumeric() && !".-_".contains(c), "-");
    name.trim_start_matches('.').to_owned()
}

/// How much of a plan was measured.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// Trials in the plan.
    pub expected: u64,
    /// Those that were measured.
    pub measured: u64,
    /// Those that were not, as the judge's reply was a slip. They are not made again.
    pub slips: u64,
    /// The first ten that were not measured.
    pub first_missing: Vec<TrialKey>,
}

impl Coverage {
    /// How many trials are missing.
    pub fn missing(&self) -> u64 {
        self.expected.saturating_sub(self.measured)
    }

    /// How many of those a resumed run would try again.
    pub fn outstanding(&self) -> u64 {
        self.missing().saturating_sub(self.slips)
    }
}

impl Run {
    /// A run with no records yet.
    pub fn new(header: Header) -> Self {
        Self {
            header,
            attempts: Vec::new(),
            standing: HashMap::new(),
            manifests: BTreeMap::new(),
            proof: JudgeProof::default(),
        }
    }

    /// Reads a journal whole.
    ///
    /// # Errors
    /// When it has no header, is damaged before its last line, or mixes two experiments.
    pub fn read(journal: impl BufRead) -> Result<Self, Error> {
        Self::read_with(journal, |_| {})
    }

    /// Reads a journal in little memory: without raw replies, and with outputs as short text.
    ///
    /// # Errors
    /// As [`Run::read`].
    pub fn read_abridged(journal: impl BufRead) -> Result<Self, Error> {
        Self::read_with(journal, |record| record.abridge(ABRIDGED_BYTES))
    }

    fn read_with(journal: impl BufRead, prepare: impl Fn(&mut TrialRecord)) -> Result<Self, Error> {
        let mut lines = Lines::new(journal);
        let Some(Entry::Header(header)) = lines.next_entry()? else {
            return Err(Error::invalid(
                "the journal has no header, so the run never began; run it again",
            ));
        };
        let mut run = Self::new(*header);
        while let Some(entry) = lines.next_entry()? {
            match entry {
                Entry::Header(later) => {
                    run.header.check_resumed_by(&later).map_err(|why| {
                        Error::new(ErrorKind::Mismatch, format!("the journal holds two different runs ({why}); join shards with `merge`"))
                    })?;
                    run.header = *later;
                }
                Entry::Record(mut record) => {
                    upgrade::record(&run.header, &mut record);
                    // A check has few records, and its report reads their results.
                    if run.header.site.is_none() {
                        prepare(&mut record);
                    }
                    run.push(*record);
                }
            }
        }
        run.excuse_shared_state();
        Ok(run)
    }

    /// A call may fail first and pass only later, or in another shard, so this takes the whole run.
    fn excuse_shared_state(&mut self) {
        let cases = self.header.suite.by_id();
        let suspect = |(index, record): (usize, &TrialRecord)| {
            Some((index, Suspect::of(cases.get(&record.key.case)?, record)?))
        };
        let suspects: Vec<_> = self
            .attempts
            .iter()
            .enumerate()
            .filter_map(suspect)
            .collect();
        if suspects.is_empty() || !self.header.is_since_version_2() {
            return;
        }
        let mut shared = SharedState::default();
        for record in &self.attempts {
            cases
                .get(&record.key.case)
                .into_iter()
                .for_each(|case| shared.note(case, record));
        }
        for (index, suspect) in suspects {
            if let Some(excuse) = shared.excuse(&suspect) {
                self.attempts[index].ending = Err(excuse);
            }
        }
        (self.standing, self.proof) = Default::default();
        std::mem::take(&mut self.attempts)
            .into_iter()
            .for_each(|record| self.push(record));
    }

    /// Whether any call wrote to the page's server.
    pub(crate) fn has_written(&self) -> bool {
        self.attempts.iter().any(TrialRecord::has_written)
    }

    /// Adds an attempt. A trial's first measurement stands; until there is one, its last attempt.
    pub fn push(&mut self, mut record: TrialRecord) {
        if let Some(manifest) = record.manifest.take() {
            let digest = record
                .manifest_digest
                .clone()
                .unwrap_or_else(|| manifest.digest());
            self.manifests.entry(digest).or_insert(manifest);
        }
        let voided = HashSet::<_>::from_iter(self.proof.note(&record));
        if !voided.is_empty() {
            let attempts = self.attempts.iter_mut().filter(|earlier| {
                voided.contains(&earlier.key) && (earlier.ending.is_ok() || earlier.is_slip())
            });
            attempts.for_each(|earlier| earlier.ending = record.ending.clone());
        }
        if self
            .record(&record.key)
            .is_none_or(|earlier| earlier.ending.is_err())
        {
            self.standing
                .insert(record.key.clone(), self.attempts.len());
        }
        self.attempts.push(record);
    }

    /// What the run is.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The header, to report the same records under other gates or labels.
    pub fn header_mut(&mut self) -> &mut Header {
        &mut self.header
    }

    /// Every attempt, in the order of the journal, with those that a later one replaced.
    pub fn attempts(&self) -> &[TrialRecord] {
        &self.attempts
    }

    /// The attempt that stands for a trial.
    pub fn record(&self, key: &TrialKey) -> Option<&TrialRecord> {
        self.standing.get(key).map(|index| &self.attempts[*index])
    }

    /// The attempt that stands for each planned trial that has one, in the order of the plan.
    pub fn records(&self) -> impl Iterator<Item = &TrialRecord> {
        self.header.plan.keys().filter_map(|key| self.record(&key))
    }

    /// The planned cases, in order.
    pub fn cases(&self) -> Vec<&Case> {
        let planned: HashSet<_> = self.header.plan.cases.iter().collect();
        self.header
            .suite
            .cases
            .iter()
            .filter(|case| planned.contains(&case.id))
            .collect()
    }

    /// Every set of tools that a trial began with, by its digest.
    pub fn manifests(&self) -> &BTreeMap<String, Manifest> {
        &self.manifests
    }

    /// The tools that most trials began with.
    pub fn manifest(&self) -> Option<&Manifest> {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for digest in self
            .records()
            .filter_map(|record| record.manifest_digest.as_ref())
        {
            *counts.entry(digest).or_default() += 1;
        }
        self.manifests
            .get(counts.into_iter().max_by_key(|(_, count)| *count)?.0)
    }

    /// Whether a record is a slip that stands. The first classifier's runs asked for those again.
    pub fn is_slip(&self, record: &TrialRecord) -> bool {
        record.is_slip() && self.header.is_since_version_2()
    }

    /// How much of the plan was measured.
    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for key in self.header.plan.keys() {
            coverage.expected += 1;
            coverage.slips +=
                u64::from(self.record(&key).is_some_and(|record| self.is_slip(record)));
            if self.record(&key).and_then(TrialRecord::verdict).is_some() {
                coverage.measured += 1;
            } else if coverage.first_missing.len() < 10 {
                coverage.first_missing.push(key);
            }
        }
        coverage
    }

    /// What to do about the trials that are not measured. A run cannot be resumed after a change to the suite or to what the judge is sent.
    pub fn how_to_finish(&self) -> Hint {
        let only_slips = self.coverage().outstanding() == 0;
        let mut causes = self
            .records()
            .filter(|record| only_slips || !self.is_slip(record))
            .filter_map(|record| record.ending.as_ref().err());
        let needs_a_change = causes.any(|failure| {
            matches!(
                failure.kind,
                Cause::BadCase
                    | Cause::NoArguments
                    | Cause::UnclearResult
                    | Cause::JudgeTruncated
                    | Cause::JudgeBlocked
                    | Cause::JudgeCallInText
                    | Cause::JudgeRefused
            )
        });
        match only_slips || needs_a_change || !self.header.is_resumable() {
            true => Hint::FixThenStartOver,
            false => Hint::FixThenResume,
        }
    }

    /// Joins another part of the same plan. The result does not depend on the order of the parts,
    /// and is no longer a shard.
    ///
    /// # Errors
    /// When `other` is another experiment, or measured one of these trials differently.
    pub fn merge(mut self, other: Self) -> Result<Self, Error> {
        let mismatch = |why: String| Err(Error::new(ErrorKind::Mismatch, why));
        other.header.check_same_experiment(&self.header)?;
        let (own, theirs) = (&self.header.plan, &other.header.plan);
        if (own.sessions, own.repeats, &own.cases, &own.arms)
            != (theirs.sessions, theirs.repeats, &theirs.cases, &theirs.arms)
        {
            return mismatch(
                "it has another plan: other sessions, repeats, cases or arms".to_owned(),
            );
        }
        if self.header.settings.execute != other.header.settings.execute {
            return mismatch("it was made with another choice of which tools execute".to_owned());
        }
        let has_one_page = self
            .header
            .suite
            .cases
            .iter()
            .all(|case| case.url.is_none());
        let have_written = self.has_written() || other.has_written();
        let is_known = |theirs: &Manifest| {
            let mut own = self.manifests.values();
            own.any(|own| own.edited_tool(theirs, have_written).is_none())
        };
        if has_one_page
            && !self.manifests.is_empty()
            && !other.manifests.is_empty()
            && !other.manifests.values().any(is_known)
        {
            return mismatch("the page offered it other tools".to_owned());
        }
        for record in other.attempts.iter().filter(|record| record.ending.is_ok()) {
            if self
                .record(&record.key)
                .is_some_and(|own| own.ending.is_ok() && own != record)
            {
                return mismatch(format!(
                    "it holds another measurement of the trial {}; keep one of the two runs",
                    record.key
                ));
            }
        }
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.extend(other.attempts);
        attempts.sort_by(|a, b| (&a.started_at, &a.key).cmp(&(&b.started_at, &b.key)));
        attempts.dedup();
        (self.standing, self.proof) = Default::default();
        self.manifests.extend(other.manifests);
        attempts.into_iter().for_each(|record| self.push(record));
        self.excuse_shared_state();
        self.header.plan.shard = None;
        self.header.settings.signed_in |= other.header.settings.signed_in;
        self.header.settings.show_results &= other.header.settings.show_results;
        let (gates, theirs) = (&mut self.header.settings.gates, other.header.settings.gates);
        gates.accepts_baseline &= theirs.accepts_baseline;
        gates.fail_under = gates
            .fail_under
            .into_iter()
            .chain(theirs.fail_under)
            .reduce(f64::max);
        gates.max_false_positive_rate = gates
            .max_false_positive_rate
            .into_iter()
            .chain(theirs.max_false_positive_rate)
            .reduce(f64::min);
        Ok(self)
    }
}
