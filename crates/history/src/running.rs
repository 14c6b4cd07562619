//! Tells a session that some booth is recording from one whose booth was killed.
//!
//! Whoever writes its text or its sound holds a lock on an empty file, which the system releases however the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::database::create_private_file;

const TEXT: &str = "lock";
const SOUND: &str = "sound";

/// Marks a session as running until it is dropped.
pub struct Mark {
    path: PathBuf,
    lock: Option<File>,
}

impl Mark {
    /// To be called before the session is in the database, where others could find it unmarked.
    pub(crate) fn for_text(database: &Path, session: &str) -> io::Result<Self> {
        Self::new(path_of(database, session, TEXT))
    }

    /// Likewise, before it has a recording.
    pub(crate) fn for_sound(database: &Path, session: &str) -> io::Result<Self> {
        Self::new(path_of(database, session, SOUND))
    }

    fn new(path: PathBuf) -> io::Result<Self> {
        create_private_file(&path)?;
        let lock = File::options().write(true).open(&path)?;
        // On a file system without locks the session is still stored, and only reads as interrupted while it runs.
        let _ = lock.try_lock();
        Ok(Self { path, lock: Some(lock) })
    }

    /// The session no longer runs. The file stays, to show that it has not been deleted.
    pub(crate) fn release(&mut self) {
        self.lock = None;
    }

    /// Whether the session was deleted after its release.
    pub(crate) fn is_forgotten(&self) -> bool {
        self.lock.is_none() && matches!(self.path.try_exists(), Ok(false))
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub fn is_running(database: &Path, session: &str) -> bool {
    let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    [TEXT, SOUND].iter().any(|kind| File::open(path_of(database, session, kind)).is_ok_and(is_locked))
}

/// Removes the files that a killed booth left, or that one has released.
pub fn forget(database: &Path, session: &str) {
    for kind in [TEXT, SOUND] {
        let _ = fs::remove_file(path_of(database, session, kind));
    }
}

fn path_of(database: &Path, session: &str, kind: &str) -> PathBuf {
    file_of(&database.with_file_name("running"), session, kind)
}

/// A session's file in `folder`. An id comes from a database that anyone may have written, so it cannot lead elsewhere.
pub fn file_of(folder: &Path, session: &str, extension: &str) -> PathBuf {
    let name = session.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    folder.join(format!("{name}.{extension}"))
}
