//! The last step of writing a file whole.

/// Gives a temporary file its name. On Windows a virus scanner holds a new file for a moment, with error 5 or 32.
///
/// # Errors
/// When the file cannot be renamed.
#[doc(hidden)]
pub fn persist(mut draft: tempfile::NamedTempFile, path: &std::path::Path) -> std::io::Result<()> {
    for _ in 0..20 {
        match draft.persist(path) {
            Err(held) if cfg!(windows) && matches!(held.error.raw_os_error(), Some(5 | 32)) => {
                draft = held.file
            }
            ended => return ended.map(drop).map_err(|failed| failed.error),
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}
