#![doc = include_str!("../README.md")]

#[cfg(feature = "chrome")]
pub mod agent;
#[cfg(feature = "census")]
pub mod census;
pub mod clock;
#[cfg(feature = "chrome")]
pub mod doctor;
pub mod files;
pub mod journal;
pub mod page;
pub mod schedule;
pub mod secrets;
#[cfg(feature = "chrome")]
pub mod site;
pub mod sweep;
pub mod trust;

mod chooser;
#[cfg(feature = "chrome")]
mod chrome;
mod command_line;
mod error;
#[cfg(feature = "chrome")]
mod http;
mod lane;
mod line_file;
mod own_files;
#[cfg(feature = "chrome")]
mod shell;
mod target;
mod traffic;
mod trial;

#[cfg(feature = "census")]
pub use census::{Census, Harvest, Snapshot, read_targets};
pub use error::{Error, Occupant};
#[cfg(feature = "remote")]
pub use gauge_judge::Remote;
pub use gauge_taxonomy::suite::Suite;
pub use journal::Journal;
pub use page::Page;
pub use secrets::Secrets;
#[cfg(feature = "chrome")]
pub use site::Check;
pub use sweep::Sweep;
