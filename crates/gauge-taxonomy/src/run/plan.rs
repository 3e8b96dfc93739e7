//! Which trials a run is to make.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::json::is_default;
use crate::run::Arm;
use crate::suite::Suite;
use crate::{Error, ErrorKind, Hint, digest};

const MAX_TRIALS: u64 = 10_000_000;

/// Names one trial of a run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialKey {
    /// The arm's name.
    pub arm: String,
    /// Counts from 1.
    pub session: u32,
    /// Counts from 1.
    pub repeat: u32,
    /// The case's id.
    #[serde(rename = "utteranceId")]
    pub case: String,
}

impl TrialKey {
    /// A key. Sessions and repeats count from 1.
    pub fn new(arm: impl Into<String>, session: u32, repeat: u32, case: impl Into<String>) -> Self {
        Self {
            arm: arm.into(),
            session,
            repeat,
            case: case.into(),
        }
    }

    /// Such as `1:2:add_to_cart-01`, as `report.json` names a trial.
    pub fn id(&self) -> String {
        let id = format!("{}:{}:{}", self.session, self.repeat, self.case);
        match self.arm.as_str() {
            Arm::MAIN => id,
            arm => format!("{id}@{arm}"),
        }
    }
}

impl std::fmt::Display for TrialKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} (session {}, repeat {}",
            self.case, self.session, self.repeat
        )?;
        if self.arm != Arm::MAIN {
            write!(f, ", arm {}", self.arm)?;
        }
        f.write_str(")")
    }
}

/// One of several parts of a plan, for one of several machines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// Whether the thing of this name falls to this shard: the first eight bytes of the name's
    /// SHA-256, big-endian, modulo the number of shards.
    pub fn holds(&self, name: &str) -> bool {
        let hash = digest::sha256(name)
            .into_iter()
            .take(8)
            .fold(0, |hash, byte| hash << 8 | u64::from(byte));
        hash.checked_rem(self.count.into())
            .is_some_and(|rest| rest + 1 == u64::from(self.index))
    }
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::invalid("write I/N with I from 1 to N, such as 1/4")),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The part of a suite that a run takes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Selection {
    /// Only the cases of these tools. Empty means all.
    pub tools: Vec<String>,
    /// Whether controls are left out.
    pub no_controls: bool,
    /// Ids of cases that are left out.
    pub skipped: Vec<String>,
    /// Whether cases of several steps are left out, as for a judge that gets one turn.
    pub no_sequences: bool,
    /// Whether the suite's tasks are left out, as they need a model and a page.
    #[serde(skip_serializing_if = "is_default")]
    pub no_tasks: bool,
}

/// Every trial that a run is to make.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The first is the one that others are compared with.
    pub arms: Vec<Arm>,
    /// Browser processes, one after another.
    pub sessions: u32,
    /// Trials of each case in each session.
    pub repeats: u32,
    /// The ids of the cases.
    pub cases: Vec<String>,
    /// How the cases were chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selection: Selection,
    /// The part that this journal holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shard: Option<Shard>,
}

impl Selection {
    /// Every case that this kind of judge can attempt: the embedded one has one turn, and `smoke` no choice.
    pub fn within_reach_of(judge: crate::run::JudgeKind) -> Self {
        Self {
            no_controls: judge == crate::run::JudgeKind::Smoke,
            no_sequences: judge == crate::run::JudgeKind::Embedded,
            ..Self::default()
        }
    }
}

impl Plan {
    /// A plan with the one arm `main`.
    ///
    /// # Errors
    /// When the selection names a tool or a case that the suite lacks, leaves nothing, or the plan
    /// is over ten million trials.
    pub fn new(
        suite: &Suite,
        selection: Selection,
        sessions: u32,
        repeats: u32,
    ) -> Result<Self, Error> {
        let known = suite.tools();
        if let Some(tool) = selection
            .tools
            .iter()
            .find(|tool| !known.contains(&tool.as_str()))
        {
            let known = crate::text::abbreviate(&known.join(", "), 400);
            return Err(Error::invalid(format!(
                "the suite has no cases for the tool `{tool}`; it has: {known}"
            )));
        }
        let ids: HashSet<_> = suite.cases.iter().map(|case| &case.id).collect();
        if let Some(id) = selection.skipped.iter().find(|id| !ids.contains(id)) {
            return Err(Error::invalid(format!(
                "the suite has no case `{id}` to skip; check the id"
            )));
        }
        let skipped: HashSet<_> = selection.skipped.iter().collect();
        let is_taken = |case: &&crate::suite::Case| match case.tool() {
            _ if skipped.contains(&case.id) => false,
            _ if case.is_task() => !selection.no_tasks && selection.tools.is_empty(),
            None => !selection.no_controls,
            Some(_) if selection.no_sequences && case.required_calls().len() > 1 => false,
            Some(tool) => {
                selection.tools.is_empty() || selection.tools.iter().any(|chosen| chosen == tool)
            }
        };
        let cases: Vec<_> = suite
            .cases
            .iter()
            .filter(is_taken)
            .map(|case| case.id.clone())
            .collect();
        if cases.is_empty() && selection.no_tasks {
            return Err(Error::invalid(
                "there is nothing to measure, as tasks need a model and a live page",
            )
            .with_hint(Hint::SetJudge));
        }
        if cases.is_empty() || sessions == 0 || repeats == 0 {
            let has_sequences = suite
                .cases
                .iter()
                .any(|case| case.required_calls().len() > 1);
            return Err(match selection.no_sequences && has_sequences {
                true => Error::invalid(
                    "there is nothing to measure, as cases of several steps need a model",
                )
                .with_hint(Hint::SetJudge),
                false => Error::invalid(
                    "there is nothing to measure; add cases to the suite, or leave fewer out",
                ),
            });
        }
        Self {
            arms: vec![Arm::main()],
            sessions,
            repeats,
            cases,
            selection,
            shard: None,
        }
        .checked()
    }

