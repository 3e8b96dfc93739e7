//! What chooses the calls of a trial.

use std::sync::Arc;

use gauge_judge::Judge;
use gauge_taxonomy::{JudgeKind, JudgeStamp};

/// What chooses the calls.
#[derive(Clone)]
#[non_exhaustive]
pub enum Chooser {
    /// A model, or the embedded judge.
    Judge(Arc<dyn Judge>),
    /// Nothing: each case's required calls are made in written order.
    Smoke,
    /// A real agent, whose calls the browser reports.
    #[cfg(feature = "chrome")]
    Agent(Arc<dyn crate::Agent>),
}

impl Chooser {
    /// Everything about it that can move a rate.
    pub fn stamp(&self) -> JudgeStamp {
        match self {
            Self::Judge(judge) => judge.stamp(),
            Self::Smoke => JudgeStamp::new(JudgeKind::Smoke, "none"),
            #[cfg(feature = "chrome")]
            Self::Agent(agent) => JudgeStamp::new(JudgeKind::Agent, agent.name()),
        }
    }
}

impl std::fmt::Debug for Chooser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stamp().fmt(f)
    }
}
