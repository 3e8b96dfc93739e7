//! A cold profile that does not outlive the next launch, even after a kill.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

const PREFIX: &str = "webmcp-gauge-profile-";
const LOCK: &str = "owner.lock";
/// How long a new folder may go without its lock.
const GRACE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(super) struct Profile {
    folder: tempfile::TempDir,
    lock: Option<File>,
}

impl Profile {
    pub(super) fn new() -> io::Result<Self> {
        remove_abandoned();
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        // Locked before it has its name, so that nobody finds it free.
        let unnamed = folder.path().join("new.lock");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self {
            folder,
            lock: Some(lock),
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        self.lock = None;
        // A process that was just killed may still be writing.
        for _ in 0..20 {
            if fs::remove_dir_all(self.path()).is_ok() || !self.path().exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}

fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let is_old = || {
            entry
                .metadata()
                .and_then(|data| data.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > GRACE))
        };
        if File::open(entry.path().join(LOCK))
            .map_or_else(|_| is_old(), |lock| lock.try_lock().is_ok())
        {
            // Another user's folder is not ours to remove.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
