#![doc = include_str!("../README.md")]

#[cfg(feature = "runs")]
pub mod census;
pub mod page;
#[cfg(feature = "runs")]
pub mod probe;
#[cfg(feature = "runs")]
pub mod run;
#[cfg(feature = "runs")]
pub mod secrets;
#[cfg(feature = "runs")]
pub mod site;
#[cfg(feature = "runs")]
pub mod suite;
pub mod text;
#[cfg(feature = "runs")]
pub mod trial;
pub mod words;

#[cfg(feature = "runs")]
mod digest;
mod error;
#[cfg(feature = "runs")]
mod evidence;
mod hint;
mod json;
mod limits;
#[cfg(feature = "runs")]
mod verdict;

pub use error::{Error, ErrorKind};
pub use hint::{Hint, Wording};
#[cfg(feature = "schemas")]
pub use page::argument_violations;
pub use page::{Manifest, Tool};
#[cfg(feature = "import")]
pub use suite::SuiteFile;
pub use text::decode_text;
#[cfg(feature = "runs")]
pub use {
    run::{Header, Lines, Plan, Run, Shard},
    suite::{Case, Example, ExpectedCall, Message, Suite, ToolCall, value_matches},
    trial::{Referee, Unmeasured, Verdict},
};
