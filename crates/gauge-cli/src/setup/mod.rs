//! From options to the libraries' values.

mod baseline;
mod judge;
mod lint;
mod page;
mod sweep;
mod trust;

pub(crate) use self::sweep::{Job, choose_folder, latest};

pub(crate) use baseline::baseline_of;
