//! Turns a plan of WebMCP trials into durable records.
//!
//! It knows nothing of rates or verdicts on a run: those are read from the journal.

#[cfg(feature = "chrome")]
mod agent;
#[cfg(feature = "chrome")]
mod chrome;
mod clock;
mod error;
mod journal;
mod line_file;
mod schedule;
mod secrets;
mod target;
mod trial;

pub use clock::{today, tomorrow};
pub use error::{Error, ErrorKind};
pub use journal::Journal;
pub use schedule::{Event, Observer, Stop, Sweep};
pub use secrets::Secrets;
pub use target::Target;
pub use trial::Chooser;
#[cfg(feature = "chrome")]
pub use {
    agent::{Agent, CommandAgent, Errand},
    chrome::{BrowserSource, LivePage},
};
