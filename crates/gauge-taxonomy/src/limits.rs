//! The sizes past which an input is refused.

use crate::{Error, ErrorKind};

/// The largest suite or manifest file.
pub const MAX_FILE_BYTES: usize = 32 << 20;
/// The most tools in a manifest.
pub const MAX_TOOLS: usize = 20_000;
pub(crate) const MAX_DEPTH: usize = 64;

pub(crate) fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Limit,
        "the file is over the limit of 32 MiB; split it",
    ))
}

pub(crate) fn too_deep(line: usize) -> Error {
    Error::new(
        ErrorKind::Limit,
        format!("line {line}: nested deeper than the limit of {MAX_DEPTH} levels; flatten it"),
    )
}
