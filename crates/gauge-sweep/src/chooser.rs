//! What chooses the calls of a trial.

use std::sync::Arc;

use gauge_judge::Judge;
use gauge_taxonomy::run::{JudgeKind, JudgeStamp};

/// What chooses the calls.
#[derive(Clone)]
pub(crate) enum Chooser {
    /// A model, or the embedded judge.
    Judge(Arc<dyn Judge>),
    /// Nothing: each case's required calls are made in written order.
    Smoke,
    /// A real agent, whose calls the browser reports.
    Agent(Arc<dyn crate::agent::Agent>),
}

impl Chooser {
    /// Everything about it that can move a rate.
    pub(crate) fn stamp(&self) -> JudgeStamp {
        match self {
            Self::Judge(judge) => judge.stamp(),
            Self::Smoke => JudgeStamp::new(JudgeKind::Smoke, "none"),
            Self::Agent(agent) => JudgeStamp::new(JudgeKind::Agent, agent.name()),
        }
    }

    pub(crate) fn secrets(&self) -> Vec<String> {
        match self {
            Self::Judge(judge) => judge.secrets(),
            Self::Smoke => Vec::new(),
            Self::Agent(agent) => agent.secrets(),
        }
    }
}
