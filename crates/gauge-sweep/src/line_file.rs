//! An append-only file of lines with one writer, which stays whole when a write fails.

use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use gauge_taxonomy::run::Lines;

use crate::{Error, Occupant};

#[derive(Debug)]
pub(crate) struct LineFile {
    path: PathBuf,
    file: File,
    /// Where the whole lines end.
    length: u64,
    is_trimmed: bool,
    /// Whether a part of it is of no use, so that a failed write leaves it empty.
    pub(crate) is_all_or_nothing: bool,
}

impl LineFile {
    /// Opens or makes the file, and locks it until this is dropped.
    pub(crate) fn lock(folder: &Path, name: &str) -> Result<Self, Error> {
        let path = folder.join(name);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = fs::create_dir_all(folder)
            .and_then(|()| open_as_only_writer(&mut options, &path))
            .map_err(Error::writing(&path))?
            .ok_or_else(|| Error::occupied(folder, Occupant::Writer))?;
        Ok(Self {
            path,
            file,
            length: 0,
            is_trimmed: false,
            is_all_or_nothing: false,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Has `visit` read every line. Appending goes on after the last whole one.
    pub(crate) fn read<T>(
        &mut self,
        visit: impl FnOnce(&mut Lines<BufReader<&File>>) -> Result<T, gauge_taxonomy::Error>,
    ) -> Result<T, Error> {
        let mut lines = Lines::new(BufReader::new(&self.file));
        let found = visit(&mut lines).map_err(Error::in_file(&self.path))?;
        self.length = lines.whole_bytes();
        Ok(found)
    }

    /// Whether it holds nothing, or has this text in its first line.
    pub(crate) fn is_empty_or_opens_with(&self, text: &str) -> bool {
        let mut first = String::new();
        let read = BufReader::new(&self.file).read_line(&mut first);
        read.is_ok_and(|length| length == 0 || first.contains(text))
    }

    /// Lets nobody but its owner read it. On Windows a user's folders are private already.
    pub(crate) fn make_private(&self) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            // Some file systems have no permissions to set.
            let _ = self.file.set_permissions(fs::Permissions::from_mode(0o600));
        }
    }

    pub(crate) fn clear(&mut self) -> Result<(), Error> {
        let cleared = self.file.set_len(0).and_then(|()| self.file.rewind());
        cleared.map_err(|error| self.unwritable(error))
    }

    pub(crate) fn append(&mut self, mut line: String) -> Result<(), Error> {
        line.push('\n');
        let written = self
            .trim()
            .and_then(|()| self.file.write_all(line.as_bytes()));
        if let Err(error) = written {
            if self.is_all_or_nothing {
                self.length = 0;
            }
            // Should this fail too, readers drop the torn line.
            let _ = self.file.set_len(self.length);
            self.is_trimmed = false;
            return Err(self.unwritable(error));
        }
        self.length += line.len() as u64;
        Ok(())
    }

    /// Puts what `write` appends in the place of all the lines, at one stroke.
    #[cfg(feature = "census")]
    pub(crate) fn replace(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let name = self.path.file_name().unwrap_or_default().display();
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let mut draft = Self::lock(folder, &format!("{name}.part"))?;
        let replaced = write(&mut draft)
            .and_then(|()| draft.sync())
            .and_then(|()| {
                fs::rename(&draft.path, &self.path).map_err(|error| self.unwritable(error))
            });
        if replaced.is_ok() {
            draft.path = std::mem::take(&mut self.path);
            *self = draft;
        } else {
            // Should this fail too, the next draft overwrites it.
            let _ = fs::remove_file(&draft.path);
        }
        replaced
    }

    /// Cuts off a torn line, and ends the last whole one.
    fn trim(&mut self) -> std::io::Result<()> {
        if self.is_trimmed {
            return Ok(());
        }
        self.file.set_len(self.length)?;
        self.file
            .seek(SeekFrom::Start(self.length.saturating_sub(1)))?;
        let mut last = [b'\n'];
        if self.file.read(&mut last)? == 1 && last != [b'\n'] {
            self.file.write_all(b"\n")?;
            self.length += 1;
        }
        self.is_trimmed = true;
        Ok(())
    }

    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.file
            .sync_data()
            .map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, source: std::io::Error) -> Error {
        Error::Write {
            path: self.path.clone(),
            source,
            is_resumable: !self.is_all_or_nothing,
        }
    }
}

/// `None` when it has a writer already.
#[cfg(not(windows))]
fn open_as_only_writer(options: &mut OpenOptions, path: &Path) -> std::io::Result<Option<File>> {
    let file = options.open(path)?;
    // Where a file system has no locks, going without is better than not running.
    let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// A lock would shut out readers too, even those of this process.
#[cfg(windows)]
fn open_as_only_writer(options: &mut OpenOptions, path: &Path) -> std::io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match options
        .share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE)
        .open(path)
    {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}
