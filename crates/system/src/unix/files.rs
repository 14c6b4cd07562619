//! Private files, and telling one file from another.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Makes those folders of `path` that are not there yet, for the user alone.
pub fn private_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Makes a file that is not there yet, and its folders, for the user alone.
pub fn new_private_file(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), private_folders)?;
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Equal for one ordinary file, under whatever name it is reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64, u64);

impl Identity {
    /// The file is not opened for this, as closing the history's file again would drop SQLite's locks on it.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::of(&fs::metadata(path).ok()?)
    }

    /// `None` for a pipe or a terminal.
    pub fn of_stream(stream: impl AsFd) -> Option<Self> {
        Self::of(&File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }

    fn of(file: &Metadata) -> Option<Self> {
        file.is_file().then(|| Self(file.dev(), file.ino()))
    }
}
