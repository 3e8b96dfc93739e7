//! From options to the things that they name.

pub(crate) mod browser;
pub(crate) mod judge;
pub(crate) mod page;
pub(crate) mod suite;
pub(crate) mod sweep;
