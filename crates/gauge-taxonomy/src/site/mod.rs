//! A check of a whole site: the [`Site`] that was walked, and the [`Explorer`] that finds a call for each of its tools.

mod blame;
mod candidates;
mod described;
mod explorer;
mod intent;
mod made_up;
mod map;
mod names;
mod own_records;
mod plans;
mod route;
mod slots;
mod sources;
pub(crate) mod values;

pub use explorer::{Attempt, Explorer, PageView, ToolTrial};
pub use intent::Harm;
pub use map::{FailOn, LeftBehind, LeftOut, Options, Site, SitePage};
pub use names::unknown_name;
pub use sources::{find_file, path_of};
pub use values::ShownValue;
