//! The one classifier: the only code that builds a verdict. It does no IO.
//!
//! | Module | Decides |
//! |---|---|
//! | [`conversation`] | Whether a reply makes the right calls, and what may happen next in a trial |
//! | [`call`], `rules` | Whether one call worked, failed or was refused |
//! | [`task`] | Whether a task reached its goal, and if not, where it went astray |
//! | [`attempt`] | Whether a failure on arguments that `check` chose is the page's fault |
//! | [`review`], [`shared_state`] | What stands after several attempts at one trial, or many trials |
//!
//! Structure and experiment decide. What [`crate::words`] reads in a text can only move a result toward "not measured",
//! but for an English first line that announces an error.

pub(crate) mod attempt;
pub(crate) mod call;
pub(crate) mod conversation;
mod expectation;
mod failed_requests;
mod held;
pub(crate) mod message;
mod missing;
pub(crate) mod outcome;
pub(crate) mod reason;
mod requests;
mod result;
pub mod review;
mod rules;
pub(crate) mod shared_state;
pub(crate) mod task;
