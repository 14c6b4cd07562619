//! The file of the volumes that booth has lowered and not yet put back.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use booth_protocol::Why;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::capture::Error;

const VERSION: u32 = 1;
/// Only programs that never come back add up. The oldest are forgotten.
const MAX_NOTES: usize = 256;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Windows' name for a program on an output, which is the same each time that the program runs.
    pub program: String,
    pub was: f32,
    pub ducked: f32,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    notes: Vec<Note>,
}

/// One process has it at a time. The system takes the lock from a dead one, which is how leftovers are told from the
/// work of a booth that is running.
pub struct Notebook {
    path: PathBuf,
    notes: Vec<Note>,
    _lock: File,
}

impl Notebook {
    /// `None` while another booth has it.
    pub fn take(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join("volumes.json");
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(path.with_extension("lock")));
        let lock = lock.map_err(|error| unwritable(&path, &error))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(unwritable(&path, &error)),
        }
        let notes = read(&path).map_err(|error| {
            let path = path.display();
            Error::new(
                Why::WrongFile { path: path.to_string() },
                format!("cannot read {path}: {error}. Delete it, and check the levels in Windows' volume mixer"),
            )
        })?;
        Ok(Some(Self { path, notes, _lock: lock }))
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// When this returns, the note is on the disk.
    pub fn add(&mut self, note: Note) -> Result<(), Error> {
        let kept = &self.notes[self.notes.len().saturating_sub(MAX_NOTES - 1)..];
        self.store([kept, &[note]].concat())
    }

    pub fn retain(&mut self, keep: impl Fn(&Note) -> bool) -> Result<(), Error> {
        let kept: Vec<_> = self.notes.iter().filter(|note| keep(note)).cloned().collect();
        if kept.len() == self.notes.len() { Ok(()) } else { self.store(kept) }
    }

    fn store(&mut self, notes: Vec<Note>) -> Result<(), Error> {
        let stored = Stored { version: VERSION, notes };
        write(&self.path, &stored).map_err(|error| unwritable(&self.path, &error))?;
        self.notes = stored.notes;
        Ok(())
    }
}

fn read(path: &Path) -> io::Result<Vec<Note>> {
    let stored: Stored = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        bytes => serde_json::from_slice(&bytes?)?,
    };
    match stored.version {
        VERSION => Ok(stored.notes),
        _ => Err(io::Error::other("another version of booth wrote it")),
    }
}

/// Whole or not at all, as a kill can come at any moment.
fn write(path: &Path, stored: &Stored) -> io::Result<()> {
    let draft = TempPath::try_from_path(path.with_extension("new"))?;
    let mut file = File::create(&draft)?;
    file.write_all(&serde_json::to_vec_pretty(stored)?)?;
    file.sync_all()?;
    drop(file);
    Ok(draft.persist(path)?)
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    Error::new(
        Why::Unwritable { path: path.to_string(), said: error.to_string() },
        format!("cannot note the other programs' volumes in {path}: {error}. Mend that, or use --original keep"),
    )
}
