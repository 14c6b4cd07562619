//! The files that a command reads or that booth keeps, under whatever name they are reached.

use std::path::{Path, PathBuf};
use std::{fs, io};

use booth_system::Identity;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What no result may be written to: files, folders with all that is in them, and `-` for the file on stdin.
pub struct Inputs(pub Vec<PathBuf>);

impl Inputs {
    /// The one that `path` is, or lies in.
    pub fn holding(&self, path: &Path) -> Option<&Path> {
        let place = resolve(path).ok()?;
        let by_name = |input: &&PathBuf| resolve(input).is_ok_and(|input| place.starts_with(input));
        self.0.iter().find(by_name).map(PathBuf::as_path).or_else(|| self.same_as(Identity::of_path(path)?))
    }

    /// The one that stdout has been redirected to.
    pub fn on_stdout(&self) -> Option<&Path> {
        self.same_as(Identity::of_stream(io::stdout())?)
    }

    /// Whether one of them comes through a pipe, which does not tell what file feeds it.
    pub fn has_pipe(&self) -> bool {
        let is_stream = |input: &Path| input == Path::new("-") || (input.exists() && !input.is_dir());
        self.0.iter().any(|input| is_stream(input) && identity(input).is_none())
    }

    fn same_as(&self, file: Identity) -> Option<&Path> {
        self.0.iter().map(PathBuf::as_path).find(|input| identity(input) == Some(file))
    }
}

fn identity(input: &Path) -> Option<Identity> {
    if input == Path::new("-") { Identity::of_stream(io::stdin()) } else { Identity::of_path(input) }
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    Identity::of_stream(io::stdout()).is_some_and(|stdout| Identity::of_path(path) == Some(stdout))
}

/// Where `path` leads, though nothing may be there yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let end = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last();
    let end = end.unwrap_or_default();
    match (end.parent(), end.file_name()) {
        (Some(folder), Some(name)) => Ok(dunce::canonicalize(folder)?.join(name)),
        _ => dunce::canonicalize(end),
    }
}
