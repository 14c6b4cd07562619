//! Checks a file against the catalogue, and remembers its hash in a stamp so that a start does not read it again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use sha2::{Digest, Sha256};

use crate::{Error, ModelFile};

const STAMP_VERSION: &str = "v1";

/// What is known of a file.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum State {
    Absent,
    /// Of the right size, and not hashed since it last changed.
    Unchecked,
    Right,
    /// With how it differs.
    Wrong(String),
}

/// What can be said without reading the file.
pub(crate) fn glance(path: &Path, file: &ModelFile) -> State {
    match fs::metadata(path) {
        Err(_) => State::Absent,
        Ok(found) if found.len() != file.bytes => State::Wrong(wrong_size(found.len(), file)),
        Ok(_) => recall(path).map_or(State::Unchecked, |hash| compare(&hash, file)),
    }
}

/// The file's state, which is never [`State::Unchecked`].
pub(crate) fn check(path: &Path, file: &ModelFile) -> Result<State, Error> {
    match glance(path, file) {
        State::Unchecked => {
            tracing::info!("checking {}", path.display());
            let hash = sha256(path)?;
            remember(path, &hash);
            Ok(compare(&hash, file))
        }
        known => Ok(known),
    }
}

pub(crate) fn sha256(path: &Path) -> Result<String, Error> {
    let mut hasher = Sha256::new();
    File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher)).map_err(Error::at(path))?;
    Ok(format!("{:x}", hasher.finalize()))
}

pub(crate) fn compare(hash: &str, file: &ModelFile) -> State {
    match &file.lookalike {
        _ if hash == file.sha256 => State::Right,
        Some(other) if hash == other.sha256 => State::Wrong(format!("it is {}, {}", other.name, other.about)),
        _ => State::Wrong(format!("its SHA-256 is {hash}, not {}", file.sha256)),
    }
}

pub(crate) fn wrong_size(bytes: u64, file: &ModelFile) -> String {
    format!("it has {bytes} bytes, not {}", file.bytes)
}

/// Stamps `path` with its hash. A stamp only saves time, so a folder that takes none is no fault.
pub(crate) fn remember(path: &Path, hash: &str) {
    if let Some(identity) = identity(path)
        && let Err(error) = fs::write(stamp_path(path), format!("{identity} {hash}\n"))
    {
        tracing::debug!("{} will be checked again at the next start: {error}", path.display());
    }
}

/// The stamped hash, unless the file has changed since. A half-written stamp lacks its newline.
fn recall(path: &Path) -> Option<String> {
    let stamp = fs::read_to_string(stamp_path(path)).ok()?;
    let (stamped, hash) = stamp.strip_suffix('\n')?.rsplit_once(' ')?;
    (stamped == identity(path)?).then(|| hash.to_owned())
}

fn identity(path: &Path) -> Option<String> {
    let found = fs::metadata(path).ok()?;
    let modified = found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{STAMP_VERSION} {} {}", found.len(), modified.as_nanos()))
}

fn stamp_path(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.checked", path.file_name().unwrap_or_default().display()))
}
