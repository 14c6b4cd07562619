//! The files that a command reads or that booth keeps, under whatever name they are reached.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What no result may be written to: files, folders with all that is in them, and `-` for the file on stdin.
pub struct Inputs(pub Vec<PathBuf>);

impl Inputs {
    /// The one that `path` is, or lies in.
    pub fn holding(&self, path: &Path) -> Option<&Path> {
        let place = resolve(path).ok()?;
        let by_name = |input: &&PathBuf| resolve(input).is_ok_and(|input| place.starts_with(input));
        self.0.iter().find(by_name).map(PathBuf::as_path).or_else(|| self.same_as(&fs::metadata(path).ok()?))
    }

    /// The one that stdout has been redirected to.
    pub fn on_stdout(&self) -> Option<&Path> {
        self.same_as(&facts_of(io::stdout())?)
    }

    /// Whether one of them comes through a pipe, which does not tell what file feeds it.
    pub fn has_pipe(&self) -> bool {
        self.0.iter().filter_map(|input| facts(input)).any(|file| !file.is_file() && !file.is_dir())
    }

    fn same_as(&self, file: &Metadata) -> Option<&Path> {
        self.0.iter().map(PathBuf::as_path).find(|input| facts(input).is_some_and(|input| is_same(&input, file)))
    }
}

/// No input is opened for this, as closing the history's file again would drop SQLite's locks on it.
fn facts(input: &Path) -> Option<Metadata> {
    if input == Path::new("-") { facts_of(io::stdin()) } else { fs::metadata(input).ok() }
}

pub(crate) fn is_stdout(file: &Metadata) -> bool {
    facts_of(io::stdout()).is_some_and(|stdout| is_same(&stdout, file))
}

/// Where `path` leads, though nothing may be there yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let end = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last();
    let end = end.unwrap_or_default();
    match (end.parent(), end.file_name()) {
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => end.canonicalize(),
    }
}

#[cfg(unix)]
fn facts_of(stream: impl std::os::fd::AsFd) -> Option<Metadata> {
    fs::File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()
}

#[cfg(unix)]
fn is_same(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    one.is_file() && (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn facts_of<T>(_: T) -> Option<Metadata> {
    None
}

/// The standard library gives no file's identity here, so only names are compared.
#[cfg(not(unix))]
fn is_same(_: &Metadata, _: &Metadata) -> bool {
    false
}
