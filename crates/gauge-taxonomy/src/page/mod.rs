//! What a page offers: its tools, and what a browser saw as they were registered. This is all that lint sees.

mod address;
mod capture;
mod manifest;
mod manifest_file;
#[cfg(feature = "schemas")]
pub(crate) mod schema;
#[cfg(feature = "schemas")]
pub(crate) mod schema_dialect;

pub use crate::limits::MAX_TOOLS;
pub(crate) use address::split_address;
pub use address::{has_local_host, is_local_host, is_plain_step, without_ids};
pub use capture::{
    Capture, FormFault, FormFaultKind, Rejection, RemovedApiUse, Support, TrialToken,
};
pub use manifest::{Declaration, Form, Manifest, SchemaWire, Source, Tool, portable_name};
#[cfg(feature = "schemas")]
pub use schema::{Violation, argument_violations, schema_faults};
