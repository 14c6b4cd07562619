//! The private folder in which one upload waits.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use booth_history::new_session_id;
use booth_system::new_private_file;

/// Held for as long as the folder is in use, so that another booth can tell it from one that a kill has left.
const LOCK: &str = "lock";

/// Dropping it deletes the upload.
pub struct Spool {
    _lock: File,
    folder: PathBuf,
}

impl Spool {
    pub fn create(parent: &Path) -> io::Result<(Self, File)> {
        let folder = parent.join(new_session_id());
        let lock = new_private_file(&folder.join(LOCK))?;
        lock.lock()?;
        let spool = Self { _lock: lock, folder };
        let file = new_private_file(&spool.path())?;
        Ok((spool, file))
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("recording")
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

pub fn clear_leftovers(parent: &Path) {
    for folder in fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
