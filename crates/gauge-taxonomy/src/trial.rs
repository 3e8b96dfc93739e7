//! One trial: the evidence that it records, and the classifier that turns evidence into an ending.
//!
//! A trial ends in a [`Verdict`] or as [`Unmeasured`], and only a verdict can enter a rate.

pub use crate::evidence::activity::{
    Activity, Load, PageError, PageErrorKind, Request, RequestKind,
};
pub use crate::evidence::execution::{Change, ChangeKind, Execution, Status};
pub use crate::evidence::record::{
    BrowserStamp, CallRecord, Provenance, Reply, Role, Step, TrialRecord, Usage,
};
pub use crate::evidence::repeat::{Repeat, RepeatKind};
pub use crate::evidence::response::ResponseBody;
pub use crate::evidence::thrown::{Fate, Thrown};
pub use crate::evidence::{described, values};
pub use crate::verdict::attempt::{Assessment, Origin, Sent};
pub use crate::verdict::call::Call;
pub use crate::verdict::conversation::{CallPlan, Referee};
pub use crate::verdict::outcome::{Cause, Ending, Outcome, Unmeasured, Verdict};
pub use crate::verdict::reason::{Advice, Reason};
pub use crate::verdict::review;
pub use crate::verdict::task::TaskReferee;
