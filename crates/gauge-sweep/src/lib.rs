#![doc = include_str!("../README.md")]

pub mod agent;
#[cfg(feature = "census")]
pub mod census;
pub mod check;
pub mod clock;
pub mod doctor;
pub mod files;
pub mod journal;
pub mod page;
pub mod schedule;
pub mod secrets;

pub mod sweep;
pub mod trust;

mod chooser;
mod chrome;
mod command_line;
mod error;
mod http;
mod lane;
mod line_file;
mod open_page;
mod own_files;
mod shell;
mod target;
mod traffic;
mod trial;

#[cfg(feature = "census")]
pub use census::{Census, Harvest, Snapshot, read_targets};
pub use check::Check;
pub use error::{Error, Occupant};
pub use gauge_judge::Judge;
#[cfg(feature = "remote")]
pub use gauge_judge::Remote;
pub use gauge_taxonomy::run::{Execute, Gates, Run, Selection, Settings, Shard};
pub use gauge_taxonomy::site::Options as CheckOptions;
pub use gauge_taxonomy::suite::Suite;
pub use gauge_taxonomy::{Manifest, Tool};
pub use journal::Journal;
pub use page::Page;
pub use secrets::Secrets;
pub use sweep::{Existing, Sweep};
