//! One trial: the evidence that it records, and the [`Referee`] that turns evidence into an ending.
//!
//! A trial ends in a [`Verdict`] or as [`Unmeasured`], and only a verdict can enter a rate.

mod activity;
mod classify;
pub(crate) mod execution;
mod outcome;
pub(crate) mod output;
mod record;

pub use activity::{Activity, Load, PageError, PageErrorKind, Request, RequestKind};
pub use classify::{CallPlan, Referee};
pub use execution::{Change, Execution, Status, without_result};
pub use outcome::{Cause, Ending, Outcome, Unmeasured, Verdict};
pub use record::{BrowserStamp, CallRecord, Provenance, Reply, Role, Step, TrialRecord, Usage};
