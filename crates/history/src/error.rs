//! What can go wrong, sorted by what the user does about it.

use std::io;
use std::path::{Path, PathBuf};

use booth_protocol::{Cause, Why};
use rusqlite::ErrorCode;

/// Why the history could not do something.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No session goes by this name.
    #[error("there is no session {0:?} in the history. `booth sessions list` shows them")]
    NotFound(String),
    /// The session is being recorded.
    #[error("session {0} is still running: stop it first")]
    Running(String),
    /// A name, title or query that cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The file is in a later format.
    #[error(
        "{path} is from a newer booth (format {version}), and is left as it is. Update booth, or give another --data-dir"
    )]
    Newer {
        /// The database.
        path: PathBuf,
        /// Its format.
        version: i32,
    },
    /// The file or its disk is at fault.
    #[error("cannot use {path}: {cause}. {remedy}")]
    Unusable {
        /// The file.
        path: PathBuf,
        /// In the words of SQLite or the system.
        cause: String,
        /// What the user can do.
        remedy: &'static str,
    },
}

pub(crate) const MOVE_IT: &str = "Move it away, and booth starts a new history";
const CLOSE_IT: &str = "Close the program that holds it";
const MAKE_ROOM: &str = "Free some space";
const CHECK_IT: &str = "Check its permissions and the free space, or give another --data-dir";

impl Error {
    /// For a page to word.
    pub fn cause(&self) -> Cause {
        let name = |path: &Path| path.display().to_string();
        let why = match self {
            Self::NotFound(_) | Self::Running(_) | Self::Invalid(_) => return Cause::quoted(self),
            Self::Newer { path, .. } => Why::HistoryNewer { path: name(path) },
            Self::Unusable { path, remedy: CLOSE_IT, .. } => Why::HistoryBusy { path: name(path) },
            Self::Unusable { path, remedy: MAKE_ROOM, .. } => Why::DiskFull { path: name(path) },
            Self::Unusable { path, remedy: MOVE_IT, .. } => Why::HistoryDamaged { path: name(path) },
            Self::Unusable { path, cause, .. } => Why::Unwritable { path: name(path), said: cause.clone() },
        };
        why.worded(self)
    }

    pub(crate) fn sqlite(path: &Path, error: &rusqlite::Error) -> Self {
        let remedy = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => CLOSE_IT,
            Some(ErrorCode::DiskFull) => MAKE_ROOM,
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => MOVE_IT,
            _ => CHECK_IT,
        };
        Self::Unusable { path: path.to_owned(), cause: error.to_string(), remedy }
    }

    pub(crate) fn io(path: &Path, error: &io::Error) -> Self {
        Self::Unusable { path: path.to_owned(), cause: error.to_string(), remedy: CHECK_IT }
    }
}
