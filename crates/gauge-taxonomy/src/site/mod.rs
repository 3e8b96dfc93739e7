//! What a check stores of a whole site: the [`Site`] that was walked, and the [`Options`] that it was asked for with.

mod agreement;
mod baseline;
mod losses;
mod map;
mod names;
mod proof;
mod sources;

pub use baseline::{Baseline, BaselineCall, Behaviour, ToolBaseline};
pub use map::{FailOn, Ignore, LeftBehind, LeftOut, Options, Site, SitePage};
pub use names::unknown_name;
pub use proof::{Proof, Symptom, SymptomKind, ToolStatus};
pub use sources::{find_file, path_of};
