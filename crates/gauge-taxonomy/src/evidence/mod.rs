//! What was seen of a call, as plain data. Nothing here decides an outcome: that is [`crate::verdict`]'s job.

pub(crate) mod activity;
pub mod described;
pub(crate) mod execution;
pub(crate) mod output;
pub(crate) mod record;
pub(crate) mod repeat;
pub(crate) mod response;
pub(crate) mod thrown;
pub mod values;
