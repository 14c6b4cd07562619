//! Whether a folder, which need not exist yet, can take booth's files.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

/// Room for the dumps' cap, or for Whisper and its graphs.
const ENOUGH_BYTES: u64 = 2_000_000_000;

/// How much room it has, if that is enough. `flag` chooses another folder.
pub fn room(folder: &Path, flag: &str) -> Result<String> {
    let free = fs4::available_space(nearest_existing(folder)?)?;
    let room = format!("{:.1} GB free for {}", free as f64 / 1e9, folder.display());
    ensure!(free >= ENOUGH_BYTES, "only {room}. Free some space, or choose another folder with {flag}");
    Ok(room)
}

/// Tries it, and leaves nothing behind.
pub fn writable(folder: &Path, advice: &str) -> Result<()> {
    let probe = tempfile::tempfile_in(nearest_existing(folder)?);
    probe.map(drop).map_err(|error| anyhow!("cannot write to {}: {}. {advice}", folder.display(), error.kind()))
}

fn nearest_existing(folder: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    Ok(folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder).to_owned())
}