    /// One trial of each case.
    pub(crate) fn once(suite: &Suite) -> Self {
        Self {
            arms: vec![Arm::main()],
            sessions: 1,
            repeats: 1,
            cases: suite.cases.iter().map(|case| case.id.clone()).collect(),
            selection: Selection::default(),
            shard: None,
        }
    }

    /// The same plan over these arms.
    ///
    /// # Errors
    /// When two arms share a name, or the plan is over ten million trials.
    pub fn with_arms(self, arms: Vec<Arm>) -> Result<Self, Error> {
        Self { arms, ..self }.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        self.check().map(|()| self)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(name) = repeated(self.arms.iter().map(|arm| &arm.name)) {
            return Err(Error::invalid(format!(
                "two arms are named `{name}`; rename one"
            )));
        }
        if let Some(id) = repeated(&self.cases) {
            return Err(Error::invalid(format!(
                "the plan has the case `{id}` twice; give each case an id of its own"
            )));
        }
        if let Some(shard) = self
            .shard
            .filter(|shard| !(1..=shard.count).contains(&shard.index))
        {
            return Err(Error::invalid(format!(
                "there is no shard {shard}; they count from 1 to N"
            )));
        }
        let factors = [
            self.arms.len() as u64,
            self.cases.len() as u64,
            self.sessions.into(),
            self.repeats.into(),
        ];
        match factors.into_iter().fold(1, u64::saturating_mul) {
            0 => Err(Error::invalid("the plan has no trials")),
            1..=MAX_TRIALS => Ok(()),
            trials => Err(Error::new(
                ErrorKind::Limit,
                format!("{trials} planned trials is over the limit of 10 million"),
            )
            .with_hint(Hint::FewerTrials)),
        }
    }

    /// The trials of one session, in order. Arms are interleaved, and take turns at going first.
    pub fn session_keys(&self, session: u32) -> impl Iterator<Item = TrialKey> + '_ {
        let questions =
            (1..=self.repeats).flat_map(|repeat| self.cases.iter().map(move |case| (repeat, case)));
        let own = questions.filter(move |(repeat, case)| self.holds(session, *repeat, case));
        own.enumerate().flat_map(move |(turn, (repeat, case))| {
            let arms = self
                .arms
                .iter()
                .cycle()
                .skip(turn % self.arms.len().max(1))
                .take(self.arms.len());
            arms.map(move |arm| TrialKey::new(&arm.name, session, repeat, case))
        })
    }

    /// Every trial, in order.
    pub fn keys(&self) -> impl Iterator<Item = TrialKey> + '_ {
        (1..=self.sessions).flat_map(|session| self.session_keys(session))
    }

    /// All arms of one question fall to one shard, so that they stay paired.
    fn holds(&self, session: u32, repeat: u32, case: &str) -> bool {
        self.shard
            .is_none_or(|shard| shard.holds(&format!("{session}:{repeat}:{case}")))
    }

    /// Why `later` would drop trials of this plan, if it would.
    pub(crate) fn shrinks_to(&self, later: &Self) -> Option<String> {
        let kept: HashSet<_> = later.cases.iter().collect();
        if later.sessions < self.sessions || later.repeats < self.repeats {
            Some(format!(
                "it plans {} sessions and {} repeats",
                self.sessions, self.repeats
            ))
        } else if let Some(case) = self.cases.iter().find(|case| !kept.contains(case)) {
            Some(format!("it plans the case `{case}`, which is now left out"))
        } else if self.arms.iter().any(|arm| !later.arms.contains(arm)) {
            Some("it has other arms".to_owned())
        } else if later.shard.is_some() && later.shard != self.shard {
            Some(self.shard.map_or("it is not a shard".to_owned(), |shard| {
                format!("it is shard {shard}")
            }))
        } else {
            None
        }
    }
}

pub(crate) fn repeated<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}
