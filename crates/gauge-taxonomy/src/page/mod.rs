//! What a page offers: its tools, and what a browser saw as they were registered. This is all that lint sees.

mod capture;
mod manifest;
mod manifest_file;
#[cfg(feature = "schemas")]
pub(crate) mod schema;
#[cfg(feature = "schemas")]
pub(crate) mod schema_dialect;

use std::net::IpAddr;

pub use crate::limits::MAX_TOOLS;
pub use capture::{
    Capture, FormFault, FormFaultKind, Rejection, RemovedApiUse, Support, TrialToken,
};
pub use manifest::{Declaration, Form, Manifest, SchemaWire, Source, Tool, portable_name};
#[cfg(feature = "schemas")]
pub use schema::{Violation, argument_violations, schema_faults};

/// Whether a host, written as in an address, is this machine to a browser.
pub fn is_local_host(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_ipv4() && address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}
