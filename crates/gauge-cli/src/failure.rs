//! Errors, all of which end in "no answer".

use std::fmt::Display;

pub(crate) const NO_ANSWER: u8 = 2;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) trait At<T> {
    /// Names the file or option that an error is about.
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for std::result::Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| format!("{place}: {error}").into())
    }
}
