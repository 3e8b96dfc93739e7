//! Tests in a real browser: the first one found, or the one that `WEBMCP_GAUGE_CHROME` names.

mod builds;
mod calls;
mod changes;
mod diagnosis;
mod drawing;
mod effects;
mod forms;
mod frames;
mod harness;
mod identity;
mod lifecycle;
mod listening;
mod loading;
mod places;
mod probes;
mod server;
mod settling;
mod site;
mod twin;
