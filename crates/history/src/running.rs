//! Tells a session that some booth is recording from one whose booth was killed.
//!
//! The recorder holds a lock on an empty file, which the system releases however the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::database::create_private_file;

/// Marks a session as running until it is dropped.
pub struct Mark {
    pub session: String,
    path: PathBuf,
    _lock: File,
}

impl Mark {
    /// To be called before the session is in the database, where others could find it unmarked.
    pub fn new(database: &Path, session: &str) -> io::Result<Self> {
        let path = path_of(database, session);
        create_private_file(&path)?;
        let lock = File::options().write(true).open(&path)?;
        // On a file system without locks the session is still stored, and only reads as interrupted while it runs.
        let _ = lock.try_lock();
        Ok(Self { session: session.to_owned(), path, _lock: lock })
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub fn is_running(database: &Path, session: &str) -> bool {
    File::open(path_of(database, session))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Removes the file that a killed booth left.
pub fn forget(database: &Path, session: &str) {
    let _ = fs::remove_file(path_of(database, session));
}

fn path_of(database: &Path, session: &str) -> PathBuf {
    file_of(&database.with_file_name("running"), session, "lock")
}

/// A session's file in `folder`. An id comes from a database that anyone may have written, so it cannot lead elsewhere.
pub fn file_of(folder: &Path, session: &str, extension: &str) -> PathBuf {
    let name = session.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    folder.join(format!("{name}.{extension}"))
}
