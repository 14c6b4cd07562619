//! A result on its way to a file. It is written beside its place, and only a whole one replaces an older file.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::inputs::{is_stdout, resolve};

/// An unfinished file. If it is dropped it stays under its own name, unless there is nothing in it.
pub struct Draft {
    file: File,
    /// `None` for a pipe or a device, which is written to as it is.
    beside: Option<Beside>,
    has_content: bool,
}

struct Beside {
    part: PathBuf,
    destination: PathBuf,
}

impl Draft {
    /// A link is followed, so it stays a link.
    pub fn create(destination: &Path) -> io::Result<Self> {
        let older = fs::metadata(destination).ok();
        if older.as_ref().is_some_and(|older| !older.is_file() || is_stdout(destination)) {
            return Ok(Self {
                file: File::options().append(true).open(destination)?,
                beside: None,
                has_content: false,
            });
        }
        if older.as_ref().is_some_and(|older| older.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        let destination = resolve(destination)?;
        let (file, part) = create_part(&destination)?;
        if let Some(older) = older {
            // A private file stays private. A disk with no permissions, such as a memory stick, may refuse.
            let _ = file.set_permissions(older.permissions());
        }
        Ok(Self { file, beside: Some(Beside { part, destination }), has_content: false })
    }

    /// Another handle to the file, to write with.
    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Its own name, for another program to write to. A pipe or a device has none.
    pub fn path(&self) -> Option<&Path> {
        self.beside.as_ref().map(|beside| &*beside.part)
    }

    /// Something that is worth keeping has been written.
    pub fn mark_content(&mut self) {
        self.has_content = true;
    }

    /// Whether there is an older file in its place.
    pub fn would_replace(&self) -> bool {
        self.beside.as_ref().is_some_and(|beside| beside.destination.exists())
    }

    /// Moves it into its place.
    pub fn publish(mut self) -> io::Result<()> {
        let Some(Beside { part, destination }) = &self.beside else { return Ok(()) };
        // A network disk may tell only now that it is full.
        self.file.sync_all()?;
        fs::rename(part, destination)?;
        self.beside = None;
        Ok(())
    }
}

/// `NAME.part`, or else `NAME.2.part` and so on: what has that name may be an earlier result, or the input.
fn create_part(destination: &Path) -> io::Result<(File, PathBuf)> {
    let (mut part, mut count) = (destination.with_added_extension("part"), 1);
    loop {
        match File::create_new(&part) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => count += 1,
            created => return Ok((created?, part)),
        }
        part = destination.with_added_extension(format!("{count}.part"));
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        match &self.beside {
            Some(Beside { part, .. }) if self.has_content => tracing::error!("what was made is in {}", part.display()),
            Some(Beside { part, .. }) => drop(fs::remove_file(part)),
            None => {}
        }
    }
}
