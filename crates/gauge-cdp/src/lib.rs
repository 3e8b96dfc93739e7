//! Observes and drives WebMCP pages in a real Chromium browser.
//!
//! It knows nothing of judges or of expected answers: it says what a page offers, and what a call did.

mod browser;
mod endpoint;
mod error;
mod launch;
mod options;
mod page;
mod serve;
mod wire;

pub use browser::Browser;
pub use error::{Error, ErrorKind};
pub use launch::Launch;
pub use options::{PageOptions, SignIn};
pub use page::{Heard, Page, Settled};
pub use serve::Server;
