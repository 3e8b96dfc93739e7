//! The exit code.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exit {
    Pass = 0,
    /// The page is at fault.
    Fail = 1,
    NoAnswer = 2,
}

/// From a library's `exit_code()`.
impl From<u8> for Exit {
    fn from(code: u8) -> Self {
        match code {
            0 => Self::Pass,
            1 => Self::Fail,
            _ => Self::NoAnswer,
        }
    }
}
