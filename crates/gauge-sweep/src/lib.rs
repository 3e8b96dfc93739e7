#![doc = include_str!("../README.md")]

#[cfg(feature = "chrome")]
mod agent;
#[cfg(feature = "chrome")]
mod census;
mod chooser;
#[cfg(feature = "chrome")]
mod chrome;
mod clock;
mod error;
#[cfg(feature = "chrome")]
mod http;
mod journal;
mod lane;
mod line_file;
#[cfg(feature = "chrome")]
mod reset;
mod schedule;
mod secrets;
#[cfg(feature = "chrome")]
mod shell;
mod target;
mod traffic;
mod trial;
mod trust;

pub use chooser::Chooser;
pub use error::{Error, ErrorKind};
pub use journal::Journal;
pub use schedule::{Event, Observer, Stop, Sweep};
pub use secrets::Secrets;
pub use target::Target;
pub use trust::{Setting, Trust};
#[cfg(feature = "chrome")]
pub use {
    agent::{Agent, CommandAgent, Errand},
    census::{Census, CensusEvent, Crawler, Harvest, Harvested, Snapshot, read_targets},
    chrome::{BrowserSource, LivePage},
    reset::Reset,
};
