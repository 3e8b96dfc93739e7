#![cfg_attr(feature = "remote", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "remote"),
    doc = "Asks a model which WebMCP tool it would call."
)]

mod author;
mod error;
#[cfg(any(feature = "local", feature = "remote"))]
mod http;
mod judge;
#[cfg(feature = "local")]
mod local;
mod persist;
mod prose;
mod provider;
#[cfg(feature = "remote")]
mod remote;
mod tool_check;

pub use author::{Author, Draft, Sample};
pub use error::{Error, ErrorKind};
pub use judge::{Answer, Judge, Request, Turn};
#[cfg(feature = "local")]
pub use local::{Embedded, ModelFiles};
pub use persist::persist;
pub use provider::Provider;
#[cfg(feature = "remote")]
pub use remote::{CostLimit, Endpoint, Mode, ModelChoice, Remote, Shape, Variables, ollama_models};
