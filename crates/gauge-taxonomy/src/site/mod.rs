//! What a check stores of a whole site: the [`Site`] that was walked, and the [`Options`] that it was asked for with.

mod map;
mod names;
mod proof;
mod sources;

pub use map::{FailOn, LeftBehind, LeftOut, Options, Site, SitePage};
pub use names::unknown_name;
pub use proof::{Proof, Symptom, SymptomKind};
pub use sources::{find_file, path_of};
