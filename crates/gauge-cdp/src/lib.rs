#![doc = include_str!("../README.md")]

mod browser;
mod endpoint;
mod error;
mod launch;
mod options;
mod page;
pub mod probe;
mod serve;
mod wire;

pub use browser::Browser;
pub use error::{Error, ErrorKind};
pub use launch::Launch;
pub use options::{PageOptions, SignIn};
pub use page::{Heard, Page, Settled};
pub use serve::Server;
